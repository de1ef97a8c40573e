/* A table of text, drawn for a terminal or as Markdown. Cells are escaped as they are drawn, and a
 * column that is empty in every row is left out. */
#ifndef REPORT_DRAW_GRID_H
#define REPORT_DRAW_GRID_H

#include <stdbool.h>

#include "base/buffer.h"
#include "base/strlist.h"

enum tone { TONE_PLAIN, TONE_BAD, TONE_GOOD, TONE_DOUBT, TONE_STRONG, TONE_FAINT };

struct grid_column {
    const char *title;
    bool numeric; /* aligned to the right */
};

struct grid_row {
    struct strlist cells; /* those past its end are empty */
    enum tone tone;       /* of the first cell */
};

/* Start from {.arena = ...}. */
struct grid {
    struct arena *arena;
    struct grid_column *columns;
    size_t column_count;
    struct grid_row *rows;
    size_t row_count;
};

void grid_add_column(struct grid *grid, const char *title, bool numeric);
void grid_add_row(struct grid *grid, enum tone tone);
/* Appends to the last row. */
void grid_add_cell(struct grid *grid, const char *text);

/* Each line is indented by two spaces. There is no header line when no column has a title. */
void grid_draw_terminal(struct buffer *out, const struct grid *grid, bool colour);
void grid_draw_markdown(struct buffer *out, const struct grid *grid);

/* Appends `text`, which must be escaped already, in the tone's colour if `colour`. */
void tone_put(struct buffer *out, enum tone tone, bool colour, const char *text);

#endif
