/* One look at one point's runs so far. docs/reference/verdict-method.md gives the method and its
 * error rates.
 */
#ifndef STATS_JUDGE_LOOK_H
#define STATS_JUDGE_LOOK_H

#include "stats/pairs.h"
#include "stats/verdict.h"

struct look {
    const struct pairs *pairs;
    double from; /* the medians of the two sides, negated as the pairs are */
    double to;
    struct limits limits;
    size_t unsteady; /* the comparison's points whose noise could raise a false alarm */
    bool at_once;    /* as in the procedure */
    bool is_last;    /* no more runs will come, so the answer is not POINT_OPEN */
    bool at_cap;     /* and that is because of --max-iterations */
};

/* POINT_REGRESSION, _IMPROVEMENT, _UNCHANGED, _OPEN, _NOISY or _UNDECIDED. */
enum point_status look_decide(const struct look *look);

/* The pairs' interval, widened to hold the median that reports show beside it. */
struct interval look_interval(const struct look *look);

/* Whether an open point has moved so far that it is worth all the runs that it may have. */
bool look_is_suspect(const struct look *look);

/* How many pairs the look after one at `pairs` takes. */
size_t look_next(size_t pairs);

#endif
