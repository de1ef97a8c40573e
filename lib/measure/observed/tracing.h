/* Building a side and running it once under the tracer. */
#ifndef MEASURE_OBSERVED_TRACING_H
#define MEASURE_OBSERVED_TRACING_H

#include "measure/experiment.h"

/* Not a failure: the worktree must be leased afresh, and set up again. */
enum { TRACING_START_OVER = 1 };

/* Leaves the worktree built, with an observation in its survey. The run is left out when a stored
 * observation will do. If tracing turns out not to work, a note says so and the experiment goes on
 * without. `is_fresh` tells that it has started over already. */
int tracing_set_up(struct experiment *experiment, struct built_worktree *worktree, bool is_fresh,
                   struct error *err);

/* Traces a second run, to learn what is read once the first has left its files. */
int tracing_settle(struct experiment *experiment, struct built_worktree *worktree,
                   struct error *err);

#endif
