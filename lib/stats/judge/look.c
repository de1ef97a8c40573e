#include "stats/judge/look.h"

#include <math.h>

/* The chance of a false alarm that each look may take, shared among the unsteady points. Most is
 * kept for the last look, which has the most to go by. */
static const double EARLY_RISK = 0.001;
static const double LAST_RISK = 0.003;
/* Where time has run out after a few runs, those levels are out of reach. */
static const double HURRIED_RISK = 0.05;
/* A change counts only past this part of the threshold, so that a real but harmless one does not
 * become significant. */
static const double MARGIN = 0.2;
/* Each look is a chance to err, so past this many pairs they are rarer, and take less risk. */
enum { CLOSE_LOOKS_UP_TO = 26 };
static const double LATE_RISK_SHARE = 0.25;

static bool is_significant(const struct look *look, enum side slower, double risk)
{
    /* The rank tests are more cautious than their level far out in the tail, where many points put
     * it. Student's is less so, unless the noise is normal. */
    const double sharers = fmax(1, (double)look->unsteady * 2 / 3);
    const double margin = MARGIN * look->limits.threshold;
    const double by_ratios =
        look->at_once ? pairs_ratio_chance(look->pairs, slower, margin) * sqrt(sharers) : 1;
    const double share = look->pairs->count > CLOSE_LOOKS_UP_TO ? LATE_RISK_SHARE : 1;
    return fmin(by_ratios, pairs_chance(look->pairs, slower, margin)) <=
           risk * share / sharers * (1 + 1e-9);
}

/* Whether every run of `slower` is over the rule against every run of the other side. */
static bool is_wholly_over(const struct look *look, enum side slower)
{
    const struct pairs *pairs = look->pairs;
    const double sign = slower == SIDE_CURRENT ? 1 : -1;
    double from = -INFINITY;
    double to = INFINITY;
    for (size_t i = 0; i < pairs->count; i++) {
        from = fmax(from, sign * pairs->costs[SIDE_BASELINE][i]);
        to = fmin(to, sign * pairs->costs[SIDE_CURRENT][i]);
    }
    return pairs->count && rule_exceeds(from, to, look->limits);
}

/* Medians of two pools can be apart by the luck of drift, so most pairs must agree with them. */
static bool is_confirmed(const struct look *look, enum side slower)
{
    const double sign = slower == SIDE_CURRENT ? 1 : -1;
    if (!rule_exceeds(sign * look->from, sign * pairs_estimate(look->pairs, look->from),
                      look->limits))
        return false;
    /* A low cap on the runs must not make failure impossible. */
    return is_significant(look, slower, look->is_last ? LAST_RISK : EARLY_RISK) ||
           (look->is_last && is_wholly_over(look, slower) &&
            (look->at_cap || is_significant(look, slower, HURRIED_RISK)));
}

struct interval look_interval(const struct look *look)
{
    const struct interval interval = pairs_interval(look->pairs, look->from);
    return (struct interval){fmin(interval.low, look->to), fmax(interval.high, look->to)};
}

enum point_status look_decide(const struct look *look)
{
    if (rule_exceeds(look->from, look->to, look->limits))
        return is_confirmed(look, SIDE_CURRENT) ? POINT_REGRESSION
               : look->is_last                  ? POINT_NOISY
                                                : POINT_OPEN;
    /* Where the machine's speed jumps, the medians can miss what pair after pair shows. */
    if (look->is_last && look->to > look->from && is_confirmed(look, SIDE_CURRENT))
        return POINT_REGRESSION;
    /* An improvement is confirmed too: a few lucky runs could make one of a regression. */
    if (rule_exceeds(-look->from, -look->to, look->limits)) {
        if (is_confirmed(look, SIDE_BASELINE))
            return POINT_IMPROVEMENT;
        if (!look->is_last)
            return POINT_OPEN;
    }
    const double high = look_interval(look).high;
    if (isfinite(high) && !rule_exceeds(look->from, high, look->limits))
        return POINT_UNCHANGED;
    return look->is_last ? POINT_UNDECIDED : POINT_OPEN;
}

bool look_is_suspect(const struct look *look)
{
    const struct limits half = {look->limits.threshold / 2, look->limits.floor / 2};
    return rule_exceeds(look->from, look->to, half) ||
           rule_exceeds(-look->from, -look->to, look->limits);
}

/* Five pairs are the fewest that can confirm a change. From there on the numbers are even, so that
 * each side has gone first equally often. */
size_t look_next(size_t pairs)
{
    if (pairs >= CLOSE_LOOKS_UP_TO)
        return (pairs + pairs / 4) & ~(size_t)1;
    return pairs == 3 ? 5 : (pairs | 1) + 1;
}
