/* Profiles from inside Python and Node.js, where a sampler sees only the interpreter. Each process
 * writes a file *.stacks, with a line for each stack: its samples, then the function, file and line
 * of each frame from the outermost, all separated by tabs. */
#ifndef DRIVERS_COMMAND_PROFILERS_RUNTIMES_H
#define DRIVERS_COMMAND_PROFILERS_RUNTIMES_H

#include "base/process.h"
#include "cause/stacks.h"

/* Has every such runtime below `process` write its profile into the empty folder `dir`. */
int runtimes_attach(struct process *process, struct arena *arena, const char *dir,
                    struct error *err);

/* Whether a binary, by its name in cause/binary.h, is such a runtime. */
bool runtimes_include(const char *binary);

/* About how much time one of their samples stands for. */
#define RUNTIMES_SAMPLE_SECONDS 0.0003

/* Adds their stacks, and returns the samples of those that have a frame of the project. */
double runtimes_read(struct stacks *out, const char *dir);

#endif
