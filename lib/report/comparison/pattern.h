/* What a comparison's changed points have in common, and what happened end to end. */
#ifndef REPORT_COMPARISON_PATTERN_H
#define REPORT_COMPARISON_PATTERN_H

#include "measure/comparison.h"
#include "report/draw/outline.h"

/* The gravest kind of change, if two points or more have it; else POINT_UNCHANGED. */
enum point_status pattern_status(const struct verdict *verdict);

/* Whether pattern_add adds a part. */
bool pattern_leads(const struct verdict *verdict);

/* Saves pattern_add from looking at every point again for each report. */
void pattern_keep(struct comparison *comparison);

/* Adds the part "What the regressions share". Where the points are too few for a pattern, it adds
 * only what happened to L1_TO_L1, to the outline's facts. */
void pattern_add(struct outline *outline, const struct comparison *comparison);

#endif
