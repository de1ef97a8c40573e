#include "cache/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/process.h"

enum { RETRY_NANOSECONDS = 20 * 1000 * 1000 };

/* NFS locks need a file open for writing; another user's lock file may only be readable. */
static int open_lock_file(const char *path)
{
    const int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (fd >= 0 || errno != EACCES || !fs_exists(path))
        return fd;
    return open(path, O_RDONLY | O_CLOEXEC);
}

static int try_as(struct lock *out, const char *path, int mode, struct error *err)
{
    *out = (struct lock){0};
    struct arena arena = {0};
    int rc = fs_make_dirs(fs_parent(&arena, path), err);
    arena_free(&arena);
    if (rc < 0)
        return rc;

    const int fd = open_lock_file(path);
    if (fd >= 0 && flock(fd, mode | LOCK_NB) == 0) {
        *out = (struct lock){.held = true, .fd = fd};
        return 0;
    }
    if (fd < 0 || errno != EWOULDBLOCK)
        rc = error_errno(err, "cannot lock '%s'", path);
    if (fd >= 0)
        close(fd);
    return rc;
}

static int wait_as(struct lock *out, const char *path, int mode, const char *what,
                   const struct observer *observer, struct error *err)
{
    for (bool first = true;; first = false) {
        int rc = try_as(out, path, mode, err);
        if (rc == 0 && !out->held)
            rc = process_check_interrupt(err);
        if (rc < 0 || out->held)
            return rc;
        if (first)
            observer_step(observer, -1, "waiting for %s, which another process is using", what);
        observer_tick(observer);
        nanosleep(&(struct timespec){.tv_nsec = RETRY_NANOSECONDS}, NULL);
    }
}

int lock_try(struct lock *out, const char *path, struct error *err)
{
    return try_as(out, path, LOCK_EX, err);
}

int lock_wait(struct lock *out, const char *path, const char *what, const struct observer *observer,
              struct error *err)
{
    return wait_as(out, path, LOCK_EX, what, observer, err);
}

int lock_wait_shared(struct lock *out, const char *path, const char *what,
                     const struct observer *observer, struct error *err)
{
    return wait_as(out, path, LOCK_SH, what, observer, err);
}

void lock_release(struct lock *lock)
{
    if (lock->held) {
        flock(lock->fd, LOCK_UN);
        close(lock->fd);
    }
    *lock = (struct lock){0};
}
