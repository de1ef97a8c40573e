/* Keeps a side from running what another commit built.
 *
 * A file that a build writes outside its worktree, and that the run then reads, is the side's own:
 * a copy is kept, and put back before a run if another build has replaced it. A file that another
 * commit's build left there is refused when this build has skipped the work that made it. A
 * download, or a cache that goes by content, passes that test. */
#ifndef MEASURE_OBSERVED_SHARED_H
#define MEASURE_OBSERVED_SHARED_H

#include "measure/observed/survey.h"

/* Call after the first traced run. ERR_INPUT names a file that is another commit's. */
int shared_review(struct survey *survey, struct error *err);

/* Call before each run. ERR_INPUT when a file of the survey's `loaded` has changed. */
int shared_restore(struct survey *survey, struct error *err);

/* Likewise. ERR_INPUT when the other side's build has added a file where this run looks for one. */
int shared_refuse_added(const struct survey *survey, const struct survey *other, struct error *err);

/* A file that has been replaced since the last such call, or NULL. */
const char *shared_displaced(const struct survey *survey);

/* A file outside their worktrees that the runs of both sides make and read back, or NULL. */
const char *shared_by_runs(const struct survey *a, const struct survey *b);

/* Whether the build has left any file outside its worktree. */
bool shared_is_possible(const struct survey *survey);

#endif
