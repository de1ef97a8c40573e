/* Why the worst regressions are slower, from the counters of both sides. */
#ifndef MEASURE_EXPLAIN_H
#define MEASURE_EXPLAIN_H

#include "measure/comparison.h"

/* Fills comparison->explanations, after the verdict and before the worktrees are released, if the
 * driver has counters. Each is measured once and then stored. Nothing else in the comparison
 * changes, but that a failure adds a note. */
void explain_regressions(struct comparison *comparison);

#endif
