/* A profile: what each call stack cost in some runs of one side, whichever profiler saw it. */
#ifndef CAUSE_STACKS_H
#define CAUSE_STACKS_H

#include "base/dictionary.h"

struct frame {
    const char *function;
    const char *file; /* from the top of the repository; NULL when elsewhere or unknown */
    unsigned line;
    bool is_own; /* the project's code, and not a library's or the runtime's */
    /* Not a caller, but a line that set this work up earlier. It is never charged or drawn. */
    bool is_aside;
};

/* Outermost first. */
struct frames {
    struct frame *items;
    size_t count;
};

/* A later tier is looked at only when the earlier ones hold no cause. */
enum tier { TIER_TIMED, TIER_UNTIMED, TIER_WAITING, TIER_COUNT };

struct stack {
    struct frames frames;
    double cost; /* samples, instructions or cycles */
    size_t run;
    enum tier tier;
};

enum method { METHOD_SAMPLING, METHOD_RUNTIME, METHOD_COUNTING, METHOD_MODEL, METHOD_COUNT };

/* Start from {.tree = ...}. */
struct stacks {
    const char *tree; /* the side's worktree */
    struct stack *items;
    size_t count;
    size_t runs; /* that have ended */
    enum method method;
    bool may_change_method; /* from METHOD_SAMPLING to METHOD_RUNTIME, in the next run */
    bool is_unfiltered;     /* the harness is not to be given its filter */
    double deadline;        /* by clock_steady, at which a run is given up; 0 for none */
    /* The time of all runs that is in no sample, as so many samples: waits and the kernel's work.
     */
    double unseen;
    struct dictionary benchmarks; /* the markers that the runs have reported */
    struct dictionary paths;      /* that stacks_own_file was asked for, and its answers */
    struct strlist own_files;
    struct binary **binaries; /* see cause/binary.h; they stay open for the next run */
    size_t binary_count;
    struct arena arena;
};

static inline bool method_is_exact(enum method method)
{
    return method == METHOD_COUNTING || method == METHOD_MODEL;
}

/* To the run that is going on. `frames` must be in the stacks' arena. */
struct stack *stacks_add(struct stacks *stacks, struct frames frames, double cost);
/* Demangles the run's names, where c++filt is installed. */
void stacks_end_run(struct stacks *stacks);
void stacks_free(struct stacks *stacks);

/* The path of a file from the top of the worktree. NULL for one that is not there, or is in a
 * folder of installed packages. */
const char *stacks_own_file(struct stacks *stacks, const char *path);

#endif
