/* Whether a slowdown comes from where the code sits. */
#ifndef STATS_PLACEMENT_H
#define STATS_PLACEMENT_H

#include "results/numbers.h"
#include "results/pairing/pairing.h"
#include "stats/rule.h"

enum { PLACEMENT_OFFSETS = 5 };

/* In bytes, from 0. They put the code at each word of a 16-byte fetch. */
extern const unsigned placement_offsets[PLACEMENT_OFFSETS];

/* One run a side at each offset; NaN where there was none. More is worse. */
struct placed_runs {
    double values[PLACEMENT_OFFSETS][SIDE_COUNT];
};

/* True when the point is over the limits at offset 0, but neither at most offsets nor with each
 * side at its best one. An offset at which it is faster cancels one at which it is slower.
 * `baseline` and `current` are the runs that made it a regression, pair by pair. Each pair must
 * show the slowdown, and if they are unsteady, it must go away at half the limits too. */
bool placement_explains(const struct placed_runs *runs, struct numbers baseline,
                        struct numbers current, struct limits limits);

#endif
