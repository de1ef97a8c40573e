/* Takes zones, software counters and DPRINTs from the cores' buffers in L1 to DRAM, and from there
 * to the host. It stands for a data mover outside the cores, and costs them no cycles. Whatever
 * does not fit on the way is counted. The firmware must be built with PROFILER_RING. */
#ifndef DEVICE_TRACING_COLLECTOR_H
#define DEVICE_TRACING_COLLECTOR_H

#include <stdint.h>

#include "base/arena.h"
#include "device/machine.h"
#include "sweeps/firmware/collect_layout.h"

/* No core can fill a buffer in L1 in so few cycles. The other two are records, for each core. */
enum { COLLECTOR_PERIOD = 256, COLLECTOR_DRAM_RECORDS = 16384, COLLECTOR_HOST_RECORDS = 262144 };

enum drain {
    DRAIN_DURING, /* to DRAM and on to the host, during the run */
    DRAIN_DRAM,   /* to DRAM during the run, and to the host after it */
    DRAIN_AFTER,  /* both after it */
};

enum record_kind { RECORD_ZONE, RECORD_SAMPLE, RECORD_PRINT, RECORD_KINDS };
enum place { PLACE_L1, PLACE_DRAM, PLACE_HOST, PLACES };

struct collected {
    enum record_kind kind;
    unsigned core;
    const char *name; /* of the zone or the counter, or the line that was printed */
    cycle_t start;
    uint32_t duration;
    uint32_t value; /* a software counter's */
};

/* One software counter on one core. Unless the firmware kept a summary, the durations and the
 * value are those of the samples that arrived. */
struct counter_total {
    unsigned core;
    const char *name;
    uint64_t seen; /* by the firmware */
    uint64_t kept; /* in the figures below */
    uint64_t cycles;
    uint32_t shortest, longest, last_value;
    cycle_t last_start; /* of the sample that has that value */
};

/* Release it with collection_free. */
struct collection {
    struct collected *records; /* by start, once it is finished */
    size_t count;
    struct counter_total *totals; /* by core and name */
    size_t total_count;
    uint64_t lost[MAX_CORES][PLACES][RECORD_KINDS]; /* by where there was no room */
    uint64_t unpaired; /* kernels and inputs that pack ended, and whose unpack it did not find */
    struct arena arena;
};

struct collector_options {
    enum drain drain;
    bool summary; /* the firmware was built with PERF_COLLECT_SUMMARY */
    /* Hears each DPRINT as it reaches the host, unless NULL. */
    void (*print)(void *context, const struct collected *line);
    void *context;
};

struct collector;

/* `out` starts from {0}. Both must outlive the collector. */
struct collector *collector_new(struct collection *out, struct machine *machine,
                                const struct collector_options *options);
/* Call it each COLLECTOR_PERIOD cycles of the run. */
void collector_poll(struct collector *collector);
/* Takes the rest, after a failed run too, and frees the collector. ERR_RUN when the kernel has
 * overwritten a buffer. */
int collector_finish(struct collector *collector, struct error *err);

void collection_free(struct collection *collection);

/* The host's half of DPRINT. */

/* As printf, for integers, and without a final newline. Any format at all will do: a conversion
 * that is unknown or lacks a value stays as it is, and values left over follow in brackets. */
const char *dprint_format(struct arena *arena, const char *format, const uint32_t *values,
                          size_t count);

#endif
