/* `perf stat`, as a table, with -x and with -j. The marker is the command, where it is told. */
#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "results/read/formats/console/log.h"

struct perf_stat {
    size_t open_line;        /* of a table's heading, until its elapsed time */
    const char *first_event; /* with -x and -j, it starts each run */
};

/* The locale groups the digits. Only a value with a unit has decimals, and always has. */
static const char *plain_number(struct arena *arena, const char *text, bool has_decimals)
{
    size_t mark = strlen(text);
    while (mark && isdigit((unsigned char)text[mark - 1]))
        mark--;
    char *plain = arena_strdup(arena, text);
    size_t length = 0;
    for (size_t i = 0; text[i]; i++) {
        if (isdigit((unsigned char)text[i]))
            plain[length++] = text[i];
        else if (has_decimals && i + 1 == mark)
            plain[length++] = '.';
    }
    plain[length] = '\0';
    return plain;
}

/* A hybrid processor's "cpu_core/cycles/" is scaled up from the time spent on such cores, and is
 * only carried. "cycles:u" is cycles. */
static int put_event(struct log *log, const char *number)
{
    static const char *const compared[][2] = {{"task-clock", "ns"},
                                              {"cpu-clock", "ns"},
                                              {"cycles", "cycles"},
                                              {"cpu-cycles", "cycles"},
                                              {"instructions", "instructions"}};
    const char *event = log_group(log, "event");
    const char *unit = log_group(log, "unit");
    const char *stem = arena_strndup(&log->reader->arena, event, strcspn(event, ":"));
    for (size_t i = 0; i < COUNT_OF(compared); i++)
        if (text_equal(stem, compared[i][0]))
            return log_put(log, event, number, unit_lookup(*unit ? unit : compared[i][1]),
                           READER_COMPARED);
    return log_put(log, event, number, unit_lookup(unit), READER_CARRIED);
}

static int check_finished(struct log *log)
{
    const struct perf_stat *state = log->state;
    return state->open_line ? log_cut_off(log, state->open_line) : 0;
}

static int take_heading(struct log *log)
{
    const int rc = check_finished(log);
    ((struct perf_stat *)log->state)->open_line = log->line;
    log_add_row(log, "", log_group(log, "name"));
    return rc;
}

static int take_count(struct log *log)
{
    if (!((const struct perf_stat *)log->state)->open_line)
        return 0;
    const char *unit = log_group(log, "unit");
    return put_event(log, plain_number(&log->reader->arena, log_group(log, "value"),
                                       *unit && !text_equal(unit, "ns")));
}

static int take_seconds(struct log *log)
{
    ((struct perf_stat *)log->state)->open_line = 0;
    const char *metric = log_group(log, "event");
    return log_put(log, metric, plain_number(&log->reader->arena, log_group(log, "value"), true),
                   unit_lookup("s"),
                   text_equal(metric, "elapsed") ? READER_COMPARED : READER_CARRIED);
}

static int take_record(struct log *log)
{
    struct perf_stat *state = log->state;
    const char *event = log_group(log, "event");
    if (!state->first_event)
        state->first_event = event;
    if (text_equal(state->first_event, event))
        log_add_row(log, "", "perf stat");
    return put_event(log, log_group(log, "value"));
}

#define GROUPED "(?<value>\\d+(?:[,.'’\\h]\\d+)*)"

static int read_counters(struct reader *reader)
{
    static const struct log_rule rules[] = {
        {"^\\s*Performance counter stats for '?(?<name>.*?)'?(?: \\(\\d+ runs\\))?:$",
         take_heading},
        {"^\\s*" GROUPED "\\s+(?:\\+- \\S+\\s+)?seconds (?:time )?(?<event>elapsed|user|sys)\\b",
         take_seconds},
        {"^(?<value>[\\d.]+)([,;\\t])(?<unit>\\w*)\\2(?<event>[a-zA-Z][^,;\\t]*)\\2"
         "(?:[\\d.]+%\\2)?\\d+\\2\\d+\\.\\d\\d\\b",
         take_record},
        {"^\\{\"counter-value\" : \"(?<value>[\\d.]+)\", \"unit\" : \"(?<unit>\\w*)\", "
         "\"event\" : \"(?<event>[^\"]+)\"",
         take_record},
        {"^\\s*" GROUPED "\\s+(?:(?<unit>msec|ns|Joules|MiB)\\s+)?(?<event>[a-zA-Z]\\S*)"
         "\\s*(?:[#(]|$)",
         take_count},
        {"^(?!.*<not ).*\\b(?:task-clock|cycles|instructions)\\b.*(?:#|\\d\\.\\d\\d,)", log_unread},
        {NULL, check_finished},
    };
    return log_read(reader, rules, &(struct perf_stat){0});
}

const struct format format_perf_stat = {
    .name = "perf stat",
    .text_signs = {"Performance counter stats for", "task-clock", ",,cycles", ",,instructions",
                   "\"counter-value\""},
    .read_text = read_counters,
};
