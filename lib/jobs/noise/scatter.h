/* How far the runs of unchanged code lie apart, and the tightest rule that passes them. */
#ifndef JOBS_NOISE_SCATTER_H
#define JOBS_NOISE_SCATTER_H

#include "stats/verdict.h"

/* One point, over the runs of both sides. */
struct scatter {
    const struct point *point;
    double median;
    double least;
    double most;
    double spread; /* their difference as a fraction of the median */
    /* The worst change between the medians of two groups of its runs: in the point's unit, and as a
     * fraction, which is infinite from zero. */
    double swing;
    double relative_swing;
    bool unstable; /* it would be a suspect under the rule as it stands, or is flaky */
    bool flaky;    /* some runs gave it a number, and some did not */
    bool bistable;
    bool by_side; /* every run of one side is beyond every run of the other */
};

struct scatters {
    const struct pairing *pairing;
    struct scatter *items; /* the flaky ones first, then the widest spread */
    size_t count;
    size_t unstable;
};

/* Leaves out the points that the rule ignores, and those without a number. A gate takes the median
 * of `group` runs, which is at most the number of runs a side. */
struct scatters scatter_measure(struct arena *arena, const struct verdict *verdict,
                                const struct rule *rule, size_t group);

/* The smallest slowdown of a metric that a rule catches, as a fraction, over its points that are
 * not zero. */
struct reach {
    const struct metric *metric;
    double floor;
    double typical;
    double worst;
};

struct advice {
    /* The thresholds and floors, rounded up to short numbers. It has the entries for modules and
     * metrics of the rule that it was made from, and no others. */
    struct rule rule;
    /* The points that no threshold or floor can pass. */
    struct point_id *hopeless;
    size_t hopeless_count;
    struct reach *reaches;
    size_t reach_count;
};

/* `takes_floor` says whether a floor can be written for a unit. */
struct advice scatter_advise(struct arena *arena, const struct scatters *scatters,
                             const struct rule *rule, bool (*takes_floor)(const char *unit));

#endif
