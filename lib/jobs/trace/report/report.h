/* What `trace` prints and writes. */
#ifndef JOBS_TRACE_REPORT_REPORT_H
#define JOBS_TRACE_REPORT_REPORT_H

#include <jansson.h>

#include "drivers/model/trace.h"

/* The Chrome trace format, with one microsecond for each cycle. */
void trace_chrome(struct buffer *out, const struct model_trace *trace);

/* `path` is where that was written; for the object it may be NULL. */
void trace_terminal(struct buffer *out, const struct model_trace *trace, const char *path,
                    bool colour);
json_t *trace_json(const struct model_trace *trace, const char *path);

/* Appends a sentence for each kind of loss, with the way to avoid it. */
void trace_losses(struct strlist *out, struct arena *arena, const struct model_trace *trace);

/* Appends "[math, cycle 1024] text" and a newline. */
void trace_put_print(struct buffer *out, const struct collected *line);

#endif
