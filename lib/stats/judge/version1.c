#include "stats/judge/version1.h"

/* The false-alarm rate, shared among the unsteady points. */
static const double ALPHA = 0.05;
/* Keeps the three-run p of exactly 0.05 significant. */
static const double ROUNDING = 1e-12;
/* A pair of runs counts as risen only past this part of the threshold, so that a real but harmless
 * shift does not reach significance. */
static const double PAIR_MARGIN = 0.2;
/* From this many runs on, a point with a third of its pairs not risen is given up. */
enum { GIVE_UP_RUNS = 7 };

enum rise version1_rise(struct numbers baseline, struct numbers current, struct limits limits,
                        size_t unsteady, bool last)
{
    const double from = sample_median(baseline);
    const double to = sample_median(current);
    if (!rule_exceeds(from, to, (struct limits){.threshold = limits.threshold / 2}) ||
        !rule_exceeds(sample_min(baseline), sample_max(current), limits))
        return RISE_NONE;

    const bool over = rule_exceeds(from, to, limits);
    const size_t against =
        sample_pairs_not_risen(baseline, current, limits.threshold * PAIR_MARGIN);
    if (over && sample_rank_p(baseline.count, current.count, against) <=
                    ALPHA / (double)(unsteady + 1) * (1 + ROUNDING))
        return RISE_CONFIRMED;
    /* A low cap on the runs must not make failure impossible. */
    if (last && rule_exceeds(sample_max(baseline), sample_min(current), limits))
        return RISE_CONFIRMED;
    if (last || (current.count >= GIVE_UP_RUNS && 3 * against > baseline.count * current.count))
        return over ? RISE_NOISY : RISE_NONE;
    return RISE_OPEN;
}
