#include "report/draw/grid.h"

#include <string.h>

#include "base/utf8.h"
#include "report/draw/escape.h"

void grid_add_column(struct grid *grid, const char *title, bool numeric)
{
    *ARENA_PUSH(grid->arena, grid->columns, grid->column_count) =
        (struct grid_column){title, numeric};
}

void grid_add_row(struct grid *grid, enum tone tone)
{
    *ARENA_PUSH(grid->arena, grid->rows, grid->row_count) = (struct grid_row){.tone = tone};
}

void grid_add_cell(struct grid *grid, const char *text)
{
    strlist_push(&grid->rows[grid->row_count - 1].cells, grid->arena, text ? text : "");
}

void tone_put(struct buffer *out, enum tone tone, bool colour, const char *text)
{
    static const char *const codes[] = {[TONE_BAD] = "1;31",
                                        [TONE_GOOD] = "1;32",
                                        [TONE_DOUBT] = "1;33",
                                        [TONE_STRONG] = "1",
                                        [TONE_FAINT] = "2"};
    if (colour && tone != TONE_PLAIN && *text)
        buffer_printf(out, "\033[%sm%s\033[0m", codes[tone], text);
    else
        buffer_puts(out, text);
}

/* Line 0 is the header, and line n is row n - 1. */
static const char *text_at(const struct grid *grid, size_t line, size_t column)
{
    if (line == 0)
        return grid->columns[column].title;
    const struct strlist *cells = &grid->rows[line - 1].cells;
    return column < cells->count ? cells->items[column] : "";
}

/* One very long name would pad every row. Its two ends tell most about it. */
static const char *shown_at(const struct grid *grid, size_t line, size_t column)
{
    enum { END_SIZE = 150 };
    const char *text = escape_plain(grid->arena, text_at(grid, line, column));
    const size_t size = strlen(text);
    if (size <= 3 * (size_t)END_SIZE || !*grid->columns[column].title)
        return text;
    return arena_printf(grid->arena, "%.*s...%s", UTF8_CUT(text, END_SIZE),
                        text + utf8_cut(text, size - END_SIZE));
}

/* 0 for a column that is left out. */
static size_t *column_widths(const struct grid *grid)
{
    size_t *widths = arena_alloc(grid->arena, grid->column_count, sizeof *widths);
    for (size_t column = 0; column < grid->column_count; column++) {
        for (size_t line = grid->row_count + 1; line-- > 0 && (line || widths[column]);) {
            const size_t width = utf8_width(shown_at(grid, line, column));
            widths[column] = width > widths[column] ? width : widths[column];
        }
    }
    return widths;
}

static void draw_line(struct buffer *out, const struct grid *grid, const size_t *widths,
                      size_t line, bool colour)
{
    /* Padding waits for the text after it, so that no line ends in spaces. */
    size_t padding = 0;
    bool drawn = false;
    for (size_t column = 0; column < grid->column_count; column++) {
        if (!widths[column])
            continue;
        const char *text = shown_at(grid, line, column);
        const size_t spare = widths[column] - utf8_width(text);
        const bool numeric = grid->columns[column].numeric;
        padding += 2 + (numeric ? spare : 0);
        if (*text) {
            const enum tone tone = column || !line ? TONE_PLAIN : grid->rows[line - 1].tone;
            buffer_printf(out, "%*s", (int)padding, "");
            tone_put(out, line ? tone : TONE_FAINT, colour, text);
            padding = 0;
            drawn = true;
        }
        padding += numeric ? 0 : spare;
    }
    if (drawn)
        buffer_putc(out, '\n');
}

void grid_draw_terminal(struct buffer *out, const struct grid *grid, bool colour)
{
    const size_t *widths = column_widths(grid);
    for (size_t line = 0; line <= grid->row_count; line++)
        draw_line(out, grid, widths, line, colour);
}

void grid_draw_markdown(struct buffer *out, const struct grid *grid)
{
    const size_t *widths = column_widths(grid);
    for (size_t line = 0; line <= grid->row_count; line++) {
        for (size_t column = 0; column < grid->column_count; column++)
            if (widths[column])
                buffer_printf(out, "| %s ",
                              escape_markdown(grid->arena, text_at(grid, line, column)));
        buffer_puts(out, "|\n");
        for (size_t column = 0; line == 0 && column < grid->column_count; column++)
            if (widths[column])
                buffer_puts(out, grid->columns[column].numeric ? "|--:" : "|---");
        if (line == 0)
            buffer_puts(out, "|\n");
    }
}
