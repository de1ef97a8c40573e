/* Catch2's XML reporter, with the names that its console gives. */
#include <expat.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "base/text.h"
#include "base/utf8.h"
#include "results/read/reader.h"

struct document {
    struct reader *reader;
    XML_Parser parser;
    size_t line; /* where it starts */
    size_t depth;
    size_t size; /* once its end is known */
    const char *test_case;
    struct strlist sections;
    size_t row; /* of the open benchmark, or TABLE_NONE */
    int rc;
};

static const char *attribute(struct document *document, const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (text_equal(attributes[0], name))
            return text_trim(arena_strdup(&document->reader->arena, attributes[1]));
    return "";
}

static size_t line_now(const struct document *document)
{
    return document->line + XML_GetCurrentLineNumber(document->parser) - 1;
}

/* Only a comment says that the values are nanoseconds. */
static int put_mean(struct document *document, const char *text)
{
    struct value value;
    const int rc =
        reader_number(&value, NULL, document->reader, line_now(document), "mean", text, MARK_POINT);
    return rc < 0 ? rc
                  : reader_put(document->reader, document->row, "mean", unit_lookup("ns"),
                               READER_COMPARED, value);
}

static void open_element(void *context, const char *element, const char **attributes)
{
    struct document *document = context;
    struct reader *reader = document->reader;
    const char *name = attribute(document, attributes, "name");
    const bool in_benchmark = document->row != TABLE_NONE;
    if (++document->depth > LIMIT_XML_DEPTH) {
        document->rc =
            reader_fail(reader, line_now(document), "give the file as Catch2 wrote it",
                        "the XML nests deeper than the limit of %d levels", LIMIT_XML_DEPTH);
    } else if (document->depth == 1) {
        origins_set_trait(&reader->origins, &reader->arena, "executable", name);
    } else if (text_equal(element, "TestCase")) {
        document->test_case = name;
    } else if (text_equal(element, "Section")) {
        strlist_push(&document->sections, &reader->arena, name);
    } else if (text_equal(element, "BenchmarkResults")) {
        strlist_push(&document->sections, &reader->arena, name);
        document->row = reader_add_row(reader, line_now(document), document->test_case,
                                       strlist_join(&document->sections, &reader->arena, "/"));
        document->sections.count--;
    } else if (in_benchmark && text_equal(element, "mean")) {
        document->rc = put_mean(document, attribute(document, attributes, "value"));
    } else if (in_benchmark && text_equal(element, "failed")) {
        reader_put_failure(reader, document->row, "mean",
                           attribute(document, attributes, "message"));
    } else if (text_equal(element, "OverallResult") &&
               text_equal(attribute(document, attributes, "success"), "false")) {
        table_add_note(reader->table, "%s: '%s' failed, so benchmarks may be missing",
                       table_source(reader->table), document->test_case);
    }
    if (document->rc < 0)
        XML_StopParser(document->parser, XML_FALSE);
}

static void close_element(void *context, const char *element)
{
    struct document *document = context;
    if (text_equal(element, "Section") && document->sections.count)
        document->sections.count--;
    if (text_equal(element, "BenchmarkResults"))
        document->row = TABLE_NONE;
    if (--document->depth)
        return;
    document->size = (size_t)XML_GetCurrentByteIndex(document->parser);
    XML_StopParser(document->parser, XML_FALSE);
}

/* It starts at the root element, so no entity can be declared. */
static int read_document(size_t *size, struct reader *reader, const char *text, size_t line)
{
    enum { PIECE = 64 * 1024 };
    struct document document = {.reader = reader,
                                .parser = XML_ParserCreate("UTF-8"),
                                .line = line,
                                .test_case = "",
                                .row = TABLE_NONE};
    if (!document.parser)
        abort();
    origins_next_document(&reader->origins);
    XML_SetUserData(document.parser, &document);
    XML_SetElementHandler(document.parser, open_element, close_element);
    size_t length = 1;
    /* Pieces grow, as expat reads an unfinished token again with each. */
    for (size_t piece = PIECE; length; text += length, piece += piece < INT_MAX / 4 ? piece : 0) {
        length = strnlen(text, piece);
        if (XML_Parse(document.parser, text, (int)length, !length) != XML_STATUS_OK)
            break;
    }
    if (document.rc == 0 && !document.size && !length)
        document.rc = reader_fail(reader, line, "the benchmark did not finish; measure again",
                                  "the XML document that starts here is cut off");
    else if (document.rc == 0 && !document.size)
        document.rc = reader_fail(
            reader, line_now(&document), "run Catch2 with --out \"$SWEEPDIFF_OUT\"",
            "the XML is broken: %s", XML_ErrorString(XML_GetErrorCode(document.parser)));
    XML_ParserFree(document.parser);
    *size = document.size;
    return document.rc;
}

static int read_documents(struct reader *reader)
{
    const char *counted =
        utf8_is_valid(reader->text) ? reader->text : utf8_repair(&reader->arena, reader->text);
    const size_t rows = table_rows(reader->table);
    size_t line = 1;
    int rc = 0;
    for (const char *at = counted; rc == 0 && (at = strstr(at, "<Catch"));) {
        for (; counted < at; counted++)
            line += *counted == '\n';
        size_t size = 1;
        if (text_starts_with(at, "<Catch name=") || text_starts_with(at, "<Catch2TestRun "))
            rc = read_document(&size, reader, at, line);
        at += size;
    }
    return rc == 0 && table_rows(reader->table) == rows ? ERR_NOT_FOUND : rc;
}

const struct format format_catch2_xml = {
    .name = "Catch2",
    .text_signs = {"<BenchmarkResults"},
    .read_text = read_documents,
};
