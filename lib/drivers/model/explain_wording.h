/* From the counts of two sides to the stage at fault and a line of text. No I/O.
 *
 * A stage's own time is its zone less the cycles in which it waited for another stage. A slow stage
 * makes the others' zones longer, but only its own time grows. */
#ifndef DRIVERS_MODEL_EXPLAIN_WORDING_H
#define DRIVERS_MODEL_EXPLAIN_WORDING_H

#include "drivers/model/stage_counts.h"
#include "results/pairing/pairing.h"

struct slowdown {
    double cycles; /* by how many the point is slower */
    double tiles;  /* in its zone; 1 for totals */
    struct stage_counts stages[SIDE_COUNT][STAGES];
};

/* Sets `stage` to "unpack", "math" or "pack", or to "" when none takes much longer by itself. */
const char *explain_slowdown(const char **stage, struct arena *arena,
                             const struct slowdown *slowdown);

#endif
