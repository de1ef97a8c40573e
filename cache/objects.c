#include "cache/verify.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/process.h"
#include "base/text.h"

enum { SHA256_DIGITS = 64 };

static int refuse(const char *path, const char *why, struct error *err)
{
    error_set(err, ERR_DAMAGED, NULL, NULL, "'%s' is damaged", path);
    error_cause(err, "%.*s", (int)strcspn(why, "\n"), why);
    return ERR_DAMAGED;
}

/* Git goes on past some objects that it cannot read, and only says so. */
static int ask_git(const char *const *argv, const char *git_dir, const char *objects,
                   struct error *err)
{
    SCOPED(arena) arena = {0};
    SCOPED(buffer) errors = {0};
    struct process git = {.argv = argv, .errors = &errors};
    struct process_result result;
    strlist_pushf(&git.env, &arena, "GIT_DIR=%s", git_dir);
    strlist_pushf(&git.env, &arena, "GIT_OBJECT_DIRECTORY=%s", objects);
    strlist_push(&git.env, &arena, "LC_ALL=C");
    int rc = process_run(&result, &git, err);
    const char *complaint = strstr(buffer_text(&errors), "error: ");
    if (rc == 0 && (result.status || complaint))
        rc = refuse(objects, complaint ? complaint : buffer_text(&errors), err);
    return rc;
}

/* Git reads objects only for a repository, so an empty one stands in. */
static int check_git_objects(struct arena *arena, const char *path, const struct strlist *files,
                             struct error *err)
{
    const char *tmp = getenv("TMPDIR");
    char *git_dir = fs_join(arena, tmp && *tmp ? tmp : "/tmp", "sweepdiff-verify-XXXXXX");
    if (!mkdtemp(git_dir))
        return error_errno(err, "cannot make the folder '%s'", git_dir);
    const char *format = text_ends_with(fs_parent(arena, path), "-sha256")
                             ? "--object-format=sha256"
                             : "--object-format=sha1";
    const struct process init = {
        .argv =
            (const char *const[]){"git", "init", "--bare", "--template=", format, git_dir, NULL}};
    int rc = process_check(NULL, &init, ERR_IO, "git init failed", err);
    for (size_t i = 0; rc == 0 && i < files->count; i++)
        if (text_ends_with(files->items[i], ".idx"))
            rc = ask_git((const char *const[]){"git", "verify-pack",
                                               fs_join(arena, path, files->items[i]), NULL},
                         git_dir, path, err);
    if (rc == 0)
        rc = ask_git(
            (const char *const[]){"git", "cat-file", "--batch", "--batch-all-objects", NULL},
            git_dir, path, err);
    fs_remove(git_dir, ERROR_IGNORED);
    return rc;
}

/* A link leads to one of the user's own files. */
static int check_lfs_file(struct arena *arena, const char *path, struct error *err)
{
    struct stat info;
    const char *name = fs_base_name(path);
    if (strlen(name) != SHA256_DIGITS || lstat(path, &info) < 0 || !S_ISREG(info.st_mode))
        return 0;
    SCOPED(buffer) answer = {0};
    const struct process sum = {.argv = (const char *const[]){"sha256sum", "--zero", path, NULL},
                                .output = &answer};
    int rc = process_check(NULL, &sum, ERR_IO, "sha256sum failed", err);
    if (rc == 0 && !text_starts_with(buffer_text(&answer), name))
        rc = refuse(path, arena_printf(arena, "the LFS file %s has another digest", name), err);
    return rc;
}

int objects_check(const char *path, struct error *err)
{
    const bool git = text_equal(fs_base_name(path), "objects");
    if (!git && !text_equal(fs_base_name(path), "lfs"))
        return 0;
    SCOPED(arena) arena = {0};
    struct strlist files = {0};
    int rc = fs_list_tree(&files, &arena, path, err);
    if (rc == 0 && git && files.count)
        rc = check_git_objects(&arena, path, &files, err);
    for (size_t i = 0; rc == 0 && !git && i < files.count; i++)
        if (text_starts_with(files.items[i], "objects/"))
            rc = check_lfs_file(&arena, fs_join(&arena, path, files.items[i]), err);
    /* A missing program must not read as a folder that has just been removed. */
    return rc == ERR_NOT_FOUND && fs_exists(path) ? ERR_IO : rc;
}
