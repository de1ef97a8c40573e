#include "report/draw/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/process.h"
#include "report/draw/json.h"

enum { RETRY_NANOSECONDS = 20 * 1000 * 1000, FOLDER_TRIES = 500 };

int files_lock(const char *dir)
{
    const int fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return -1;
    /* A user's own "flock DIR sweepdiff ..." must not make us wait for ever. */
    for (int tries = 0; tries < FOLDER_TRIES && !process_interrupted(); tries++) {
        if (flock(fd, LOCK_EX | LOCK_NB) == 0)
            return fd;
        if (errno != EWOULDBLOCK)
            break;
        nanosleep(&(struct timespec){.tv_nsec = RETRY_NANOSECONDS}, NULL);
    }
    close(fd);
    return -1;
}

void files_unlock(int lock)
{
    if (lock >= 0) {
        flock(lock, LOCK_UN);
        close(lock);
    }
}

int files_remove(const char *stem, const char *endings, struct error *err)
{
    SCOPED(arena) arena = {0};
    struct strlist list = {0};
    strlist_split(&list, &arena, endings, " ");
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < list.count; i++) {
        const char *path = arena_printf(&arena, "%s.%s", stem, list.items[i]);
        rc = fs_is_file(path) ? fs_remove(path, err) : 0;
    }
    return rc;
}

int files_clear(const char *stem, const char *endings, struct error *err)
{
    SCOPED(arena) arena = {0};
    const int lock = files_lock(fs_parent(&arena, stem));
    const int rc = files_remove(stem, endings, err);
    files_unlock(lock);
    return rc;
}

int files_write_json(const char *path, json_t *object, struct error *err)
{
    SCOPED(buffer) text = {0};
    report_json_dump(&text, object);
    return fs_write(path, text.data, text.size, 0, err);
}
