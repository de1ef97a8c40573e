/* What a driver can add to a verdict: notes on the runs, and why the worst regressions are slower.
 */
#ifndef MEASURE_EXPLAIN_H
#define MEASURE_EXPLAIN_H

#include "measure/comparison.h"

/* Adds the notes of the driver's `review` to a comparison that has been measured. */
void explain_review_runs(struct comparison *comparison);

/* Fills comparison->explanations, if the driver has counters, and the causes of measure/causes.h.
 * Call it after the verdict and before the worktrees are released. Each is measured along with the
 * runs and then stored, so a replay measures none. Nothing else in the comparison changes, but that
 * a failure adds a note. */
void explain_regressions(struct comparison *comparison, bool is_remote);

/* Where the store keeps what is known of a point. The rule is no part of it, so that another
 * threshold finds it too. */
struct digest explain_key(const struct comparison *comparison, struct point_id id);
/* Builds both sides, unless the worktrees hold them. */
int explain_prepare(struct comparison *comparison, struct error *err);

#endif
