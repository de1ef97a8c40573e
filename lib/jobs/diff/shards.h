/* Reports that `sweep` made of one shard each, on the sides of a diff. */
#ifndef JOBS_DIFF_SHARDS_H
#define JOBS_DIFF_SHARDS_H

#include "measure/comparison.h"

/* Fails unless each side has the whole of every test that it has a shard of. A side that is one
 * named file gets a note instead. */
int diff_check_shards(struct comparison *comparison, struct error *err);

#endif
