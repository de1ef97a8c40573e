#include "results/read/formats/console/log.h"

#include <string.h>

#include "base/text.h"
#include "base/utf8.h"
#include "results/read/formats/pattern.h"

/* No harness prints a longer result, and the rules need not be quick on one. */
enum { LONGEST_LINE = 4096 };

static int take_line(struct log *log, const struct log_rule *rules, struct pattern **patterns)
{
    for (size_t i = 0; rules[i].expression; i++) {
        struct span match;
        const int found = pattern_search(&match, patterns[i], log->text, strlen(log->text), 0);
        if (found < 0)
            return log_unread(log);
        log->matched = patterns[i];
        if (found)
            return rules[i].take ? rules[i].take(log) : 0;
    }
    return 0;
}

static int take_lines(struct log *log, const struct log_rule *rules, struct pattern **patterns)
{
    struct arena *arena = &log->reader->arena;
    int rc = 0;
    for (struct lines line = {.next = log->reader->text}; rc == 0 && lines_advance(&line);) {
        size_t length = line.length;
        while (length && strchr(" \t", line.start[length - 1]))
            length--;
        if (!length)
            continue;
        log->before = log->text;
        log->line = line.number;
        log->text = arena_strndup(arena, line.start, length < LONGEST_LINE ? length : LONGEST_LINE);
        if (!utf8_is_valid(log->text))
            log->text = utf8_repair(arena, log->text);
        rc = length > LONGEST_LINE ? log_unread(log) : take_line(log, rules, patterns);
    }
    return rc;
}

int log_read(struct reader *reader, const struct log_rule *rules, void *state)
{
    size_t count = 0;
    while (rules[count].expression)
        count++;
    struct pattern **patterns = arena_alloc(&reader->arena, count, sizeof(struct pattern *));
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < count; i++)
        rc = pattern_compile_rule(&patterns[i], rules[i].expression, reader->err);

    const size_t rows = table_rows(reader->table);
    struct log log = {.reader = reader, .state = state, .text = "", .row = TABLE_NONE};
    if (rc == 0)
        rc = take_lines(&log, rules, patterns);
    log.text = NULL;
    if (rc == 0 && rules[count].take)
        rc = rules[count].take(&log);
    for (size_t i = 0; i < count; i++)
        pattern_free(patterns[i]);
    return rc == 0 && table_rows(reader->table) == rows ? ERR_NOT_FOUND : rc;
}

const char *log_group(const struct log *log, const char *name)
{
    return pattern_group(log->matched, &log->reader->arena, name);
}

struct strlist log_cells(const struct log *log, const char *text, const char *separator)
{
    struct arena *arena = &log->reader->arena;
    struct strlist cells = {0};
    for (const char *end; (end = strstr(text, separator)); text = end + strlen(separator))
        strlist_push(&cells, arena, text_trim(arena_strndup(arena, text, (size_t)(end - text))));
    strlist_push(&cells, arena, text_trim(arena_strdup(arena, text)));
    return cells;
}

void log_add_row(struct log *log, const char *module, const char *marker)
{
    const bool is_copy = copies_claim(log->reader, module, marker);
    log->copy_module = module;
    log->copy_marker = is_copy ? marker : NULL;
    log->row = is_copy ? TABLE_NONE : reader_add_row(log->reader, log->line, module, marker);
}

void log_end_row(struct log *log)
{
    log->row = TABLE_NONE;
    log->copy_marker = NULL;
}

int log_put(struct log *log, const char *metric, const char *number, struct unit unit,
            enum reader_role role)
{
    if (log->row == TABLE_NONE && !log->copy_marker)
        return 0;
    struct reader *reader = log->reader;
    if (!metric)
        metric = unit_metric_name(&reader->arena, "", unit);
    struct value value;
    const int rc = reader_number(&value, NULL, reader, log->line, metric, number, MARK_POINT);
    if (rc == 0 && log->copy_marker)
        return copies_check(reader, log->line, log->copy_module, log->copy_marker, metric,
                            reader_convert(value, unit));
    return rc < 0 ? rc : reader_put(reader, log->row, metric, unit, role, value);
}

int log_put_failure(struct log *log, const char *metric, const char *reason)
{
    if (log->row != TABLE_NONE)
        reader_put_failure(log->reader, log->row, metric, reason);
    return 0;
}

int log_unread(struct log *log)
{
    reader_note_unread(log->reader, log->line, log->text, strlen(log->text));
    return 0;
}

int log_cut_off(struct log *log, size_t line)
{
    return reader_fail(log->reader, line, "measure again, and keep the last lines of the output",
                       "the run is cut off: what starts here has no end");
}

struct unit log_quantity(const char **number, struct log *log, const char *text)
{
    struct arena *arena = &log->reader->arena;
    const size_t length = strcspn(text, " \t");
    *number = arena_strndup(arena, text, length);
    const char *name = text + length + strspn(text + length, " \t");
    if (text_equal(name, "m"))
        return unit_lookup("min");
    if (text_equal(name, "b/s"))
        return unit_lookup("bit/s");
    if (!text_ends_with(name, "elem/s") && !text_ends_with(name, "item/s") &&
        !text_ends_with(name, "char/s"))
        return unit_lookup(name);
    struct unit rate = unit_lookup("1/s");
    for (const char *prefix = "KMGTP"; strchr(prefix, *name); prefix++)
        rate.scale *= 1000;
    return rate;
}
