/* Holds the work that a run did against what the sweep's operation asks for. */
#ifndef DRIVERS_MODEL_CHECK_H
#define DRIVERS_MODEL_CHECK_H

#include "config/sweep/sweep.h"
#include "device/coprocessor/lineage.h"
#include "drivers/model/timing.h"

/* For an L1_TO_L1 run. ERR_RUN names the tile and what was dropped or repeated, and ERR_INPUT an
 * axis that does not fit the operation. */
int model_check_outputs(const struct lineage *lineage, const struct sweep *sweep, size_t variant,
                        struct error *err);

/* For any run type. As above, for the width of Dst and the way that unpack takes to it. */
int model_check_modes(const struct lineage *lineage, const struct sweep *sweep, size_t variant,
                      struct error *err);

/* What each stage does under each run type. */

/* For machine_limits.forbidden. */
unsigned model_forbidden(enum run_type run_type);

/* ERR_RUN unless the real stages and the handshakes of `run_type` did the same as under L1_TO_L1.
 */
int model_check_stages(enum run_type run_type, struct tally done, struct tally whole,
                       struct error *err);

/* ERR_RUN when a timed stage did some of its work before or after TILE_LOOP. */
int model_check_timed(const struct timing timings[static MODEL_METRICS], struct tally done,
                      struct error *err);

/* A whole number below 2^48 that stands for the work of a run. It stays the same when that work is
 * done in another order or in other blocks, or reads an input less often. It is odd exactly when
 * model_check_timed fails. */
double model_work(enum run_type run_type, const struct lineage *lineage,
                  const struct timing timings[static MODEL_METRICS]);

#endif
