/* One run of one variant on the model, with the firmware's instruments on. */
#ifndef DRIVERS_MODEL_TRACE_H
#define DRIVERS_MODEL_TRACE_H

#include "device/counters/tracks.h"
#include "device/tracing/collector.h"
#include "drivers/model/build.h"

enum trace_feature {
    TRACE_ZONES = 1,
    TRACE_SOFTWARE_COUNTERS = 2,
    TRACE_DPRINT = 4,
    TRACE_HARDWARE_COUNTERS = 8,
};

enum trace_input { INPUT_FIRST = 1, INPUT_MIDDLE = 2, INPUT_LAST = 4, INPUT_ALL = 8 };

struct trace_options {
    unsigned without; /* enum trace_feature */
    unsigned inputs;  /* enum trace_input: those that are followed; 0 for the middle one */
    uint32_t every;   /* keep every nth value of a software counter; 0 and 1 keep all */
    struct collector_options collector;
};

/* Release it with model_trace_free, after a failure too. */
struct model_trace {
    const char *test, *arch, *run_type;
    const char *variant; /* as a -k filter */
    const char *caveat;  /* the chip's, or NULL */
    unsigned cores;
    cycle_t cycles;
    cycle_t plain_cycles; /* of the build that a sweep measures; 0 when unknown */
    bool is_plain;        /* it is of that very build, so nothing was added to it */
    struct trace_options options;
    struct collection collection;
    struct tracks hardware;
};

/* Call it between the driver's plan and its build. */
void model_trace_plan(struct job *job, const struct trace_options *options);

/* Keeps the first variant, and L1_TO_L1 or else the first run type. */
void model_trace_narrow(struct sweep *sweep, const struct job *job);

/* Lines that the kernel printed before it failed are still heard. */
int model_trace_run(struct model_trace *out, const struct job *job, const struct driver_side *side,
                    const struct trace_options *options, struct error *err);
/* Builds and runs the same variant as a sweep would, for `plain_cycles`. A kernel that works only
 * with the instruments leaves that unknown. */
int model_trace_run_plain(struct model_trace *trace, const struct job *job,
                          const struct driver_side *side, struct error *err);
void model_trace_free(struct model_trace *trace);

#endif
