/* Free text, read with the user's `parse`. */
#include <string.h>

#include "base/text.h"
#include "results/pattern.h"
#include "results/reader.h"
#include "results/utf8.h"

struct scan {
    struct reader *reader;
    struct pattern *pattern;
    const char *text;
    unsigned evidence; /* the decimal marks that values have proved */
};

/* By the kind of unit, so that "990 ns" and "1.1 us" are one metric. */
static const char *name_metric(struct arena *arena, const char *written, struct unit unit)
{
    static const struct {
        const char *base;
        const char *name;
    } kinds[] = {
        {"ns", "time"}, {"B", "size"}, {"B/s", "throughput"}, {"1/s", "rate"}, {"", "value"}};
    const char *name = unit.base;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (text_equal(unit.base, kinds[i].base))
            name = kinds[i].name;
    const char *per = unit.known && !unit.higher_is_better ? strchr(written, '/') : NULL;
    return per ? arena_printf(arena, "%s%s", name, per) : name;
}

static int weigh_match(struct scan *scan, struct arena *scratch, size_t line)
{
    (void)line;
    scan->evidence |= number_evidence(pattern_group(scan->pattern, scratch, "value"));
    return 0;
}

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

static int put_match(struct scan *scan, struct arena *scratch, size_t line)
{
    struct reader *reader = scan->reader;
    const char *name = pattern_group(scan->pattern, scratch, "name");
    const char *written = pattern_group(scan->pattern, scratch, "unit");
    struct value value;
    /* Programs write "1,234" for a thousand, unless they show elsewhere that they do not. */
    const int rc =
        reader_number(&value, *written ? NULL : &written, reader, line, *name ? name : "value",
                      pattern_group(scan->pattern, scratch, "value"),
                      scan->evidence ? scan->evidence : MARK_POINT);
    if (rc < 0 || value.state == VALUE_ABSENT)
        return rc;

    const size_t row =
        reader_add_row(reader, line, pattern_group(scan->pattern, scratch, "module"), name);
    put_settings(scan, scratch, row);
    const struct unit unit = unit_lookup(written);
    const char *metric = pattern_group(scan->pattern, scratch, "metric");
    if (!*metric)
        metric = name_metric(scratch, written, unit);
    if (!unit.known && !unit.higher_is_better && !reader->choices.count)
        table_add_note(reader->table,
                       "lower is taken to be better for '%s'; if it is not, give "
                       "the metric '%s:higher'",
                       metric, metric);
    return reader_put(reader, row, metric, unit, READER_COMPARED, value);
}

typedef int (*visitor)(struct scan *scan, struct arena *scratch, size_t line);

static int visit_part(struct scan *scan, const char *text, size_t size, size_t line, visitor visit)
{
    struct span match = {0};
    size_t counted = 0;
    int rc = 0;
    while (rc == 0 && (rc = pattern_search(&match, scan->pattern, text, size, match.end)) > 0) {
        for (; counted < match.start; counted++)
            line += text[counted] == '\n';
        struct arena scratch = {0};
        rc = visit(scan, &scratch, line);
        arena_free(&scratch);
        if (rc < 0)
            return rc;
    }
    if (rc < 0)
        return reader_fail(scan->reader, line, "avoid one repetition inside another, as in (a+)+",
                           "the parse expression takes too long");
    return 0;
}

/* Line by line, so that \s+ cannot join a name to a number further down. */
static int visit_matches(struct scan *scan, visitor visit)
{
    if (pattern_spans_lines(scan->pattern))
        return visit_part(scan, scan->text, strlen(scan->text), 1, visit);
    int rc = 0;
    for (struct lines line = {.next = scan->text}; rc == 0 && lines_advance(&line);)
        rc = visit_part(scan, line.start, line.length, line.number, visit);
    return rc;
}

int reader_text(struct reader *reader)
{
    struct scan scan = {.reader = reader, .text = reader->text};
    if (!utf8_is_valid(scan.text))
        scan.text = utf8_repair(&reader->arena, scan.text);
    int rc = pattern_compile(&scan.pattern, reader->options->parse, reader->err);
    if (rc == 0)
        rc = visit_matches(&scan, weigh_match);
    if (rc == 0)
        rc = visit_matches(&scan, put_match);
    pattern_free(scan.pattern);
    return rc == 0 && !table_rows(reader->table) ? ERR_NOT_FOUND : rc;
}
