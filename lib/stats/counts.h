/* What a verdict's instruction counts say of themselves, and of the times beside them. */
#ifndef STATS_COUNTS_H
#define STATS_COUNTS_H

#include "stats/verdict.h"

/* The widest range of one side's runs over their median, among the counts. */
double counts_spread(const struct verdict *verdict);
/* Whether that is within 0.01%. */
bool counts_repeat(const struct verdict *verdict);
/* The same for two runs of one program, whose rows and metrics come in one order. */
bool counts_repeat_in(const struct table *first, const struct table *second);
/* Whether a figure that may be from a device's clock is judged beside the counts. */
bool counts_have_reported(const struct verdict *verdict);

/* Whether the point is a time that is over the rule, either way, but moved by under 2% with equal
 * counts. Moving the same code by a few bytes can do that. */
bool counts_suggest_placement(const struct verdict *verdict, const struct point *point);

#endif
