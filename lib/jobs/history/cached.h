/* `history --cached`: a range whose pairs are those that the store holds. Each level is held
 * against the nearest earlier one that it was compared with. One that was compared with none is a
 * gap, and if a later level was compared with it, it starts a new line that says nothing about the
 * last. */
#ifndef JOBS_HISTORY_CACHED_H
#define JOBS_HISTORY_CACHED_H

#include "jobs/history/range.h"

/* The commits when no range is given: the first parents of `tip`, oldest first, from the oldest of
 * the recent ones that has runs. */
int cached_commits(struct strlist *out, const struct experiment *experiment,
                   const struct commit *tip, struct error *err);

/* In place of range_settle and range_conclude, for a range with the executor of stored.h. */
int cached_conclude(struct range *range, struct error *err);

#endif
