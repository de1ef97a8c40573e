#include "results/grid.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/text.h"
#include "results/utf8.h"

enum { MOST_COLUMNS = 16384 };

/* Gathers libcsv's cells into rows. */
struct splitter {
    struct csv_parser parser;
    struct buffer bytes; /* the cells of this row, each ended by a NUL */
    size_t *starts;
    const char **cells;
    size_t count;
    size_t capacity;
    bool whole; /* the row has ended */
};

static size_t padding_at(const char *text, size_t size)
{
    if (size >= 1 && (*text == ' ' || *text == '\t'))
        return 1;
    return size >= 2 && text[0] == '\xC2' && text[1] == '\xA0' ? 2 : 0;
}

static void take_cell(void *bytes, size_t size, void *context)
{
    struct splitter *splitter = context;
    const char *text = bytes;
    for (size_t padding = 0; (padding = padding_at(text, size)); size -= padding)
        text += padding;
    while (size &&
           (padding_at(text + size - 1, 1) || (size > 1 && padding_at(text + size - 2, 2) == 2)))
        size -= padding_at(text + size - 1, 1) ? 1 : 2;

    if (splitter->count == splitter->capacity) {
        splitter->capacity = splitter->capacity * 2 + 16;
        splitter->starts = heap_resize(splitter->starts, splitter->capacity, sizeof(size_t));
        splitter->cells = heap_resize(splitter->cells, splitter->capacity, sizeof(char *));
    }
    splitter->starts[splitter->count++] = splitter->bytes.size;
    buffer_append(&splitter->bytes, text, size);
    splitter->bytes.size++;
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    struct splitter *splitter = context;
    for (size_t i = 0; i < splitter->count; i++)
        splitter->cells[i] = splitter->bytes.data + splitter->starts[i];
    splitter->whole = true;
}

static void pad_row(struct splitter *splitter, size_t count)
{
    while (splitter->count < count)
        take_cell(NULL, 0, splitter);
    end_row('\n', splitter);
}

static int is_blank(unsigned char c)
{
    return c == ' ';
}

static void splitter_start(struct splitter *splitter, char delimiter)
{
    *splitter = (struct splitter){0};
    csv_init(&splitter->parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&splitter->parser, (unsigned char)delimiter);
    if (delimiter == '\t')
        csv_set_space_func(&splitter->parser, is_blank);
}

/* A row ends with the line unless a quoted cell goes on. False on a stray quote. */
static bool splitter_feed(struct splitter *splitter, const struct lines *line)
{
    if (splitter->whole) {
        splitter->whole = false;
        splitter->count = 0;
        buffer_clear(&splitter->bytes);
    }
    struct csv_parser *parser = &splitter->parser;
    return csv_parse(parser, line->start, line->length, take_cell, end_row, splitter) ==
               line->length &&
           csv_parse(parser, "\n", 1, take_cell, end_row, splitter) == 1;
}

static void splitter_free(struct splitter *splitter)
{
    csv_free(&splitter->parser);
    buffer_free(&splitter->bytes);
    free(splitter->starts);
    free(splitter->cells);
}

/* Keeps the way of splitting the line that is a header and has the most cells. */
static void try_header(struct grid *grid, const struct lines *line, char delimiter,
                       bool (*is_header)(struct reader *, const struct strlist *))
{
    struct splitter splitter;
    splitter_start(&splitter, delimiter);
    if (splitter_feed(&splitter, line) && splitter.whole && splitter.count > grid->header.count &&
        splitter.count <= MOST_COLUMNS &&
        is_header(grid->reader, &(struct strlist){splitter.cells, splitter.count})) {
        struct arena *arena = &grid->reader->arena;
        *grid = (struct grid){.reader = grid->reader,
                              .delimiter = delimiter,
                              .header_line = line->number,
                              .body = line->next};
        for (size_t i = 0; i < splitter.count; i++)
            strlist_push(&grid->header, arena, utf8_repair(arena, splitter.cells[i]));
    }
    splitter_free(&splitter);
}

bool grid_find(struct grid *out, struct reader *reader,
               bool (*is_header)(struct reader *reader, const struct strlist *cells))
{
    *out = (struct grid){.reader = reader};
    for (struct lines line = {.next = reader->text}; !out->body && lines_advance(&line);)
        for (const char *delimiter = ",;\t|"; *delimiter; delimiter++)
            if (*delimiter == ',' || memchr(line.start, *delimiter, line.length))
                try_header(out, &line, *delimiter, is_header);
    /* In a file of one column, a comma is part of a number. */
    if (out->header.count == 1)
        out->delimiter = '\t';
    return out->body;
}

