/* Counts a run's events, zone by zone. The run is made twice: once to learn in which cycles its
 * zones open and close, and again to read the counters in just those. So the counts are of the very
 * cycles that a timing report shows. */
#ifndef DRIVERS_MODEL_COUNT_H
#define DRIVERS_MODEL_COUNT_H

#include "device/counters/signals.h"
#include "device/wormhole/card.h"
#include "drivers/driver.h"
#include "drivers/model/build.h"
#include "drivers/model/timing.h"
#include "drivers/stages.h"

_Static_assert((int)STAGES == (int)COUNTED_THREADS, "the stages are numbered as their cores");

struct zone_counts {
    const char *marker;
    /* Over the cycles that the run type times; means, for a zone that opens more than once. */
    double cycles;
    double signals[SIGNALS];
    struct stage_counts stages[STAGES];
};

struct run_counts {
    struct zone_counts *zones;
    size_t count;
};

/* A run that is known to end, and that can be made again. */
struct model_rerun {
    const struct arch *arch;
    enum run_type run_type;
    const struct launch *launch;        /* of a kernel that was built for the chip, */
    const struct model_programs *built; /* or else of a sweep's: */
    size_t variant, index;              /* the latter among its run types */
};

struct model_rerun model_rerun_of(const struct job *job, const struct model_programs *built,
                                  size_t variant, size_t index);
/* Takes over `used`, which may be NULL. */
struct machine *model_rerun_machine(struct machine *used, const struct model_rerun *rerun);

/* On a chip with counters. */
int model_count(struct run_counts *out, struct arena *arena, const struct model_rerun *rerun,
                struct error *err);

/* NULL when the run type does not time that marker. */
const struct zone_counts *model_count_find(const struct run_counts *counts, const char *marker);

/* The first variant, from `from` on, that has the row's configuration; else variant_count. */
size_t model_count_variant(const struct sweep *sweep, size_t from, const struct table *table,
                           size_t row);

/* The time that a run has for one point. */
struct model_point {
    struct model_rerun rerun;
    const char *marker;
    struct span span;
};

/* For the one point of `point`, in a built sweep. */
int model_find_point(struct model_point *out, const struct job *job, const struct driver_side *side,
                     const struct table *point, struct error *err);

/* Charges the point's cycles to the code that took them. */
int model_profile_point(struct stacks *out, const struct model_point *point, struct error *err);

/* Measures the point again, for each stage. */
int model_count_stages(struct stage_counts out[static STAGES], const struct model_point *point,
                       struct error *err);

/* The runs behind the rows of a timing report. */
struct counted_runs {
    const struct arch *arch;
    const enum run_type *run_types;
    size_t run_type_count, variant_count;
    const size_t *variant_of_row;
    /* Called from several threads. `index` is among `run_types`. It may leave `out` empty. */
    int (*count)(struct run_counts *out, struct arena *arena, const void *context, size_t variant,
                 size_t index, struct error *err);
    const void *context;
};

/* As model_counter_report, for any runs. */
int model_counter_tables(struct table **report, struct table **raw, const struct job *job,
                         const struct counted_runs *runs, const struct table *timed,
                         struct error *err);

/* A sweep's counter report, and its raw counts. Each table has the rows of `timed`, the side's
 * timing run, but for KERNEL. `raw` may be NULL. */
int model_counter_report(struct table **report, struct table **raw, const struct job *job,
                         const struct model_programs *built, const struct table *timed,
                         struct error *err);

#endif
