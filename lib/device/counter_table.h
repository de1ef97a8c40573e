/* The hardware counters of each chip. The firmware's counter_ids.h and
 * docs/tenstorrent/counter-reference.md are generated from these tables. */
#ifndef DEVICE_COUNTER_TABLE_H
#define DEVICE_COUNTER_TABLE_H

#include <stddef.h>

#include "device/counters/signals.h"
#include "sweeps/firmware/counter_map.h"

struct counter {
    char name[40]; /* "FPU_COUNTER" */
    enum perf_bank bank;
    unsigned event, mux;
    enum signal signal; /* SIGNAL_NONE when the model does not simulate it */
    const char *meaning;
};

struct counter_table {
    const char *source;             /* of its names and ids */
    unsigned mux_mask;              /* of the L1 group */
    const struct counter *counters; /* sorted by bank, group and event */
    size_t count;
};

/* NULL for a chip that has no counters. */
const struct counter_table *counter_table_of(const struct arch *arch);

/* Each gives NULL when there is none. */
const struct counter *counter_find(const struct counter_table *table, const char *name);
const struct counter *counter_find_event(const struct counter_table *table, enum perf_bank bank,
                                         unsigned event, unsigned mux);

/* "INSTRN_THREAD", "FPU", "TDMA_UNPACK", "L1" or "TDMA_PACK". */
const char *counter_bank_name(enum perf_bank bank);

#endif
