/* What `sweep` and `validate` print. */
#ifndef JOBS_SWEEP_REPORT_REPORT_H
#define JOBS_SWEEP_REPORT_REPORT_H

#include <jansson.h>

#include "base/buffer.h"
#include "drivers/model/watch.h"
#include "jobs/sweep/checks/validate.h"
#include "jobs/sweep/definition.h"
#include "jobs/sweep/run.h"

/* What validation found, for a terminal and as JSON. */

/* The outcome, a line for each check, then the findings. */
void validation_terminal(struct buffer *out, const struct validation *validation, bool colour);
/* Each finding after an empty line, errors first. */
void validation_findings(struct buffer *out, const struct validation *validation, bool colour);
/* "ok", or "2 errors, 1 warning"; of one check, or of all for CHECK_COUNT. */
const char *validation_tally(struct arena *arena, const struct validation *validation,
                             enum check check);

/* Sets `findings` and `reports` in `object`. */
void validation_json(json_t *object, const struct validation *validations, size_t count);

/* What `validate --audit` found. */
void audit_terminal(struct buffer *out, const struct audit *audit, bool colour);
/* A new reference. */
json_t *audit_json(const struct audit *audit);

/* What `sweep` says of its run. docs/tenstorrent/perf-data.md lists the JSON fields. */

/* Of a run that was published under `tag`. The JSON is a new reference. */
void sweep_terminal(struct buffer *out, const struct sweep_run *run,
                    const struct validation *validation, bool colour);
json_t *sweep_json(const struct sweep_run *run, const struct validation *validation,
                   const char *tag);

/* Of a run that passed --check. */
void sweep_check_terminal(struct buffer *out, const struct sweep_run *run, bool colour);
json_t *sweep_brief_json(const struct sweep_run *run, const char *verdict);

/* One look of `sweep --watch`. */
void watch_terminal(struct buffer *out, const struct model_view *view, bool colour);

#endif
