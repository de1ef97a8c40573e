/* Profiles both sides of a regression, to name the functions and lines behind it. */
#ifndef MEASURE_CAUSES_H
#define MEASURE_CAUSES_H

#include "measure/comparison.h"

/* Fills comparison->profiled and ->causes for the worst few regressions, after the verdict and
 * before the worktrees are released. What is not in the store is measured only if `may_measure`,
 * and then stored. Nothing else in the comparison changes, but that a failure adds a note. */
void causes_find(struct comparison *comparison, bool may_measure);

/* Adds that note. */
void causes_note_failure(struct comparison *comparison, const struct error *err);

#endif
