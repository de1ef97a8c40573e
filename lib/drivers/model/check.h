/* Holds the work that a run did against what the sweep's operation asks for. */
#ifndef DRIVERS_MODEL_CHECK_H
#define DRIVERS_MODEL_CHECK_H

#include "config/sweep/sweep.h"
#include "device/coprocessor/lineage.h"

/* For an L1_TO_L1 run. ERR_RUN names the tile and what was dropped or repeated, and ERR_INPUT an
 * axis that does not fit the operation. */
int model_check_outputs(const struct lineage *lineage, const struct sweep *sweep, size_t variant,
                        struct error *err);

/* For any run type. As above, for the width of Dst and the way that unpack takes to it. */
int model_check_modes(const struct lineage *lineage, const struct sweep *sweep, size_t variant,
                      struct error *err);

#endif
