/* Finds the JSON documents in a text, which may be a whole log, and gives each to its reader. */
#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/limits.h"
#include "base/utf8.h"
#include "results/read/formats/item.h"

_Static_assert(LIMIT_JSON_DEPTH == JSON_PARSER_MAX_DEPTH, "it is jansson that counts the levels");

static bool has_result_key(const char *text, size_t size)
{
    for (size_t i = 0; formats[i]; i++) {
        const char *const *keys = formats[i]->json_keys;
        for (size_t key = 0; key < FORMAT_JSON_KEYS && keys[key]; key++)
            if (memmem(text, size, keys[key], strlen(keys[key])))
                return true;
    }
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

/* C++ and Python write NaN and Infinity bare, which JSON forbids. They become null. */
static void replace_nonfinite(struct buffer *out, const char *text)
{
    while (*text) {
        size_t length = nonfinite_length(text);
        if (length) {
            buffer_puts(out, "null");
        } else {
            length = *text == '"' ? string_length(text) : 1 + strcspn(text + 1, "\"-nNiI");
            buffer_append(out, text, length);
        }
        text += length;
    }
}

static int read_document(const struct item *document)
{
    int rc = ERR_NOT_FOUND;
    for (size_t i = 0; rc == ERR_NOT_FOUND && formats[i]; i++)
        if (formats[i]->read_json)
            rc = formats[i]->read_json(document);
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

/* Reads what starts at the brace at `*at`, and moves on. Other JSON, and braces in a log, give
 * ERR_NOT_FOUND. */
static int read_at(const char **at, struct reader *reader, const char *end, size_t line, bool found)
{
    const char *start = *at;
    json_error_t problem;
    json_t *root = json_loadb(start, (size_t)(end - start),
                              JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &problem);
    *at += problem.position > 0 ? problem.position : 1;
    if (root) {
        const int rc = read_document(&(struct item){reader, root, line});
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
    if (has_result_key(start, (size_t)(*at - start)) || (cut_off && found && opens_line))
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

int reader_json(struct reader *reader)
{
    if (!memchr(reader->text, '{', reader->size) || !has_result_key(reader->text, reader->size))
        return ERR_NOT_FOUND;
    if (reader->size > MEBIBYTES(LIMIT_JSON_MIB))
        return refuse_size(reader);
    SCOPED(buffer) text = {0};
    replace_nonfinite(&text, utf8_is_valid(reader->text)
                                 ? reader->text
                                 : utf8_repair(&reader->arena, reader->text));
    const char *counted = buffer_text(&text);
    size_t line = 1;
    bool found = false;
    /* Repairs can triple the size, and jansson counts bytes in an int. */
    int rc = text.size > INT_MAX ? refuse_size(reader) : 0;
    for (const char *at = counted; rc != ERR_INPUT && (at = strchr(at, '{'));) {
        line += count_lines(counted, at);
        counted = at;
        rc = read_at(&at, reader, text.data + text.size, line, found);
        found = found || rc == 0;
    }
    reader->repeats_expected = found;
    return rc == ERR_INPUT ? rc : found ? 0 : ERR_NOT_FOUND;
}
