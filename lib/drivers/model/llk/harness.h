/* The llk driver with the model in the place of a card. The harness builds and runs as it always
 * does, and reaches the model through ttexalens.py. */
#ifndef DRIVERS_MODEL_LLK_HARNESS_H
#define DRIVERS_MODEL_LLK_HARNESS_H

#include "drivers/model/trace.h"

extern const struct driver driver_llk_on_model;

/* As model_trace_run, for one case of a side that this driver has built. It has the harness's
 * zones and the hardware counters. */
int model_llk_trace(struct model_trace *out, const struct job *job, struct driver_side *side,
                    const struct trace_options *options, struct error *err);

#endif
