/* The LLK harness's run types, and the columns of its reports that are named for them. */
#ifndef RESULTS_TENSIX_RUN_TYPES_H
#define RESULTS_TENSIX_RUN_TYPES_H

#include "results/heading.h"

enum sweep_column {
    SWEEP_OTHER,
    SWEEP_MEAN,    /* mean(X) */
    SWEEP_SPREAD,  /* std(X), min(X) and the like, in cycles too */
    SWEEP_SIZE,    /* TEXT_SIZE(X) */
    SWEEP_WORK,    /* WORK(X), the digest of what the model saw done */
    SWEEP_COUNTER, /* L1_TO_L1_fpu_utilization_pct, L1_TO_L1_FPU.FPU_COUNTER */
};

enum sweep_column heading_in_sweep(const char *name);
/* X of mean(X); in capitals if it is one of the harness's run types. */
const char *heading_run_type(struct arena *arena, const char *name);

/* The harness's run type that `name` starts with, as "L1_CONGESTION[PACK]" does, or NULL. */
const char *heading_run_type_of(const char *name);

/* Whether `group` is one of the harness's names for several run types, and `metric` among them:
 * "ALL_ISOLATION_MODES" is the unpack, math and pack isolates, and "ALL_MODES" adds L1_TO_L1. */
bool run_type_is_in_group(const char *group, const char *metric);

#endif
