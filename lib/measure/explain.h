/* What a driver can add to a verdict: notes on the runs, and why the worst regressions are slower.
 */
#ifndef MEASURE_EXPLAIN_H
#define MEASURE_EXPLAIN_H

#include "measure/comparison.h"

/* Adds the notes of the driver's `review` to a comparison that has been measured. */
void explain_review_runs(struct comparison *comparison);

/* Fills comparison->explanations, after the verdict and before the worktrees are released, if the
 * driver has counters. Each is measured once and then stored. Nothing else in the comparison
 * changes, but that a failure adds a note. */
void explain_regressions(struct comparison *comparison);

#endif
