/* From the counts of two sides to the stage at fault and a line of text.
 *
 * A stage's own time is its zone less the cycles in which it waited for another stage. A slow stage
 * makes the others' zones longer, but only its own time grows. */
#ifndef DRIVERS_MODEL_EXPLAIN_H
#define DRIVERS_MODEL_EXPLAIN_H

#include "drivers/driver.h"

/* The driver's `explain`. The stage is "unpack", "math" or "pack". */
int model_explain(struct reason *out, struct arena *arena, const struct job *job,
                  struct driver_side *const sides[SIDE_COUNT],
                  struct table *const points[SIDE_COUNT], double by, struct error *err);

#endif
