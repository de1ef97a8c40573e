/* Counts a run's events, zone by zone. The run is made twice: once to learn in which cycles its
 * zones open and close, and again to read the counters in just those. So the counts are of the very
 * cycles that a timing report shows. */
#ifndef DRIVERS_MODEL_COUNT_H
#define DRIVERS_MODEL_COUNT_H

#include "device/counters/signals.h"
#include "drivers/driver.h"
#include "drivers/model/build.h"
#include "drivers/model/timing.h"

/* The stages are numbered as their cores. */
enum { STAGES = COUNTED_THREADS };

/* Where a stage's time goes in its own zone. Each is a mean, for a zone that opens more than once,
 * and zero for a stage that lacks it. */
struct stage_counts {
    bool timed; /* the point's time runs through this stage */
    double cycles;
    double barrier;       /* cycles for which its core waited for the others */
    double retired;       /* RV32 instructions */
    double issued;        /* coprocessor instructions */
    double waits[STALLS]; /* cycles for which its thread was stalled */
};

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

/* From the counts of two sides to the stage at fault and a line of text.
 *
 * A stage's own time is its zone less the cycles in which it waited for another stage. A slow stage
 * makes the others' zones longer, but only its own time grows. */

/* The driver's `explain`. The stage is "unpack", "math" or "pack". */
int model_explain(struct reason *out, struct arena *arena, const struct job *job,
                  struct driver_side *const sides[SIDE_COUNT],
                  struct table *const points[SIDE_COUNT], double by, struct error *err);

#endif
