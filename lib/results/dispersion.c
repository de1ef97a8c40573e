#include "results/dispersion.h"

#include <math.h>

/* The distance between the quartiles of a normal distribution, in standard deviations. */
static const double NORMAL_QUARTILES = 1.349;
/* The standard deviation has its full weight up to this many repeats. */
static const double FEW_REPEATS = 10;

double dispersion_deviation(size_t count, double standard, double quartiles)
{
    if (isnan(quartiles) || (double)count <= FEW_REPEATS)
        return standard;
    return fmax(quartiles / NORMAL_QUARTILES, standard * sqrt(FEW_REPEATS / (double)count));
}

struct dispersion dispersion_of_sample(struct numbers sorted)
{
    const size_t n = sorted.count;
    struct dispersion spread = {.count = n, .least = sorted.items[0], .most = sorted.items[n - 1]};
    if (spread.least == spread.most)
        return spread;
    double mean = 0;
    double squares = 0;
    for (size_t i = 0; i < n; i++)
        mean += sorted.items[i] / (double)n;
    for (size_t i = 0; i < n; i++)
        squares += pow(sorted.items[i] - mean, 2);
    spread.deviation = dispersion_deviation(n, sqrt(squares / (double)(n - 1)),
                                            sorted.items[n - 1 - n / 4] - sorted.items[n / 4]);
    return spread;
}
