/* What validation found, for a terminal and as JSON. */
#ifndef JOBS_SWEEP_REPORT_VALIDATION_H
#define JOBS_SWEEP_REPORT_VALIDATION_H

#include <jansson.h>

#include "base/buffer.h"
#include "jobs/sweep/checks/validate.h"

/* The outcome, a line for each check, then the findings. */
void validation_terminal(struct buffer *out, const struct validation *validation, bool colour);
/* Each finding after an empty line, errors first. */
void validation_findings(struct buffer *out, const struct validation *validation, bool colour);
/* "ok", or "2 errors, 1 warning"; of one check, or of all for CHECK_COUNT. */
const char *validation_tally(struct arena *arena, const struct validation *validation,
                             enum check check);

/* Sets `findings` and `reports` in `object`. */
void validation_json(json_t *object, const struct validation *validations, size_t count);

#endif
