#include "drivers/command/meters/watcher.h"

#include <errno.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { SHORTEST_SLICE_NANOSECONDS = 100000 };

/* From Linux 6.12, a thread that asks for short slices gets them sooner. Others ignore this. */
static void ask_for_short_slices(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } wish = {.size = sizeof wish,
              .nice = getpriority(PRIO_PROCESS, 0),
              .runtime = SHORTEST_SLICE_NANOSECONDS};
    syscall(SYS_sched_setattr, 0, &wish, 0);
}

static void watch(struct watcher *watcher, struct activity *activities, size_t count)
{
    bool is_finished[SIDE_COUNT] = {0};
    for (size_t running = count; running;) {
        nanosleep(&(struct timespec){.tv_nsec = (long)(ACTIVITY_PERIOD_SECONDS * 1e9)}, NULL);
        for (size_t i = 0; i < count; i++) {
            struct watched_run *run = &watcher->runs[i];
            activities[i].root = run->root;
            if (!run->is_over) {
                activity_sample(&activities[i]);
            } else if (!is_finished[i]) {
                run->summary = activity_finish(&activities[i]);
                is_finished[i] = true;
                running--;
            }
        }
    }
    const char *file = count > 1 ? activity_shared_file(&activities[0], &activities[1]) : NULL;
    snprintf(watcher->shared_file, sizeof watcher->shared_file, "%s", file ? file : "");
}

/* Closing `ready` tells the parent that the commands may start. */
static _Noreturn void become_watcher(struct watcher *watcher, size_t count, pid_t parent, int ready)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(1);
    setsid();
    ask_for_short_slices();
    struct activity activities[SIDE_COUNT] = {0};
    for (size_t i = 0; i < count; i++)
        activity_start(&activities[i]);
    close(ready);
    watch(watcher, activities, count);
    for (size_t i = 0; i < count; i++)
        activity_free(&activities[i]);
    _exit(0);
}

int watcher_start(struct watcher **out, size_t runs, struct error *err)
{
    int ready[2];
    if (pipe(ready) < 0)
        return error_errno(err, "cannot watch a run");
    struct watcher *watcher =
        mmap(NULL, sizeof *watcher, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const pid_t parent = getpid();
    const pid_t pid = watcher == MAP_FAILED ? -1 : fork();
    if (pid == 0)
        become_watcher(watcher, runs, parent, ready[1]);
    const int rc = pid < 0 ? error_errno(err, "cannot watch a run") : 0;
    close(ready[1]);
    while (read(ready[0], &(char){0}, 1) < 0 && errno == EINTR)
        continue;
    close(ready[0]);
    if (pid > 0) {
        watcher->pid = pid;
        *out = watcher;
    } else if (watcher != MAP_FAILED) {
        watcher_free(watcher);
    }
    return rc;
}

int watcher_finish(struct watcher *watcher, struct error *err)
{
    int status = 0;
    while (waitpid(watcher->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    if (status == 0)
        return 0;
    return error_set(err, ERR_IO, "the process that watched it was killed",
                     "run the same command again", "cannot measure a run");
}

void watcher_free(struct watcher *watcher)
{
    munmap(watcher, sizeof *watcher);
}
