/* Adding to the variables through which a runtime or a compiler is told to help a profile. */
#ifndef DRIVERS_COMMAND_PROFILERS_VARIABLES_H
#define DRIVERS_COMMAND_PROFILERS_VARIABLES_H

#include "base/process.h"

/* Puts `value` before what the variable holds, also where the command line itself sets it.
 * `process` is from process_shell. */
void variables_prepend(struct process *process, struct arena *arena, const char *name,
                       const char *value, char separator);

/* The same for GOFLAGS, which would otherwise hide the flags from `go env -w`. */
void variables_add_go_flag(struct process *process, struct arena *arena, const char *flag);

#endif
