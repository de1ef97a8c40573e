/* From the zones of a finished machine to a run type's numbers. */
#ifndef DRIVERS_MODEL_TIMING_H
#define DRIVERS_MODEL_TIMING_H

#include "config/sweep/sweep.h"
#include "device/machine.h"

struct marker_time {
    const char *marker; /* the program's */
    double cycles;      /* the mean, for a zone that opens more than once; TILE_LOOP may not */
};

struct timing {
    struct marker_time *markers;
    size_t count;
    uint32_t text_size;
    struct efforts untimed; /* what the timed stages did outside TILE_LOOP, where there is one */
};

/* The most that one run type has. */
enum { MODEL_METRICS = 2 };

/* From the start on one core to the end on another. */
struct span {
    unsigned first, last;
};

/* What sweep_metric_name(run_type, metric) times. */
struct span model_span(enum run_type run_type, size_t metric);

struct timed_run {
    const struct machine *machine;
    const struct arch *arch;
    enum run_type run_type;
    bool bypasses_math; /* math may then lack its zones, and MATH_ISOLATE has no numbers */
};

/* Gives a timing for each sweep_metric_name(). An isolate, or a side of L1_CONGESTION, times the
 * zones of its core. L1_TO_L1 times those that both unpack and pack have, from the one's start to
 * the other's end. ERR_RUN when the zones give no honest number. */
int model_timing(struct timing out[static MODEL_METRICS], struct arena *arena,
                 const struct timed_run *run, struct error *err);

#endif
