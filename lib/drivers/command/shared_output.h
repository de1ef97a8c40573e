/* Guards a command that is not traced against both sides running one program. That happens when
 * `build` writes to an absolute path which `run` names, as in "cc -o /tmp/bench" and "/tmp/bench".
 * Once such a path is seen, a side is built again before it runs; if that leaves the path as it
 * was, as make would, the build fails.
 *
 * A program, or a folder with programs, counts as soon as one build writes it. Any other file
 * counts only when a second build replaces its content: data may rightly be made once, and a log
 * added to. */
#ifndef DRIVERS_COMMAND_SHARED_OUTPUT_H
#define DRIVERS_COMMAND_SHARED_OUTPUT_H

#include "drivers/driver.h"

struct shared_output;

/* Lives in the job's arena. */
struct shared_output *shared_output_new(const struct job *job);

void shared_output_before_build(struct shared_output *watch);
int shared_output_after_build(struct shared_output *watch, const struct driver_side *side,
                              struct error *err);

/* False when another side's build has replaced what `side` would run. */
bool shared_output_is_ours(const struct shared_output *watch, const struct driver_side *side);

#endif
