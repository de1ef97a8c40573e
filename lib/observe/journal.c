#include "observe/journal.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/text.h"

enum { PENDING_BYTES = 1 << 16, REMEMBERED = 1 << 14, MOST_LINKS = 40 };

static struct {
    int fd;
    bool lost;
    size_t size;
    char pending[PENDING_BYTES];
    struct digest recent[REMEMBERED];  /* keeps most repeats out */
    struct digest folders[REMEMBERED]; /* paths that need no second look */
    bool moved[REMEMBERED];            /* a folder with this place among those has gone */
} journal;

void journal_open(int fd)
{
    journal.fd = fd;
}

bool journal_flush(void)
{
    journal.lost |= write(journal.fd, journal.pending, journal.size) != (ssize_t)journal.size;
    journal.size = 0;
    return !journal.lost;
}

static void put(enum journal_action action, enum found found, const char *text)
{
    const size_t size = strlen(text) + 3;
    if (journal.size + size > sizeof journal.pending)
        journal_flush();
    char *record = journal.pending + journal.size;
    record[0] = (char)('a' + action);
    record[1] = (char)('a' + found);
    memcpy(record + 2, text, size - 2);
    const struct digest digest = digest_of(record, size);
    struct digest *place = &journal.recent[digest.low % REMEMBERED];
    journal.size += digest_equal(*place, digest) ? 0 : size;
    *place = digest;
}

void journal_remark(enum journal_action action, const char *text)
{
    put(action, FOUND_NOTHING, text);
}

static enum found look_at(const char *path)
{
    struct stat info;
    return lstat(path, &info) < 0  ? FOUND_NOTHING
           : S_ISREG(info.st_mode) ? FOUND_FILE
           : S_ISDIR(info.st_mode) ? FOUND_FOLDER
           : S_ISLNK(info.st_mode) ? FOUND_LINK
                                   : FOUND_SPECIAL;
}

struct walk {
    char *done; /* without a final slash, so empty at the root */
    char rest[2 * PATH_MAX];
    const char *next;
    pid_t process;
    bool is_below_moved;
};

/* A folder stays one until it, or one above it, is removed or renamed. */
static enum found look_once(struct walk *walk)
{
    const struct digest digest = digest_of(walk->done, strlen(walk->done));
    const size_t place = digest.low % REMEMBERED;
    walk->is_below_moved |= journal.moved[place];
    if (!walk->is_below_moved && digest_equal(journal.folders[place], digest))
        return FOUND_FOLDER;
    const enum found found = look_at(walk->done);
    if (found == FOUND_FOLDER)
        journal.folders[place] = digest;
    return found;
}

static void go_up(struct walk *walk)
{
    char *slash = strrchr(walk->done, '/');
    if (slash)
        *slash = '\0';
}

/* Puts the target of the link that was just reached before what is left to walk. */
static bool enter_link(struct walk *walk)
{
    char target[PATH_MAX];
    const bool is_self =
        text_equal(walk->done, "/proc/self") || text_equal(walk->done, "/proc/thread-self");
    const ssize_t size = is_self ? snprintf(target, sizeof target, "%d", walk->process)
                                 : readlink(walk->done, target, sizeof target);
    const size_t left = strlen(walk->next) + 1;
    if (size <= 0 || (size_t)size + left > sizeof walk->rest)
        return false;
    memmove(walk->rest + size, walk->next, left);
    memcpy(walk->rest, target, (size_t)size);
    walk->next = walk->rest;
    go_up(walk);
    if (target[0] == '/')
        walk->done[0] = '\0';
    return true;
}

enum found journal_path(enum journal_action action, char *path, pid_t process, bool follow)
{
    struct walk walk;
    walk.done = path;
    walk.next = memcpy(walk.rest, path, strlen(path) + 1);
    walk.process = process;
    walk.is_below_moved = false;
    path[0] = '\0';
    enum found found = FOUND_FOLDER;
    for (int links = 0; *(walk.next += strspn(walk.next, "/")) && found == FOUND_FOLDER;) {
        const char *name = walk.next;
        const size_t size = strcspn(name, "/");
        const size_t length = strlen(path);
        walk.next += size;
        if (size == 2 && name[0] == '.' && name[1] == '.') {
            put(ACTION_EXAMINE, found, length ? path : "/");
            go_up(&walk);
        } else if (length + size + 2 > PATH_MAX) {
            journal_remark(ACTION_DOUBT, "uses a path that is too long to follow");
            return FOUND_NOTHING;
        } else if (size != 1 || name[0] != '.') {
            snprintf(path + length, size + 2, "/%s", name);
            found = look_once(&walk);
        }
        if (found == FOUND_LINK && (follow || *walk.next) && links++ < MOST_LINKS) {
            put(ACTION_READ, found, path);
            found = enter_link(&walk) ? FOUND_FOLDER : FOUND_NOTHING;
        }
    }
    /* A walk that stops short has only looked. */
    action = *walk.next ? ACTION_EXAMINE : action;
    if (found == FOUND_FOLDER && action >= ACTION_REPLACE)
        journal.moved[digest_of(path, strlen(path)).low % REMEMBERED] = true;
    put(action, found, path[0] ? path : "/");
    return *walk.next ? FOUND_NOTHING : found;
}
