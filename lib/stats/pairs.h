/* What pairs of runs, one of each side, say about a change. docs/reference/verdict-method.md gives
 * the method.
 *
 * Noise has many shapes, so the runs are looked at in several ways. Differences within pairs cancel
 * drift. Holding the pairs that began with one side against those that began with the other also
 * cancels an effect of order. Pooling each side's runs sees through bursts that hit single runs. */
#ifndef STATS_PAIRS_H
#define STATS_PAIRS_H

#include "results/pairing/pairing.h"

enum { PAIRS_MOST = 99 };

/* More is worse: the numbers of a metric where more is better are negated. */
struct pairs {
    size_t count;
    double costs[SIDE_COUNT][PAIRS_MOST];
    enum side first[PAIRS_MOST]; /* which side ran first */
};

/* The side that goes first in pair `index`, from 0. Each goes first once in every two pairs. */
enum side pairs_first_side(size_t index);

struct interval {
    double low;
    double high;
};

/* The current side's cost as the pairs show it, for a baseline that costs `from`. */
double pairs_estimate(const struct pairs *pairs, double from);

/* Where the current side's cost lies, for a baseline that costs `from`. Each bound is wrong in
 * about 1 of 20 comparisons, over all the looks that one takes. Infinite with fewer than two pairs.
 */
struct interval pairs_interval(const struct pairs *pairs, double from);

/* The chance that noise alone would show `slower` as costing so much more than the other side, if
 * it really cost at most `margin` more, as a fraction. It assumes no shape of the noise. */
double pairs_chance(const struct pairs *pairs, enum side slower, double margin);

/* The same by Student's test of the pairs' ratios, for pairs whose runs shared their noise. It is
 * no less than a clean step's, and is 1 with fewer than five pairs, and where the ratios do not
 * exist or do not vary. */
double pairs_ratio_chance(const struct pairs *pairs, enum side slower, double margin);

#endif
