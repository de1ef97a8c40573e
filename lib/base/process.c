#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/guardian.h"
#include "base/limits.h"
#include "base/text.h"

enum {
    KEPT_MIB = 16,
    TICK_MILLISECONDS = 100,
    PIPE_CHUNK = 65536,
    LAST_CHUNKS = 32,
    QUOTED_ERROR_BYTES = 1500
};

/* What `git rev-parse --local-env-vars` lists, less the variables that only carry configuration. */
static const char *const git_repository_variables[] = {
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
    "GIT_GRAFT_FILE",
    "GIT_SHALLOW_FILE",
    "GIT_PREFIX",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_CONFIG",
};

static atomic_int caught_signal;

static void on_signal(int number)
{
    caught_signal = number;
}

static void set_handler(void (*handler)(int))
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = handler, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        /* A signal that nohup or a shell has us ignore stays ignored. */
        struct sigaction old;
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

void process_catch_signals(void)
{
    set_handler(on_signal);
}

void process_release_signals(void)
{
    set_handler(SIG_DFL);
    if (caught_signal)
        raise(caught_signal);
}

int process_interrupted(void)
{
    return caught_signal;
}

int process_check_interrupt(struct error *err)
{
    if (!caught_signal)
        return 0;
    return error_set(err, ERR_INTERRUPTED, NULL,
                     "finished runs are kept: run the same command to resume", "interrupted");
}

static bool is_named_in(const char *entry, const char *const *changes, size_t count)
{
    const size_t length = strcspn(entry, "=");
    for (size_t i = 0; i < count; i++)
        if (strcspn(changes[i], "=") == length && strncmp(entry, changes[i], length) == 0)
            return true;
    return false;
}

static pthread_mutex_t environment_lock = PTHREAD_MUTEX_INITIALIZER;

/* One pointer changes, so that getenv stays safe in other threads. */
static char *swap_home(char *entry)
{
    char **at = environ;
    while (*at && !text_starts_with(*at, "HOME="))
        at++;
    char *old = *at;
    if (old)
        *at = entry;
    return old;
}

char *process_hide_home(void)
{
    static char nowhere[] = "HOME=/dev/null";
    pthread_mutex_lock(&environment_lock);
    return swap_home(nowhere);
}

void process_restore_home(char *hidden)
{
    swap_home(hidden);
    pthread_mutex_unlock(&environment_lock);
}

static const char *const *child_environment(struct arena *arena, const struct process *process)
{
    static const char *const empty[] = {NULL};
    const struct strlist *changes = &process->env;
    const size_t dropped = process->keep_git_env ? 0 : COUNT_OF(git_repository_variables);
    struct strlist env = {0};
    pthread_mutex_lock(&environment_lock);
    for (char **entry = environ; *entry; entry++)
        if (!is_named_in(*entry, changes->items, changes->count) &&
            !is_named_in(*entry, git_repository_variables, dropped))
            strlist_push(&env, arena, *entry);
    pthread_mutex_unlock(&environment_lock);
    for (size_t i = 0; i < changes->count; i++)
        if (strchr(changes->items[i], '=') &&
            !is_named_in(changes->items[i], changes->items + i + 1, changes->count - i - 1))
            strlist_push(&env, arena, changes->items[i]);
    return env.count ? env.items : empty;
}

/* One of the child's output streams. It is a pipe, since a child that opens /dev/stdout again would
 * truncate a file. */
struct outlet {
    int fd;
    struct buffer *capture;
    /* Holds what a logged child prints past KEPT_MIB until it has ended, so that a flood is refused
     * in little memory. -1 until then. */
    int overflow;
};

struct watch {
    const struct process *process;
    int log_fd;
    struct outlet outlets[2];
    int report_fd;
    size_t printed; /* the bytes that were kept or logged, or would have been */
};

static size_t most_output(const struct process *process)
{
    return process->most_output ? process->most_output : MEBIBYTES(LIMIT_OUTPUT_MIB);
}

static bool is_flooded(const struct watch *watch)
{
    return watch->printed > most_output(watch->process);
}

static void take_overflow(struct outlet *outlet)
{
    char chunk[PIPE_CHUNK];
    lseek(outlet->overflow, 0, SEEK_SET);
    for (ssize_t got; (got = read(outlet->overflow, chunk, sizeof chunk)) > 0;)
        buffer_append(outlet->capture, chunk, (size_t)got);
    close(outlet->overflow);
    outlet->overflow = -1;
}

