/* A comparison's verdict and findings as text. Each appends to `out`. */
#ifndef REPORT_COMPARISON_TEXT_H
#define REPORT_COMPARISON_TEXT_H

#include "measure/comparison.h"

/* With the worst findings and improvements. `report` is the Markdown file, or NULL. */
void terminal_report(struct buffer *out, const struct comparison *comparison, const char *report,
                     bool colour);
/* For a pull request or a job summary. */
void markdown_report(struct buffer *out, const struct comparison *comparison);
/* Its part of a summary, which states the verdict and the two sides itself. */
void markdown_findings(struct buffer *out, const struct comparison *comparison);

#endif
