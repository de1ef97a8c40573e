/* Which cached runs may stand in for fresh ones, and what they may decide. */
#ifndef MEASURE_REUSE_H
#define MEASURE_REUSE_H

#include "measure/comparison.h"

/* Whether cached runs serve it only if they were made in pairs with each other. */
bool reuse_needs_pairs(const struct comparison *comparison);

/* Whether the run's age does not count: it holds only counts, and names a toolchain to check. */
bool reuse_is_timeless(const struct comparison *comparison, const struct run *run);

/* Whether a stored run may stand in for a fresh one: it is this machine's or exact, and was made as
 * one would be now. If not, a note may say why. */
bool reuse_can_use(struct comparison *comparison, const struct run *run);
/* Likewise for a run that fresh ones may join, as those of a finished record never do. */
bool reuse_can_extend(struct comparison *comparison, const struct run *run);

/* Whether the runs that planning has found are all the full runs that it needs. */
bool reuse_has_enough(const struct comparison *comparison);

/* Gives a side that lacks runs such ones from another host's folder, or from a pulled one. */
int reuse_borrow(struct comparison *comparison, enum side side, struct error *err);
/* Says whose the side's runs are, unless this machine's. */
void reuse_note_source(struct comparison *comparison, enum side side, const struct run *run);

/* Drops those of the cached runs that planning has found which do not serve. */
void reuse_keep_usable(struct comparison *comparison);

/* How a comparison that has its full runs is judged. Sets its `stale`. It depends only on the
 * record once that has a confirming run, so a replay judges alike. */
struct procedure comparison_procedure(struct comparison *comparison);

/* Whether the verdict on cached runs alone suggests that the machine has changed in a way that
 * hides a regression. If so, the runs are dropped, to be made again. */
bool reuse_drop_doubted(struct comparison *comparison, struct procedure procedure);

#endif
