/* Questions about which points a table holds. */
#ifndef RESULTS_POINTS_H
#define RESULTS_POINTS_H

#include "base/buffer.h"
#include "results/table.h"

/* NULL when both hold exactly the same points. Otherwise one point that only one of them holds, in
 * words, such as "sort time size=8". A benchmark that failed may lack metrics that it
 * has when it works; that is no difference. */
const char *points_first_difference(struct arena *arena, const struct table *a,
                                    const struct table *b);

/* Appends a CSV with a row for each point: marker, run_type, test_module, then the configuration
 * sorted by name. */
void points_write_csv(struct buffer *out, const struct table *table);

/* Appends `text` as one CSV cell, quoted only when it needs to be. */
void points_put_csv_cell(struct buffer *out, const char *text);

#endif
