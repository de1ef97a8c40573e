#include "cache/move.h"

#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/process.h"
#include "base/text.h"
#include "cache/manifest.h"
#include "repo/pattern.h"

enum {
    TICK_POLL_NANOSECONDS = 500 * 1000,
    TICK_POLLS = 5000 /* enough for a file system that counts in twos of seconds */
};

struct sweep {
    struct arena *arena;
    const struct move *move;
    const struct checkout *checkout;
    struct manifest manifest;
    const struct strlist *keep;
    mode_t folder_mode;  /* that of a new folder */
    struct timespec now; /* by the file system's clock */
    bool kept;
};

static bool is_later(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

static int read_clock(struct stat *out, const char *dir, struct error *err)
{
    if (utimensat(AT_FDCWD, dir, NULL, 0) < 0 || stat(dir, out) < 0)
        return error_errno(err, "cannot write to '%s'", dir);
    return 0;
}

/* File times advance in steps, and two changes within one step cannot be told apart. */
static int wait_until_after(const char *dir, struct timespec time, struct error *err)
{
    for (int polls = 0; polls < TICK_POLLS; polls++) {
        struct stat info = {0};
        const int rc = read_clock(&info, dir, err);
        if (rc < 0 || is_later(info.st_ctim, time))
            return rc;
        nanosleep(&(struct timespec){.tv_nsec = TICK_POLL_NANOSECONDS}, NULL);
    }
    return 0;
}

static bool is_planned_folder(const struct sweep *sweep, const char *path)
{
    const char *prefix = arena_printf(sweep->arena, "%s/", path);
    const struct checkout_file *file = checkout_first_from(sweep->checkout, prefix);
    return file && text_starts_with(file->path, prefix);
}

static enum match match_keep(const struct strlist *keep, const char *path)
{
    enum match best = MATCH_NONE;
    for (size_t i = 0; keep && i < keep->count; i++) {
        enum match match = pattern_match(keep->items[i], false, path);
        best = match > best ? match : best;
        if (pattern_has_wildcards(keep->items[i]))
            match = pattern_match(keep->items[i], true, path);
        best = match > best ? match : best;
    }
    return best;
}

static void mark_present(struct checkout_file *file, struct arena *arena, const struct stat *info)
{
    file->present = memcpy(arena_alloc(arena, 1, sizeof *info), info, sizeof *info);
}

/* Output dated in the future would hide every later change to its sources. */
static int keep_output(struct sweep *sweep, const char *full, const struct stat *info,
                       struct error *err)
{
    const struct timespec times[] = {{.tv_nsec = UTIME_OMIT}, sweep->now};
    sweep->kept = true;
    if (is_later(info->st_mtim, sweep->now) &&
        utimensat(AT_FDCWD, full, times, AT_SYMLINK_NOFOLLOW) < 0)
        return fs_remove(full, err);
    return 0;
}

static int sweep_folder(struct sweep *sweep, const char *full, const struct stat *info,
                        struct error *err);

/* `folder` is the open one that holds `full`, which spares the kernel a walk for every file. */
static int sweep_entry(struct sweep *sweep, int folder, const char *full, struct error *err)
{
    const char *path = full + strlen(sweep->move->tree) + 1;
    struct stat info;
    if (fstatat(folder, fs_base_name(full), &info, AT_SYMLINK_NOFOLLOW) < 0)
        return error_errno(err, "cannot read '%s'", full);
    struct checkout_file *file = checkout_first_from(sweep->checkout, path);
    if (file && strcmp(file->path, path) == 0) {
        if (!manifest_vouches(&sweep->manifest, file, &info))
            return fs_remove(full, err);
        mark_present(file, sweep->arena, &info);
        return 0;
    }
    if (is_planned_folder(sweep, path))
        return S_ISDIR(info.st_mode) ? sweep_folder(sweep, full, &info, err) : fs_remove(full, err);

    const enum match keep = match_keep(sweep->keep, path);
    if (keep != MATCH_NONE && S_ISDIR(info.st_mode)) {
        const int rc = sweep_folder(sweep, full, &info, err);
        if (keep == MATCH_BELOW)
            rmdir(full);
        return rc;
    }
    /* A file of the previous commit is not build output, wherever it lies. */
    if (keep == MATCH_WHOLE && !manifest_lists(&sweep->manifest, path))
        return keep_output(sweep, full, &info, err);
    return fs_remove(full, err);
}

static int sweep_folder(struct sweep *sweep, const char *full, const struct stat *info,
                        struct error *err)
{
    if (info->st_mode != sweep->folder_mode && chmod(full, sweep->folder_mode & ALLPERMS) < 0)
        return error_errno(err, "cannot write to '%s'", full);
    const int folder = open(full, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return error_errno(err, "cannot read '%s'", full);
    struct arena arena = {0};
    struct strlist names = {0};
    int rc = process_check_interrupt(err);
    if (rc == 0)
        rc = fs_list(&names, &arena, full, err);
    for (size_t i = 0; rc == 0 && i < names.count; i++)
        rc = sweep_entry(sweep, folder, fs_join(&arena, full, names.items[i]), err);
    close(folder);
    arena_free(&arena);
    return rc;
}

static int sweep_tree(struct sweep *sweep, struct error *err)
{
    const char *tree = sweep->move->tree;
    struct stat info;
    if (lstat(tree, &info) == 0 && S_ISDIR(info.st_mode))
        return sweep_folder(sweep, tree, &info, err);
    const int rc = fs_remove(tree, err);
    return rc < 0 ? rc : fs_make_dirs(tree, err);
}

/* `*last` becomes the time of the last change. */
static int take_from_source(struct timespec *last, const struct sweep *sweep, const char *dir,
                            struct error *err)
{
    const struct move *move = sweep->move;
    struct stat info = {0};
    int rc = copy_shared_files(sweep->arena, sweep->checkout, move->tree, move->source,
                               move->workers, err);
    if (rc == 0)
        rc = read_clock(&info, dir, err);
    *last = info.st_ctim;
    return rc;
}

/* Marks what git has just written as present, and finds the time of the last change. */
static int note_written(struct timespec *last, const struct sweep *sweep, struct error *err)
{
    for (size_t i = 0; i < sweep->checkout->file_count; i++) {
        struct checkout_file *file = sweep->checkout->files[i];
        if (file->present)
            continue;
        const char *full = fs_join(sweep->arena, sweep->move->tree, file->path);
        struct stat info;
        if (lstat(full, &info) < 0)
            return error_errno(err, "cannot check out '%s'", full);
        mark_present(file, sweep->arena, &info);
        *last = is_later(info.st_ctim, *last) ? info.st_ctim : *last;
    }
    return 0;
}

int move_tree(const struct move *move, const struct checkout *checkout, struct error *err)
{
    struct arena arena = {0};
    struct stat parent = {0};
    struct timespec last = {0};
    const char *dir = fs_parent(&arena, move->tree);
    int rc = read_clock(&parent, dir, err);
    struct sweep sweep = {.arena = &arena,
                          .move = move,
                          .checkout = checkout,
                          .manifest = manifest_read(&arena, move->manifest),
                          .folder_mode = parent.st_mode,
                          .now = parent.st_ctim};
    /* Without a record, a file of the previous commit could pass for build output. */
    sweep.keep = sweep.manifest.entries ? move->keep : NULL;
    if (rc == 0)
        rc = sweep_tree(&sweep, err);
    if (rc == 0 && sweep.kept)
        rc = wait_until_after(dir, sweep.now, err);
    if (rc == 0 && move->source)
        rc = take_from_source(&last, &sweep, dir, err);
    if (rc == 0)
        rc = checkout_write(checkout, move->tree, move->workers, move->observer, err);
    if (rc == 0)
        rc = note_written(&last, &sweep, err);
    if (rc == 0)
        rc = manifest_write(move->manifest, checkout, err);
    if (rc == 0)
        rc = wait_until_after(dir, last, err);
    for (size_t i = 0; i < checkout->file_count; i++)
        checkout->files[i]->present = NULL;
    arena_free(&arena);
    return rc;
}
