/* Samples every program that this thread starts, and all that those start, by the kernel's CPU
 * clock. That needs neither root nor hardware counters. */
#ifndef DRIVERS_COMMAND_PROFILERS_SAMPLER_H
#define DRIVERS_COMMAND_PROFILERS_SAMPLER_H

#include "drivers/command/profilers/unwind.h"

/* About 5 kHz, and in step with no round interval. */
enum { SAMPLER_PERIOD_NANOSECONDS = 199 * 1001 };

struct sampler;

/* Until sampler_stop, another thread has the unwinder and its stacks. */
int sampler_start(struct sampler **out, struct unwinder *unwinder, struct error *err);
/* Returns how many samples were lost, for lack of time to read them. */
size_t sampler_stop(struct sampler *sampler);

#endif
