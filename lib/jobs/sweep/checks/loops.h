/* The TILE_LOOP rows of a timing report, as the checks of plausibility see them. */
#ifndef JOBS_SWEEP_CHECKS_LOOPS_H
#define JOBS_SWEEP_CHECKS_LOOPS_H

#include "jobs/sweep/checks/parts.h"

#define MOCK_COUNTS "count the dvalids that each side sets and clears, and check the wait masks"

struct loops {
    struct exam *exam;
    struct rows rows;
    double *tiles;
};

/* Cycles per tile in the Nth loop, or NaN; always so for the metric TABLE_NONE. */
double loops_cost(const struct loops *loops, size_t n, size_t metric);
size_t loops_metric(const struct loops *loops, const char *name);
bool loops_is_operation(const char *column);
bool loops_have_operation(const struct loops *loops);

/* Waits that ran out: once for each tile, and once for the whole loop. `per_tile` says that the
 * number of tiles is known. */
void loops_check_timeouts(const struct loops *loops, size_t metric);
void loops_check_totals(const struct loops *loops, size_t metric, bool per_tile);
/* The run types of a row against each other. */
void loops_check_stages(const struct loops *loops);
/* The rows of a run type against each other. */
void loops_check_variants(const struct loops *loops, size_t metric);

#endif
