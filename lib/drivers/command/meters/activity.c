#include "drivers/command/meters/activity.h"

#include <ctype.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/text.h"

static const double SURVEY_PERIOD_SECONDS = 0.04;
static const double LATE_SECONDS = 0.05;
enum { SURVEYS_TO_DOUBLE = 4 };
/* Fewer sightings than this show no habit. */
enum { LEAST_SIGHTINGS = 3, PROC_FILE_BYTES = 256 };

static void read_start(char out[PROC_FILE_BYTES], const char *path)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t size = fd < 0 ? 0 : read(fd, out, PROC_FILE_BYTES - 1);
    out[size > 0 ? size : 0] = '\0';
    if (fd >= 0)
        close(fd);
}

struct task {
    char state; /* 'R' when it runs or could; 0 when it is gone */
    long parent;
};

static struct task read_task(const char *path)
{
    char text[PROC_FILE_BYTES];
    read_start(text, path);
    const char *name_end = strrchr(text, ')');
    if (!name_end || strlen(name_end) < strlen(") S 1"))
        return (struct task){0};
    return (struct task){name_end[2], strtol(name_end + 3, NULL, 10)};
}

static struct task read_process(long pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/stat", pid);
    return read_task(path);
}

static struct strlist list(struct arena *arena, const char *dir)
{
    struct strlist names = {0};
    fs_list(&names, arena, dir, ERROR_IGNORED);
    return names;
}

/* Only what is new since the last listing is traced to its ancestors. */
static void find_members(struct activity *activity)
{
    struct arena arena = {0};
    const struct strlist names = list(&arena, "/proc");
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (!isdigit((unsigned char)name[0]) || strlist_sorted_has(&activity->listing, name))
            continue;
        long pid = strtol(name, NULL, 10);
        while (pid > 0 && pid != activity->root)
            pid = read_process(pid).parent;
        if (pid > 0)
            strlist_push(&activity->members, &activity->arena,
                         arena_strdup(&activity->arena, name));
    }
    arena_free(&activity->listing_arena);
    activity->listing_arena = arena;
    activity->listing = names;
}

/* Counts the threads at work, up to `enough`, and forgets the processes that are gone. */
static size_t count_working(struct activity *activity, struct arena *scratch, size_t enough)
{
    struct strlist *members = &activity->members;
    size_t working = 0;
    for (size_t i = members->count; working < enough && i-- > 0;) {
        const char *dir = arena_printf(scratch, "/proc/%s/task", members->items[i]);
        const struct strlist threads = list(scratch, dir);
        if (!threads.count)
            members->items[i] = members->items[--members->count];
        for (size_t j = 0; working < enough && j < threads.count; j++) {
            const char *path = arena_printf(scratch, "%s/%s/stat", dir, threads.items[j]);
            if (read_task(path).state == 'R' && !working++)
                snprintf(activity->working, sizeof activity->working, "%s", path);
        }
    }
    return working;
}

static bool overwrites(struct arena *scratch, const char *pid, const char *fd)
{
    char text[PROC_FILE_BYTES];
    read_start(text, arena_printf(scratch, "/proc/%s/fdinfo/%s", pid, fd));
    const char *field = strstr(text, "flags:");
    const long flags = field ? strtol(field + strlen("flags:"), NULL, 8) : O_RDONLY;
    return (flags & O_ACCMODE) != O_RDONLY && !(flags & O_APPEND);
}

static void note_written(struct activity *activity, struct arena *scratch, const char *pid)
{
    const char *dir = arena_printf(scratch, "/proc/%s/fd", pid);
    const struct strlist fds = list(scratch, dir);
    for (size_t i = 0; i < fds.count; i++) {
        const char *link = fs_join(scratch, dir, fds.items[i]);
        struct stat ours;
        struct stat file;
        if (stat(link, &file) < 0 || !S_ISREG(file.st_mode) || !file.st_nlink ||
            !overwrites(scratch, pid, fds.items[i]))
            continue;
        /* What sweepdiff was started with, both sides inherit. */
        if (fstat((int)strtol(fds.items[i], NULL, 10), &ours) == 0 && ours.st_ino == file.st_ino)
            continue;
        const char *path = fs_resolve(scratch, link);
        size_t index = dictionary_find(&activity->written, path);
        if (index == DICTIONARY_NONE) {
            index = activity->written.texts.count;
            size_t count = index;
            *ARENA_PUSH(&activity->arena, activity->sightings, count) = 0;
            dictionary_add(&activity->written, &activity->arena,
                           arena_strdup(&activity->arena, path));
        }
        activity->sightings[index]++;
    }
}

static void survey(struct activity *activity, struct arena *scratch)
{
    find_members(activity);
    const size_t working = count_working(activity, scratch, 2);
    activity->surveys += working > 0;
    activity->parallel += working > 1;
    for (size_t i = 0; i < activity->members.count; i++)
        if (strtol(activity->members.items[i], NULL, 10) != activity->root)
            note_written(activity, scratch, activity->members.items[i]);
}

/* Work may pass from a thread that is yet to be looked at to one that has been, so it takes several
 * looks that find none. */
static bool is_blocked(struct activity *activity, struct arena *scratch)
{
    if (read_task(activity->working).state == 'R' || count_working(activity, scratch, 1))
        return false;
    find_members(activity);
    for (int look = 0; look < (activity->was_blocked ? 1 : 2); look++)
        if (count_working(activity, scratch, 1))
            return false;
    const char state = read_process(activity->root).state;
    return state == 'S' || state == 'D';
}

void activity_start(struct activity *activity)
{
    activity->listing = list(&activity->listing_arena, "/proc");
}

/* On a busy machine the scheduler is prompt only with a thread that takes little of it, so surveys
 * become rarer as the run goes on. */
void activity_sample(struct activity *activity)
{
    if (!activity->root)
        return;
    SCOPED(arena) scratch = {0};
    const bool blocked = is_blocked(activity, &scratch);
    const double now = clock_steady();
    const double gap = activity->sampled_at > 0 ? now - activity->sampled_at : 0;
    activity->blocked_seconds += gap * (blocked + activity->was_blocked) / 2;
    activity->seconds += gap;
    activity->late_seconds += gap > LATE_SECONDS && !(blocked && activity->was_blocked) ? gap : 0;
    activity->was_blocked = blocked;
    activity->sampled_at = now;
    if (activity->seconds - activity->surveyed_at >
        fmax(SURVEY_PERIOD_SECONDS, activity->seconds / SURVEYS_TO_DOUBLE)) {
        survey(activity, &scratch);
        activity->surveyed_at = activity->seconds;
    }
}

bool activity_was_starved(const struct activity *activity)
{
    return activity->late_seconds > activity->seconds / 2;
}

void activity_free(struct activity *activity)
{
    arena_free(&activity->arena);
    arena_free(&activity->listing_arena);
}

static bool is_habit(size_t sightings, const struct activity *activity)
{
    return sightings >= LEAST_SIGHTINGS && 3 * sightings >= activity->surveys;
}

bool activity_is_parallel(const struct activity *activity)
{
    return is_habit(activity->parallel, activity);
}

const char *activity_shared_file(const struct activity *a, const struct activity *b)
{
    for (size_t i = 0; i < a->written.texts.count; i++) {
        const size_t j = dictionary_find(&b->written, a->written.texts.items[i]);
        if (j != DICTIONARY_NONE && is_habit(a->sightings[i], a) && is_habit(b->sightings[j], b))
            return a->written.texts.items[i];
    }
    return NULL;
}
