#include "jobs/starter.h"

#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "base/fs.h"
#include "base/process.h"
#include "base/text.h"
#include "config/config.h"

/* Where an embedded file goes in a user's repository; NULL for one that stays in the binary. */
static const char *destination(const char *path)
{
    if (text_equal(path, "sweeps/starter.yml"))
        return CONFIG_FILE_NAME;
    const bool wanted =
        text_starts_with(path, "sweeps/kernels/") || text_starts_with(path, "sweeps/perf_");
    return wanted ? path : NULL;
}

int starter_write(struct starter_files *out, struct arena *arena, const char *root,
                  struct error *err)
{
    *out = (struct starter_files){0};
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        const char *name = destination(file->path);
        if (!name)
            continue;
        const char *path = fs_join(arena, root, name);
        const bool exists = fs_exists(path);
        if (!exists && fs_write(path, file->data, file->size, FS_EXCLUSIVE, err) < 0)
            return ERR_IO;
        strlist_push(exists ? &out->kept : &out->written, arena, name);
    }
    return 0;
}

struct strlist starter_sweep_names(struct arena *arena)
{
    struct strlist names = {0};
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (text_ends_with(file->path, "/sweep.yml"))
            strlist_push(&names, arena, fs_base_name(fs_parent(arena, file->path)));
    return names;
}

/* Runs git without the user's configuration, whose hooks or signing have no place here. */
static int git(struct arena *arena, const char *dir, const char *const *argv, const char *input,
               struct error *err)
{
    struct buffer errors = {0};
    struct process process = {.argv = argv,
                              .dir = dir,
                              .input = input,
                              .input_size = input ? strlen(input) : 0,
                              .errors = &errors};
    strlist_pushv(&process.env, arena, "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1",
                  "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS", "GIT_AUTHOR_NAME=sweepdiff demo",
                  "GIT_COMMITTER_NAME=sweepdiff demo", "GIT_AUTHOR_EMAIL=demo@example.invalid",
                  "GIT_COMMITTER_EMAIL=demo@example.invalid", NULL);
    const int rc = process_check(NULL, &process, ERR_IO, "cannot make the demo's repository", err);
    buffer_free(&errors);
    return rc;
}

int starter_make_demo(const char **dir, struct arena *arena, struct error *err)
{
    const char *temporary = getenv("TMPDIR");
    temporary = fs_absolute(arena, temporary && *temporary ? temporary : "/tmp");
    *dir = mkdtemp(fs_join(arena, temporary, "sweepdiff-demo-XXXXXX"));
    if (!*dir)
        return error_errno(err, "cannot make a folder in '%s'", temporary);

    /* The patch starts with its commit's subject. */
    const char *patch = embedded_find("sweeps/demo.patch")->data;
    const char *subject = arena_strndup(arena, patch, strcspn(patch, "\n"));
    const struct {
        const char *argv[6];
        const char *input;
    } steps[] = {
        {.argv = {"git", "init", "-q", "--template=", "--initial-branch=main"}},
        {.argv = {"git", "add", "--all", "--force"}},
        {.argv = {"git", "commit", "-qm", "Add the kernels and their sweeps"}},
        {.argv = {"git", "checkout", "-qb", "feature"}},
        {.argv = {"git", "apply", "--index"}, .input = patch},
        {.argv = {"git", "commit", "-qm", subject}},
    };
    struct starter_files files;
    int rc = starter_write(&files, arena, *dir, err);
    for (size_t i = 0; rc == 0 && i < COUNT_OF(steps); i++)
        rc = git(arena, *dir, steps[i].argv, steps[i].input, err);
    return rc;
}