size_t grid_column(const struct strlist *header, const char *name)
{
    for (size_t i = 0; i < header->count; i++)
        if (strcasecmp(header->items[i], name) == 0)
            return i;
    return TABLE_NONE;
}

static bool holds_no_data(const struct splitter *row, const struct strlist *header)
{
    /* Each empty cell is just its NUL. */
    if (row->bytes.size == row->count)
        return true;
    if (row->count != header->count)
        return row->cells[0][0] == '#';
    for (size_t i = 0; i < row->count; i++)
        if (strcmp(row->cells[i], header->items[i]) != 0)
            return false;
    return true;
}

static int refuse_ragged(const struct grid *grid, size_t line, size_t count)
{
    reader_fail(grid->reader, 0,
                count < grid->header.count
                    ? "if the file was cut off, measure again; else complete or remove the line"
                    : "put quotes around a cell that holds the delimiter, such as a decimal comma",
                "line %zu has %zu cell%s, but the header on line %zu has %zu", line, count,
                text_plural(count), grid->header_line, grid->header.count);
    return ERR_INPUT;
}

int grid_each_row(const struct grid *grid,
                  int (*visit)(void *context, const char *const *cells, size_t line), void *context)
{
    static const char hint[] = "put quotes around the whole cell, and double those inside it";
    struct splitter row;
    splitter_start(&row, grid->delimiter);
    struct lines line = {.next = grid->body, .number = grid->header_line};
    size_t first_line = 0; /* of a row that has not ended */
    int rc = 0;
    while (rc == 0 && lines_advance(&line)) {
        if (!first_line && strspn(line.start, " \t") >= line.length)
            continue;
        first_line = first_line ? first_line : line.number;
        if (!splitter_feed(&row, &line)) {
            rc = reader_fail(grid->reader, first_line, hint, "a quote is out of place");
        } else if (row.whole) {
            if (row.count == grid->early_end && *row.cells[row.count - 1])
                pad_row(&row, grid->header.count);
            if (!holds_no_data(&row, &grid->header))
                rc = row.count == grid->header.count ? visit(context, row.cells, first_line)
                                                     : refuse_ragged(grid, first_line, row.count);
            first_line = 0;
        }
    }
    if (rc == 0 && first_line)
        rc = reader_fail(grid->reader, first_line, hint, "a quote is never closed");
    splitter_free(&row);
    return rc;
}

struct evidence {
    const struct grid *grid;
    const bool *measured;
    unsigned marks;
    unsigned other_marks; /* in the other columns, where "1,2" may also be a list */
    bool has_point;
    bool has_comma;
    bool has_gap;
};

static int weigh_row(void *context, const char *const *cells, size_t line)
{
    (void)line;
    struct evidence *evidence = context;
    for (size_t i = 0; i < evidence->grid->header.count; i++) {
        if (!evidence->measured[i]) {
            evidence->other_marks |= number_evidence(cells[i]);
            continue;
        }
        const char *after = cells[i] + strspn(cells[i], "0123456789");
        evidence->marks |= number_evidence(cells[i]);
        evidence->has_point |= *after == '.';
        evidence->has_comma |= *after == ',';
        after += strspn(after, " '\xC2\xA0\xE2\x80\xAF\x89\x99");
        evidence->has_gap |= *after >= '0' && *after <= '9';
    }
    return 0;
}

int grid_find_style(struct grid_style *out, const struct grid *grid, const bool *measured)
{
    *out = (struct grid_style){.marks = MARK_POINT};
    if (grid->delimiter == ',' && !strchr(grid->body, '"'))
        return 0;
    struct evidence evidence = {.grid = grid, .measured = measured};
    const int rc = grid_each_row(grid, weigh_row, &evidence);
    if (evidence.marks)
        out->marks = evidence.marks;
    else if (grid->delimiter == ';')
        out->marks = evidence.other_marks ? evidence.other_marks : MARK_EITHER;
    else if (evidence.has_comma)
        out->marks = MARK_EITHER;
    out->grouped = evidence.has_gap || (out->marks == MARK_POINT && evidence.has_comma) ||
                   (out->marks == MARK_COMMA && evidence.has_point);
    return rc;
}
