#include "drivers/command/meters/activity.h"

#include <ctype.h>
#include <fcntl.h>
#include <math.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/text.h"

/* Surveys become rarer as the run goes on: so many are made while its length doubles. */
enum { SURVEYS_TO_DOUBLE = 16, FILE_SURVEYS_TO_DOUBLE = 4 };
static const double LONGEST_SURVEY_PERIOD_SECONDS = 0.04;
static const double FILE_SURVEY_PERIOD_SECONDS = 0.04;
static const double LATE_SECONDS = 0.02;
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
    long reaped_faults; /* of the children that its process has waited for */
    long threads;       /* of its process */
};

static struct task read_task(const char *path)
{
    enum { PARENT = 4, REAPED_FAULTS = 11, THREADS = 20 }; /* as proc(5) numbers the fields */
    char text[PROC_FILE_BYTES];
    read_start(text, path);
    const char *name_end = strrchr(text, ')');
    if (!name_end || strlen(name_end) < strlen(") S 1"))
        return (struct task){0};
    long fields[THREADS + 1] = {0};
    char *next = text + (name_end - text) + strlen(") S");
    for (size_t i = PARENT; i <= THREADS; i++)
        fields[i] = strtol(next, &next, 10);
    return (struct task){name_end[2], fields[PARENT], fields[REAPED_FAULTS], fields[THREADS]};
}

static bool is_waiting(struct task task)
{
    return task.state == 'S' || task.state == 'D';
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
        const pid_t pid = (pid_t)strtol(name, NULL, 10);
        long ancestor = read_process(pid).parent;
        while (ancestor > 0 && ancestor != activity->root)
            ancestor = read_process(ancestor).parent;
        if (ancestor > 0)
            *ARENA_PUSH(&activity->arena, activity->members, activity->member_count) =
                (struct member){.pid = pid};
    }
    arena_free(&activity->listing_arena);
    activity->listing_arena = arena;
    activity->listing = names;
}

/* 0 when it is gone, or the kernel keeps no such account. */
static double thread_seconds(struct arena *scratch, const char *dir)
{
    char text[PROC_FILE_BYTES];
    read_start(text, fs_join(scratch, dir, "schedstat"));
    return strtod(text, NULL) / 1e9;
}

