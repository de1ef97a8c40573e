/* One untimed run of a command under the profiler that suits it. */
#ifndef DRIVERS_COMMAND_PROFILERS_PROFILERS_H
#define DRIVERS_COMMAND_PROFILERS_PROFILERS_H

#include "base/process.h"
#include "drivers/driver.h"

/* Adds a run to `out`, by its method. Where that may change, it becomes METHOD_RUNTIME if the
 * project's time is in Python or JavaScript. */
int profilers_run(struct stacks *out, struct process *process, const struct settings *test,
                  const struct driver_side *side, struct error *err);

#endif
