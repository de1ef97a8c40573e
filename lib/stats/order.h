/* The order of a verdict's points. For verdict.c alone. */
#ifndef STATS_ORDER_H
#define STATS_ORDER_H

#include "stats/verdict.h"

/* Failures and regressions lead, the other compared points follow from worst to best, and the rest
 * close. Ties go by row, then metric. Replaces the array, which is on the heap. */
void order_points(struct point **points, size_t count);

#endif
