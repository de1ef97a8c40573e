/* A profile of the instructions at each address, by the tool of the meter `instructions`. Its
 * stacks hold only the calls that were inlined. */
#ifndef DRIVERS_COMMAND_PROFILERS_COUNTED_H
#define DRIVERS_COMMAND_PROFILERS_COUNTED_H

#include "base/process.h"
#include "cause/stacks.h"

/* Runs `process` under the tool, with its files in `dir`, and adds the stacks. */
int counted_run(struct stacks *out, struct process *process, const char *dir, bool skips_compilers,
                struct error *err);

#endif
