/* Counts a run's events, zone by zone. The run is made twice: once to learn in which cycles its
 * zones open and close, and again to read the counters in just those. So the counts are of the very
 * cycles that a timing report shows. */
#ifndef DRIVERS_MODEL_COUNT_H
#define DRIVERS_MODEL_COUNT_H

#include "device/counters/signals.h"
#include "drivers/driver.h"
#include "drivers/model/build.h"
#include "drivers/model/timing.h"
#include "drivers/stages.h"

_Static_assert((int)STAGES == (int)COUNTED_THREADS, "the stages are numbered as their cores");

struct zone_counts {
    const char *marker; /* the program's */
    /* Over the cycles that the run type times; means, for a zone that opens more than once. */
    double cycles;
    double signals[SIGNALS];
    struct stage_counts stages[STAGES];
};

struct run_counts {
    struct zone_counts *zones;
    size_t count;
};

/* For a run that is known to end, on a chip with counters. `run_type` indexes the sweep's. */
int model_count(struct run_counts *out, struct arena *arena, const struct job *job,
                const struct model_programs *built, size_t variant, size_t run_type,
                struct error *err);

/* NULL when the run type does not time that marker. */
const struct zone_counts *model_count_find(const struct run_counts *counts, const char *marker);

/* The first variant, from `from` on, that has the row's configuration; else variant_count. */
size_t model_count_variant(const struct sweep *sweep, size_t from, const struct table *table,
                           size_t row);

/* Where a built sweep has a point. `run_type` indexes the sweep's. */
struct model_point {
    size_t variant, run_type;
    struct span span;
};

/* For the one point of `point`. */
int model_find_point(struct model_point *out, const struct driver_side *side,
                     const struct table *point, struct error *err);

/* The driver's `profile`. */
int model_profile(struct stacks *out, const struct job *job, struct driver_side *side,
                  const struct table *point, struct error *err);

/* Measures the one point of `point` again, for each stage. */
int model_count_stages(struct stage_counts out[static STAGES], const struct job *job,
                       struct driver_side *side, const struct table *point, struct error *err);

/* A sweep's counter report, and its raw counts. Each table has the rows of `timed`, the side's
 * timing run, but for KERNEL. `raw` may be NULL. */
int model_counter_report(struct table **report, struct table **raw, const struct job *job,
                         const struct model_programs *built, const struct table *timed,
                         struct error *err);

/* The driver's `explain`. */
int model_explain(struct reason *out, struct arena *arena, const struct job *job,
                  struct driver_side *const sides[SIDE_COUNT],
                  struct table *const points[SIDE_COUNT], double by, struct error *err);

#endif
