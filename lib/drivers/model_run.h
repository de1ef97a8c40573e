/* Runs a built sweep on the device model. */
#ifndef DRIVERS_MODEL_RUN_H
#define DRIVERS_MODEL_RUN_H

#include "drivers/model_build.h"

/* Measures every variant, or those that some row of `only` belongs to, on at most `workers` threads
 * (0 for one a core). The table, or the failure, does not depend on their number. */
int model_run(struct table **out, const struct job *job, const struct model_side *side,
              const struct table *only, size_t workers, struct error *err);

#endif