/* What the disk does not take stays in memory. */
static void capture(struct outlet *outlet, const char *log, const char *chunk, size_t size)
{
    const size_t kept = outlet->capture->size;
    if (log && outlet->overflow < 0 && kept < MEBIBYTES(KEPT_MIB) &&
        kept + size >= MEBIBYTES(KEPT_MIB)) {
        struct arena arena = {0};
        outlet->overflow = open(fs_parent(&arena, log), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
        arena_free(&arena);
    }
    const ssize_t written = outlet->overflow < 0 ? 0 : write(outlet->overflow, chunk, size);
    const size_t done = written > 0 ? (size_t)written : 0;
    if (done < size && outlet->overflow >= 0)
        take_overflow(outlet);
    buffer_append(outlet->capture, chunk + done, size - done);
}

/* Moves what is waiting in a pipe to its buffer and the log. False when nothing was. */
static bool drain(struct outlet *outlet, struct watch *watch)
{
    char chunk[PIPE_CHUNK];
    const ssize_t got = read(outlet->fd, chunk, sizeof chunk);
    if (got <= 0)
        return false;
    if (outlet->capture || watch->log_fd >= 0)
        watch->printed += (size_t)got;
    if (is_flooded(watch))
        return true;
    const size_t start = watch->process->output_start;
    if (outlet->capture && (!start || outlet->capture->size < start))
        capture(outlet, watch->process->log, chunk, (size_t)got);
    /* A log that cannot be written is no reason to lose the run. */
    const ssize_t logged = watch->log_fd >= 0 ? write(watch->log_fd, chunk, (size_t)got) : 0;
    (void)logged;
    return true;
}

/* False when the guardian died without a report. We keep the pipes' other ends open meanwhile, so
 * none of them ever reports a hang-up. */
static bool await_report(struct guardian_report *out, pid_t guardian, struct watch *watch)
{
    const struct process *process = watch->process;
    const double start = clock_steady();
    bool timed_out = false;
    bool asked = false;
    for (bool reaped = false; !reaped;) {
        struct pollfd fds[] = {{.fd = watch->report_fd, .events = POLLIN},
                               {.fd = watch->outlets[0].fd, .events = POLLIN},
                               {.fd = watch->outlets[1].fd, .events = POLLIN}};
        poll(fds, COUNT_OF(fds), TICK_MILLISECONDS);
        for (size_t i = 0; i < COUNT_OF(watch->outlets); i++)
            if (fds[i + 1].revents)
                drain(&watch->outlets[i], watch);
        const pid_t ended = waitpid(guardian, NULL, fds[0].revents ? 0 : WNOHANG);
        reaped = ended > 0 || (ended < 0 && errno != EINTR);
        if (!reaped && !asked) {
            timed_out = process->timeout > 0 && clock_steady() - start > process->timeout;
            asked = (timed_out || is_flooded(watch) || (caught_signal && !process->cleans_up)) &&
                    kill(guardian, SIGTERM) == 0;
        }
        observer_tick(process->observer);
    }
    /* Bounded, for a daemon that was spared may go on writing. */
    for (size_t i = 0; i < COUNT_OF(watch->outlets); i++)
        for (int chunks = 0; chunks < LAST_CHUNKS && drain(&watch->outlets[i], watch);)
            chunks++;
    for (size_t i = 0; i < COUNT_OF(watch->outlets); i++)
        if (watch->outlets[i].overflow >= 0 && !is_flooded(watch))
            take_overflow(&watch->outlets[i]);
    const bool reported = read(watch->report_fd, out, sizeof *out) == sizeof *out;
    out->result.timed_out = timed_out;
    out->result.flooded = is_flooded(watch);
    return reported;
}

static int run_guarded(struct process_result *out, const struct guardian_order *order,
                       struct watch *watch, struct error *err)
{
    const char *program = order->argv[0];
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t guardian = fork();
    if (guardian == 0) {
        if (watch->process->ancestor)
            *watch->process->ancestor = getpid();
        guardian_main(order);
    }
    struct guardian_report report = {.start_errno = guardian < 0 ? errno : 0};
    pthread_sigmask(SIG_SETMASK, &before, NULL);

    const bool lost = guardian > 0 && !await_report(&report, guardian, watch);
    if (caught_signal && !watch->process->cleans_up)
        return process_check_interrupt(err);
    if (lost)
        return error_set(err, ERR_IO, "the process that watched it was killed",
                         "run the same command again", "cannot run %s", program);
    if (report.start_errno) {
        errno = report.start_errno;
        const int rc = error_errno(err, "cannot run %s", program);
        if (rc == ERR_NOT_FOUND)
            error_hint(err, "install %s, or add its folder to PATH", program);
        return rc;
    }
    *out = report.result;
    /* A child may answer the request to stop with a clean exit. */
    if ((out->timed_out || out->flooded) && out->status == 0)
        out->status = 1;
    return 0;
}

/* Our end does not block; the child's does, as it expects. */
static bool open_pipe(int *ours, int *theirs)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return false;
    *ours = ends[0];
    *theirs = ends[1];
    return fcntl(*ours, F_SETFL, O_NONBLOCK) == 0;
}

