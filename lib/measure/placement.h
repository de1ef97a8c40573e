/* A loop can get slower just because a change elsewhere moved it, and repeating one program cannot
 * tell that from a regression. So regressions are measured again with the code at other offsets. */
#ifndef MEASURE_PLACEMENT_H
#define MEASURE_PLACEMENT_H

#include "measure/comparison.h"
#include "stats/placement.h"

/* What was seen of one regression. */
struct placed_point {
    const struct point *point;
    struct placed_runs runs;
    struct strlist same_loops; /* the threads whose loop is the same code on both sides */
};

/* Fills comparison->placed, and gives POINT_PLACEMENT to the regressions that do not hold. Call it
 * once the verdict is final in every other way. It is measured once and then stored; a failure
 * leaves the regressions as they are, with a note. Fails only when interrupted. `is_remote`: the
 * runs were made on another host, so nothing is measured here. */
int placement_check(struct comparison *comparison, bool is_remote, struct error *err);

#endif
