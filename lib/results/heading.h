/* What the name of a CSV column says about it. Letter case never counts, and a space is as
 * good as an underscore. */
#ifndef RESULTS_HEADING_H
#define RESULTS_HEADING_H

#include <stdbool.h>

#include "results/table.h"

bool heading_is(const char *name, const char *wanted);
bool heading_starts_with(const char *name, const char *prefix);
/* The first such column of `table`, or TABLE_NONE. */
size_t heading_column(const struct table *table, const char *wanted);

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
