/* Summaries of many skewed values: cycles, or ratios of them. */
#ifndef JOBS_IMPACT_ANALYSIS_SPREAD_H
#define JOBS_IMPACT_ANALYSIS_SPREAD_H

#include <stddef.h>

/* Two values this close, as a fraction, are a tie. */
#define SPREAD_TIE 0.005

/* Every figure is NaN when `count` is 0, and the geometric mean unless all values are positive. */
struct spread {
    size_t count;
    double geomean;
    double min;
    double lower_quartile;
    double median;
    double upper_quartile;
    double max;
};

/* Leaves out NaNs, and reorders the values. */
struct spread spread_of(double *values, size_t count);

enum lean {
    LEAN_UNKNOWN,    /* there is no ratio */
    LEAN_EQUAL,      /* every ratio is 1 */
    LEAN_NEGLIGIBLE, /* all are ties, but not all are 1 */
    LEAN_ABOVE,      /* some are above a tie, and none below */
    LEAN_BELOW,
    LEAN_MIXED,
};

struct ratios {
    struct spread spread;
    size_t above;
    size_t ties;
    size_t below;
    size_t equal; /* those of the ties that are 1 */
    enum lean lean;
};

/* As spread_of. */
struct ratios spread_of_ratios(double *ratios, size_t count);

/* a / b; NaN unless both are positive, and exactly 1 when they differ only by rounding. */
double spread_ratio(double a, double b);
/* How many times a ratio is away from 1, in either direction: 2 for both 2 and 0.5. */
double spread_fold(double ratio);

#endif
