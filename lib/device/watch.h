/* A look at a running machine, from the poll of a run with poll_cycles. It changes nothing. */
#ifndef DEVICE_WATCH_H
#define DEVICE_WATCH_H

#include "device/machine.h"

struct core_view {
    const char *zone;     /* the innermost that is open, or "" */
    const char *function; /* or "" */
    const char *state;    /* of the core: "running", "FIFO full" */
    const char *thread;   /* of its thread of the coprocessor: "waits for SrcA dvalid" */
};

/* The first cycle that has not run; after the run, the one in which it ended. */
cycle_t watch_cycle(const struct machine *machine);

/* For firmware without PROFILER_RING. */
struct core_view watch_core(struct arena *arena, const struct machine *machine, unsigned core);

#endif
