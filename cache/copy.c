#include "cache/copy.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/parallel.h"

/* Neighbours share a folder, and two threads in one folder would wait for each other. */
enum { FILES_PER_TURN = 256 };

struct copier {
    const char *tree;
    int from; /* the two trees, open */
    int to;
    struct checkout_file **files;
    struct stat *copies;
    size_t count;
};

static int create(const struct copier *copier, const char *path, mode_t mode)
{
    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    const int fd = openat(copier->to, path, flags, mode);
    if (fd >= 0 || errno != ENOENT)
        return fd;
    SCOPED(arena) arena = {0};
    fs_make_dirs(fs_parent(&arena, fs_join(&arena, copier->tree, path)), ERROR_IGNORED);
    return openat(copier->to, path, flags, mode);
}

static bool copy_file(struct stat *out, const struct copier *copier, const char *path)
{
    const int from = openat(copier->from, path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (from < 0)
        return false;
    const bool plain = fstat(from, out) == 0 && S_ISREG(out->st_mode);
    const int to = plain ? create(copier, path, out->st_mode & S_IXUSR ? 0777 : 0666) : -1;
    bool ok = to >= 0;
    for (off_t done = 0; ok && done < out->st_size;)
        ok = sendfile(to, from, &done, (size_t)(out->st_size - done)) > 0;
    close(from);
    if (to < 0)
        return false;
    /* A network file system sets the dates when the file is closed. */
    ok = close(to) == 0 && ok && fstatat(copier->to, path, out, AT_SYMLINK_NOFOLLOW) == 0;
    if (!ok)
        unlinkat(copier->to, path, 0);
    return ok;
}

static int take_turn(void *context, size_t turn, struct error *err)
{
    const struct copier *copier = context;
    (void)err;
    for (size_t i = turn * FILES_PER_TURN; i < copier->count && i / FILES_PER_TURN == turn; i++)
        if (copy_file(&copier->copies[i], copier, copier->files[i]->path))
            copier->files[i]->present = &copier->copies[i];
    return 0;
}

int copy_shared_files(struct arena *arena, const struct checkout *checkout, const char *tree,
                      const struct copy_source *source, size_t workers, struct error *err)
{
    struct copier copier = {.tree = tree,
                            .from = open(source->tree, O_PATH | O_DIRECTORY | O_CLOEXEC),
                            .to = open(tree, O_PATH | O_DIRECTORY | O_CLOEXEC)};
    for (size_t i = 0; i < checkout->file_count; i++) {
        struct checkout_file *file = checkout->files[i];
        const struct checkout_file *twin = checkout_first_from(source->checkout, file->path);
        if (!file->present && twin && strcmp(twin->path, file->path) == 0 &&
            digest_equal(twin->content, file->content))
            *ARENA_PUSH(arena, copier.files, copier.count) = file;
    }
    copier.copies = arena_alloc(arena, copier.count, sizeof *copier.copies);
    const int rc = parallel_for((copier.count + FILES_PER_TURN - 1) / FILES_PER_TURN, workers,
                                take_turn, &copier, NULL, err);
    if (copier.from >= 0)
        close(copier.from);
    if (copier.to >= 0)
        close(copier.to);
    return rc;
}
