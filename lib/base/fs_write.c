/* The writing half of fs.h: files that appear whole or not at all. */
#include "base/fs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"

int fs_begin(struct fs_pending *out, const char *path, struct error *err)
{
    SCOPED(arena) arena = {0};
    struct buffer temporary = {0};
    const char *dir = fs_parent(&arena, path);
    buffer_printf(&temporary, "%s/" FS_TEMPORARY_PREFIX "%s", dir, clock_unique_id().text);

    int rc = fs_make_dirs(dir, err);
    const int fd = rc ? -1 : open(temporary.data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd >= 0) {
        struct buffer target = {0};
        buffer_puts(&target, path);
        *out = (struct fs_pending){.fd = fd, .path = target.data, .temporary = temporary.data};
    } else {
        rc = rc ? rc : error_errno(err, "cannot write '%s'", path);
        *out = (struct fs_pending){.fd = -1};
        buffer_free(&temporary);
    }
    return rc;
}

int fs_append(struct fs_pending *file, const void *bytes, size_t size, struct error *err)
{
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(file->fd, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return error_errno(err, "cannot write '%s'", file->path);
        done += written > 0 ? (size_t)written : 0;
    }
    return 0;
}

static bool sync_folder(const char *dir)
{
    const int fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* Some folders may be passed through but not read, and some file systems sync none. */
    if (fd < 0)
        return errno == EACCES;
    const bool ok = fsync(fd) == 0 || errno == EINVAL || errno == EROFS;
    const int number = errno;
    close(fd);
    errno = number;
    return ok;
}

/* Whether `dir` holds more than `count` names, hidden ones aside. */
static bool holds_more_than(const char *dir, size_t count)
{
    DIR *stream = opendir(dir);
    size_t seen = 0;
    for (const struct dirent *entry; stream && seen <= count && (entry = readdir(stream));)
        seen += entry->d_name[0] != '.';
    if (stream)
        closedir(stream);
    return seen > count;
}

/* A new folder lasts only once the one above it is synced. Its maker may have died before that, so
 * every folder that holds nothing but the way to the file counts as new. */
static bool sync_way_to(struct arena *arena, const char *dir)
{
    if (holds_more_than(dir, 0))
        return true;
    for (dir = fs_resolve(arena, dir); dir[0] == '/' && dir[1];) {
        dir = fs_parent(arena, dir);
        if (!sync_folder(dir))
            return false;
        if (holds_more_than(dir, 1))
            break;
    }
    return true;
}

static int publish(const struct fs_pending *file, unsigned flags)
{
    if (!(flags & FS_EXCLUSIVE))
        return rename(file->temporary, file->path);
    if (renameat2(AT_FDCWD, file->temporary, AT_FDCWD, file->path, RENAME_NOREPLACE) == 0)
        return 0;
    /* NFS has no such rename, but refuses to link over a file. */
    return errno == EINVAL || errno == ENOSYS ? link(file->temporary, file->path) : -1;
}

int fs_commit(struct fs_pending *file, unsigned flags, struct error *err)
{
    SCOPED(arena) arena = {0};
    const bool sync = flags & FS_SYNC;
    const char *dir = sync ? fs_parent(&arena, file->path) : NULL;
    bool ok = !sync || (fsync(file->fd) == 0 && sync_way_to(&arena, dir));
    if (ok) {
        ok = close(file->fd) == 0;
        file->fd = -1;
    }
    /* A rename is durable only once its folder is synced. */
    ok = ok && publish(file, flags) == 0 && (!sync || sync_folder(dir));
    const int rc = ok ? 0 : error_errno(err, "cannot write '%s'", file->path);
    fs_abandon(file);
    return rc;
}

void fs_abandon(struct fs_pending *file)
{
    if (!file->temporary)
        return;
    if (file->fd >= 0)
        close(file->fd);
    unlink(file->temporary);
    free(file->temporary);
    free(file->path);
    *file = (struct fs_pending){.fd = -1};
}

int fs_write(const char *path, const void *bytes, size_t size, unsigned flags, struct error *err)
{
    struct fs_pending file;
    int rc = fs_begin(&file, path, err);
    if (rc == 0)
        rc = fs_append(&file, bytes, size, err);
    if (rc == 0)
        rc = fs_commit(&file, flags, err);
    fs_abandon(&file);
    return rc;
}
