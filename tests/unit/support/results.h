/* Result tables from text, and as text. */
#ifndef SUPPORT_RESULTS_H
#define SUPPORT_RESULTS_H

#include "results/read/read.h"

/* Reads `text` as the source "in", which must succeed. `metrics` is comma-separated, or NULL. */
struct table *results_from(const char *text, const char *metrics);
/* The code that reading it returns; the report is in test_error. */
int results_try(const char *text, const char *metrics);

/* A line for each row: its cells, then its compared values, as in
 * "m INIT n=8: L1_TO_L1=300 cycles, rate=5 1/s up, time=failed". Frees the table. */
const char *results_show(struct table *table);
/* The notes, a line each. */
const char *results_notes(const struct table *table);

#define assert_reads(text, metrics, shown) \
    assert_string_equal(results_show(results_from(text, metrics)), shown)
#define assert_refuses(text, metrics, part) \
    assert_fails(results_try(text, metrics), ERR_INPUT, part)

#endif
