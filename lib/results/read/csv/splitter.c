#include "results/read/csv/splitter.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"

enum { FIRST_CAPACITY = 32 };

static void make_room(struct splitter *splitter, size_t count)
{
    if (count <= splitter->capacity)
        return;
    splitter->capacity = count * 2 + FIRST_CAPACITY;
    splitter->ends = heap_resize(splitter->ends, splitter->capacity, sizeof *splitter->ends);
    splitter->cells = heap_resize(splitter->cells, splitter->capacity, sizeof *splitter->cells);
}

static bool is_no_break_space(const char *text)
{
    return text[0] == '\xC2' && text[1] == '\xA0';
}

static const char *trim_spaces(char *start, char *end)
{
    while (start < end) {
        if (*start == ' ' || *start == '\t')
            start++;
        else if (end[-1] == ' ' || end[-1] == '\t')
            end--;
        else if (end - start > 1 && is_no_break_space(start))
            start += 2;
        else if (end - start > 1 && is_no_break_space(end - 2))
            end -= 2;
        else
            break;
    }
    *end = '\0';
    return start;
}

/* The first byte of a no-break space and its last are both above ASCII. */
static bool may_be_space(char c)
{
    return (signed char)c <= ' ';
}

static inline const char *trim(char *start, char *end)
{
    if (start < end && (may_be_space(*start) || may_be_space(end[-1])))
        return trim_spaces(start, end);
    *end = '\0';
    return start;
}

static void take_cell(void *text, size_t size, void *context)
{
    struct splitter *splitter = context;
    if (splitter->count > LIMIT_COLUMNS)
        return;
    make_room(splitter, splitter->count + 1);
    buffer_append(&splitter->bytes, text, size);
    splitter->ends[splitter->count++] = splitter->bytes.size;
    buffer_putc(&splitter->bytes, splitter->delimiter);
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    struct splitter *splitter = context;
    char *start = splitter->bytes.data;
    for (size_t i = 0; i < splitter->count; i++) {
        char *end = splitter->bytes.data + splitter->ends[i];
        splitter->cells[i] = trim(start, end);
        start = end + 1;
    }
    splitter->whole = true;
}

static size_t common_length(const char *a, const char *b, size_t most)
{
    size_t length = 0;
    while (length + sizeof(uint64_t) <= most &&
           memcmp(a + length, b + length, sizeof(uint64_t)) == 0)
        length += sizeof(uint64_t);
    while (length < most && a[length] == b[length])
        length++;
    return length;
}

/* Rows of a sweep mostly start as the one above does, and those cells are split already. */
static size_t count_same(const struct splitter *splitter, const char *line, size_t length)
{
    if (!splitter->last)
        return 0;
    const size_t common = common_length(
        line, splitter->last, length < splitter->last_length ? length : splitter->last_length);
    size_t same = 0;
    while (splitter->ends[same] < common)
        same++;
    return same;
}

/* A line without a quote has nothing to parse, and libcsv would take longer over a large report
 * than all the rest of a comparison. */
static void split_unquoted(struct splitter *splitter, const char *line, size_t length)
{
    const size_t room = splitter->bytes.capacity;
    char *const text = buffer_reserve(&splitter->bytes, length + 1);
    size_t count = room == splitter->bytes.capacity ? count_same(splitter, line, length) : 0;
    size_t start = count ? splitter->ends[count - 1] + 1 : 0;
    splitter->same = count;
    memcpy(text + start, line + start, length - start);
    text[length] = splitter->delimiter;

    while (start <= length && count <= LIMIT_COLUMNS) {
        size_t end = start;
        while (text[end] != splitter->delimiter)
            end++;
        make_room(splitter, count + 1);
        splitter->ends[count] = end;
        splitter->cells[count++] = trim(text + start, text + end);
        start = end + 1;
    }
    splitter->count = count;
    splitter->whole = true;
    splitter->last = count <= LIMIT_COLUMNS ? line : NULL;
    splitter->last_length = length;
}

static int is_space(unsigned char c)
{
    return c == ' ';
}

void splitter_start(struct splitter *splitter, char delimiter)
{
    *splitter = (struct splitter){.whole = true, .delimiter = delimiter};
    csv_init(&splitter->parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&splitter->parser, (unsigned char)delimiter);
    if (delimiter == '\t')
        csv_set_space_func(&splitter->parser, is_space);
}

void splitter_free(struct splitter *splitter)
{
    csv_free(&splitter->parser);
    buffer_free(&splitter->bytes);
    free(splitter->ends);
    free((void *)splitter->cells);
}

bool splitter_feed(struct splitter *splitter, const char *line, size_t length)
{
    if (splitter->whole) {
        splitter->bytes.size = 0;
        if (!memchr(line, '"', length)) {
            split_unquoted(splitter, line, length);
            return true;
        }
        splitter->whole = false;
        splitter->count = splitter->same = 0;
        splitter_forget(splitter);
    }
    struct csv_parser *parser = &splitter->parser;
    return csv_parse(parser, line, length, take_cell, end_row, splitter) == length &&
           csv_parse(parser, "\n", 1, take_cell, end_row, splitter) == 1;
}

void splitter_forget(struct splitter *splitter)
{
    splitter->last = NULL;
}

void splitter_pad(struct splitter *splitter, size_t count)
{
    make_room(splitter, count);
    while (splitter->count < count)
        splitter->cells[splitter->count++] = "";
}
