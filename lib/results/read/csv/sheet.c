#include "results/read/csv/sheet.h"

#include <string.h>

#include "base/limits.h"
#include "base/text.h"
#include "base/utf8.h"
#include "results/heading.h"
#include "results/read/csv/splitter.h"

static const char DELIMITERS[] = ",;\t|";
static const char QUOTE_HINT[] = "put quotes around the whole cell, and double those inside it";

static int refuse_wide(struct reader *reader, size_t line)
{
    return reader_fail(reader, line, "leave out columns that are not needed, or split the file",
                       "it has more than the limit of %d columns", LIMIT_COLUMNS);
}

static int refuse_long(struct reader *reader, size_t line)
{
    return reader_fail(reader, line, "check that its lines end and that its quotes are closed",
                       "the row is longer than the limit of %d MiB", LIMIT_LINE_MIB);
}

/* Keeps the way of splitting the line that is a header and has the most cells. */
static int try_header(struct sheet *sheet, const struct lines *line, char delimiter,
                      bool (*is_header)(struct reader *, const struct strlist *))
{
    struct reader *reader = sheet->reader;
    struct splitter splitter;
    splitter_start(&splitter, delimiter);
    const bool split = splitter_feed(&splitter, line->start, line->length) && splitter.whole;
    const bool found = split && splitter.count > sheet->header.count &&
                       is_header(reader, &(struct strlist){splitter.cells, splitter.count});
    int rc = 0;
    if (split && splitter.count > LIMIT_COLUMNS) {
        rc = found ? refuse_wide(reader, line->number) : 0;
        sheet->wide_line = sheet->wide_line ? sheet->wide_line : line->number;
    } else if (found) {
        *sheet = (struct sheet){.reader = reader,
                                .delimiter = delimiter,
                                .header_line = line->number,
                                .body = line->next};
        for (size_t i = 0; i < splitter.count; i++)
            strlist_push(&sheet->header, &reader->arena,
                         utf8_repair(&reader->arena, splitter.cells[i]));
    }
    splitter_free(&splitter);
    return rc;
}

int sheet_find(struct sheet *out, struct reader *reader,
               bool (*is_header)(struct reader *reader, const struct strlist *cells))
{
    *out = (struct sheet){.reader = reader};
    int rc = 0;
    for (struct lines line = {.next = reader->text};
         rc == 0 && !out->body && lines_advance(&line);) {
        if (line.length > MEBIBYTES(LIMIT_LINE_MIB))
            out->long_line = out->long_line ? out->long_line : line.number;
        else if (line.length)
            for (const char *delimiter = DELIMITERS; rc == 0 && *delimiter; delimiter++)
                if (*delimiter == ',' || memchr(line.start, *delimiter, line.length))
                    rc = try_header(out, &line, *delimiter, is_header);
    }
    /* In a file of one column, a comma is part of a number. */
    if (out->header.count == 1)
        out->delimiter = '\t';
    if (rc < 0 || out->body)
        return rc;
    if (out->long_line)
        refuse_long(reader, out->long_line);
    else if (out->wide_line)
        refuse_wide(reader, out->wide_line);
    reader->past_limit = out->long_line || out->wide_line;
    return ERR_NOT_FOUND;
}

size_t sheet_column(const struct strlist *header, const char *name)
{
    for (size_t i = 0; i < header->count; i++)
        if (heading_is(header->items[i], name))
            return i;
    return TABLE_NONE;
}

static bool repeats_header(const struct splitter *row, const struct strlist *header)
{
    size_t same = 0;
    while (row->count == header->count && same < row->count &&
           strcmp(row->cells[same], header->items[same]) == 0)
        same++;
    return same == header->count;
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
    return repeats_header(row, header);
}

static int refuse_ragged(const struct sheet *sheet, size_t line, size_t count)
{
    if (count > LIMIT_COLUMNS)
        return refuse_wide(sheet->reader, line);
    reader_fail(sheet->reader, 0,
                count < sheet->header.count
                    ? "if the file was cut off, measure again; else complete or remove the line"
                    : "put quotes around a cell that holds the delimiter, such as a decimal comma",
                "line %zu has %zu cell%s, but the header on line %zu has %zu", line, count,
                text_plural(count), sheet->header_line, sheet->header.count);
    return ERR_INPUT;
}

static bool next_line(struct lines *line, struct splitter *row, struct blocks *blocks)
{
    while (!lines_advance(line)) {
        if (!blocks || !blocks_next(blocks))
            return false;
        line->next = blocks->text.data;
        splitter_forget(row);
    }
    return true;
}

/* Feeds lines until a row is whole. `*first_line` is where it starts, or 0 at the end of the text.
 */
static int split_row(size_t *first_line, struct splitter *row, struct lines *line,
                     struct reader *reader)
{
    *first_line = 0;
    for (const char *start = NULL; next_line(line, row, reader->blocks);) {
        if (!start && *line->start <= ' ' && strspn(line->start, " \t") >= line->length)
            continue;
        if (!start) {
            start = line->start;
            *first_line = line->number;
        }
        if ((size_t)(line->start - start) + line->length > MEBIBYTES(LIMIT_LINE_MIB))
            return refuse_long(reader, *first_line);
        if (!splitter_feed(row, line->start, line->length))
            return reader_fail(reader, *first_line, QUOTE_HINT, "a quote is out of place");
        if (row->whole)
            return 0;
    }
    return *first_line ? reader_fail(reader, *first_line, QUOTE_HINT, "a quote is never closed")
                       : 0;
}

int sheet_each_row(const struct sheet *sheet,
                   int (*visit)(void *context, const struct sheet_row *row), void *context)
{
    struct splitter row;
    splitter_start(&row, sheet->delimiter);
    struct lines line = {.next = sheet->body, .number = sheet->header_line};
    size_t number = 0;
    size_t headers = 0;
    bool visited = false;
    int rc = 0;
    while (rc == 0 && (rc = split_row(&number, &row, &line, sheet->reader)) == 0 && number) {
        if (sheet->early_end && row.count >= sheet->early_end && *row.cells[sheet->early_end - 1])
            splitter_pad(&row, sheet->header.count);
        const struct sheet_row next = {row.cells, number, headers, visited ? row.same : 0};
        visited = row.count > LIMIT_COLUMNS || !holds_no_data(&row, &sheet->header);
        if (visited)
            rc = row.count == sheet->header.count ? visit(context, &next)
                                                  : refuse_ragged(sheet, number, row.count);
        else
            headers += repeats_header(&row, &sheet->header);
    }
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

static int weigh_row(void *context, const struct sheet_row *row)
{
    const char *const *cells = row->cells;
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
