#include "cache/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/fs.h"
#include "base/process.h"
#include "base/text.h"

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

/* From lines such as "1: FLOCK ADVISORY WRITE 4242 08:01:1311 0 EOF". 0 when the holder is on
 * another machine or in another container. */
static long find_holder(struct arena *arena, const char *path)
{
    enum { KIND = 1, PROCESS = 4, FILE_ID = 5 };
    struct stat info;
    SCOPED(buffer) text = {0};
    if (stat(path, &info) < 0 || fs_read(&text, "/proc/locks", ERROR_IGNORED) < 0)
        return 0;
    /* Layered file systems list another device than stat gives, so only the inode is compared. */
    const char *inode = arena_printf(arena, ":%ju", (uintmax_t)info.st_ino);
    struct strlist lines = {0};
    strlist_split(&lines, arena, buffer_text(&text), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        struct strlist words = {0};
        strlist_split(&words, arena, lines.items[i], " ");
        if (words.count > FILE_ID && text_equal(words.items[KIND], "FLOCK") &&
            text_ends_with(words.items[FILE_ID], inode))
            return strtol(words.items[PROCESS], NULL, 10);
    }
    return 0;
}

/* Its arguments are left out, as they may hold a secret and this may go into a public log. */
static const char *describe_holder(struct arena *arena, long holder)
{
    struct buffer name = {0};
    fs_read(&name, arena_printf(arena, "/proc/%ld/comm", holder), ERROR_IGNORED);
    const char *program = text_trim(buffer_finish(&name, arena));
    if (!*program)
        return "another process";
    const char *dir = fs_resolve(arena, arena_printf(arena, "/proc/%ld/cwd", holder));
    if (text_starts_with(dir, "/proc/"))
        return arena_printf(arena, "process %ld (%s)", holder, program);
    return arena_printf(arena, "process %ld (%s, in %s)", holder, program, dir);
}

/* Two comparisons take turns at a lock for every run, and one line says enough. */
static void announce(const char *path, const char *what, const struct observer *observer)
{
    static _Thread_local struct digest announced;
    static _Thread_local long announced_holder;
    SCOPED(arena) arena = {0};
    const long holder = find_holder(&arena, path);
    const struct digest lock = digest_of(path, strlen(path));
    if (digest_equal(lock, announced) && (!holder || holder == announced_holder))
        return;
    announced = lock;
    announced_holder = holder;
    observer_note(observer, "waiting for %s, which %s is using", what,
                  describe_holder(&arena, holder));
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
            announce(path, what, observer);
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
