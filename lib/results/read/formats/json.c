/* Finds the JSON documents in a text, which may be a whole log, and gives each to its reader. */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/limits.h"
#include "base/utf8.h"
#include "results/read/formats/item.h"
#include "results/read/formats/jq/program.h"

_Static_assert(LIMIT_JSON_DEPTH == JSON_PARSER_MAX_DEPTH, "it is jansson that counts the levels");

/* One pass over a text. */
struct search {
    struct reader *reader;
    bool unsigned_json; /* which formats it is for */
    const char *first;  /* the first character that is not a space */
    const char *end;
    bool found;
};

static bool is_candidate(const struct search *search, const struct format *format, const char *text,
                         size_t size)
{
    return format->unsigned_json == search->unsigned_json &&
           format_has_sign(format->json_keys, text, size);
}

static bool has_result_key(const struct search *search, const char *text, size_t size)
{
    if (search->reader->options->jq)
        return memchr(text, '"', size);
    for (size_t i = 0; formats[i]; i++)
        if (is_candidate(search, formats[i], text, size))
            return true;
    return false;
}

static size_t nonfinite_length(const char *text)
{
    static const char *const words[] = {"nan(ind)", "nan", "infinity", "inf"};
    const size_t sign = *text == '-';
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const size_t length = strlen(words[i]);
        if (strncasecmp(text + sign, words[i], length) == 0 &&
            !isalnum((unsigned char)text[sign + length]))
            return sign + length;
    }
    return 0;
}

/* The length of a string with its quotes. None goes past the end of a line, even in a log. */
static size_t string_length(const char *text)
{
    size_t length = 1;
    while (text[length] && text[length] != '\n' && text[length] != '"')
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length + (text[length] == '"');
}

/* C++ and Python write NaN and Infinity bare, which JSON forbids. They become "nan". A web
 * page indents with no-break spaces, which it forbids too. */
static void mend(struct buffer *out, const char *text)
{
    while (*text) {
        size_t length = nonfinite_length(text);
        if (length) {
            buffer_puts(out, "\"nan\"");
        } else if ((length = reader_space_length(text))) {
            buffer_putc(out, ' ');
        } else {
            length = *text == '"' ? string_length(text) : 1 + strcspn(text + 1, "\"-nNiI\xC2\xE2");
            buffer_append(out, text, length);
        }
        text += length;
    }
}

/* `text` is the document as it was written. */
static int read_document(const struct search *search, const struct item *document, const char *text,
                         size_t size)
{
    struct reader *reader = search->reader;
    origins_next_document(&reader->origins);
    if (reader->options->jq)
        return program_read(document, NULL);
    int rc = ERR_NOT_FOUND;
    for (const struct format *const *format = formats; *format && rc == ERR_NOT_FOUND; format++) {
        const bool has_code = (*format)->read_json && !search->unsigned_json;
        if (!has_code && !((*format)->program && is_candidate(search, *format, text, size)))
            continue;
        origins_next_harness(&reader->origins, &reader->arena, (*format)->name);
        rc = has_code ? (*format)->read_json(document) : program_read(document, *format);
    }
    return rc;
}

/* A list that no format knows may be one of documents. */
static int read_value(const struct search *search, const struct item *value, const char *text,
                      size_t size)
{
    int rc = read_document(search, value, text, size);
    if (rc != ERR_NOT_FOUND || search->reader->options->jq)
        return rc;
    for (size_t i = 0; rc != ERR_INPUT && i < json_array_size(value->object); i++) {
        const struct item element = {value->reader, json_array_get(value->object, i), value->line};
        char *own = json_dumps(element.object, JSON_COMPACT);
        const int own_rc = own ? read_document(search, &element, own, strlen(own)) : ERR_NOT_FOUND;
        free(own);
        rc = own_rc == ERR_NOT_FOUND ? rc : own_rc;
    }
    return rc;
}

static size_t count_lines(const char *from, const char *to)
{
    size_t count = 0;
    for (; from < to; from++)
        count += *from == '\n';
    return count;
}

static int refuse_broken(struct reader *reader, size_t line, const json_error_t *problem,
                         bool cut_off)
{
    if (cut_off)
        return reader_fail(reader, line, "the benchmark did not finish; measure again",
                           "the JSON document that starts here is cut off");
    return reader_fail(reader, line + (size_t)(problem->line > 0 ? problem->line - 1 : 0),
                       "if the benchmark prints while it runs, have it write its results to a "
                       "file, such as $SWEEPDIFF_OUT",
                       "the JSON is broken: %s", problem->text);
}

