/* The report for a pull request or a job summary. */
#ifndef REPORT_MARKDOWN_H
#define REPORT_MARKDOWN_H

#include "jobs/comparison.h"

/* Appends to `out`. */
void markdown_report(struct buffer *out, const struct comparison *comparison);

#endif
