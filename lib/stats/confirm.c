#include "stats/confirm.h"

#include <math.h>

/* The false-alarm rate, shared among the unsteady points. */
static const double ALPHA = 0.05;
/* Keeps 100 -> 105 from being "more than 5%", and the three-run p of exactly 0.05 significant. */
static const double ROUNDING = 1e-12;
/* A pair of runs counts as risen only past this part of the threshold, so that a real but harmless
 * shift does not reach significance. */
static const double PAIR_MARGIN = 0.2;
/* From this many runs on, a point with a third of its pairs not risen is given up. */
enum { GIVE_UP_RUNS = 7 };

bool confirm_exceeds(double from, double to, struct limits limits)
{
    const double allowed = fmax(limits.threshold * fabs(from), limits.floor);
    return to - from > allowed + ROUNDING * fmax(fabs(from), fabs(to));
}

bool confirm_is_unsteady(struct numbers sorted, struct limits limits)
{
    limits.threshold /= 2;
    return confirm_exceeds(sample_min(sorted), sample_max(sorted), limits);
}

size_t confirm_pairs_not_risen(struct numbers baseline, struct numbers current, double threshold)
{
    const struct limits margin = {.threshold = threshold * PAIR_MARGIN};
    size_t pairs = 0;
    for (size_t i = 0; i < baseline.count; i++)
        for (size_t j = 0; j < current.count; j++)
            pairs += !confirm_exceeds(baseline.items[i], current.items[j], margin);
    return pairs;
}

enum rise confirm_rise(struct numbers baseline, struct numbers current, struct limits limits,
                       size_t unsteady, bool last)
{
    const double from = sample_median(baseline);
    const double to = sample_median(current);
    if (!confirm_exceeds(from, to, (struct limits){.threshold = limits.threshold / 2}) ||
        !confirm_exceeds(sample_min(baseline), sample_max(current), limits))
        return RISE_NONE;

    const bool over = confirm_exceeds(from, to, limits);
    const size_t against = confirm_pairs_not_risen(baseline, current, limits.threshold);
    if (over && sample_rank_p(baseline.count, current.count, against) <=
                    ALPHA / (double)(unsteady + 1) * (1 + ROUNDING))
        return RISE_CONFIRMED;
    /* A low cap on the runs must not make failure impossible. */
    if (last && confirm_exceeds(sample_max(baseline), sample_min(current), limits))
        return RISE_CONFIRMED;
    if (last || (current.count >= GIVE_UP_RUNS && 3 * against > baseline.count * current.count))
        return over ? RISE_NOISY : RISE_NONE;
    return RISE_OPEN;
}
