/* What only the cells of a plain CSV can tell about its columns. */
#ifndef RESULTS_READ_CSV_SURVEY_H
#define RESULTS_READ_CSV_SURVEY_H

#include "results/read/csv/layout.h"

/* Gives the columns that are not settled their roles, and lists them as the table's guesses. Fails
 * when rows may be repeats as well as different points. Also finds the metrics that mix kinds of
 * unit. */
int survey_columns(struct layout *layout, const struct sheet *sheet, unsigned marks);

#endif
