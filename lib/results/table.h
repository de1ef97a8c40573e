/* The one result table: what a run measured, whatever driver or file it came from.
 *
 * A row is a module, a marker and a configuration, each a text cell in a column. A metric is a
 * measured column, and a point is one metric of one row. Columns and metrics may be added at any
 * time; earlier rows are then empty in them. Texts are copied, and live as long as the table.
 * Threads may read one table at the same time. */
#ifndef RESULTS_TABLE_H
#define RESULTS_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "results/column.h"
#include "results/dispersion.h"

/* Every table has these two columns, "test_module" and "marker". The configuration follows. */
enum { TABLE_MODULE, TABLE_MARKER, TABLE_FIRST_AXIS };

#define TABLE_NONE DICTIONARY_NONE

struct metric {
    /* "X" for a sweep CSV's column mean(X), or a format's own name: "ns/op". A carried metric has
     * its column's whole name: "std(X)". */
    const char *name;
    const char *unit; /* a base unit of results/unit.h: "cycles", "ns", "B"; "" when unknown */
    bool higher_is_better;
    bool carried; /* kept with the run, but never compared */
};

enum value_state {
    VALUE_ABSENT, /* not measured: there is no such point */
    VALUE_NUMBER,
    VALUE_INVALID, /* NaN, an infinity, or a negative duration */
    VALUE_FAILED,  /* the benchmark reported an error */
};

struct value {
    enum value_state state;
    double number; /* a table keeps it only for VALUE_NUMBER, and only if it is finite */
};

struct table;

/* `source` names the table in messages: a file's path, or "the output of 'sort' at 1a2b3c4d". */
struct table *table_new(const char *source);
void table_free(struct table *table);

/* Each returns the index of the one with that name, and adds it if there is none. */
size_t table_add_column(struct table *table, const char *name);
size_t table_add_metric(struct table *table, const struct metric *metric);
/* An empty row. `line` is where it stands in its file, or 0. */
size_t table_add_row(struct table *table, size_t line);

/* A configuration cell is stored in one spelling: "8.0" as "8", "TRUE" as "True". */
void table_set_cell(struct table *table, size_t row, size_t column, const char *text);
/* The same as it is spelled: for a copy, and for "3.10" beside "3.1". */
void table_keep_cell(struct table *table, size_t row, size_t column, const char *text);
/* Gives a cell the text that was last set in its column. */
void table_repeat_cell(struct table *table, size_t row, size_t column);
void table_set_value(struct table *table, size_t row, size_t metric, struct value value);
/* A warning about the data. It stays with the run, and reports show it. */
void table_add_note(struct table *table, const char *fmt, ...) PRINTF_LIKE(2, 3);

const char *table_source(const struct table *table);
const struct strlist *table_notes(const struct table *table);
size_t table_rows(const struct table *table);
size_t table_columns(const struct table *table);
size_t table_metrics(const struct table *table);
const char *table_column_name(const struct table *table, size_t column);
const struct metric *table_metric(const struct table *table, size_t metric);
/* TABLE_NONE when there is none. */
size_t table_find_column(const struct table *table, const char *name);
size_t table_find_metric(const struct table *table, const char *name);

/* "" when empty, which is the same as having no such column. */
const char *table_cell(const struct table *table, size_t row, size_t column);
struct value table_value(const struct table *table, size_t row, size_t metric);
/* The values of compared metrics that are not absent. */
size_t table_points(const struct table *table);

/* What is known of the repeats that a value is the median of. The store does not keep it. */
void table_set_spread(struct table *table, size_t row, size_t metric, struct dispersion spread);
struct dispersion table_spread(const struct table *table, size_t row, size_t metric);
bool table_has_spreads(const struct table *table);

/* A new table with the source, columns, metrics and notes of `model`, and no rows. */
struct table *table_new_like(const struct table *model);
/* Adds a row with the line and cells of one in a table of the same columns, but no values. */
size_t table_add_row_like(struct table *table, const struct table *model, size_t row);

size_t table_line(const struct table *table, size_t row);
/* True when any value of the row is VALUE_FAILED. */
bool table_row_failed(const struct table *table, size_t row);
/* Changes whether a metric is compared, and in which direction. */
void table_set_role(struct table *table, size_t metric, bool carried, bool higher_is_better);

/* True when it holds costs for each piece of work rather than totals, as a .post.csv does. */
bool table_is_normalised(const struct table *table);
void table_set_normalised(struct table *table, bool normalised);

/* The columns of a plain CSV of which nothing said whether they tell rows apart, in the file's
 * order. Those that were taken to do so are columns of the table; the others are not. */
const struct strlist *table_guesses(const struct table *table);
void table_add_guess(struct table *table, const char *name);

/* What the file says of the machine that it was measured on. The store does not keep it. */
const struct strlist *table_machine(const struct table *table);
void table_add_machine(struct table *table, const char *fact);

/* A column keeps each different text once, under a code below table_codes. Code 0 is "". */
size_t table_codes(const struct table *table, size_t column);
const char *table_code_text(const struct table *table, size_t column, size_t code);
uint32_t table_code(const struct table *table, size_t row, size_t column);
/* For loops over many rows. Valid until a column is added. */
const struct column *table_column(const struct table *table, size_t column);

#endif
