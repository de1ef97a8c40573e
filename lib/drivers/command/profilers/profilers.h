/* One untimed run of a command under the profiler that suits it. */
#ifndef DRIVERS_COMMAND_PROFILERS_PROFILERS_H
#define DRIVERS_COMMAND_PROFILERS_PROFILERS_H

#include "base/process.h"
#include "drivers/driver.h"

/* Adds a run to `out`, by its method. A first run by METHOD_SAMPLING changes that to METHOD_RUNTIME
 * when it finds the project's time to be in Python or JavaScript. Harnesses that can be told so are
 * asked to run just the benchmarks of `only`. */
int profilers_run(struct stacks *out, struct process *process, const struct driver_side *side,
                  const struct table *only, struct error *err);

/* The value that the process will see, or "". */
const char *profilers_variable(const struct process *process, const char *name);

#endif