/* With its threads that have ended. 0 when it is gone. */
static double process_seconds(pid_t pid)
{
    clockid_t clock = 0;
    struct timespec time = {0};
    if (clock_getcpuclockid(pid, &clock) == 0)
        clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Counts the threads at work, up to `enough`, and forgets the processes that are gone. */
static size_t count_working(struct activity *activity, struct arena *scratch, size_t enough)
{
    size_t working = 0;
    for (size_t i = activity->member_count; working < enough && i-- > 0;) {
        const char *tasks = arena_printf(scratch, "/proc/%d/task", activity->members[i].pid);
        const struct strlist threads = list(scratch, tasks);
        if (!threads.count)
            activity->members[i] = activity->members[--activity->member_count];
        for (size_t j = 0; working < enough && j < threads.count; j++) {
            const char *dir = fs_join(scratch, tasks, threads.items[j]);
            if (read_task(fs_join(scratch, dir, "stat")).state != 'R')
                continue;
            activity->longest_thread = fmax(activity->longest_thread, thread_seconds(scratch, dir));
            if (!working++)
                snprintf(activity->working, sizeof activity->working, "%s/stat", dir);
        }
    }
    return working;
}

/* The busiest process may have worked from the last survey that saw it until the next. */
static void close_unseen(struct activity *activity, double now)
{
    if (activity->saw_busiest || activity->summary.busiest_seconds == 0)
        activity->unseen_seconds = now - activity->surveyed_at;
    activity->saw_busiest = false;
}

/* Threads that wait for a processor count as at work, and each survey is weighed by the CPU time
 * since the last. So neither the machine's load nor a narrow affinity changes the span much. */
static void survey(struct activity *activity, struct arena *scratch)
{
    struct activity_summary *summary = &activity->summary;
    find_members(activity);
    const size_t working = count_working(activity, scratch, activity->processors);
    activity->at_work = working ? working : activity->at_work;
    close_unseen(activity, activity->sampled_at - activity->started_at);
    size_t busy = 0;
    for (size_t i = 0; i < activity->member_count; i++) {
        struct member *member = &activity->members[i];
        const double seconds = process_seconds(member->pid);
        if (seconds <= member->cpu_seconds)
            continue;
        activity->busy_processes = ++busy;
        summary->cpu_seconds += seconds - member->cpu_seconds;
        summary->span_seconds += (seconds - member->cpu_seconds) / (double)activity->at_work;
        member->cpu_seconds = seconds;
        if (seconds < summary->busiest_seconds)
            continue;
        summary->busiest_seconds = seconds;
        activity->saw_busiest = true;
        const double first =
            thread_seconds(scratch, arena_printf(scratch, "/proc/%d", member->pid));
        if (first > 0)
            summary->helper_seconds = seconds - first;
    }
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

static void survey_files(struct activity *activity, struct arena *scratch)
{
    activity->file_surveys += !activity->was_blocked;
    for (size_t i = 0; i < activity->member_count; i++)
        note_written(activity, scratch, arena_printf(scratch, "%d", activity->members[i].pid));
}

/* Work may pass from a thread that is yet to be looked at to one that has been, so it takes several
 * looks that find none. */
static bool finds_no_work(struct activity *activity, struct arena *scratch)
{
    if (count_working(activity, scratch, 1))
        return false;
    find_members(activity);
    for (int look = 0; look < (activity->was_blocked ? 1 : 2); look++)
        if (count_working(activity, scratch, 1))
            return false;
    return is_waiting(read_process(activity->root));
}

/* A short sleep is over before those looks are. It was one if the thread is back at work, and had
 * no other thread, process or child to wait for. */
static bool is_blocked(struct activity *activity, struct arena *scratch)
{
    const struct task before = read_task(activity->working);
    if (before.state == 'R')
        return false;
    const char *worker = arena_strdup(scratch, activity->working);
    if (finds_no_work(activity, scratch))
        return true;
    if (!is_waiting(before) || before.threads != 1 || activity->busy_processes > 1 ||
        !text_equal(worker, activity->working))
        return false;
    const struct task after = read_task(worker);
    return after.state && after.reaped_faults == before.reaped_faults;
}

void activity_start(struct activity *activity)
{
    cpu_set_t allowed;
    const int processors =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
    activity->processors = processors > 1 ? (size_t)processors : 2;
    activity->at_work = 1;
    activity->listing = list(&activity->listing_arena, "/proc");
    activity->started_at = activity->sampled_at = clock_steady();
}

static void add_sample(struct activity *activity, bool blocked)
{
    const double now = clock_steady();
    const double gap = now - activity->sampled_at;
    activity->summary.blocked_seconds += gap * (blocked + activity->was_blocked) / 2;
    activity->late_seconds += gap > LATE_SECONDS && !(blocked && activity->was_blocked) ? gap : 0;
    activity->was_blocked = blocked;
    activity->sampled_at = now;
}

/* On a busy machine the scheduler is prompt only with a thread that takes little of it. */
void activity_sample(struct activity *activity)
{
    SCOPED(arena) scratch = {0};
    add_sample(activity, activity->root && is_blocked(activity, &scratch));
    const double now = activity->sampled_at - activity->started_at;
    if (!activity->root)
        return;
    if (now - activity->surveyed_at >
        fmin(LONGEST_SURVEY_PERIOD_SECONDS, now / SURVEYS_TO_DOUBLE)) {
        survey(activity, &scratch);
        activity->surveyed_at = now;
    }
    if (now - activity->files_surveyed_at >
        fmax(FILE_SURVEY_PERIOD_SECONDS, now / FILE_SURVEYS_TO_DOUBLE)) {
        survey_files(activity, &scratch);
        activity->files_surveyed_at = now;
    }
}

/* A thread that only wakes now and then spends long waiting for a processor, and so seems to work.
 * But no run is shorter than its longest thread. */
struct activity_summary activity_finish(struct activity *activity)
{
    add_sample(activity, false);
    const double seconds = activity->sampled_at - activity->started_at;
    close_unseen(activity, seconds);
    struct activity_summary summary = activity->summary;
    summary.span_seconds =
        fmin(summary.cpu_seconds, fmax(summary.span_seconds, activity->longest_thread));
    summary.busiest_seconds += activity->unseen_seconds;
    summary.was_starved = activity->late_seconds > seconds / 2;
    return summary;
}

void activity_free(struct activity *activity)
{
    arena_free(&activity->arena);
    arena_free(&activity->listing_arena);
}

static bool is_habit(size_t sightings, const struct activity *activity)
{
    return sightings >= LEAST_SIGHTINGS && 3 * sightings >= activity->file_surveys;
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
