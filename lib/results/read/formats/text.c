/* Free text, read with the user's `parse`. */
#include <ctype.h>
#include <string.h>

#include "base/limits.h"
#include "base/text.h"
#include "base/utf8.h"
#include "results/heading.h"
#include "results/read/formats/pattern.h"
#include "results/read/reader.h"

struct scan {
    struct reader *reader;
    struct pattern *pattern;
    const char *text;
    const char *part; /* the line, or all lines, in which `match` lies */
    const char *flat; /* the same from capture_flatten */
    size_t size;
    struct span match;
    size_t match_before; /* where it ended */
    unsigned evidence;   /* the decimal marks that values have proved */
};

static void put_settings(const struct scan *scan, struct arena *scratch, size_t row)
{
    static const char *const reserved[] = {"name", "value", "unit", "metric", "module"};
    const struct strlist *groups = pattern_groups(scan->pattern);
    for (size_t i = 0; i < groups->count; i++) {
        size_t at = 0;
        while (at < COUNT_OF(reserved) && !text_equal(groups->items[i], reserved[at]))
            at++;
        if (at == COUNT_OF(reserved))
            reader_put_setting(scan->reader, row, groups->items[i],
                               pattern_group(scan->pattern, scratch, groups->items[i]));
    }
}

/* A time of day, a date, a share or a count of progress: "12:00:01", "40%", "3/10", "[0.25]". */
static bool marks_progress(const char *word)
{
    const size_t length = strspn(word, "0123456789:./-+,%[]()#TZms");
    const char *after = word + strspn(word, "0123456789");
    return !word[length] && strpbrk(word, "0123456789") && *after && !text_equal(after, ":");
}

/* The words between the start of the line, or the match before, and this match. They may be the
 * part of the name that the expression missed. */
static const char *prefix_of_match(const struct scan *scan, struct arena *scratch)
{
    size_t start = scan->match.start;
    while (start > scan->match_before && scan->part[start - 1] != '\n')
        start--;
    struct strlist words = {0};
    strlist_split(&words, scratch,
                  arena_strndup(scratch, scan->part + start, scan->match.start - start), " \t,;|");
    struct strlist kept = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const char *stem = arena_strndup(scratch, word, strcspn(word, "=:#0123456789"));
        if (*stem && (heading_guess(scratch, stem) == HEADING_REPEAT || heading_is(stem, "round")))
            i += i + 1 < words.count && isdigit((unsigned char)*words.items[i + 1]);
        else if (!marks_progress(word) && word[strspn(word, "[]().*#=>-")])
            strlist_push(&kept, scratch, word);
    }
    return strlist_join(&kept, scratch, " ");
}

static int put_match(struct scan *scan, struct arena *scratch, size_t line)
{
    struct reader *reader = scan->reader;
    const char *name = pattern_group(scan->pattern, scratch, "name");
    const char *written = pattern_group(scan->pattern, scratch, "unit");
    const bool has_unit = *written;
    struct value value;
    /* Programs write "1,234" for a thousand, unless they show elsewhere that they do not. */
    const int rc =
        reader_number(&value, has_unit ? NULL : &written, reader, line, *name ? name : "value",
                      pattern_group(scan->pattern, scratch, "value"),
                      scan->evidence ? scan->evidence : MARK_POINT);
    if (rc < 0 || value.state == VALUE_ABSENT)
        return rc;

    origins_set_trait(&reader->origins, &reader->arena, "prefix", prefix_of_match(scan, scratch));
    const size_t row =
        reader_add_row(reader, line, pattern_group(scan->pattern, scratch, "module"), name);
    put_settings(scan, scratch, row);
    const size_t end = pattern_span(scan->pattern, has_unit ? "unit" : "value").end;
    written = capture_whole_unit(scratch, written, scan->part + end, end == scan->match.end);
    const struct unit unit = unit_lookup(written);
    const char *metric = pattern_group(scan->pattern, scratch, "metric");
    if (!*metric)
        metric = unit_metric_name(scratch, written, unit);
    struct origin *origin = origins_last(&reader->origins);
    origin->family = ORIGIN_REPEATS;
    origin->metric = arena_strdup(&reader->arena, metric);
    return reader_put(reader, row, metric, unit, READER_COMPARED, value);
}

static int refuse_number(struct scan *scan, size_t line, struct span number)
{
    return reader_fail(scan->reader, line,
                       "capture the value with \\S+, as in '(\\w+): (\\S+) (\\S+)'",
                       "the parse expression does not take all of the number '%.*s'",
                       (int)(number.end - number.start), scan->part + number.start);
}

