#include "stats/pairs.h"

#include <math.h>
#include <stdlib.h>

#include "stats/sample.h"

/* The normal distribution's 99th percentile: each bound of each view is taken at that level. */
static const double Z = 2.3263;
/* Sides that are this many times as far apart as either is wide are not one continuous spread. */
enum { CLEAR_GAP = 3 };
enum { MOST_CROSSED = PAIRS_MOST * PAIRS_MOST / 4 + 1 };

/* A bit for every two pairs. They were chosen so that no rhythm in the noise, such as every fourth
 * run being slow, keeps falling on one side. */
static const uint32_t FIRST_SIDES = 0x2868ef74;

enum side pairs_first_side(size_t index)
{
    return (enum side)((FIRST_SIDES >> (index / 2 % 32) ^ index) & 1);
}

/* Noise multiplies, so costs that are all of one sign become logarithms. Returns that sign, or 0
 * when they stay as they are. */
static double rescale(struct pairs *out, const struct pairs *pairs)
{
    double sign = pairs->costs[0][0] > 0 ? 1 : -1;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < pairs->count; i++)
            sign = sign * pairs->costs[side][i] > 0 ? sign : 0;
    out->count = pairs->count;
    for (size_t i = 0; i < pairs->count; i++) {
        out->first[i] = pairs->first[i];
        for (enum side side = 0; side < SIDE_COUNT; side++)
            out->costs[side][i] =
                sign ? sign * log(sign * pairs->costs[side][i]) : pairs->costs[side][i];
    }
    return sign;
}

static double rise(const struct pairs *pairs, size_t i)
{
    return pairs->costs[SIDE_CURRENT][i] - pairs->costs[SIDE_BASELINE][i];
}

/* The mean rise of every two pairs of opposite order. Returns how many had the baseline first. */
static size_t crossed_rises(struct numbers *out, const struct pairs *pairs)
{
    size_t baseline_first = 0;
    out->count = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        baseline_first += pairs->first[i] == SIDE_BASELINE;
        for (size_t j = 0; pairs->first[i] == SIDE_BASELINE && j < pairs->count; j++)
            if (pairs->first[j] == SIDE_CURRENT)
                out->items[out->count++] = (rise(pairs, i) + rise(pairs, j)) / 2;
    }
    return baseline_first;
}

static double apply(double from, double change, double sign)
{
    return sign ? from * exp(sign * change) : from + change;
}

double pairs_estimate(const struct pairs *pairs, double from)
{
    if (!pairs->count)
        return from;
    struct pairs scaled;
    const double sign = rescale(&scaled, pairs);
    double rises[MOST_CROSSED];
    struct numbers crossed = {.items = rises};
    crossed_rises(&crossed, &scaled);
    for (size_t i = crossed.count ? pairs->count : 0; i < pairs->count; i++)
        rises[crossed.count++] = rise(&scaled, i);
    sample_sort(crossed);
    return apply(from, sample_median(crossed), sign);
}

/* Student's t at the level of Z: tabled at first, then by its series. */
static double t_quantile(size_t freedom)
{
    static const double few[] = {INFINITY, 31.82, 6.965, 4.541, 3.747, 3.365};
    const double n = (double)freedom;
    return freedom < COUNT_OF(few) ? few[freedom]
                                   : Z + (pow(Z, 3) + Z) / (4 * n) +
                                         (5 * pow(Z, 5) + 16 * pow(Z, 3) + 3 * Z) / (96 * n * n);
}

struct mean {
    double value;
    double error;
};

static struct mean mean_rise(const struct pairs *pairs)
{
    const double n = (double)pairs->count;
    double mean = 0;
    double squares = 0;
    for (size_t i = 0; i < pairs->count; i++)
        mean += rise(pairs, i) / n;
    for (size_t i = 0; i < pairs->count; i++)
        squares += pow(rise(pairs, i) - mean, 2);
    return (struct mean){mean, sqrt(squares / (n - 1) / n)};
}

static struct interval t_interval(const struct pairs *pairs)
{
    const struct mean mean = mean_rise(pairs);
    const double reach = t_quantile(pairs->count - 1) * mean.error;
    return (struct interval){mean.value - reach, mean.value + reach};
}

/* By Hodges and Lehmann's bounds, from the differences between `n` values and `m` others. */
static void narrow(struct interval *interval, struct numbers differences, size_t n, size_t m)
{
    const double count = (double)differences.count;
    const double beyond = floor(count / 2 - Z * sqrt(count * (double)(n + m + 1) / 12));
    if (!differences.count || beyond < 0)
        return;
    interval->low = fmax(interval->low, sample_select(differences, (size_t)beyond));
    interval->high = fmin(interval->high, sample_select(differences, (size_t)(count - 1 - beyond)));
}

struct interval pairs_interval(const struct pairs *pairs, double from)
{
    const size_t n = pairs->count;
    if (n < 2)
        return (struct interval){-INFINITY, INFINITY};
    struct pairs scaled;
    const double sign = rescale(&scaled, pairs);
    struct interval change = t_interval(&scaled);

