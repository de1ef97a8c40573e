/* Delimited text as a header and rows of cells. */
#ifndef RESULTS_READ_CSV_SHEET_H
#define RESULTS_READ_CSV_SHEET_H

#include "results/read/reader.h"

struct sheet {
    struct reader *reader;
    char delimiter;
    struct strlist header;
    size_t header_line;
    const char *body; /* the text after the header */
    size_t early_end; /* a row may end after this many cells, if the last is not empty; or 0 */
    /* While there is no header: the first line that was passed over for each limit, or 0. */
    size_t long_line;
    size_t wide_line;
};

/* Finds the first line that `is_header` accepts when split at commas, semicolons, tabs or bars.
 * Whatever stands above it is a title or a log. ERR_NOT_FOUND when there
 * is none; ERR_INPUT when it has too many columns. */
int sheet_find(struct sheet *out, struct reader *reader,
               bool (*is_header)(struct reader *reader, const struct strlist *cells));

/* By heading_is; TABLE_NONE when absent. */
size_t sheet_column(const struct strlist *header, const char *name);

struct sheet_row {
    const char *const *cells; /* trimmed, and as many as the header has */
    size_t line;
    size_t headers; /* how often the header has been repeated above it */
    size_t same;    /* the first so many cells are known to be those of the row visited before */
};

/* Calls `visit` with each row. Leaves out blank rows, comments and repeats of the header. A ragged
 * row, a stray quote or a row past a limit is an error. A text in blocks can be visited only once.
 */
int sheet_each_row(const struct sheet *sheet,
                   int (*visit)(void *context, const struct sheet_row *row), void *context);

/* How the file writes its numbers. */
struct sheet_style {
    unsigned marks; /* for number_read */
    bool grouped;   /* some measurement has a thousands separator */
};

/* Judges by the columns for which `measured` is true. */
int sheet_find_style(struct sheet_style *out, const struct sheet *sheet, const bool *measured);

#endif
