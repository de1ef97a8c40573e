/* A harness that fills a fixed time runs faster code more often. The whole command then takes as
 * long whatever its speed, and waits as often as it iterates. */
#ifndef STATS_PACE_H
#define STATS_PACE_H

#include "stats/verdict.h"

/* METRIC_ITERATIONS_CHECKSUM has this for each benchmark, and far less for its iterations. */
#define PACE_BENCHMARK 1e10

/* Whether two full runs of a command with as many benchmarks are known to have had different
 * iterations. */
bool pace_varies(const struct run_set sides[SIDE_COUNT]);

/* Refuses a verdict on the time or count of such a command, unless its benchmarks' own are judged
 * too. Adds a note where the sides' numbers of benchmarks differ. A pass of a command whose
 * benchmarks are little of the baseline's time gets a note too, or with sides at once a refusal. */
int pace_check(struct strlist *notes, struct arena *arena, const struct verdict *verdict,
               const struct run_set sides[SIDE_COUNT], struct error *err);

/* Where it varies: makes a regression of blocked time undecided if more iterations can explain it.
 */
void pace_doubt_waiting(struct verdict *verdict, const struct rule *rule);

/* Whether there is a regression that pace_doubt_waiting will not take back. */
bool pace_has_firm_regression(const struct verdict *verdict);

/* Whether the blocked time is undecided where the baseline waits too. */
bool pace_hides_waiting(const struct verdict *verdict, const struct rule *rule);

#endif
