/* Charges each cycle of each stage to the instruction that held it up. That is the next one of its
 * coprocessor thread, or when the thread has none, the one that its core is at. It looks on from a
 * poll, so it changes no cycle, and costs a run without it nothing. */
#ifndef DEVICE_CHARGE_H
#define DEVICE_CHARGE_H

#include "device/machine.h"

/* An address, and the calls that led to it. Equal ones are the same object. */
struct call_path {
    uint32_t pc;
    const struct call_path *caller; /* NULL at the core's entry */
};

struct cycle_charge {
    unsigned core;
    cycle_t from, until;
    const struct call_path *at;     /* the instruction, or the store that pushed it */
    const struct call_path *mop_at; /* where its MOP's loop was set or it was recorded, or NULL */
    const char *instruction;        /* of the coprocessor: "STALLWAIT"; NULL for the core's own */
    const char *awaited;            /* "the packer"; NULL unless it is stalled */
    bool awaits_others;             /* it waits for another stage's work, not for its own */
};

typedef void charge_fn(void *context, const struct cycle_charge *charge);

/* As machine_run, for a run that is known to end. The paths are in `arena`. */
int machine_run_charged(struct machine *machine, struct arena *arena, charge_fn *take,
                        void *context, struct error *err);

#endif
