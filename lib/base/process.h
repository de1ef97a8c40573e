/* Child processes. All that a child has started, however it detached itself, is ended when the
 * child exits, at its timeout, on Ctrl-C, and when we die, by `kill -9` too. Threads may call
 * process_run at the same time. */
#ifndef BASE_PROCESS_H
#define BASE_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/observer.h"
#include "base/strlist.h"

struct process {
    const char *const *argv; /* ends with NULL; argv[0] is looked up in our PATH */
    const char *dir;         /* NULL for our own */
    /* Changes to our environment: "NAME=value" sets, "NAME" removes, and the last one wins. */
    struct strlist env;
    /* Git's variables that name a repository, such as a hook's GIT_DIR, are dropped unless set. */
    bool keep_git_env;
    /* Keeps our own memory out of `peak_bytes`. Needs a main that calls process_enter. */
    bool measure_memory;
    /* When it ends by itself, what has left its process group lives on, as ssh's master should. */
    bool spares_daemons;
    bool prompts;      /* it shares our terminal and process group, and so can ask for a password */
    bool cleans_up;    /* it undoes something, and so runs in spite of Ctrl-C */
    const char *input; /* `input_size` bytes for stdin, which is otherwise empty */
    size_t input_size;
    struct buffer *output;           /* stdout is appended here, unless NULL */
    size_t output_start;             /* unless 0, `output` gets only about so many bytes */
    struct buffer *errors;           /* stderr likewise; it may be the same buffer */
    const char *log;                 /* a file that both streams are appended to, unless NULL */
    double timeout;                  /* seconds; 0 for none */
    size_t most_output;              /* bytes of both streams; 0 for LIMIT_OUTPUT_MIB */
    const struct observer *observer; /* ticked during the wait */
    /* Unless NULL, shared memory. The child's parent puts its id there before the child starts. */
    _Atomic int *ancestor;
    /* Called in the child with `wrap_fd` before the program is executed, unless NULL. It may fork,
     * and must not allocate. No memory is measured then. */
    void (*wrap)(int fd);
    int wrap_fd;
};

struct process_result {
    int status; /* the exit status, or 128 + signal; 0 is success */
    int signal; /* the signal that ended it, or 0 */
    bool timed_out;
    bool flooded; /* it printed more than `most_output` */
    double wall_seconds;
    double cpu_seconds;
    uint64_t peak_bytes; /* of the largest process */
};

/* Returns 0 whenever the child ran, however it ended. A program that does not exist gives
 * ERR_NOT_FOUND, and Ctrl-C ERR_INTERRUPTED. */
int process_run(struct process_result *out, const struct process *process, struct error *err);

/* As process_run, but a child that fails gives `code` and the report "`what`: how it ended", with
 * the end of its log or of its `errors`. `out` may be NULL. */
int process_check(struct process_result *out, const struct process *process, int code,
                  const char *what, struct error *err);

/* The argv that runs a user's command line, with `args` (which may be NULL) as "$@". */
const char *const *process_shell(struct arena *arena, const char *script,
                                 const struct strlist *args);

/* Between these two, a library finds no files by way of $HOME, and no child is started. */
char *process_hide_home(void);
void process_restore_home(char *hidden);

/* Call first in main. A forked child starts with its parent's memory on its account, so a child
 * whose memory is measured is started from a fresh copy of this program; in that copy, this never
 * returns. */
void process_enter(char **argv);

/* From here on, SIGINT, SIGTERM and SIGHUP end the running children and fail further calls with
 * ERR_INTERRUPTED. A second signal ends us at once. */
void process_catch_signals(void);
/* For work that starts no child and writes nothing: the first signal ends us at once again. */
void process_release_signals(void);
/* The signal that was caught, or 0. */
int process_interrupted(void);
/* ERR_INTERRUPTED after such a signal, else 0. */
int process_check_interrupt(struct error *err);

#endif
