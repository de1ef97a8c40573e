/* How far the repeats of one value lie apart. */
#ifndef RESULTS_DISPERSION_H
#define RESULTS_DISPERSION_H

#include "results/numbers.h"

struct dispersion {
    size_t count; /* 0 for a value that was not repeated */
    double least;
    double most;
    double deviation; /* of one repeat */
};

/* Of a sample that is not empty. */
struct dispersion dispersion_of_sample(struct numbers sorted);

/* The deviation of one of `count` repeats, from their standard deviation and the distance between
 * their quartiles, which may be NaN. A few outliers among many do not set it, as they do not move
 * a median. */
double dispersion_deviation(size_t count, double standard, double quartiles);

#endif
