/* A harness that fills a fixed time runs faster code more often. The whole command then takes as
 * long whatever its speed, and waits as often as it iterates. */
#ifndef STATS_PACE_H
#define STATS_PACE_H

#include "stats/verdict.h"

/* METRIC_ITERATIONS_CHECKSUM has this for each benchmark, and far less for its iterations. */
#define PACE_BENCHMARK 1e10

/* The name of a command, if the current side's full run `index` is its first, and two of its full
 * runs with as many benchmarks are known to have had different iterations. Otherwise NULL. */
const char *pace_varying_command(const struct run_set sides[SIDE_COUNT], size_t index);

/* Whether the verdict is on the time or count of that run's whole command, and on none of its
 * benchmarks' own. */
bool pace_decides(const struct verdict *verdict, const struct table *run);

/* Where it varies: makes a regression of blocked time undecided if more iterations can explain it.
 */
void pace_doubt_waiting(struct verdict *verdict, const struct rule *rule);

/* Whether there is a regression that pace_doubt_waiting will not take back. */
bool pace_has_firm_regression(const struct verdict *verdict);

/* Whether the blocked time is undecided where the baseline waits too. */
bool pace_hides_waiting(const struct verdict *verdict, const struct rule *rule);

#endif
