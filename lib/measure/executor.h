/* Where comparisons are measured. Plan them, `add` each, `run`, then `collect` each. */
#ifndef MEASURE_EXECUTOR_H
#define MEASURE_EXECUTOR_H

#include "measure/comparison.h"

struct executor {
    /* It measures on other machines, many comparisons at once. This host's runs are then of no
     * use, and it makes its own second try of a failed build or run. */
    bool remote;

    /* Gives a planned comparison the runs that were made for it. If there are none, and it has not
     * failed in this invocation, it waits for `run`. */
    int (*add)(struct executor *executor, struct comparison *comparison, struct error *err);

    /* Returns how many comparisons were waiting, once each has an outcome. */
    int (*run)(struct executor *executor, struct error *err);

    /* Leaves the verdict, as comparison_measure does. */
    int (*collect)(struct executor *executor, struct comparison *comparison, struct error *err);

    /* Of a remote one alone: 0, or how the comparison failed in `run`, with its `failed` set. */
    int (*failure)(struct executor *executor, struct comparison *comparison, struct error *err);

    /* May be NULL. */
    void (*close)(struct executor *executor);
};

/* Measures on this machine, each comparison as it is collected. */
struct executor *executor_local(void);

/* `executor` may be NULL. */
void executor_close(struct executor *executor);

#endif
