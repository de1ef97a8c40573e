/* Where each stage's time goes in one zone: what an explanation is made from. */
#ifndef DRIVERS_MODEL_STAGE_COUNTS_H
#define DRIVERS_MODEL_STAGE_COUNTS_H

#include "device/counters/signals.h"

/* Numbered as their cores. */
enum { STAGES = COUNTED_THREADS };

/* Over the stage's own zone. Each is a mean, for a zone that opens more than once, and zero for a
 * stage that lacks it. */
struct stage_counts {
    bool timed; /* the point's time runs through this stage */
    double cycles;
    double barrier;       /* cycles for which its core waited for the others */
    double retired;       /* RV32 instructions */
    double issued;        /* coprocessor instructions */
    double waits[STALLS]; /* cycles for which its thread was stalled */
};

#endif
