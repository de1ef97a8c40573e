/* Pairs of configurations that differ in one parameter, and as little else as the sweep allows. */
#ifndef JOBS_IMPACT_ANALYSIS_MATCH_H
#define JOBS_IMPACT_ANALYSIS_MATCH_H

#include "jobs/impact/analysis/study.h"

enum arm { ARM_BASELINE, ARM_TREATMENT, ARM_COUNT };

struct match_arm {
    const struct factor_level *level;
    uint32_t *rows;    /* those that found a partner */
    uint32_t *pair_of; /* for each of them */
    size_t count;
    uint32_t *first; /* by pair: a row of it, the only one unless `pooled` */
};

struct match {
    const struct factor *factor;
    struct match_arm arms[ARM_COUNT];
    size_t pairs;    /* at least 1 */
    size_t possible; /* different keys in either arm */
    /* Left out of the key besides the parameter, and different within some pair. */
    struct factor_list restated;
    /* Left out of the key because no pair exists otherwise: their effect is in the result. */
    struct factor_list bundle;
    /* Only in a bundle: some key has several rows in an arm, which count as their geometric mean.
     */
    bool pooled;
};

/* Pairs two different levels of a factor. The result lives in the study's arena. */
struct match match_levels(const struct study *study, const struct factor *factor, uint32_t baseline,
                          uint32_t treatment);
/* Whether they have a pair without a bundle. */
bool match_is_possible(const struct study *study, const struct factor *factor, uint32_t baseline,
                       uint32_t treatment);

/* Each fills `out` with a number for each pair, or NaN. A speedup above 1 favours the treatment. */
void match_values(double *out, const struct match *match, enum arm arm,
                  const struct measure *measure);
void match_speedups(double *out, const struct match *match, const struct measure *measure);

#endif
