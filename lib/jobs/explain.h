/* Why the worst regressions are slower, from the counters of both sides. */
#ifndef JOBS_EXPLAIN_H
#define JOBS_EXPLAIN_H

#include "jobs/comparison.h"

/* Fills comparison->explanations, after the verdict and before the worktrees are released, if the
 * driver has counters. Each is measured once and then stored. Nothing else in the comparison
 * changes, but that a failure adds a note. */
void explain_regressions(struct comparison *comparison);

#endif
