/* Which two commits a comparison is about. */
#ifndef MEASURE_REFS_H
#define MEASURE_REFS_H

#include "measure/comparison.h"

/* A NULL `current` is HEAD. A NULL `baseline` is the merge-base of current and the main branch. */
int refs_resolve(struct subject out[SIDE_COUNT], struct workspace *workspace, const char *baseline,
                 const char *current, struct error *err);

/* Makes `current` a commit of the working tree's version of the test's inputs. */
int refs_take_edits(struct subject *current, const struct experiment *experiment,
                    struct error *err);

/* ERR_INPUT when both sides are one commit. `with_edits` says that refs_take_edits found none. */
int refs_check_distinct(const struct subject sides[SIDE_COUNT], bool with_edits, struct error *err);

#endif
