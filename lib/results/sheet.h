/* Delimited text as a header and rows of cells. */
#ifndef RESULTS_SHEET_H
#define RESULTS_SHEET_H

#include "results/reader.h"

struct sheet {
    struct reader *reader;
    char delimiter;
    struct strlist header;
    size_t header_line;
    const char *body; /* the text after the header */
    size_t early_end; /* a row may end after this many cells, if the last is not empty; or 0 */
};

/* Finds the first line that `is_header` accepts when split at commas, semicolons, tabs or bars.
 * Whatever stands above it is a title or a log. */
bool sheet_find(struct sheet *out, struct reader *reader,
                bool (*is_header)(struct reader *reader, const struct strlist *cells));

/* By heading_is; TABLE_NONE when absent. */
size_t sheet_column(const struct strlist *header, const char *name);

/* Calls `visit` with the trimmed cells of each row, as many as the header has. Leaves out blank
 * rows, comments and repeats of the header. A ragged row or a stray quote is an error. */
int sheet_each_row(const struct sheet *sheet,
                   int (*visit)(void *context, const char *const *cells, size_t line),
                   void *context);

/* How the file writes its numbers. */
struct sheet_style {
    unsigned marks; /* for number_read */
    bool grouped;   /* some measurement has a thousands separator */
};

/* Judges by the columns for which `measured` is true. */
int sheet_find_style(struct sheet_style *out, const struct sheet *sheet, const bool *measured);

#endif
