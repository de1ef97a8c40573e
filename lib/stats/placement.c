#include "stats/placement.h"

#include <math.h>

const unsigned placement_offsets[PLACEMENT_OFFSETS] = {0, 4, 24, 44, 60};

bool placement_explains(const struct placed_runs *runs, struct limits limits)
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
           !rule_exceeds(best[SIDE_BASELINE], best[SIDE_CURRENT], limits);
}
