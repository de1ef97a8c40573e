/* One commit measured against itself, in two worktrees. */
#ifndef JOBS_NOISE_NOISE_H
#define JOBS_NOISE_NOISE_H

#include "jobs/noise/scatter.h"
#include "measure/comparison.h"

struct noise {
    struct comparison comparison;
    size_t group; /* the runs in each of the two groups that the advice holds for */
    struct scatters scatters;
    struct advice advice;
};

/* Every run is fresh, and is stored for later comparisons. Sets the experiment's `iterations` if it
 * has none. Call noise_free whatever this returns. */
int noise_measure(struct noise *out, struct experiment *experiment, struct subject subject,
                  bool refresh, struct error *err);
void noise_free(struct noise *noise);

#endif
