/* The comparisons that a bisection makes. For bisection.c alone. */
#ifndef JOBS_BISECT_PROBE_H
#define JOBS_BISECT_PROBE_H

#include "jobs/bisect/bisection.h"

struct probe {
    struct version *versions[SIDE_COUNT];
    bool optional[SIDE_COUNT]; /* if that side fails it is stepped over, and is not an error */
    enum trust trust;
};

/* Fills in the readings. Their shifts are unknown where a side gave no number. */
int probe_compare(struct bisection *bisection, struct readings readings, struct probe probe,
                  struct error *err);

/* Counts a comparison's runs, and keeps the medians of each side that has none yet. */
void probe_account(struct bisection *bisection, const struct comparison *comparison,
                   struct version *const versions[SIDE_COUNT]);

#endif
