/* The parent may have threads, so the guardian never allocates or takes a lock. */
#include "base/guardian.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

enum { GRACE_SECONDS = 2, TICK_NANOSECONDS = 100000000, CANNOT_START = 127, SIGNAL_STATUS = 128 };

static const char GUARDIAN_NAME[] = "run-guardian";

/* The arguments of a fresh guardian, before the child's own. */
enum { FRESH_NAME, FRESH_PARENT, FRESH_REPORT_FD, FRESH_DIR, FRESH_CHILD };

static _Noreturn void become_child(const struct guardian_order *order, int failure_fd)
{
    if (!order->prompts)
        setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    static const int caught[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < COUNT_OF(caught); i++)
        signal(caught[i], SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);

    bool ready = !order->dir || chdir(order->dir) == 0;
    for (int fd = 0; fd < 3; fd++)
        ready = ready && dup2(order->streams[fd], fd) == fd;
    if (ready && order->wrap)
        order->wrap(order->wrap_fd);
    if (ready)
        execvpe(order->argv[0], (char *const *)order->argv, (char *const *)order->envp);
    const int number = errno;
    _exit(write(failure_fd, &number, sizeof number) < 0 ? CANNOT_START - 1 : CANNOT_START);
}

/* Reaps orphans, but leaves the child a zombie, so that its group's id cannot be reused before we
 * signal it. */
static bool has_ended(pid_t child)
{
    for (;;) {
        siginfo_t info = {0};
        if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) < 0 || info.si_pid == child)
            return true;
        if (!info.si_pid)
            return false;
        waitpid(info.si_pid, NULL, 0);
    }
}

/* False when the child did not end by itself. */
static bool wait_for_end(pid_t child, pid_t parent)
{
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGCHLD);
    sigaddset(&wanted, SIGTERM);
    const struct timespec tick = {.tv_nsec = TICK_NANOSECONDS};

    bool asked = false;
    double deadline = 0;
    while (!has_ended(child)) {
        const int got = sigtimedwait(&wanted, NULL, asked ? &tick : NULL);
        if (getppid() != parent || (asked && clock_steady() > deadline))
            return false;
        if (got == SIGTERM && !asked) {
            kill(getpgid(child) == child ? -child : child, SIGTERM);
            asked = true;
            deadline = clock_steady() + GRACE_SECONDS;
        }
    }
    return !asked;
}

static bool is_our_child(int proc, pid_t pid)
{
    char text[256];
    snprintf(text, sizeof text, "%d/stat", pid);
    const int fd = openat(proc, text, O_RDONLY | O_CLOEXEC);
    const ssize_t size = read(fd, text, sizeof text - 1);
    close(fd);
    text[size > 0 ? size : 0] = '\0';
    const char *name_end = strrchr(text, ')');
    return name_end && strtol(name_end + strlen(") S"), NULL, 10) == getpid();
}

/* Returns how many it could kill. */
static size_t kill_children(void)
{
    alignas(struct dirent64) char entries[4096];
    size_t killed = 0;
    const int proc = open("/proc", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (ssize_t size; (size = getdents64(proc, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
            killed += pid > 0 && is_our_child(proc, pid) && kill(pid, SIGKILL) == 0;
            at += entry->d_reclen;
        }
    }
    close(proc);
    return killed;
}

/* Every orphan below us becomes our child, so each round ends one generation. */
static void end_descendants(void)
{
    for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG)) >= 0;)
        if (!reaped && (!kill_children() || waitpid(-1, NULL, 0) < 0))
            break;
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

static struct guardian_report supervise(const struct guardian_order *order)
{
    struct guardian_report report = {0};
    int failure[2];
    const double start = clock_steady();
    const pid_t child = pipe2(failure, O_CLOEXEC | O_NONBLOCK) < 0 ? -1 : fork();
    if (child < 0)
        return (struct guardian_report){.start_errno = errno};
    if (child == 0)
        become_child(order, failure[1]);

    if (!order->prompts)
        setpgid(child, child);
    const bool ended_itself = wait_for_end(child, order->parent);
    report.result.wall_seconds = clock_steady() - start;
    kill(-child, SIGKILL);
    kill(child, SIGKILL);

    int status = 0;
    struct rusage usage = {0};
    wait4(child, &status, 0, &usage);
    if (!ended_itself || !order->spares_daemons)
        end_descendants();
    if (read(failure[0], &report.start_errno, sizeof report.start_errno) <= 0)
        report.start_errno = 0;
    report.result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    report.result.status =
        WIFSIGNALED(status) ? SIGNAL_STATUS + WTERMSIG(status) : WEXITSTATUS(status);
    /* With the orphans, such as a server that the child started and did not wait for. */
    struct rusage all = {0};
    getrusage(RUSAGE_CHILDREN, &all);
    report.result.cpu_seconds = seconds_of(all.ru_utime) + seconds_of(all.ru_stime);
    report.result.peak_bytes = (uint64_t)usage.ru_maxrss * 1024;
    return report;
}

/* Returns only if this program can no longer be executed. */
static void start_afresh(const struct guardian_order *order)
{
    for (int fd = 0; fd < 3; fd++)
        dup2(order->streams[fd], fd);
    fcntl(order->report_fd, F_SETFD, 0);
    execve("/proc/self/exe", (char *const *)order->fresh_argv, (char *const *)order->envp);
}

_Noreturn void guardian_main(const struct guardian_order *order)
{
    /* A session of our own keeps a signal to the parent's group from ending us first, and makes a
     * child that prompts on the terminal fail rather than hang. */
    if (!order->prompts)
        setsid();
    prctl(PR_SET_NAME, GUARDIAN_NAME);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    signal(SIGCHLD, SIG_DFL);
    if (getppid() != order->parent)
        _exit(1);
    if (order->fresh_argv)
        start_afresh(order);
    fcntl(order->report_fd, F_SETFD, FD_CLOEXEC);
    const struct guardian_report report = supervise(order);
    _exit(write(order->report_fd, &report, sizeof report) == sizeof report ? 0 : 1);
}

const char *const *guardian_fresh_argv(struct arena *arena, const struct guardian_order *order)
{
    struct strlist argv = {0};
    strlist_pushv(&argv, arena, GUARDIAN_NAME, arena_printf(arena, "%d", order->parent),
                  arena_printf(arena, "%d", order->report_fd), order->dir ? order->dir : ".", NULL);
    for (const char *const *word = order->argv; *word; word++)
        strlist_push(&argv, arena, *word);
    return argv.items;
}

void process_enter(char **argv)
{
    for (int i = 0; i <= FRESH_CHILD; i++)
        if (!argv[i])
            return;
    if (text_equal(argv[FRESH_NAME], GUARDIAN_NAME))
        guardian_main(
            &(struct guardian_order){.argv = (const char *const *)argv + FRESH_CHILD,
                                     .envp = (const char *const *)environ,
                                     .dir = argv[FRESH_DIR],
                                     .streams = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO},
                                     .report_fd = (int)strtol(argv[FRESH_REPORT_FD], NULL, 10),
                                     .parent = (pid_t)strtol(argv[FRESH_PARENT], NULL, 10)});
}
