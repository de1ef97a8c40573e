#include "jobs/starter/starter.h"

#include <stdlib.h>
#include <string.h>

#include "base/embedded.h"
#include "base/fs.h"
#include "base/process.h"
#include "base/text.h"
#include "config/config.h"
#include "measure/catalog.h"

#define LIBRARY "sweeps/kernels/"
#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

/* Where an embedded file goes in a user's repository; NULL for one that stays in the binary. */
static const char *destination(const char *path)
{
    if (text_equal(path, "sweeps/starter.yml"))
        return CONFIG_FILE_NAME;
    const bool wanted = text_starts_with(path, LIBRARY) || text_starts_with(path, "sweeps/perf_");
    return wanted ? path : NULL;
}

static int write_new(struct starter_files *files, struct arena *arena, const char *root,
                     const char *name, const struct embedded_file *file, struct error *err)
{
    strlist_push(&files->written, arena, name);
    return fs_write(fs_join(arena, root, name), file->data, file->size, FS_EXCLUSIVE, err);
}

int starter_write(struct starter_files *out, struct arena *arena, const char *root,
                  struct error *err)
{
    *out = (struct starter_files){0};
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        const char *name = destination(file->path);
        if (!name)
            continue;
        if (fs_exists(fs_join(arena, root, name)))
            strlist_push(&out->kept, arena, name);
        else if (write_new(out, arena, root, name, file, err) < 0)
            return ERR_IO;
    }
    return 0;
}

/* In a literal block, YAML takes a command as it is. */
static void put_command(struct buffer *yaml, const char *key, const char *command)
{
    if (!command)
        return;
    buffer_printf(yaml, "    %s: |-\n      ", key);
    for (; *command; command++) {
        buffer_putc(yaml, *command);
        buffer_puts(yaml, *command == '\n' ? "      " : "");
    }
    buffer_putc(yaml, '\n');
}

int starter_write_detected(struct starter_files *out, struct arena *arena, const char *root,
                           const struct found_tests *tests, struct error *err)
{
    const char *path = fs_join(arena, root, CONFIG_FILE_NAME);
    if (fs_exists(path))
        return error_set(err, ERR_INPUT, "it exists, and is never replaced",
                         "move it aside, and merge the two afterwards",
                         "cannot write " CONFIG_FILE_NAME);
    SCOPED(buffer) yaml = {0};
    buffer_puts(&yaml, "tests:\n");
    for (const struct found_test *test = tests->items; test < tests->items + tests->count; test++) {
        buffer_printf(&yaml, "  %s:\n    description: %s\n", test->name, test->description);
        put_command(&yaml, "build", test->build);
        put_command(&yaml, "run", test->run);
        put_command(&yaml, "fingerprint", test->fingerprint);
        buffer_puts(&yaml, "    max_time: brief\n");
    }
    *out = (struct starter_files){0};
    strlist_push(&out->written, arena, CONFIG_FILE_NAME);
    return fs_write(path, yaml.data, yaml.size, FS_EXCLUSIVE, err);
}

struct strlist starter_sweep_names(struct arena *arena)
{
    struct strlist names = {0};
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (text_ends_with(file->path, "/sweep.yml"))
            strlist_push(&names, arena, fs_base_name(fs_parent(arena, file->path)));
    return names;
}

int starter_check_sweep(const struct starter_sweep *sweep, struct arena *arena, struct error *err)
{
    const char *name = sweep->name;
    const char *fault = NULL;
    if (!strspn(name, LETTERS) || name[strspn(name, LETTERS "0123456789_-")])
        fault = "a name is a letter, then letters, digits, '_' and '-'";
    else if (text_equal(name, "kernels") || text_equal(name, "firmware") || driver_is_arch(name))
        fault = "that name has another meaning";
    if (fault)
        return error_set(err, ERR_INPUT, fault, "try one such as perf_reduce",
                         "cannot name a sweep '%s'", name);

    const struct strlist bundled = starter_sweep_names(arena);
    if (strlist_has(&bundled, sweep->origin))
        return 0;
    return error_set(err, ERR_INPUT, "no bundled sweep has that name",
                     arena_printf(arena, "choose from %s", strlist_join(&bundled, arena, ", ")),
                     "cannot start from '%s'", sweep->origin);
}

