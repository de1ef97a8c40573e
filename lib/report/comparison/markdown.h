/* The report for a pull request or a job summary. */
#ifndef REPORT_COMPARISON_MARKDOWN_H
#define REPORT_COMPARISON_MARKDOWN_H

#include "measure/comparison.h"

/* Appends to `out`. */
void markdown_report(struct buffer *out, const struct comparison *comparison);

#endif
