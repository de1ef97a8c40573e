#include "measure/overlay.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/process.h"

enum { CHUNK_SIZE = 1 << 20 };

struct walk {
    const char *root;
    const char *tree; /* NULL when only the digest is wanted */
    struct digest digest;
    struct arena arena;
    char *chunk;
};

/* Fills the chunk unless the file ends, so that the digest does not depend on how reads fall. */
static ssize_t read_chunk(int fd, char *chunk)
{
    ssize_t total = 0;
    for (ssize_t got = 1; got > 0 && total < CHUNK_SIZE; total += got)
        if ((got = read(fd, chunk + total, (size_t)(CHUNK_SIZE - total))) < 0)
            return -1;
    return total;
}

static int take_file(struct walk *walk, const char *from, const char *to, bool executable,
                     struct error *err)
{
    const int fd = open(from, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_errno(err, "cannot read the overlay '%s'", from);
    struct fs_pending copy = {0};
    int rc = to ? fs_begin(&copy, to, err) : 0;
    for (ssize_t got = CHUNK_SIZE; rc == 0 && got == CHUNK_SIZE;) {
        if ((got = read_chunk(fd, walk->chunk)) < 0) {
            rc = error_errno(err, "cannot read the overlay '%s'", from);
            break;
        }
        digest_add(&walk->digest, walk->chunk, (size_t)got);
        rc = to ? fs_append(&copy, walk->chunk, (size_t)got, err) : 0;
    }
    if (rc == 0 && to && executable && fchmod(copy.fd, 0755) < 0)
        rc = error_errno(err, "cannot write '%s'", to);
    if (rc == 0 && to)
        rc = fs_commit(&copy, 0, err);
    fs_abandon(&copy);
    close(fd);
    return rc;
}

static int take(struct walk *walk, const char *path, struct error *err)
{
    const char *from = fs_join(&walk->arena, walk->root, path);
    const char *to = walk->tree ? fs_join(&walk->arena, walk->tree, path) : NULL;
    struct stat info;
    if (stat(from, &info) < 0) {
        const int rc = error_errno(err, "cannot read the overlay '%s'", from);
        error_hint(err, "an overlay is copied from your working tree: put it there, or correct "
                        "'overlay'");
        return rc;
    }
    const bool executable = S_ISREG(info.st_mode) && info.st_mode & S_IXUSR;
    digest_add_text(&walk->digest, path);
    digest_add_number(&walk->digest, executable);
    if (S_ISREG(info.st_mode))
        return take_file(walk, from, to, executable, err);
    if (!S_ISDIR(info.st_mode))
        return 0;

    struct strlist names = {0};
    int rc = process_check_interrupt(err);
    if (rc == 0)
        rc = fs_list(&names, &walk->arena, from, err);
    if (rc == 0 && to)
        rc = fs_make_dirs(to, err);
    for (size_t i = 0; rc == 0 && i < names.count; i++)
        if (strcmp(names.items[i], ".git") != 0 && strcmp(names.items[i], "__pycache__") != 0)
            rc = take(walk, fs_join(&walk->arena, path, names.items[i]), err);
    return rc;
}

/* A parent that the commit has as a link would lead the removal and the copy out of the tree. */
static int make_room(struct walk *walk, const char *path, struct error *err)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        const char *parent =
            arena_printf(&walk->arena, "%s/%.*s", walk->tree, (int)(slash - path), path);
        struct stat info;
        if (lstat(parent, &info) == 0 && !S_ISDIR(info.st_mode))
            return error_set(err, ERR_INPUT, "one of its parents is a link or a file in the commit",
                             "name the real folder in 'overlay'", "cannot copy the overlay '%s'",
                             path);
    }
    return fs_remove(fs_join(&walk->arena, walk->tree, path), err);
}

int overlay_apply(struct digest *out, const char *root, const struct strlist *paths,
                  const char *tree, struct error *err)
{
    *out = (struct digest){0};
    if (!paths->count)
        return 0;
    if (!root)
        return error_set(err, ERR_INPUT, "a bare repository has no working tree to copy it from",
                         "run from a checkout, or remove 'overlay'", "cannot read the overlay '%s'",
                         paths->items[0]);
    struct walk walk = {.root = root, .tree = tree};
    walk.chunk = arena_alloc(&walk.arena, CHUNK_SIZE, 1);
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < paths->count; i++) {
        rc = tree ? make_room(&walk, paths->items[i], err) : 0;
        if (rc == 0)
            rc = take(&walk, paths->items[i], err);
    }
    *out = walk.digest;
    arena_free(&walk.arena);
    return rc;
}
