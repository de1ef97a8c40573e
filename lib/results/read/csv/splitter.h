/* Lines of CSV into rows of trimmed cells. Quotes are libcsv's business, in its strict mode. */
#ifndef RESULTS_READ_CSV_SPLITTER_H
#define RESULTS_READ_CSV_SPLITTER_H

#include <csv.h>
#include <stdbool.h>

#include "base/buffer.h"

struct splitter {
    bool whole; /* a row has ended, and is in `cells` until the next line is fed */
    const char **cells;
    size_t count; /* above LIMIT_COLUMNS, the row has further cells than these */
    size_t same;  /* the first so many cells are known to be those of the row before */

    char delimiter;
    struct csv_parser parser;
    struct buffer bytes;
    size_t *ends; /* of each cell in `bytes`; the next starts one byte later */
    size_t capacity;
    /* The last line, if it had no quote. */
    const char *last;
    size_t last_length;
};

void splitter_start(struct splitter *splitter, char delimiter);
void splitter_free(struct splitter *splitter);

/* A row ends with the line unless a quoted cell goes on. False on a stray quote.
 * The line must stay as it is until the next has been fed, or else splitter_forget be called. */
bool splitter_feed(struct splitter *splitter, const char *line, size_t length);
void splitter_forget(struct splitter *splitter);

/* Adds empty cells to a whole row until it has `count`. */
void splitter_pad(struct splitter *splitter, size_t count);

#endif
