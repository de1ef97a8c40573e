/* A comparison as JUnit XML, for the test tab of a CI server. */
#ifndef REPORT_COMPARISON_JUNIT_H
#define REPORT_COMPARISON_JUNIT_H

#include "measure/comparison.h"

/* Appends one suite of under 2 MiB: a case for the verdict, then one for each of the first points.
 * It has failures exactly when the gate fails, and an error when the verdict is not valid. */
void junit_report(struct buffer *out, const struct comparison *comparison);

#endif