static int complete_library(struct starter_files *files, struct arena *arena, const char *root,
                            struct error *err)
{
    int rc = 0;
    for (const struct embedded_file *file = embedded_files; rc == 0 && file->path; file++) {
        if (!text_starts_with(file->path, LIBRARY))
            continue;
        const char *path = fs_join(arena, root, file->path);
        SCOPED(buffer) theirs = {0};
        if (!fs_exists(path))
            rc = write_new(files, arena, root, file->path, file, err);
        else if (fs_read(&theirs, path, err) < 0 || !text_equal(buffer_text(&theirs), file->data))
            strlist_push(&files->kept, arena, file->path);
    }
    return rc;
}

int starter_write_sweep(struct starter_files *out, struct arena *arena, const char *root,
                        const struct starter_sweep *sweep, struct error *err)
{
    static const char *const files[] = {"kernel.c", "sweep.yml"};
    const char *paths[COUNT_OF(files)];
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        paths[i] = arena_printf(arena, "sweeps/%s/%s", sweep->name, files[i]);
        if (fs_exists(fs_join(arena, root, paths[i])))
            return error_set(err, ERR_INPUT, arena_printf(arena, "%s exists", paths[i]),
                             "choose another name, or edit that sweep", "cannot make '%s'",
                             sweep->name);
    }

    *out = (struct starter_files){0};
    int rc = complete_library(out, arena, root, err);
    for (size_t i = 0; rc == 0 && i < COUNT_OF(files); i++) {
        const char *origin = arena_printf(arena, "sweeps/%s/%s", sweep->origin, files[i]);
        rc = write_new(out, arena, root, paths[i], embedded_find(origin), err);
    }
    return rc;
}

/* Runs git without the user's configuration, whose hooks or signing have no place here. */
static int git(struct arena *arena, const char *dir, const char *const *argv, const char *input,
               struct error *err)
{
    SCOPED(buffer) errors = {0};
    struct process process = {.argv = argv,
                              .dir = dir,
                              .input = input,
                              .input_size = input ? strlen(input) : 0,
                              .errors = &errors};
    strlist_pushv(&process.env, arena, "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1",
                  "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS", "GIT_AUTHOR_NAME=sweepdiff demo",
                  "GIT_COMMITTER_NAME=sweepdiff demo", "GIT_AUTHOR_EMAIL=demo@example.invalid",
                  "GIT_COMMITTER_EMAIL=demo@example.invalid", NULL);
    return process_check(NULL, &process, ERR_IO, "cannot make the demo's repository", err);
}

/* A patch starts with its commit's subject. */
static int commit_patch(struct arena *arena, const char *dir, const char *name, struct error *err)
{
    const char *patch = embedded_find(name)->data;
    const char *subject = arena_strndup(arena, patch, strcspn(patch, "\n"));
    const int rc = git(arena, dir, (const char *[]){"git", "apply", "--index", NULL}, patch, err);
    return rc < 0 ? rc
                  : git(arena, dir, (const char *[]){"git", "commit", "-qm", subject, NULL}, NULL,
                        err);
}

static int commit_kernels(struct arena *arena, const char *dir, struct error *err)
{
    static const char *const add[] = {"git", "add", "--all", "--force", NULL};
    static const char *const commit[] = {"git", "commit", "-qm", "Add the kernels and their sweeps",
                                         NULL};
    struct starter_files files;
    int rc = starter_write(&files, arena, dir, err);
    if (rc == 0)
        rc = git(arena, dir, add, NULL, err);
    return rc < 0 ? rc : git(arena, dir, commit, NULL, err);
}

int starter_make_demo(const char **dir, struct arena *arena, enum demo demo, struct error *err)
{
    static const char *const init[] = {"git", "init", "-q", "--template=", "--initial-branch=main",
                                       NULL};
    static const char *const branch[] = {"git", "checkout", "-qb", "feature", NULL};
    const char *temporary = getenv("TMPDIR");
    temporary = fs_absolute(arena, temporary && *temporary ? temporary : "/tmp");
    *dir = mkdtemp(fs_join(arena, temporary, "sweepdiff-demo-XXXXXX"));
    if (!*dir)
        return error_errno(err, "cannot make a folder in '%s'", temporary);

    int rc = git(arena, *dir, init, NULL, err);
    if (rc == 0)
        rc = demo == DEMO_MODEL ? commit_kernels(arena, *dir, err)
                                : commit_patch(arena, *dir, "sweeps/demo_host_start.patch", err);
    if (rc == 0)
        rc = git(arena, *dir, branch, NULL, err);
    return rc < 0
               ? rc
               : commit_patch(arena, *dir,
                              demo == DEMO_MODEL ? "sweeps/demo.patch" : "sweeps/demo_host.patch",
                              err);
}
