#include "results/sheet.h"

#include <string.h>

#include "base/text.h"
#include "results/heading.h"
#include "results/splitter.h"
#include "results/utf8.h"

enum { MOST_COLUMNS = 16384 };

/* Keeps the way of splitting the line that is a header and has the most cells. */
static void try_header(struct sheet *sheet, const struct lines *line, char delimiter,
                       bool (*is_header)(struct reader *, const struct strlist *))
{
    struct splitter splitter;
    splitter_start(&splitter, delimiter);
    if (splitter_feed(&splitter, line->start, line->length) && splitter.whole &&
        splitter.count > sheet->header.count && splitter.count <= MOST_COLUMNS &&
        is_header(sheet->reader, &(struct strlist){splitter.cells, splitter.count})) {
        struct arena *arena = &sheet->reader->arena;
        *sheet = (struct sheet){.reader = sheet->reader,
                                .delimiter = delimiter,
                                .header_line = line->number,
                                .body = line->next};
        for (size_t i = 0; i < splitter.count; i++)
            strlist_push(&sheet->header, arena, utf8_repair(arena, splitter.cells[i]));
    }
    splitter_free(&splitter);
}

bool sheet_find(struct sheet *out, struct reader *reader,
                bool (*is_header)(struct reader *reader, const struct strlist *cells))
{
    *out = (struct sheet){.reader = reader};
    for (struct lines line = {.next = reader->text}; !out->body && lines_advance(&line);)
        for (const char *delimiter = ",;\t|"; *delimiter; delimiter++)
            if (*delimiter == ',' || memchr(line.start, *delimiter, line.length))
                try_header(out, &line, *delimiter, is_header);
    /* In a file of one column, a comma is part of a number. */
    if (out->header.count == 1)
        out->delimiter = '\t';
    return out->body;
}

size_t sheet_column(const struct strlist *header, const char *name)
{
    for (size_t i = 0; i < header->count; i++)
        if (heading_is(header->items[i], name))
            return i;
    return TABLE_NONE;
}

static bool holds_no_data(const struct splitter *row, const struct strlist *header)
{
    size_t empty = 0;
    while (empty < row->count && !*row->cells[empty])
        empty++;
    if (empty == row->count)
        return true;
    if (row->count != header->count)
        return row->cells[0][0] == '#' || (row->count == 1 && text_equal(row->cells[0], "```"));
    for (size_t i = 0; i < row->count; i++)
        if (strcmp(row->cells[i], header->items[i]) != 0)
            return false;
    return true;
}

static int refuse_ragged(const struct sheet *sheet, size_t line, size_t count)
{
    reader_fail(sheet->reader, 0,
                count < sheet->header.count
                    ? "if the file was cut off, measure again; else complete or remove the line"
                    : "put quotes around a cell that holds the delimiter, such as a decimal comma",
                "line %zu has %zu cell%s, but the header on line %zu has %zu", line, count,
                text_plural(count), sheet->header_line, sheet->header.count);
    return ERR_INPUT;
}

int sheet_each_row(const struct sheet *sheet,
                   int (*visit)(void *context, const char *const *cells, size_t line),
                   void *context)
{
    static const char hint[] = "put quotes around the whole cell, and double those inside it";
    struct splitter row;
    splitter_start(&row, sheet->delimiter);
    struct lines line = {.next = sheet->body, .number = sheet->header_line};
    size_t first_line = 0; /* of a row that has not ended */
    int rc = 0;
    while (rc == 0 && lines_advance(&line)) {
        if (!first_line && strspn(line.start, " \t") >= line.length)
            continue;
        first_line = first_line ? first_line : line.number;
        if (!splitter_feed(&row, line.start, line.length)) {
            rc = reader_fail(sheet->reader, first_line, hint, "a quote is out of place");
        } else if (row.whole) {
            if (sheet->early_end && row.count >= sheet->early_end &&
                *row.cells[sheet->early_end - 1])
                splitter_pad(&row, sheet->header.count);
            if (!holds_no_data(&row, &sheet->header))
                rc = row.count == sheet->header.count ? visit(context, row.cells, first_line)
                                                      : refuse_ragged(sheet, first_line, row.count);
            first_line = 0;
        }
    }
    if (rc == 0 && first_line)
        rc = reader_fail(sheet->reader, first_line, hint, "a quote is never closed");
    splitter_free(&row);
    return rc;
}

struct evidence {
    const struct sheet *sheet;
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
    for (size_t i = 0; i < evidence->sheet->header.count; i++) {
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

int sheet_find_style(struct sheet_style *out, const struct sheet *sheet, const bool *measured)
{
    *out = (struct sheet_style){.marks = MARK_POINT};
    if (sheet->delimiter == ',' && !strchr(sheet->body, '"'))
        return 0;
    struct evidence evidence = {.sheet = sheet, .measured = measured};
    const int rc = sheet_each_row(sheet, weigh_row, &evidence);
    if (evidence.marks)
        out->marks = evidence.marks;
    else if (sheet->delimiter == ';' || (sheet->delimiter != ',' && evidence.has_comma))
        out->marks = evidence.other_marks ? evidence.other_marks : MARK_EITHER;
    else if (evidence.has_comma)
        out->marks = MARK_EITHER;
    out->grouped = evidence.has_gap || (out->marks == MARK_POINT && evidence.has_comma) ||
                   (out->marks == MARK_COMMA && evidence.has_point);
    return rc;
}
