#include "results/splitter.h"

#include <stdlib.h>
#include <string.h>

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

static const char *trim(char *start, char *end)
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

static void take_cell(void *text, size_t size, void *context)
{
    struct splitter *splitter = context;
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

/* A line without a quote has nothing to parse, and libcsv would take a third of the whole time of
 * reading a large report over it. The loop has no branch that depends on the text. */
static void split_unquoted(struct splitter *splitter, const char *line, size_t length)
{
    enum { STRETCH = 256 };
    const char delimiter = splitter->delimiter;
    size_t count = 0;
    buffer_append(&splitter->bytes, line, length);
    make_room(splitter, 1);
    for (size_t at = 0; at < length;) {
        make_room(splitter, count + STRETCH + 1);
        size_t *ends = splitter->ends;
        for (const size_t stop = at + STRETCH < length ? at + STRETCH : length; at < stop; at++) {
            ends[count] = at;
            count += line[at] == delimiter;
        }
    }
    splitter->ends[count] = length;
    splitter->count = count + 1;
    end_row('\n', splitter);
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
        splitter->whole = false;
        splitter->count = 0;
        buffer_clear(&splitter->bytes);
        if (!memchr(line, '"', length)) {
            split_unquoted(splitter, line, length);
            return true;
        }
    }
    struct csv_parser *parser = &splitter->parser;
    return csv_parse(parser, line, length, take_cell, end_row, splitter) == length &&
           csv_parse(parser, "\n", 1, take_cell, end_row, splitter) == 1;
}

void splitter_pad(struct splitter *splitter, size_t count)
{
    make_room(splitter, count);
    while (splitter->count < count)
        splitter->cells[splitter->count++] = "";
}
