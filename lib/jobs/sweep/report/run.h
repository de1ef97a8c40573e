/* What `sweep` says of its run. docs/tenstorrent/perf-data.md lists the JSON fields. */
#ifndef JOBS_SWEEP_REPORT_RUN_H
#define JOBS_SWEEP_REPORT_RUN_H

#include <jansson.h>

#include "jobs/sweep/checks/validate.h"
#include "jobs/sweep/run.h"

/* Of a run that was published under `tag`. The JSON is a new reference. */
void sweep_terminal(struct buffer *out, const struct sweep_run *run,
                    const struct validation *validation, bool colour);
json_t *sweep_json(const struct sweep_run *run, const struct validation *validation,
                   const char *tag);

/* Of a run that passed --check. */
void sweep_check_terminal(struct buffer *out, const struct sweep_run *run, bool colour);
json_t *sweep_check_json(const struct sweep_run *run);

#endif
