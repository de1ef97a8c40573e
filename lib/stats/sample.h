/* Statistics of small samples of finite numbers. */
#ifndef STATS_SAMPLE_H
#define STATS_SAMPLE_H

#include <stdbool.h>

#include "results/numbers.h"

/* These take a sorted sample that is not empty. */
double sample_min(struct numbers sorted);
double sample_max(struct numbers sorted);

/* The value that sorting would put at `index`. Reorders the sample. */
double sample_select(struct numbers sample, size_t index);

/* The exact Mann-Whitney distribution: the chance that, of the n * m pairs from two samples of one
 * continuous distribution, at most `u` are in a given order. Accurate up to 100 values a sample. */
double sample_rank_p(size_t n, size_t m, size_t u);

/* Likewise for two samples of `n` whose lowest n values score n, n - 1, ... 1: the chance that a
 * given sample scores at most `score`. Above a chance of about one in five it just gives 1. */
double sample_lower_rank_p(size_t n, size_t score);

/* How many of the pairs of a value from each have not risen by more than `margin`, a fraction. */
size_t sample_pairs_not_risen(struct numbers before, struct numbers after, double margin);

/* Whether two sorted samples together fall in two tight clusters more than `gap` (a fraction)
 * apart, with at least one of the samples in both. */
bool sample_is_bistable(struct numbers a, struct numbers b, double gap);

#endif
