/* Deciding whether one point has risen. docs/guide/verdicts.md gives the method and its error
 * rates. To ask whether it has fallen, negate both samples. */
#ifndef STATS_CONFIRM_H
#define STATS_CONFIRM_H

#include "stats/rule.h"
#include "stats/sample.h"

enum rise { RISE_NONE, RISE_OPEN, RISE_NOISY, RISE_CONFIRMED };

/* The plain rule: `to` is above `from` by more than the threshold and by more than the floor. */
bool confirm_exceeds(double from, double to, struct limits limits);

/* Whether the runs of one side, sorted, differ by enough to make a false suspect. */
bool confirm_is_unsteady(struct numbers sorted, struct limits limits);

/* The pairs of a value from each side in which the current one is not clearly higher. */
size_t confirm_pairs_not_risen(struct numbers baseline, struct numbers current, double threshold);

/* One look at the sorted runs so far. `unsteady` is the number of such points in the comparison.
 * With `last`, no more runs will come and the answer is never RISE_OPEN. */
enum rise confirm_rise(struct numbers baseline, struct numbers current, struct limits limits,
                       size_t unsteady, bool last);

#endif
