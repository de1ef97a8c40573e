/* The five banks of counters behind their registers, for the files of lib/device alone. */
#ifndef DEVICE_COUNTERS_BANKS_H
#define DEVICE_COUNTERS_BANKS_H

#include "device/counters/counters.h"

struct counter_bank {
    uint32_t period, mode, command; /* as written */
    bool running;
    bool counts_cycles; /* this, `mux` and `ends_at` are set by the start */
    unsigned mux;
    cycle_t started_at, ends_at;
    struct signals at_start, at_end;
};

struct counter_banks {
    /* NULL until the host or a kernel first asks for a count: till then nothing is counted. */
    const struct counter_table *table;
    struct sampler sampler;
    cycle_t counted_until;
    struct counter_bank banks[PERF_BANKS];
    uint32_t all_command, mux;
    struct counter_mark *marks; /* those still to come */
    size_t mark_count;
};

struct core;

/* In the place of coprocessor_run, from cycle `now`, once there is a table. */
cycle_t counter_banks_run(struct machine *machine, cycle_t until);

bool counter_banks_hold(uint32_t address);
/* Whether this store would start a bank that is stopped. */
bool counter_banks_start(uint32_t address, uint32_t value);
/* For an address that they hold, in cycle `now`. False when the machine has failed. */
bool counter_banks_load(uint32_t *out, struct machine *machine, const struct core *core,
                        uint32_t address);
bool counter_banks_store(struct machine *machine, const struct core *core, uint32_t address,
                         uint32_t value);

/* The core reads the clock in cycle `now`. */
void counter_banks_mark(struct machine *machine, const struct core *core);

#endif
