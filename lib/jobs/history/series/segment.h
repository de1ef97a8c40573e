/* Cutting a series into stretches of one level each. */
#ifndef JOBS_HISTORY_SERIES_SEGMENT_H
#define JOBS_HISTORY_SERIES_SEGMENT_H

#include "stats/sample.h"

enum { SEGMENT_SHORTEST = 3 };

/* Each takes at least SEGMENT_SHORTEST finite values. It fills `bounds`, which has room for one a
 * value, with 0, the start of each later segment and the series' length, and returns how many. */

/* The cuts with the least sum of squared error and `penalty` for each segment. */
size_t segment_optimal(size_t *bounds, struct numbers values, double penalty);
/* Likewise in relative terms, without lone spikes, and with a penalty to suit the series' noise. */
size_t segment_series(size_t *bounds, struct numbers series, double threshold);

#endif
