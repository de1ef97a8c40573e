/* Units. Tables hold every value in its kind's base unit, so equal names mean comparable numbers:
 * "ns" for time, "B" for size, "B/s" and "1/s" for rates, "cycles". A unit that is not known is its
 * own base. */
#ifndef RESULTS_UNIT_H
#define RESULTS_UNIT_H

#include <stdbool.h>

#include "base/arena.h"

/* The unit of what the meter `instructions` counts, and the name of its main metric. */
#define UNIT_INSTRUCTIONS "instructions"
/* It has a floor of its own by default, in place of its unit's. */
#define METRIC_BLOCKED_TIME "blocked_time"
/* How many times as fast a program is with all processors. It has a threshold of its own. */
#define METRIC_PARALLELISM "parallelism"
/* Carried in the row of a whole command: see stats/pace.h. */
#define METRIC_ITERATIONS_CHECKSUM "iterations_checksum"
#define METRIC_BENCHMARKS_SHARE "benchmarks_share"
/* How the name "reported[X]" starts: a harness's figure X, which may be no count. */
#define METRIC_REPORTED "reported["

struct unit {
    const char *base; /* a literal, or the text that was looked up */
    double scale;     /* how many of the base one of these is */
    bool known;
    bool higher_is_better;
};

/* "ms" gives {"ns", 1e6}. */
struct unit unit_lookup(const char *text);

/* Whether a base unit is one of time or of speed. */
bool unit_follows_time(const char *base);

/* A metric's name by its kind of unit, so that "990 ns" and "1.1 us" are one metric: "time",
 * "size", "throughput", "rate". What the unit is `written` to be for stays: "time/op". */
const char *unit_metric_name(struct arena *arena, const char *written, struct unit unit);

/* `amount` of `unit` in its base, free of the product's rounding: 1.1 us is exactly 1100 ns. */
double unit_to_base(struct unit unit, double amount);

/* The unit in which a person would like to read `amount` of `base`: 2.5e6 "ns" gives "ms", and
 * sets `*scale` to 1e6. Cycles and units that are not known stay as they are. */
const char *unit_for_display(double *scale, const char *base, double amount);

#endif
