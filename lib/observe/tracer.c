#include "observe/tracer.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "observe/calls.h"
#include "observe/journal.h"

enum {
    CANNOT_START = 127,
    EVENT_SHIFT = 16,
    OPTIONS = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEFORK |
              PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL,
};

static long request(int what, pid_t process, uintptr_t address, uintptr_t data)
{
    return syscall(SYS_ptrace, what, process, address, data);
}

static void on_call(pid_t process)
{
    struct __ptrace_syscall_info info = {0};
    if (request(PTRACE_GET_SYSCALL_INFO, process, sizeof info, (uintptr_t)&info) > 0)
        calls_record(process, info.seccomp.ret_data, info.seccomp.args);
    else if (errno != ESRCH)
        journal_remark(ACTION_REFUSED, "Linux is older than 5.3");
}

/* Returns the wait status of `child`. */
static int follow(pid_t child)
{
    unsigned long calls = 0;
    int status = 0;
    for (pid_t process; (process = waitpid(-1, &status, __WALL)) > 0;) {
        if (!WIFSTOPPED(status) && process == child)
            break;
        if (!WIFSTOPPED(status))
            continue;
        const int event = status >> EVENT_SHIFT;
        calls += event == PTRACE_EVENT_SECCOMP;
        if (event == PTRACE_EVENT_SECCOMP)
            on_call(process);
        else if (event == PTRACE_EVENT_EXEC)
            calls_record_program(process);
        /* A process that SIGSTOP has stopped stays so until SIGCONT. */
        const bool stays = event == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP;
        request(stays ? PTRACE_LISTEN : PTRACE_CONT, process, 0,
                event ? 0 : (uintptr_t)WSTOPSIG(status));
    }
    char count[32];
    snprintf(count, sizeof count, "%lu", calls);
    if (journal_flush())
        journal_remark(ACTION_END, count);
    journal_flush();
    return status;
}

static _Noreturn void end_like(int status)
{
    if (WIFSIGNALED(status)) {
        sigset_t fatal;
        sigemptyset(&fatal);
        sigaddset(&fatal, WTERMSIG(status));
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        signal(WTERMSIG(status), SIG_DFL);
        kill(getpid(), WTERMSIG(status));
        sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    }
    _exit(WEXITSTATUS(status));
}

static void become_traced(int go)
{
    bool seized = false;
    if (read(go, &seized, sizeof seized) != sizeof seized)
        _exit(CANNOT_START);
    journal_remark(seized && calls_install_filter() ? ACTION_START : ACTION_REFUSED,
                   seized ? "seccomp is not allowed here" : "ptrace is not allowed here");
    journal_flush();
}

void tracer_wrap(int journal)
{
    journal_open(journal);
    int go[2];
    const pid_t child = pipe2(go, O_CLOEXEC) < 0 ? -1 : fork();
    if (child < 0)
        _exit(CANNOT_START);
    if (child == 0) {
        close(go[1]);
        become_traced(go[0]);
        return;
    }
    /* What is sent to the whole group is for the command. */
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    const bool seized = request(PTRACE_SEIZE, child, 0, OPTIONS) == 0;
    if (write(go[1], &seized, sizeof seized) != sizeof seized)
        _exit(CANNOT_START);
    end_like(follow(child));
}
