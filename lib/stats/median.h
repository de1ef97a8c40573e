/* A point's value on one side: the median of the numbers that its runs gave. */
#ifndef STATS_MEDIAN_H
#define STATS_MEDIAN_H

#include "results/pairing/pairing.h"

struct median {
    double value;   /* NaN when no run gave a number */
    size_t numbers; /* how many runs did */
    size_t samples; /* how many hold the point, failed and invalid ones too */
};

/* Of the samples whose run is from `first` up to, but without, `end`. */
struct median median_of_samples(const struct sample *samples, size_t count, size_t first,
                                size_t end);

/* Of that side's full runs. */
struct median median_of_point(const struct pairing *pairing, struct point_id point, enum side side);

#endif
