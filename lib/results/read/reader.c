#include "results/read/reader.h"

#include <string.h>

#include "base/limits.h"
#include "base/text.h"
#include "base/utf8.h"

enum { MOST_FAILURE_NOTES = 5, MOST_UNREAD_NOTES = 5 };

int reader_fail(struct reader *reader, size_t line, const char *hint, const char *fmt, ...)
{
    va_list args;
    va_start(args, fmt);
    const char *cause = arena_vprintf(&reader->arena, fmt, args);
    va_end(args);
    if (line)
        cause = arena_printf(&reader->arena, "line %zu: %s", line, cause);
    error_set(reader->err, ERR_INPUT, utf8_repair(&reader->arena, cause), hint, "cannot read '%s'",
              table_source(reader->table));
    return ERR_INPUT;
}

int reader_number(struct value *out, const char **rest, struct reader *reader, size_t line,
                  const char *name, const char *text, unsigned marks)
{
    const char *after = NULL;
    const enum number_result result = number_read(out, &after, text, marks);
    if (result == NUMBER_AMBIGUOUS)
        return reader_fail(reader, line,
                           "save the file without thousands separators, and with another number "
                           "of decimals than three",
                           "'%.*s' in '%s' is ambiguous: its separator may mark decimals or "
                           "thousands",
                           UTF8_CUT(text, 80), name);
    if (result == NUMBER_NONE || (*after && !rest))
        return reader_fail(reader, line, "correct it, or leave it empty if it was not measured",
                           "'%.*s' in '%s' is not a number", UTF8_CUT(text, 80), name);
    if (rest)
        *rest = after;
    return 0;
}

size_t reader_add_row(struct reader *reader, size_t line, const char *module, const char *marker)
{
    const size_t row = table_add_row(reader->table, line);
    table_set_cell(reader->table, row, TABLE_MODULE, module);
    table_set_cell(reader->table, row, TABLE_MARKER, marker);
    origins_add(&reader->origins, &reader->arena, row);
    return row;
}

void reader_note_unread(struct reader *reader, size_t line, const char *text, size_t length)
{
    const char *source = table_source(reader->table);
    if (++reader->unread <= MOST_UNREAD_NOTES)
        table_add_note(reader->table, "%s: line %zu looks like a result, but was not read: %.*s",
                       source, line, UTF8_CUT(text, length < 120 ? length : 120));
    else if (reader->unread == MOST_UNREAD_NOTES + 1)
        table_add_note(reader->table, "%s: the same goes for more lines, from line %zu on", source,
                       line);
}

void reader_note_directed(struct reader *reader, const char *metric)
{
    if (!strlist_has(&reader->directed, metric))
        strlist_push(&reader->directed, &reader->arena, arena_strdup(&reader->arena, metric));
}

void reader_put_setting(struct reader *reader, size_t row, const char *name, const char *text)
{
    size_t column = table_add_column(reader->table, name);
    if (column < TABLE_FIRST_AXIS)
        column = table_add_column(reader->table, arena_printf(&reader->arena, "%s_", name));
    table_set_cell(reader->table, row, column, text);
    origins_note_spelling(&reader->origins, &reader->arena, name, text);
}

struct value reader_convert(struct value value, struct unit unit)
{
    if (value.state != VALUE_NUMBER)
        return value;
    if (value.number < 0 && (text_equal(unit.base, "ns") || text_equal(unit.base, "cycles")))
        return (struct value){.state = VALUE_INVALID};
    return (struct value){VALUE_NUMBER, unit_to_base(unit, value.number)};
}

int reader_put(struct reader *reader, size_t row, const char *name, struct unit unit,
               enum reader_role role, struct value value)
{
    if (value.state == VALUE_ABSENT)
        return 0;
    const size_t known = table_metrics(reader->table);
    const size_t index =
        table_add_metric(reader->table, &(struct metric){.name = name,
                                                         .unit = unit.base,
                                                         .higher_is_better = unit.higher_is_better,
                                                         .carried = role != READER_COMPARED});
    if (index == LIMIT_METRICS)
        return reader_fail(reader, table_line(reader->table, row),
                           "a name that differs from line to line belongs in the benchmark's name",
                           "it has more than the limit of %d metrics", LIMIT_METRICS);
    const struct metric *metric = table_metric(reader->table, index);
    if (index == known && role == READER_UNDIRECTED)
        strlist_push(&reader->undirected, &reader->arena, metric->name);
    if (value.state == VALUE_NUMBER && !text_equal(metric->unit, unit.base) &&
        !text_equal(metric->unit, utf8_repair(&reader->arena, unit.base)))
        return reader_fail(
            reader, table_line(reader->table, row), "give each metric one kind of unit",
            "'%s' is in '%s' here but in '%s' before, and these cannot be converted", name,
            *unit.base ? unit.base : "no unit", *metric->unit ? metric->unit : "no unit");
    table_set_value(reader->table, row, index, reader_convert(value, unit));
    return 0;
}

void reader_put_failure(struct reader *reader, size_t row, const char *metric, const char *reason)
{
    struct table *table = reader->table;
    table_set_value(table, row,
                    table_add_metric(table, &(struct metric){.name = metric, .unit = "ns"}),
                    (struct value){.state = VALUE_FAILED});
    if (!*reason || reader->failures == MOST_FAILURE_NOTES)
        return;
    const size_t before = table_notes(table)->count;
    table_add_note(table, "%s: '%s' failed: %.*s", table_source(table),
                   table_cell(table, row, TABLE_MARKER), UTF8_CUT(reason, 200));
    reader->failures += table_notes(table)->count - before;
}

size_t reader_space_length(const char *text)
{
    uint32_t character = 0;
    const size_t length = utf8_decode(&character, text);
    return character == 0xA0 || character == 0x202F || character == 0x2009 ? length : 0;
}

bool lines_advance(struct lines *lines)
{
    if (!*lines->next)
        return false;
    const char *end = strchrnul(lines->next, '\n');
    lines->start = lines->next;
    lines->length = (size_t)(end - lines->start);
    lines->next = end + (*end == '\n');
    lines->number++;
    return true;
}

int reader_check_line(struct reader *reader, const struct lines *line)
{
    if (line->length <= MEBIBYTES(LIMIT_LINE_MIB))
        return 0;
    return reader_fail(reader, line->number,
                       "have the benchmark end its lines, or keep that output out of the results",
                       "it is longer than the limit of %d MiB", LIMIT_LINE_MIB);
}
