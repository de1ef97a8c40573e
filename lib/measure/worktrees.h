/* Building and running one side of an experiment in its worktree. */
#ifndef MEASURE_WORKTREES_H
#define MEASURE_WORKTREES_H

#include "measure/experiment.h"

/* Hands each side a worktree that already holds its commit, where there is one. */
void worktrees_assign(struct experiment *experiment, const char *baseline, const char *current);

/* Checks `commit` out, builds it and warms it up, unless the side's worktree holds it already. */
int worktrees_prepare(struct experiment *experiment, enum side side, const char *commit,
                      struct error *err);
/* The same for each side whose commit is not NULL. Without a build, warm-up or tracing, the trees
 * are checked out at the same time. After a failure, `failed` is true for the side at fault. */
int worktrees_prepare_both(struct experiment *experiment, const char *const commits[SIDE_COUNT],
                           bool failed[SIDE_COUNT], struct error *err);

/* One run on a prepared side, under the device lock. Fills the table and times of `out`. */
int worktrees_run(struct run *out, struct experiment *experiment, enum side side,
                  const struct table *only, struct error *err);

/* The same for both sides at once, with the arrays by side. */
int worktrees_run_pair(struct run out[SIDE_COUNT], struct experiment *experiment, enum side first,
                       const struct table *const only[SIDE_COUNT], bool failed[SIDE_COUNT],
                       struct error *err);

/* What was observed of the side's worktree if it holds `commit`, or else NULL. */
const struct observation *worktrees_observation(struct experiment *experiment, enum side side,
                                                const char *commit);
/* If a worktree has `observation`, which may be NULL, traces the run that settles it. */
int worktrees_settle(struct experiment *experiment, const struct observation *observation,
                     struct error *err);

/* One untimed run on a prepared side, for the driver's profile. It holds the lock too. */
int worktrees_profile(struct stacks *out, struct experiment *experiment, enum side side,
                      const struct table *only, struct error *err);

/* The side's worktree, or NULL when it has none. */
const char *worktrees_path(struct experiment *experiment, enum side side);

/* Of a prepared side. */
struct driver_side *worktrees_side(struct experiment *experiment, enum side side);

/* Ends both leases. With `remove`, the trees are deleted rather than left in the pool. */
void worktrees_release_all(struct experiment *experiment, bool remove);

#endif
