/* The process that stands between us and a child, for process.c alone. It outlives our death long
 * enough to end the child's descendants, and meanwhile keeps our inherited locks held. */
#ifndef BASE_GUARDIAN_H
#define BASE_GUARDIAN_H

#include <sys/types.h>

#include "base/process.h"

struct guardian_order {
    const char *const *argv;
    const char *const *envp;
    const char *dir;
    int streams[3]; /* the child's stdin, stdout and stderr */
    int report_fd;
    pid_t parent;
    bool spares_daemons; /* these four as in struct process */
    bool prompts;
    void (*wrap)(int fd);
    int wrap_fd;
    /* When not NULL, the guardian first executes this program again with these arguments, which
     * guardian_fresh_argv makes. */
    const char *const *fresh_argv;
};

struct guardian_report {
    int start_errno; /* not 0 when the program could not be started */
    struct process_result result;
};

/* Runs in a fresh fork whose signals are all blocked. Starts the child, waits for it, ends its
 * descendants, writes one report and exits. SIGTERM asks it to end the child early. */
_Noreturn void guardian_main(const struct guardian_order *order);

const char *const *guardian_fresh_argv(struct arena *arena, const struct guardian_order *order);

#endif
