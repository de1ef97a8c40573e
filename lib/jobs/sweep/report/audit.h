/* What `validate --audit` found. */
#ifndef JOBS_SWEEP_REPORT_AUDIT_H
#define JOBS_SWEEP_REPORT_AUDIT_H

#include <jansson.h>

#include "base/buffer.h"
#include "jobs/sweep/definition.h"

void audit_terminal(struct buffer *out, const struct audit *audit, bool colour);
/* A new reference. */
json_t *audit_json(const struct audit *audit);

#endif
