/* Reports for a terminal or a log. Each appends to `out`. */
#ifndef REPORT_COMPARISON_TERMINAL_H
#define REPORT_COMPARISON_TERMINAL_H

#include "measure/comparison.h"
#include "report/draw/grid.h"

/* "`lead` `title`", with the facts below it. */
void terminal_heading(struct buffer *out, const char *lead, const char *title, struct grid facts,
                      bool colour);

/* What was resolved, the rule, and how much will be measured. */
void terminal_plan(struct buffer *out, const struct comparison *comparison, bool colour);

/* The end of the log, where there is one, stands between the cause and the next step. */
void terminal_error(struct buffer *out, const struct error *err, bool colour);

#endif
