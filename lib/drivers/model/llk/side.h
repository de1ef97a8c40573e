/* What the files of this folder share. */
#ifndef DRIVERS_MODEL_LLK_SIDE_H
#define DRIVERS_MODEL_LLK_SIDE_H

#include "drivers/llk/parts.h"
#include "drivers/model/count.h"
#include "drivers/model/llk/records.h"

/* A side's state. */
struct harness_side {
    struct llk_state llk; /* first, for the llk driver to find */
    /* Of its last run, whose rows are marked with their cases. NULL before any. */
    struct table *rows;
    struct records records;
    struct arena arena;
};

/* harness.c: runs the side's `cases`, and keeps their rows and records. */
int harness_run(const struct job *job, struct driver_side *side, struct error *err);

/* reruns.c: the driver's calls that repeat launches under the model's instruments. */
int harness_explain(struct reason *out, struct arena *arena, const struct job *job,
                    struct driver_side *const sides[SIDE_COUNT],
                    struct table *const points[SIDE_COUNT], double by, struct error *err);
int harness_profile(struct stacks *out, const struct job *job, struct driver_side *side,
                    const struct table *only, struct error *err);
/* For the side's last run. Sets its `raw_counters` if the test asks for them. */
int harness_counter_report(struct table **out, const struct job *job, struct driver_side *side,
                           struct error *err);

#endif
