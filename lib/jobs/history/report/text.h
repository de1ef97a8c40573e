/* Histories for a terminal, and as Markdown. Each call appends to `out`. */
#ifndef JOBS_HISTORY_REPORT_TEXT_H
#define JOBS_HISTORY_REPORT_TEXT_H

#include "jobs/history/history.h"

void history_terminal_plan(struct buffer *out, const struct history *history, bool colour);
void history_terminal(struct buffer *out, const struct history *history, const char *report,
                      bool colour);
void history_markdown(struct buffer *out, const struct history *histories, size_t count);

#endif