    struct numbers differences = {.items = heap_alloc(n * n, sizeof(double))};
    const size_t baseline_first = crossed_rises(&differences, &scaled);
    narrow(&change, differences, baseline_first, n - baseline_first);
    differences.count = 0;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            differences.items[differences.count++] =
                scaled.costs[SIDE_CURRENT][i] - scaled.costs[SIDE_BASELINE][j];
    narrow(&change, differences, n, n);
    free(differences.items);

    /* Views that contradict each other leave all that lies between them open. */
    return (struct interval){apply(from, fmin(change.low, change.high), sign),
                             apply(from, fmax(change.low, change.high), sign)};
}

/* Koch's test for a crossover trial. */
static double crossed_chance(const struct pairs *pairs, enum side slower, double margin)
{
    double rises[MOST_CROSSED];
    struct numbers crossed = {.items = rises};
    const size_t baseline_first = crossed_rises(&crossed, pairs);
    size_t against = 0;
    for (size_t i = 0; i < crossed.count; i++)
        against += (slower == SIDE_CURRENT ? rises[i] : -rises[i]) <= margin;
    return sample_rank_p(baseline_first, pairs->count - baseline_first, against);
}

/* Van Elteren's test, which ranks the runs of every two pairs among themselves. It loses least on a
 * machine whose speed jumps now and then. */
static double blocked_chance(const struct pairs *pairs, enum side slower, double margin)
{
    /* The chances of 0 to 4 inversions between two runs a side, and of 0 or 1 in a lone pair. */
    static const double in_block[2][5] = {{1. / 6, 1. / 6, 2. / 6, 1. / 6, 1. / 6}, {0.5, 0.5}};
    double chances[2 * PAIRS_MOST + 1] = {1};
    size_t against = 0;
    for (size_t first = 0; first < pairs->count; first += 2) {
        const bool is_lone = first + 1 == pairs->count;
        for (size_t i = first; i < first + 2 - is_lone; i++)
            for (size_t j = first; j < first + 2 - is_lone; j++)
                against += pairs->costs[slower][i] - margin <= pairs->costs[!slower][j];
        for (size_t sum = 2 * pairs->count + 1; sum-- > 0;) {
            chances[sum] *= in_block[is_lone][0];
            for (size_t own = 1; own < 5 && own <= sum; own++)
                chances[sum] += chances[sum - own] * in_block[is_lone][own];
        }
    }
    double chance = 0;
    for (size_t sum = 0; sum <= against; sum++)
        chance += chances[sum];
    return chance;
}

/* That noise with two states makes a clean step, because every run lands in its side's. No test may
 * claim a smaller one. */
static double two_state_chance(size_t pairs)
{
    return pow(0.25, (double)pairs);
}

/* Disturbances make runs slower, so only the faster half of all runs is ranked. */
static double pooled_chance(struct numbers faster, struct numbers slower, double margin)
{
    const size_t n = faster.count;
    size_t score = 0;
    for (size_t rank = n, i = 0, j = 0; rank > 0; rank--) {
        const bool is_slowers = slower.items[j] - margin <= faster.items[i];
        score += is_slowers ? rank : 0;
        j += is_slowers;
        i += !is_slowers;
    }
    const double gap = sample_min(slower) - sample_max(faster);
    const double width =
        fmax(sample_max(faster) - sample_min(faster), sample_max(slower) - sample_min(slower));
    if (score == 0 && gap > CLEAR_GAP * width)
        return two_state_chance(n);
    return sample_lower_rank_p(n, score);
}

double pairs_chance(const struct pairs *pairs, enum side slower, double margin)
{
    struct pairs scaled;
    if (!pairs->count)
        return 1;
    margin = rescale(&scaled, pairs) ? log1p(margin) : margin * fabs(pairs->costs[!slower][0]);
    const double local =
        fmin(crossed_chance(&scaled, slower, margin), blocked_chance(&scaled, slower, margin));
    struct numbers sorted[SIDE_COUNT];
    for (enum side side = 0; side < SIDE_COUNT; side++)
        sample_sort(sorted[side] = (struct numbers){scaled.costs[side], scaled.count});
    return fmin(local, pooled_chance(sorted[!slower], sorted[slower], margin));
}

/* The chance of more than `t`, by the finite series for whole degrees of freedom. */
static double t_tail(double t, size_t freedom)
{
    const double angle = atan(t / sqrt((double)freedom));
    const bool is_odd = freedom % 2;
    double term = is_odd ? cos(angle) : 1;
    double sum = 0;
    for (size_t power = is_odd; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= pow(cos(angle), 2) * (double)(power + 1) / (double)(power + 2);
    }
    return (1 - (is_odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum)) / 2;
}

double pairs_ratio_chance(const struct pairs *pairs, enum side slower, double margin)
{
    enum { FEWEST_PAIRS = 5 };
    struct pairs scaled;
    if (pairs->count < FEWEST_PAIRS || !rescale(&scaled, pairs))
        return 1;
    const struct mean mean = mean_rise(&scaled);
    const double excess = (slower == SIDE_CURRENT ? mean.value : -mean.value) - log1p(margin);
    return mean.error > 0
               ? fmax(t_tail(excess / mean.error, pairs->count - 1), two_state_chance(pairs->count))
               : 1;
}
