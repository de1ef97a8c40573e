/* A comparison of results that were measured elsewhere. */
#ifndef JOBS_DIFF_DIFF_H
#define JOBS_DIFF_DIFF_H

#include "measure/comparison.h"

/* The plain rule on two files, folders or globs. The settings' `arch`, if any, picks one chip's
 * results. Call comparison_free whatever this returns. */
int diff_files(struct comparison *out, const struct settings *settings,
               const char *const where[SIDE_COUNT], struct error *err);

#endif
