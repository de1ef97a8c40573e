/* What the model can observe of a cycle. Each signal is on or off, and its count is of the cycles
 * in which it was on. counter_table.c says which signal a chip's event is, and what it means. */
#ifndef DEVICE_COUNTERS_SIGNALS_H
#define DEVICE_COUNTERS_SIGNALS_H

#include "device/coprocessor/coprocessor.h"

/* The chips with counters have three threads. */
enum { COUNTED_THREADS = 3 };

enum instruction_kind { KIND_OTHER, KIND_CFG, KIND_SYNC, KIND_FPU, KIND_UNPACK, KIND_PACK, KINDS };

/* One that is followed by a gap is the first of several: by thread, by source or by engine. */
enum signal {
    SIGNAL_NONE, /* the model does not simulate the event */
    SIGNAL_FPU,
    SIGNAL_SFPU,
    SIGNAL_FPU_OR_SFPU,
    SIGNAL_MATH_AVAILABLE,
    SIGNAL_MATH_SOURCES_READY,
    SIGNAL_MATH_STARTED,
    SIGNAL_PACKER_BUSY,
    SIGNAL_SHARED_PORT_ASKS, /* unpacker 1 or the packer */
    SIGNAL_SHARED_PORT_GETS,
    SIGNAL_ANY_STALLED,
    SIGNAL_ANY_WAITS, /* by enum stall */
    SIGNAL_STALLED = SIGNAL_ANY_WAITS + STALLS,
    SIGNAL_ISSUED = SIGNAL_STALLED + COUNTED_THREADS,
    SIGNAL_WAITS = SIGNAL_ISSUED + COUNTED_THREADS,
    SIGNAL_KIND_AVAILABLE = SIGNAL_WAITS + STALLS * COUNTED_THREADS,
    SIGNAL_KIND_ISSUED = SIGNAL_KIND_AVAILABLE + KINDS * COUNTED_THREADS,
    SIGNAL_L1_ASKS = SIGNAL_KIND_ISSUED + KINDS * COUNTED_THREADS,
    SIGNAL_L1_GETS = SIGNAL_L1_ASKS + ENGINES,
    SIGNAL_SOURCE_ASKS = SIGNAL_L1_GETS + ENGINES,
    SIGNAL_SOURCE_GETS = SIGNAL_SOURCE_ASKS + SOURCES,
    SIGNAL_SOURCE_GETS_FOR = SIGNAL_SOURCE_GETS + SOURCES,
    SIGNAL_UNPACKER_BUSY_FOR = SIGNAL_SOURCE_GETS_FOR + SOURCES * COUNTED_THREADS,
    SIGNALS = SIGNAL_UNPACKER_BUSY_FOR + SOURCES * COUNTED_THREADS
};

/* Of the signals from `first` on, that of a stall, kind or source on thread 0. The other threads'
 * follow it. */
#define SIGNAL_OF(first, which) ((first) + (which)*COUNTED_THREADS)

struct signals {
    uint64_t counts[SIGNALS];
};

struct sampler {
    struct signals totals;
    bool unpacks_to_dst; /* unpacker 0's last transfer */
};

/* Runs the coprocessor's cycle `now`, and counts what happens in it. */
void sampler_run_cycle(struct sampler *sampler, struct coprocessor *cop, cycle_t now);
/* Counts cycles in which the coprocessor is idle: its threads can only go on waiting. */
void sampler_count_idle(struct sampler *sampler, const struct coprocessor *cop, cycle_t cycles);

#endif
