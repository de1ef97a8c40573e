/* The decision of releases up to 0.2.0, which compared two pools of runs. It serves only to replay
 * the comparisons that they recorded, with the verdicts that they had. */
#ifndef STATS_JUDGE_VERSION1_H
#define STATS_JUDGE_VERSION1_H

#include "stats/rule.h"
#include "stats/sample.h"

enum rise { RISE_NONE, RISE_OPEN, RISE_NOISY, RISE_CONFIRMED };

/* One look at the sorted runs so far. `unsteady` is the number of such points in the comparison.
 * With `last`, no more runs will come and the answer is never RISE_OPEN. */
enum rise version1_rise(struct numbers baseline, struct numbers current, struct limits limits,
                        size_t unsteady, bool last);

#endif