static int open_streams(struct guardian_order *order, struct watch *watch, struct error *err)
{
    const struct process *process = watch->process;
    if (process->log) {
        watch->log_fd = open(process->log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
        if (watch->log_fd < 0)
            return error_errno(err, "cannot write '%s'", process->log);
    }
    int *streams = order->streams;
    streams[0] = process->input ? memfd_create("input", MFD_CLOEXEC)
                                : open("/dev/null", O_RDONLY | O_CLOEXEC);
    bool ok = streams[0] >= 0 &&
              (!process->input || pwrite(streams[0], process->input, process->input_size, 0) ==
                                      (ssize_t)process->input_size) &&
              open_pipe(&watch->report_fd, &order->report_fd) &&
              open_pipe(&watch->outlets[0].fd, &streams[1]);
    /* Streams that go to the same place share a pipe, which keeps their order. */
    if (ok && process->output == process->errors)
        ok = (streams[2] = fcntl(streams[1], F_DUPFD_CLOEXEC, 0)) >= 0;
    else if (ok)
        ok = open_pipe(&watch->outlets[1].fd, &streams[2]);
    return ok ? 0 : error_errno(err, "cannot run %s", process->argv[0]);
}

int process_run(struct process_result *out, const struct process *process, struct error *err)
{
    if (caught_signal && !process->cleans_up)
        return process_check_interrupt(err);
    struct arena arena = {0};
    struct guardian_order order = {.argv = process->argv,
                                   .envp = child_environment(&arena, process),
                                   .dir = process->dir,
                                   .streams = {-1, -1, -1},
                                   .report_fd = -1,
                                   .parent = getpid(),
                                   .spares_daemons = process->spares_daemons,
                                   .prompts = process->prompts,
                                   .wrap = process->wrap,
                                   .wrap_fd = process->wrap_fd};
    struct watch watch = {.process = process,
                          .log_fd = -1,
                          .outlets = {{-1, process->output, -1}, {-1, process->errors, -1}},
                          .report_fd = -1};
    int rc = open_streams(&order, &watch, err);
    if (process->measure_memory && !process->wrap)
        order.fresh_argv = guardian_fresh_argv(&arena, &order);
    if (rc == 0)
        rc = run_guarded(out, &order, &watch, err);

    const int fds[] = {order.streams[0],         order.streams[1],    order.streams[2],
                       order.report_fd,          watch.outlets[0].fd, watch.outlets[1].fd,
                       watch.report_fd,          watch.log_fd,        watch.outlets[0].overflow,
                       watch.outlets[1].overflow};
    for (size_t i = 0; i < COUNT_OF(fds); i++)
        if (fds[i] >= 0)
            close(fds[i]);
    arena_free(&arena);
    return rc;
}

static void explain_failure(struct error *err, const struct process *process,
                            const struct process_result *result)
{
    struct arena arena = {0};
    const struct buffer *errors = process->errors;
    if (result->timed_out) {
        error_cause(err, "it was still running after its timeout of %s, and was stopped",
                    text_from_seconds(&arena, process->timeout));
        error_hint(err, "if it needs longer, raise 'timeout' or pass --timeout");
    } else if (result->flooded) {
        error_cause(err, "it printed more than the limit of %zu MiB, and was stopped",
                    most_output(process) / MEBIBYTES(1));
        error_hint(err,
                   "look for a loop that never ends, or send what is not a result to /dev/null");
    } else if (result->signal) {
        error_cause(err, "it was killed by signal %d (%s)", result->signal,
                    strsignal(result->signal));
    } else if (errors && errors->size && !process->log) {
        const size_t skip =
            errors->size > QUOTED_ERROR_BYTES ? errors->size - QUOTED_ERROR_BYTES : 0;
        error_cause(err, "%s", text_trim(arena_strdup(&arena, errors->data + skip)));
    } else {
        error_cause(err, "it exited with status %d", result->status);
    }
    if (process->log)
        error_attach_log(err, process->log);
    arena_free(&arena);
}

int process_check(struct process_result *out, const struct process *process, int code,
                  const char *what, struct error *err)
{
    struct process_result result = {0};
    const int rc = process_run(&result, process, err);
    if (out)
        *out = result;
    if (rc < 0 || result.status == 0)
        return rc;
    error_set(err, code, NULL, NULL, "%s", what);
    explain_failure(err, process, &result);
    return code;
}

const char *const *process_shell(struct arena *arena, const char *script,
                                 const struct strlist *args)
{
    struct strlist argv = {0};
    strlist_pushv(&argv, arena, "bash", "-eo", "pipefail", "-c", script, "bash", NULL);
    if (args)
        strlist_extend(&argv, arena, args);
    return argv.items;
}
