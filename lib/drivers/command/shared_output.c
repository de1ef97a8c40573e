#include "drivers/command/shared_output.h"

#include <sys/stat.h>

#include "base/fs.h"
#include "base/text.h"
#include "drivers/command/paths.h"

/* Larger data is not read, and so not watched. */
enum { LARGEST_DATA = 64 << 20 };

struct watched {
    const char *path;
    /* An empty file in the home folder, there once a build was seen to write a program at `path`.
     * Without it, the next invocation's make would find nothing to do on either side, unnoticed. */
    const char *marker;
    struct digest programs; /* as before the build */
    struct digest data;
    size_t data_size;
};

struct shared_output {
    const struct job *job;
    struct watched *files;
    size_t count;
    size_t builds;
    const char *owner; /* the tree whose build wrote them last; NULL while none is shared */
};

struct shared_output *shared_output_new(const struct job *job)
{
    struct arena *arena = job->arena;
    struct shared_output *watch = arena_alloc(arena, 1, sizeof *watch);
    watch->job = job;
    struct strlist paths = {0};
    if (job->test->build)
        command_paths_named(&paths, arena, job->test->run);
    for (size_t i = 0; i < paths.count; i++) {
        if (text_equal(paths.items[i], "/") || text_equal(paths.items[i], "/tmp"))
            continue;
        struct digest key = {0};
        digest_add_text(&key, job->test->build);
        digest_add_text(&key, paths.items[i]);
        *ARENA_PUSH(arena, watch->files, watch->count) = (struct watched){
            .path = paths.items[i],
            .marker = arena_printf(arena, "%s/shared-outputs/%s", job->home, digest_hex(key).text)};
    }
    return watch;
}

static void add_program(struct digest *stamp, const char *path)
{
    struct stat info;
    if (stat(path, &info) == 0 && S_ISREG(info.st_mode) && info.st_mode & S_IXUSR) {
        digest_add(stamp, &info.st_ino, sizeof info.st_ino);
        digest_add(stamp, &info.st_ctim, sizeof info.st_ctim);
    }
}

/* Of the program at `path`, or those directly in that folder; {0} when there is none. */
static struct digest stamp_programs(const char *path)
{
    struct arena arena = {0};
    struct digest stamp = {0};
    struct strlist names = {0};
    struct error ignored;
    add_program(&stamp, path);
    if (fs_list(&names, &arena, path, &ignored) == 0)
        for (size_t i = 0; i < names.count; i++)
            add_program(&stamp, fs_join(&arena, path, names.items[i]));
    arena_free(&arena);
    return stamp;
}

/* The digest of the file's first `*size` bytes at most, which becomes how many there were. */
static struct digest digest_data(const char *path, size_t *size)
{
    struct stat info;
    struct buffer bytes = {0};
    struct error ignored;
    if (stat(path, &info) == 0 && S_ISREG(info.st_mode) && info.st_size <= LARGEST_DATA)
        fs_read(&bytes, path, &ignored);
    *size = bytes.size < *size ? bytes.size : *size;
    const struct digest digest = digest_of(buffer_text(&bytes), *size);
    buffer_free(&bytes);
    return digest;
}

void shared_output_before_build(struct shared_output *watch)
{
    for (struct watched *file = watch->files; file < watch->files + watch->count; file++) {
        file->programs = stamp_programs(file->path);
        file->data_size = watch->builds ? SIZE_MAX : 0;
        file->data = digest_data(file->path, &file->data_size);
    }
}

static int check_path(struct shared_output *watch, struct watched *file,
                      const struct driver_side *side, struct error *err)
{
    const struct job *job = watch->job;
    const struct digest programs = stamp_programs(file->path);
    const bool wrote_program = !digest_equal(programs, file->programs);
    if (!wrote_program && !digest_equal(programs, (struct digest){0}) && fs_exists(file->marker))
        return error_set(err, ERR_INPUT,
                         arena_printf(side->arena,
                                      "both sides build '%s', and the build of %.12s left another "
                                      "build's copy there",
                                      file->path, side->commit),
                         "build inside the worktree, or in $SWEEPDIFF_BUILD_DIR",
                         "cannot measure '%s'", job->test->name);
    if (!wrote_program && digest_equal(digest_data(file->path, &file->data_size), file->data))
        return 0;

    if (!watch->owner)
        observer_note(job->observer,
                      "both sides build '%s', so each is built again before it runs; build in "
                      "$SWEEPDIFF_BUILD_DIR to avoid that",
                      file->path);
    watch->owner = side->tree;
    return wrote_program ? fs_write(file->marker, "", 0, 0, err) : 0;
}

int shared_output_after_build(struct shared_output *watch, const struct driver_side *side,
                              struct error *err)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < watch->count; i++)
        rc = check_path(watch, &watch->files[i], side, err);
    if (watch->owner)
        watch->owner = arena_strdup(watch->job->arena, side->tree);
    watch->builds++;
    return rc;
}

bool shared_output_is_ours(const struct shared_output *watch, const struct driver_side *side)
{
    return !watch->owner || text_equal(watch->owner, side->tree);
}
