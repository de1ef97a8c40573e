/* What collect.h leaves in L1 and the host reads. Every field is one word. Not for kernels. */
#ifndef FIRMWARE_COLLECT_LAYOUT_H
#define FIRMWARE_COLLECT_LAYOUT_H

#include <stdint.h>

#include "memory_map.h"

#define PERF_CORES 4U
#define PERF_RING_WORDS (TENSIX_MAP_RING_BYTES / 4)

/* A record in a ring is a header, the low word of the clock, and `words` more. The header is
 * kind << 28 | words << 16 | name, where a name is an offset into the .zone_names section. */
#define PERF_RECORD_SAMPLE 1U /* the clock is its start; then its duration and value */
#define PERF_RECORD_PRINT 2U  /* the name is its format; then the arguments */
#define PERF_RECORD_MOST_WORDS 8U

/* One software counter on one core. The words from `shortest` on are kept only for a summary. */
struct perf_counter {
    uint32_t name;
    uint32_t next; /* the address of the counter that this core first used before it, or 0 */
    uint32_t seen;
    uint32_t to_skip;
    uint32_t shortest, longest, total_low, total_high;
    uint32_t last_value, last_start;
};

/* A kernel or a followed input. `serial` counts those that the core has begun. */
struct perf_span {
    uint32_t serial, value, start;
};

/* A core's part of the collection. The ring holds the words from `tail` up to `head`, which never
 * wrap. The drain moves `tail`; all else is the core's. */
struct perf_stream {
    uint32_t head, tail;
    uint32_t lost_samples, lost_prints; /* to a full ring */
    uint32_t unpaired;                  /* spans that pack ended and found no start of */
    uint32_t counters;                  /* the address of the one that it first used last, or 0 */

    struct perf_span kernel, input;
    uint32_t kernel_end;
    uint32_t following, muted; /* it is inside an input that is followed, or one that is not */
};

/* Unpack can be this many spans ahead of pack. Dst and the source banks hold 18 tiles. */
#define PERF_SPANS_AHEAD 64U

struct perf_collection {
    struct perf_stream streams[PERF_CORES];
    struct perf_span kernel_starts[PERF_SPANS_AHEAD], input_starts[PERF_SPANS_AHEAD];
};

#endif