/* Reads what starts at the bracket at `*at`, and moves on. Other JSON, and braces in a log, give
 * ERR_NOT_FOUND. */
static int read_at(const char **at, const struct search *search, size_t line)
{
    struct reader *reader = search->reader;
    const char *start = *at;
    json_error_t problem;
    json_t *root = json_loadb(start, (size_t)(search->end - start),
                              JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &problem);
    *at += problem.position > 0 ? problem.position : 1;
    if (root) {
        const int rc =
            read_value(search, &(struct item){reader, root, line}, start, (size_t)(*at - start));
        json_decref(root);
        return rc;
    }
    if (json_error_code(&problem) == json_error_stack_overflow)
        return reader_fail(reader, line, "give the file as the benchmark wrote it",
                           "the JSON document that starts here nests deeper than the limit of %d "
                           "levels",
                           LIMIT_JSON_DEPTH);
    const bool cut_off = json_error_code(&problem) == json_error_premature_end_of_input ||
                         (!(*at)[strspn(*at, " \t\n")] && !strchr("]}", (*at)[-1]));
    const bool opens_line = line > 1 && start[-1] == '\n';
    const bool is_ours = has_result_key(search, start, (size_t)(*at - start)) &&
                         (!search->unsigned_json || start == search->first);
    if (is_ours || (cut_off && search->found && opens_line))
        return refuse_broken(reader, line, &problem, cut_off);
    /* The token that did not fit may be the brace of the real document. */
    *at -= *at - start > 1 && (*at)[-1] == '{';
    return ERR_NOT_FOUND;
}

static int refuse_size(struct reader *reader)
{
    return reader_fail(reader, 0, "leave out the raw samples, or write several smaller files",
                       "it is larger than the limit of %d MiB for JSON", LIMIT_JSON_MIB);
}

/* A log is full of square brackets, so a list counts only if it holds objects or, for `jq`, starts
 * the text. */
static const char *find_start(const struct search *search, const char *at)
{
    while ((at = strpbrk(at, "{[")) && *at == '[' && at[1 + strspn(at + 1, " \t\n")] != '{' &&
           !(at == search->first && search->reader->options->jq))
        at++;
    return at;
}

/* Copies the lines before `first`, and leaves empty those from there to `last`. */
static void leave_out(struct buffer *rest, struct lines *line, size_t first, size_t last)
{
    while (line->number < last && lines_advance(line)) {
        if (line->number < first)
            buffer_append(rest, line->start, line->length);
        buffer_putc(rest, '\n');
    }
}

static int read_documents(struct search search)
{
    struct reader *reader = search.reader;
    if (!strpbrk(reader->text, "{[") ||
        (!reader->options->jq && !has_result_key(&search, reader->text, reader->size)))
        return ERR_NOT_FOUND;
    if (reader->size > MEBIBYTES(LIMIT_JSON_MIB))
        return refuse_size(reader);
    SCOPED(buffer) text = {0};
    mend(&text,
         utf8_is_valid(reader->text) ? reader->text : utf8_repair(&reader->arena, reader->text));
    const char *counted = buffer_text(&text);
    search.first = counted + strspn(counted, " \t\n");
    search.end = counted + text.size;
    SCOPED(buffer) rest = {0};
    struct lines copied = {.next = reader->text};
    size_t line = 1;
    /* Repairs can triple the size, and jansson counts bytes in an int. */
    int rc = text.size > INT_MAX ? refuse_size(reader) : 0;
    for (const char *at = counted; rc != ERR_INPUT && (at = find_start(&search, at));) {
        line += count_lines(counted, at);
        counted = at;
        rc = read_at(&at, &search, line);
        if (rc == 0)
            leave_out(&rest, &copied, line, line + count_lines(counted, at));
        search.found = search.found || rc == 0;
    }
    if (rc == ERR_INPUT || !search.found)
        return rc == ERR_INPUT ? rc : ERR_NOT_FOUND;
    buffer_puts(&rest, copied.next);
    reader->rest = buffer_finish(&rest, &reader->arena);
    reader->repeats_expected = true;
    return 0;
}

int reader_json(struct reader *reader)
{
    return read_documents((struct search){.reader = reader});
}

int reader_unsigned_json(struct reader *reader)
{
    return read_documents((struct search){.reader = reader, .unsigned_json = true});
}
