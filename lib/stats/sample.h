/* Statistics of small samples of finite numbers. */
#ifndef STATS_SAMPLE_H
#define STATS_SAMPLE_H

#include <stdbool.h>

#include "results/numbers.h"

/* These take a sorted sample that is not empty. */
double sample_min(struct numbers sorted);
double sample_max(struct numbers sorted);

/* The exact Mann-Whitney distribution: the chance that, of the n * m pairs from two samples of one
 * continuous distribution, at most `u` are in a given order. Accurate up to 100 values a sample. */
double sample_rank_p(size_t n, size_t m, size_t u);

/* Whether two sorted samples together fall in two tight clusters more than `gap` (a fraction)
 * apart, with at least one of the samples in both. */
bool sample_is_bistable(struct numbers a, struct numbers b, double gap);

#endif
