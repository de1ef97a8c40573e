/* Whether a change of the machine between two sides' runs could be hiding a regression. */
#ifndef STATS_DRIFT_H
#define STATS_DRIFT_H

#include "stats/verdict.h"

/* True when more than half of some metric's points got better, and a point that passed would be
 * over the rule had its baseline got as much better as they did. */
bool drift_may_hide_regression(const struct verdict *verdict, const struct rule *rule);

#endif
