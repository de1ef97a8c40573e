/* The table that Tenstorrent's CI publishes: the rows of many sweep reports, with columns that say
 * which test and run each came from. */
#ifndef RESULTS_READ_CSV_PUBLISHED_H
#define RESULTS_READ_CSV_PUBLISHED_H

#include "results/read/csv/layout.h"

/* Start from {0}, which is any other sheet. */
struct published {
    struct reader *reader; /* NULL unless the sheet is such a table */
    size_t commit;         /* each is a column, or TABLE_NONE */
    size_t arch;
    size_t platform;
    struct strlist archs;
    struct strlist commits; /* the one of each of those */
};

/* Makes test_name the module, and skips the columns about the run, but for the chip. Its runs are
 * then repeats. */
struct published published_plan(struct layout *layout, const struct sheet *sheet);

/* Fails when one chip has rows of two commits, whose median would be that of neither. */
int published_take_row(struct published *published, const struct sheet_row *row);

#endif
