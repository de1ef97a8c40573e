/* The comparison of a whole test, from its shards.
 *
 * A point keeps the judgement of the shard that measured it on both sides. One that the commits put
 * in different shards is judged here, as `diff` would judge it, and is undecided where that takes
 * interleaved runs. */
#ifndef JOBS_MERGE_WHOLE_H
#define JOBS_MERGE_WHOLE_H

#include "jobs/merge/merge.h"

/* It borrows from `test`. Call comparison_free whatever this returns. */
int merge_whole(struct comparison *out, const struct merged_test *test, struct error *err);

#endif
