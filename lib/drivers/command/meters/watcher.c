#include "drivers/command/meters/watcher.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"

static const char WATCHER_NAME[] = "run-watcher";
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

/* A byte written to `ready` tells the parent that the commands may start. */
static _Noreturn void become_watcher(struct watcher *watcher, int ready)
{
    prctl(PR_SET_NAME, WATCHER_NAME);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (!watcher || getppid() != watcher->parent)
        _exit(1);
    ask_for_short_slices();
    struct activity activities[SIDE_COUNT] = {0};
    for (size_t i = 0; i < watcher->count; i++)
        activity_start(&activities[i]);
    if (write(ready, "", 1) != 1)
        _exit(1);
    watch(watcher, activities, watcher->count);
    for (size_t i = 0; i < watcher->count; i++)
        activity_free(&activities[i]);
    _exit(0);
}

static struct watcher *map(int memory)
{
    void *watcher =
        mmap(NULL, sizeof(struct watcher), PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    return watcher == MAP_FAILED ? NULL : watcher;
}

void watcher_enter(char **argv)
{
    if (text_equal(argv[0], WATCHER_NAME) && argv[1] && argv[2])
        become_watcher(map((int)strtol(argv[1], NULL, 10)), (int)strtol(argv[2], NULL, 10));
}

/* It allocates, which a mere fork of a process with threads may not. Returns an errno. */
static int spawn(pid_t *out, int memory, int ready)
{
    SCOPED(arena) arena = {0};
    char *const argv[] = {arena_strdup(&arena, WATCHER_NAME), arena_printf(&arena, "%d", memory),
                          arena_printf(&arena, "%d", ready), NULL};
    posix_spawn_file_actions_t kept;
    posix_spawn_file_actions_init(&kept);
    posix_spawn_file_actions_adddup2(&kept, memory, memory);
    posix_spawn_file_actions_adddup2(&kept, ready, ready);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    const int number = posix_spawn(out, "/proc/self/exe", &kept, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&kept);
    return number;
}

/* False with errno set. */
static bool launch(struct watcher *watcher, int memory)
{
    int ready[2];
    if (pipe2(ready, O_CLOEXEC) < 0)
        return false;
    const int number = spawn(&watcher->pid, memory, ready[1]);
    close(ready[1]);
    while (!number && read(ready[0], &(char){0}, 1) < 0 && errno == EINTR)
        continue;
    close(ready[0]);
    errno = number;
    return !number;
}

int watcher_start(struct watcher **out, size_t runs, struct error *err)
{
    const int memory = memfd_create(WATCHER_NAME, MFD_CLOEXEC);
    struct watcher *watcher =
        memory >= 0 && ftruncate(memory, sizeof *watcher) == 0 ? map(memory) : NULL;
    if (watcher) {
        watcher->count = runs;
        watcher->parent = getpid();
    }
    const int rc = watcher && launch(watcher, memory) ? 0 : error_errno(err, "cannot watch a run");
    if (memory >= 0)
        close(memory);
    if (rc == 0)
        *out = watcher;
    else if (watcher)
        watcher_free(watcher);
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
