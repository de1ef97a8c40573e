/* The zones that a run left in the L1 profiler buffers. */
#ifndef DEVICE_TRACING_PROFILE_H
#define DEVICE_TRACING_PROFILE_H

#include "device/machine.h"
#include "sweeps/firmware/memory_map.h"

/* A zone takes two entries of two words, and the last entry only marks an overflow. */
enum { PROFILE_ENTRIES = TENSIX_MAP_PROFILER_BYTES / 8, PROFILE_ZONES = (PROFILE_ENTRIES - 1) / 2 };

struct zone {
    const char *name; /* the program's */
    uint32_t start, end;
    bool cut_short; /* it closed while instructions that the core had pushed were unfinished */
};

/* One core's zones, in the order in which they opened. */
struct profile {
    struct zone zones[PROFILE_ENTRIES];
    size_t count;
};

struct profile_entry {
    uint32_t kind, marker, time;
};

struct profile_entry profile_entry_at(const struct machine *machine, unsigned core, size_t index);

/* ERR_RUN when the buffer overflowed or was overwritten, or a zone never closed. */
int profile_read(struct profile *out, const struct machine *machine, unsigned core,
                 struct error *err);

#endif
