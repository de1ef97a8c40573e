/* Rows that a table holds more than once. */
#ifndef RESULTS_REPEATS_H
#define RESULTS_REPEATS_H

#include "results/table.h"

/* Replaces `*table` by one that has each row once, where it first stood, with the median of each
 * metric. One failed or invalid repeat makes the value so. Unless repeats are `expected` of the
 * format, notes name the lines of the first few. True when some point was repeated. */
bool repeats_reduce(struct table **table, bool expected, bool keep_spreads);

#endif