/* A match in the flattened text that the real one lacks is a result that would go unread. */
static int check_unread(struct scan *scan, struct arena *scratch, size_t line)
{
    const struct span span = pattern_span(scan->pattern, "value");
    const char *text = arena_strndup(scratch, scan->part + span.start, span.end - span.start);
    struct value value;
    const char *rest = NULL;
    struct span real;
    if (text_equal(text, pattern_group(scan->pattern, scratch, "value")) ||
        number_read(&value, &rest, text, MARK_POINT) != NUMBER_OK ||
        (pattern_search(&real, scan->pattern, scan->part, scan->size, scan->match.start) > 0 &&
         real.start < span.end))
        return 0;
    return refuse_number(scan, line, span);
}

static int check_and_weigh(struct scan *scan, struct arena *scratch, size_t line)
{
    const struct span span = pattern_span(scan->pattern, "value");
    struct span whole = capture_whole_number(scan->flat, span);
    /* In "12:345" the expression may want both numbers. */
    if (scan->part[span.end] == ':' && span.end < scan->match.end)
        whole.end = span.end;
    if (whole.start != span.start || whole.end != span.end)
        return refuse_number(scan, line, whole);
    scan->evidence |= number_evidence(pattern_group(scan->pattern, scratch, "value"));
    return 0;
}

typedef int (*visitor)(struct scan *scan, struct arena *scratch, size_t line);

/* `text` is the part, as it is or flattened. */
static int visit_text(struct scan *scan, const char *text, size_t line, visitor visit)
{
    struct span *match = &scan->match;
    *match = (struct span){0};
    scan->match_before = 0;
    size_t counted = 0;
    int rc = 0;
    while (rc == 0 &&
           (rc = pattern_search(match, scan->pattern, text, scan->size, match->end)) > 0) {
        for (; counted < match->start; counted++)
            line += text[counted] == '\n';
        SCOPED(arena) scratch = {0};
        rc = visit(scan, &scratch, line);
        if (rc < 0)
            return rc;
        scan->match_before = match->end;
    }
    if (rc < 0)
        return reader_fail(scan->reader, line,
                           "start the expression with ^ or a fixed word, and avoid one repetition "
                           "inside another, as in (a+)+",
                           "the parse expression takes more than the limit of %d million steps, or "
                           "%d million from one place",
                           LIMIT_PARSE_MILLION_STEPS, LIMIT_PARSE_MILLION_STEPS_A_PLACE);
    return 0;
}

static int check_part(struct scan *scan, size_t line)
{
    SCOPED(arena) arena = {0};
    scan->flat = capture_flatten(&arena, scan->part, scan->size, scan->reader->options->parse);
    int rc = visit_text(scan, scan->part, line, check_and_weigh);
    if (rc == 0 && memcmp(scan->flat, scan->part, scan->size) != 0)
        rc = visit_text(scan, scan->flat, line, check_unread);
    return rc;
}

static int put_part(struct scan *scan, size_t line)
{
    return visit_text(scan, scan->part, line, put_match);
}

/* Spaces that pad a line must not keep "$" from matching, unless the expression wants them. */
static size_t length_to_search(const struct scan *scan, const struct lines *line)
{
    size_t length = line->length;
    while (length && (line->start[length - 1] == ' ' || line->start[length - 1] == '\t'))
        length--;
    struct span match;
    if (length < line->length &&
        pattern_search(&match, scan->pattern, line->start, line->length, 0) != 0)
        return line->length;
    return length;
}

/* Line by line, so that \s+ cannot join a name to a number further down. */
static int visit_parts(struct scan *scan, int (*visit)(struct scan *scan, size_t line))
{
    if (pattern_spans_lines(scan->pattern)) {
        scan->part = scan->text;
        scan->size = strlen(scan->text);
        return visit(scan, 1);
    }
    int rc = 0;
    for (struct lines line = {.next = scan->text}; rc == 0 && lines_advance(&line);) {
        if (reader_check_line(scan->reader, &line) < 0)
            return ERR_INPUT;
        scan->part = line.start;
        scan->size = length_to_search(scan, &line);
        rc = visit(scan, line.number);
    }
    return rc;
}

int reader_text(struct reader *reader)
{
    struct scan scan = {.reader = reader, .text = reader->text};
    if (!utf8_is_valid(scan.text))
        scan.text = utf8_repair(&reader->arena, scan.text);
    int rc = pattern_compile(&scan.pattern, reader->options->parse, reader->err);
    if (rc == 0)
        rc = visit_parts(&scan, check_part);
    if (rc == 0)
        rc = visit_parts(&scan, put_part);
    pattern_free(scan.pattern);
    return rc == 0 && !table_rows(reader->table) ? ERR_NOT_FOUND : rc;
}
