/* A trace of the working tree, built from a snapshot in a pooled worktree as a sweep is. */
#ifndef JOBS_TRACE_TRACE_H
#define JOBS_TRACE_TRACE_H

#include "drivers/model/trace.h"
#include "measure/experiment.h"

/* `out` starts from {0}. Call model_trace_free whatever this returns. Sets `*path` to where the
 * trace belongs: in `out_dir`, or when that is NULL under the home folder. */
int trace_record(struct model_trace *out, const char **path, struct experiment *experiment,
                 const struct trace_options *options, const char *out_dir, struct error *err);

#endif
