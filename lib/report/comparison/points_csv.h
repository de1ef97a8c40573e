/* The points of a verdict as CSV, worst first. docs/reference/reports.md lists the columns. */
#ifndef REPORT_COMPARISON_POINTS_CSV_H
#define REPORT_COMPARISON_POINTS_CSV_H

#include "stats/verdict.h"

/* A verdict without a pairing gives the header alone. */
int points_csv_write(const char *path, const struct verdict *verdict, bool regressions_only,
                     struct error *err);

#endif
