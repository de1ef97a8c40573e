/* Which two commits a comparison is about. */
#ifndef JOBS_REFS_H
#define JOBS_REFS_H

#include "jobs/comparison.h"

/* A NULL `current` is HEAD. A NULL `baseline` is the merge-base of current and the main branch. */
int refs_resolve(struct subject out[SIDE_COUNT], struct workspace *workspace, const char *baseline,
                 const char *current, struct error *err);

/* ERR_INPUT when both sides are one commit. */
int refs_check_distinct(const struct subject sides[SIDE_COUNT], struct error *err);

/* Appends the test's inputs that have uncommitted edits, if `commit` is what is checked out. */
int refs_edits_left_out(struct strlist *out, struct arena *arena,
                        const struct experiment *experiment, const char *commit, struct error *err);

#endif
