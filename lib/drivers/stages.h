/* From the counters of two sides, the model's or a card's, to the stage at fault and a line of
 * text.
 *
 * A stage's own time is its zone less the cycles in which it waited for another stage. A slow stage
 * makes the others' zones longer, but only its own time grows. */
#ifndef DRIVERS_STAGES_H
#define DRIVERS_STAGES_H

#include "drivers/driver.h"
#include "results/tensix/stalls.h"

/* Numbered as their threads. */
enum { STAGE_UNPACK, STAGE_MATH, STAGE_PACK, STAGES };

/* Where a stage's time goes in its own zone. Each is a mean, for a zone that opens more than once,
 * and zero for a stage that lacks it. */
struct stage_counts {
    bool timed; /* the point's time runs through this stage */
    double cycles;
    double barrier;       /* cycles for which its core waited for the others */
    double retired;       /* RV32 instructions; NaN where nothing counts them */
    double issued;        /* coprocessor instructions; likewise */
    double waits[STALLS]; /* cycles for which its thread was stalled */
};

/* Why the one point of `point` is slower `by` that many cycles. */
struct reason stages_explain(struct arena *arena, const struct stage_counts before[static STAGES],
                             const struct stage_counts after[static STAGES],
                             const struct table *point, double by);

#endif
