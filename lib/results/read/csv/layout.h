/* The part that each column of a sweep report or a plain CSV plays. */
#ifndef RESULTS_READ_CSV_LAYOUT_H
#define RESULTS_READ_CSV_LAYOUT_H

#include "results/heading.h"
#include "results/read/csv/sheet.h"

enum field_role {
    FIELD_SKIPPED,
    FIELD_NAMELESS, /* must be empty */
    FIELD_CELL,     /* tells which row this is */
    FIELD_COMPARED,
    FIELD_CARRIED, /* a measurement in which text that is no number does no harm */
};

struct field {
    enum field_role role;
    const char *name;      /* of the table's column or metric */
    const char *unit;      /* from the header, or "" */
    bool higher_is_better; /* said by the header */
    enum heading_guess guess;
    bool settled;          /* its role is not a guess */
    bool counts_allocated; /* as BenchmarkDotNet does: a KB is 1,024 bytes, and "-" none */
    bool mixed;            /* its rows have units of several kinds */
};

struct layout {
    struct field *fields; /* one for each cell of the header */
    bool is_sweep;
    size_t unit_column; /* of a plain CSV that gives each row's unit, or TABLE_NONE */
};

/* True for the header of a sweep or counter report, and for one with a chosen metric. */
bool layout_is_header(struct reader *reader, const struct strlist *cells);

int layout_plan(struct layout *out, const struct sheet *sheet);

/* The unit of a plain CSV's value: that in its cell, else in the header, else in its row. */
struct unit layout_unit(const struct layout *layout, size_t column, const char *const *cells,
                        const char *in_cell);

/* What only the cells of a plain CSV can tell about its columns. */

/* Gives the columns that are not settled their roles, and lists them as the table's guesses. Fails
 * when rows may be repeats as well as different points. Also finds the metrics that mix kinds of
 * unit. */
int survey_columns(struct layout *layout, const struct sheet *sheet, unsigned marks);

#endif
