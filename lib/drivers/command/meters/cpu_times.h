/* Which of a harness's results mean something while both sides share a processor. */
#ifndef DRIVERS_COMMAND_METERS_CPU_TIMES_H
#define DRIVERS_COMMAND_METERS_CPU_TIMES_H

#include "drivers/command/meters/activity.h"
#include "drivers/command/meters/meter.h"

/* Leaves only CPU times to be compared in the run's table. Fails with ERR_INPUT where that would
 * take a benchmark, or a part of its work, out of the gate. */
int cpu_times_keep(struct meter_run *run, const struct activity_summary *activity,
                   struct error *err);

#endif
