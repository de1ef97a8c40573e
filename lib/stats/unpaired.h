/* What the repeats in result files say of a change. They were not made in pairs, so they decide no
 * status, and only tell how far it can be relied on. docs/guide/verdicts.md gives the method. */
#ifndef STATS_UNPAIRED_H
#define STATS_UNPAIRED_H

#include "stats/verdict.h"

/* Gives an interval to each point with repeats or several files, and marks those as undecided that
 * it does not bear out. Call verdict_conclude afterwards. */
void unpaired_weigh(struct verdict *verdict, const struct rule *rule);

/* All of a side's repeats, in all of its files; without a deviation. */
struct dispersion unpaired_spread(const struct pairing *pairing, struct point_id id,
                                  enum side side);

#endif
