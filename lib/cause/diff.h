/* The one profile diff, for samples, counted instructions and the model's cycles.
 * docs/guide/causes.md gives the method. */
#ifndef CAUSE_DIFF_H
#define CAUSE_DIFF_H

#include "cause/diagnosis.h"
#include "cause/owners.h"

/* What the verdict measured. */
struct measured_slowdown {
    /* How much more an iteration costs, as a fraction, and where that may really lie. */
    double worse, low, high;
    /* For equal work on both sides: the same in the metric's unit. 0 where a harness may have
     * chosen the number of iterations. */
    double amount;
    bool is_count;       /* of instructions, to which waiting adds nothing */
    bool may_be_no_time; /* the metric does not say what it measures */
    struct benchmark benchmark;
};

/* Reads the source from the sides' worktrees. The result borrows from `sides`. */
struct diagnosis cause_diff(struct arena *arena, const struct stacks sides[SIDE_COUNT],
                            const struct measured_slowdown *slowdown);

#endif
