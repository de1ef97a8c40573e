/* The table that ends a run of JMH. */
#include <string.h>

#include "base/text.h"
#include "results/read/formats/console/log.h"

struct jmh {
    bool in_table;
    struct strlist parameters;
};

static struct strlist words_of(struct log *log, const char *group, const char *separators)
{
    struct strlist words = {0};
    strlist_split(&words, &log->reader->arena, log_group(log, group), separators);
    return words;
}

static int take_header(struct log *log)
{
    *(struct jmh *)log->state = (struct jmh){true, words_of(log, "parameters", " \t()")};
    return 0;
}

/* The profilers' rows below a row that is not read must not go to the benchmark above it. */
static int take_unread(struct log *log)
{
    if (!memchr(log->text, ':', strcspn(log->text, " \t")))
        log_end_row(log);
    return log_unread(log);
}

/* A score has three decimals, after the locale's mark, and no other separator. */
static int take_row(struct log *log)
{
    const struct jmh *state = log->state;
    const char *name = log_group(log, "name");
    const struct strlist values = words_of(log, "parameters", " \t");
    if (!state->in_table || values.count != state->parameters.count)
        return take_unread(log);
    const char *secondary = strchr(name, ':');
    if (!secondary)
        log_add_row(log, "", name);
    if (!secondary && log->row != TABLE_NONE) {
        reader_put_setting(log->reader, log->row, "mode", log_group(log, "mode"));
        for (size_t i = 0; i < values.count; i++)
            if (!text_equal(values.items[i], "N/A"))
                reader_put_setting(log->reader, log->row, state->parameters.items[i],
                                   values.items[i]);
    }
    char *score = arena_strdup(&log->reader->arena, log_group(log, "value"));
    if (strchr(score, ','))
        *strchr(score, ',') = '.';
    const struct unit unit = unit_lookup(log_group(log, "unit"));
    if (!secondary)
        return log_put(log, NULL, score, unit, READER_COMPARED);
    secondary += text_starts_with(secondary, ":·") ? strlen(":·") : 1;
    if (!text_equal(secondary, "gc.alloc.rate.norm"))
        return log_put(log, secondary, score, unit, READER_CARRIED);
    /* Less than a byte for each operation is what the harness itself allocates. */
    const bool is_none = text_starts_with(score, "≈") || text_starts_with(score, "0.");
    return log_put(log, secondary, is_none ? "0" : score, unit, READER_COMPARED);
}

#define MODE "\\s(?<mode>thrpt|avgt|sample|ss)\\s+"

static int read_table(struct reader *reader)
{
    static const struct log_rule rules[] = {
        {"^Benchmark(?<parameters>.*)\\sMode\\s+Cnt\\s+Score\\s+Error\\s+Units$", take_header},
        {"^(?<name>\\S+)(?<parameters>.*)" MODE "(?:\\d+\\s+)?(?<value>\\d+[.,]\\d+)\\s+"
         "(?:\\S{1,2}\\s+\\S+\\s+)?(?<unit>\\S+)$",
         take_row},
        {"^(?<name>\\S+:(?:·)?gc\\.alloc\\.rate\\.norm)(?<parameters>.*)" MODE
         "(?:\\d+\\s+)?(?<value>≈ (?:0|10⁻\\S+))\\s+(?<unit>\\S+)$",
         take_row},
        {"^[^\\s:]+(?::(?:·)?gc\\.alloc\\.rate\\.norm)?\\s.*" MODE, take_unread},
        {0},
    };
    return log_read(reader, rules, &(struct jmh){0});
}

const struct format format_jmh = {
    .name = "JMH",
    .text_signs = {" Cnt "},
    .read_text = read_table,
    .program = "jmh",
    .json_keys = {"\"primaryMetric\"", "\"jmhVersion\""},
    .csv_columns = {"Score", "Benchmark", "Mode", "Unit"},
};
