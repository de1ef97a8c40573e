/* Keeps a run from timing an installed copy of the project in place of the commit's own. */
#ifndef MEASURE_OBSERVED_INSTALLED_H
#define MEASURE_OBSERVED_INSTALLED_H

#include "measure/observed/survey.h"

/* Call after the first traced run. ERR_INPUT when it loads an installed program or library, and
 * leaves its namesake from the build unused. Where a tool may have loaded that, a note says so. */
int installed_review(const struct survey *survey, struct error *err);

/* If `path` is an installed Python module, the commit's own unused version of it, from the top of
 * the worktree; else NULL. */
const char *installed_module_source(const struct survey *survey, const char *path);

#endif
