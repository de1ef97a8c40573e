/* What the name of a CSV column says about it. Letter case never counts, and a space is as
 * good as an underscore. */
#ifndef RESULTS_HEADING_H
#define RESULTS_HEADING_H

#include <stdbool.h>

#include "results/table.h"

bool heading_is(const char *name, const char *wanted);
/* The first such column of `table`, or TABLE_NONE. */
size_t heading_column(const struct table *table, const char *wanted);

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

struct heading {
    const char *stem; /* the name without its unit; all of it when that leaves nothing */
    const char *unit; /* "" when it has none */
};

/* Knows "time (ms)", "time [ms]", "time_ms", "time in ms", "ns/op" and "mb_per_s". */
struct heading heading_split(struct arena *arena, const char *name);

/* A measurement changes from run to run, and so cannot tell which row is which. */
enum heading_guess {
    HEADING_SETTING,
    HEADING_EITHER,   /* "iterations", "system", "host", "max" */
    HEADING_LIKELY,   /* "cpu_ms", "max_time": seldom a setting */
    HEADING_MEASURED, /* "stddev", "p99", "date": never one */
    HEADING_REPEAT,   /* "run", "trial_no" */
};

enum heading_guess heading_guess(struct arena *arena, const char *name);
/* "host", "commit": the words in it say where the results come from. */
bool heading_is_origin(const char *name);
/* "throughput", "read_ops", "tokens_per_sec", but not "time_per_ops". */
bool heading_says_higher(struct arena *arena, const char *name);

#endif
