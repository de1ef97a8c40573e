/* The hardware counters as the host sees them. It reads the signals behind the banks, so it takes
 * no cycle from a kernel, and a kernel that starts and stops the banks does not disturb it. */
#ifndef DEVICE_COUNTERS_COUNTERS_H
#define DEVICE_COUNTERS_COUNTERS_H

#include "device/counter_table.h"
#include "device/machine.h"

/* Before machine_run: count from the first cycle. The run then takes the host longer, but the same
 * cycles. Does nothing on a chip without counters. */
void machine_count(struct machine *machine);

/* After machine_count, from a poll or after the run: the events since the first cycle, which do not
 * wrap. False, with `out` untouched, for one that the model does not simulate. */
bool machine_read_counter(uint64_t *out, const struct machine *machine,
                          const struct counter *counter);

/* A moment at which a core reads the clock, such as either end of a zone, and the counts then. */
struct counter_mark {
    uint32_t time;
    unsigned core;

    bool reached;
    struct signals signals;
    uint64_t retired;        /* RV32 instructions of that core */
    uint64_t barrier_cycles; /* that it spent waiting for the others */
};

/* As machine_count, and the run fills in each mark that it reaches. They are borrowed, sorted by
 * time and then core, and may repeat. */
void machine_count_at(struct machine *machine, struct counter_mark *marks, size_t count);

#endif
