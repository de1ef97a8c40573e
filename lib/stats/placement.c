#include "stats/placement.h"

#include <math.h>

const unsigned placement_offsets[PLACEMENT_OFFSETS] = {0, 4, 24, 44, 60};

/* `unseen` is the part of the slowdown that the runs at offset 0 lack, which no offset has cured.
 */
static bool goes_away(const struct placed_runs *runs, double unseen, struct limits limits)
{
    double best[SIDE_COUNT] = {INFINITY, INFINITY};
    int slower = 0;
    for (size_t i = 0; i < PLACEMENT_OFFSETS; i++) {
        const double from = runs->values[i][SIDE_BASELINE];
        const double to = runs->values[i][SIDE_CURRENT];
        if (isnan(from + to) || (i == 0 && !rule_exceeds(from, to, limits)))
            return false;
        slower += rule_exceeds(from, to, limits) - rule_exceeds(to, from, limits);
        best[SIDE_BASELINE] = fmin(best[SIDE_BASELINE], from);
        best[SIDE_CURRENT] = fmin(best[SIDE_CURRENT], to);
    }
    return 2 * slower < PLACEMENT_OFFSETS &&
           !rule_exceeds(best[SIDE_BASELINE], best[SIDE_CURRENT] + unseen, limits);
}

static bool is_unsteady(struct numbers runs, struct limits limits)
{
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (size_t i = 0; i < runs.count; i++) {
        lowest = fmin(lowest, runs.items[i]);
        highest = fmax(highest, runs.items[i]);
    }
    return rule_is_unsteady(lowest, highest, limits);
}

bool placement_explains(const struct placed_runs *runs, struct numbers baseline,
                        struct numbers current, struct limits limits)
{
    const struct limits half = {limits.threshold / 2, limits.floor / 2};
    const double seen = runs->values[0][SIDE_CURRENT] - runs->values[0][SIDE_BASELINE];
    double unseen = 0;
    if (baseline.count != current.count)
        return false;
    for (size_t i = 0; i < current.count; i++) {
        /* What comes and goes by itself may be absent from one run at an offset by luck. */
        if (!rule_exceeds(baseline.items[i], current.items[i], half))
            return false;
        unseen = fmax(unseen, current.items[i] - baseline.items[i] - seen);
    }
    return goes_away(runs, unseen, limits) &&
           (goes_away(runs, unseen, half) ||
            !(is_unsteady(baseline, limits) || is_unsteady(current, limits)));
}
