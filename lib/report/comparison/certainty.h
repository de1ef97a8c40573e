/* How sure a verdict is, in words. All is plain text, not yet escaped. */
#ifndef REPORT_COMPARISON_CERTAINTY_H
#define REPORT_COMPARISON_CERTAINTY_H

#include "measure/comparison.h"
#include "stats/pairs.h"

/* Where the change of the point's value may lie, in percent and signed as that is. NaN for none. */
struct interval certainty_percents(const struct pairing *pairing, const struct point *point);

/* The same from the bounds of struct point. */
struct interval certainty_signed(const struct metric *metric, double low, double high);

/* "-1.2% to +3.4%"; "" without an interval, or with one of no width. */
const char *certainty_range(struct arena *arena, struct interval percents);
const char *certainty_interval(struct arena *arena, const struct pairing *pairing,
                               const struct point *point);

/* For a verdict with undecided points: what is not ruled out, and what would settle it. */
const char *certainty_doubt(struct arena *arena, const struct comparison *comparison);

/* How many regressions between files cannot be told from noise. */
size_t certainty_unsure_regressions(const struct verdict *verdict);

/* "a slowdown of 2.4%": the smallest that the runs could have shown. NULL when they do not tell. */
const char *certainty_sensitivity(struct arena *arena, const struct verdict *verdict);

#endif
