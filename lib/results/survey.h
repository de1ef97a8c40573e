/* What only the cells of a plain CSV can tell about its columns. */
#ifndef RESULTS_SURVEY_H
#define RESULTS_SURVEY_H

#include "results/layout.h"

/* Of the columns that the user did not name, one with finely measured numbers is carried, and one
 * that merely has a measurement's name, such as "iterations", tells rows apart after all if its
 * numbers are round and the rows need it. Also finds the metrics that mix kinds of unit. */
int survey_columns(struct layout *layout, const struct sheet *sheet, unsigned marks);

#endif
