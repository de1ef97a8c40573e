/* Any table as a sweep CSV: test_module, the configuration, marker, then the measurements.
 *
 * A run type's cycles stand under mean(L1_TO_L1), and the harness's other columns under their own
 * names. Any other metric has a heading that tells its unit and role, so that it reads back alike:
 *
 *     mean(real_time [ns])    mean(items_per_second [1/s]:higher)    carried(iterations []) */
#ifndef RESULTS_TENSIX_SWEEP_CSV_H
#define RESULTS_TENSIX_SWEEP_CSV_H

#include "base/buffer.h"
#include "results/table.h"

/* Columns and rows are sorted, so tables that differ only in their order give the same bytes.
 * Numbers read back exactly; a value that is invalid or failed is written "nan". */
void sweep_csv_write(struct buffer *out, const struct table *table);

const char *sweep_csv_heading(struct arena *arena, const struct metric *metric);
/* False unless `heading` is of the kind that tells a unit and role. */
bool sweep_csv_read_heading(struct metric *out, struct arena *arena, const char *heading);

#endif
