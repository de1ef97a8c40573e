/* One tile of a chip: its cores and coprocessor in cycle lockstep, from reset until every core has
 * halted and every instruction has finished. The same program and parameters always take the same
 * cycles. A machine belongs to one thread. */
#ifndef DEVICE_MACHINE_H
#define DEVICE_MACHINE_H

#include "device/activity.h"
#include "device/arch.h"
#include "device/coprocessor/lineage.h"
#include "device/core/program.h"

/* Raise this with any change that can move a number: stored runs are kept per version. */
enum { MACHINE_VERSION = 3 };

struct machine_limits {
    cycle_t cycles; /* a program that runs longer is taken to loop without end */
    /* Called every million cycles or so, unless NULL. A failure ends the run and is its result. */
    int (*poll)(void *context, struct error *err);
    void *context;
    unsigned forbidden; /* enum activity: an instruction that does one of these is a fault */
    /* Between calls of `poll`, when not 0. A poll that looks at the machine needs it, since cores
     * otherwise run far ahead of the clock. It changes no number. */
    cycle_t poll_cycles;
};

struct machine;

/* Borrows `program`. `parameters` are the kernel's perf_parameters: at most
 * TENSIX_MAP_PARAMETER_WORDS. */
struct machine *machine_new(const struct arch *arch, const struct program *program,
                            const uint32_t *parameters, size_t count);
/* Makes it as a new one of its chip. That asks the system for no memory, which threads would queue
 * for. */
void machine_reload(struct machine *machine, const struct program *program,
                    const uint32_t *parameters, size_t count);
void machine_free(struct machine *machine);

/* Once for each load. Gives ERR_RUN and a diagnosis for a deadlock, an endless loop, a bad
 * access or instruction, and for dvalids or semaphores that are left over. */
int machine_run(struct machine *machine, const struct machine_limits *limits, struct error *err);

/* The rest is for after a run. */

/* The cycle in which the last core halted. */
cycle_t machine_cycles(const struct machine *machine);
const struct lineage *machine_lineage(const struct machine *machine);
const struct program *machine_program(const struct machine *machine, unsigned core);
/* Bytes of code in the functions that `core` entered. */
uint32_t machine_text_size(const struct machine *machine, unsigned core);

#endif
