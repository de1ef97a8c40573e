/* One build or one run in a leased worktree, with its log. */
#ifndef MEASURE_STEPS_H
#define MEASURE_STEPS_H

#include "measure/experiment.h"

int steps_build(struct experiment *experiment, struct built_worktree *worktree, struct error *err);

/* Under the device lock. Fills all of `out` but its names. */
int steps_run(struct run *out, struct experiment *experiment, struct built_worktree *worktree,
              const struct table *only, struct error *err);
/* The same for both sides at once, with the arrays by side. */
int steps_run_pair(struct run out[SIDE_COUNT], struct experiment *experiment,
                   struct built_worktree *const worktrees[SIDE_COUNT], enum side first,
                   const struct table *const only[SIDE_COUNT], bool failed[SIDE_COUNT],
                   struct error *err);
/* An untimed run for the driver's profile. */
int steps_profile(struct stacks *out, struct experiment *experiment,
                  struct built_worktree *worktree, const struct table *only, struct error *err);
/* A run whose result is thrown away. */
int steps_warm_up(struct experiment *experiment, struct built_worktree *worktree,
                  struct error *err);

#endif
