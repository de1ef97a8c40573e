/* What only the cells of a plain CSV can tell about its columns. */
#ifndef RESULTS_SURVEY_H
#define RESULTS_SURVEY_H

#include "results/layout.h"

/* Of the columns whose role is not settled, one with fractions or a measurement's name is carried,
 * unless its numbers are round and the rows need it to be told apart. Also finds the metrics that
 * mix kinds of unit. */
int survey_columns(struct layout *layout, const struct sheet *sheet, unsigned marks);

#endif
