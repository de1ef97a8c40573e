/* Google Benchmark's console table, as runs. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "results/read/formats/console/log.h"
#include "results/read/formats/gbench_runs.h"

struct console {
    bool in_table;
    size_t earlier;          /* how many results the text gave before its console was read */
    bool unseen;             /* none of those is from this executable */
    struct strlist counters; /* the columns of --benchmark_counters_tabular */
    struct gbench_run *runs;
    size_t count;
};

static struct strlist words_of(struct log *log, const char *group)
{
    struct strlist words = {0};
    strlist_split(&words, &log->reader->arena, log_group(log, group), " \t");
    return words;
}

static int put_runs(struct log *log)
{
    struct console *state = log->state;
    const int rc = gbench_put_runs(log->reader, state->runs, state->count);
    state->runs = NULL;
    state->count = 0;
    return rc;
}

static int take_executable(struct log *log)
{
    struct console *state = log->state;
    const int rc = put_runs(log);
    gbench_start_document(log->reader, log_group(log, "name"));
    state->unseen = !origins_seen_before(&log->reader->origins, state->earlier);
    return rc;
}

static int take_header(struct log *log)
{
    struct console *state = log->state;
    state->in_table = true;
    state->counters = words_of(log, "rest");
    if (strlist_has(&state->counters, "UserCounters..."))
        state->counters = (struct strlist){0};
    return 0;
}

static struct gbench_run *add_run(struct log *log)
{
    struct console *state = log->state;
    const char *name = log_group(log, "name");
    if (!state->in_table || (!state->unseen && copies_claim(log->reader, "", name)))
        return NULL;
    struct gbench_run *run = ARENA_PUSH(&log->reader->arena, state->runs, state->count);
    *run = (struct gbench_run){
        .line = log->line, .name = name, .aggregate = "", .time_unit = log_group(log, "unit")};
    return run;
}

/* "1.5k", "2.1Gi/s", "30u". Before version 1.8.3, the "G" of bytes_per_second meant "Gi". */
static void add_field(struct log *log, struct gbench_run *run, const char *name, const char *text)
{
    static const char larger[] = "kMGTPE";
    static const char smaller[] = "munpfa";
    struct value value;
    const char *rest = NULL;
    if (number_read(&value, &rest, text, MARK_POINT) != NUMBER_OK || !gbench_is_measurement(name))
        return;
    const char *up = *rest ? strchr(larger, *rest == 'K' ? 'k' : *rest) : NULL;
    const char *down = *rest ? strchr(smaller, *rest) : NULL;
    const bool is_binary = up && (rest[1] == 'i' || text_equal(name, "bytes_per_second"));
    const double power = up ? (double)(up - larger + 1) : down ? (double)(smaller - down - 1) : 0;
    value.number =
        unit_to_base((struct unit){.scale = pow(is_binary ? 1024 : 1000, power)}, value.number);
    *ARENA_PUSH(&log->reader->arena, run->fields, run->field_count) =
        (struct gbench_field){name, value};
}

static int check_copy(struct log *log)
{
    struct value time = {.state = VALUE_ABSENT};
    number_read(&time, &(const char *){NULL}, log_group(log, "value"), MARK_POINT);
    return copies_check(log->reader, log->line, "", log_group(log, "name"), "real_time",
                        reader_convert(time, unit_lookup(log_group(log, "unit"))));
}

static int take_run(struct log *log)
{
    const struct console *state = log->state;
    struct gbench_run *run = add_run(log);
    if (!run)
        return state->in_table ? check_copy(log) : 0;
    text_to_number(&run->iterations, log_group(log, "iterations"));
    add_field(log, run, "real_time", log_group(log, "value"));
    add_field(log, run, "cpu_time", log_group(log, "cpu"));
    const struct strlist words = words_of(log, "rest");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        const char *sign = strrchr(word, '=');
        if (i < state->counters.count)
            add_field(log, run, state->counters.items[i], word);
        else if (sign)
            add_field(log, run, arena_strndup(&log->reader->arena, word, (size_t)(sign - word)),
                      sign + 1);
    }
    return 0;
}

static int take_error(struct log *log)
{
    struct gbench_run *run = add_run(log);
    if (run)
        run->error = log_group(log, "reason");
    return 0;
}

int gbench_read_console(struct reader *reader)
{
    static const struct log_rule rules[] = {
        {"^Running (?<name>\\S+)$", take_executable},
        {"^\\s*Benchmark\\s+Time\\s+CPU\\s+Iterations(?<rest>.*)", take_header},
        {"^(?<name>.*?\\S)\\s+" LOG_VALUE "\\s+(?<unit>[num]?s)\\s+(?<cpu>" LOG_NUMBER
         ")\\s+\\k<unit>\\s+(?<iterations>\\d+)(?<rest>.*)",
         take_run},
        {"^(?<name>.*?\\S)\\s+ERROR OCCURRED: '(?<reason>.*?)'?$", take_error},
        {"\\d [num]?s\\s+\\d", log_unread},
        {NULL, put_runs},
    };
    return log_read(reader, rules, &(struct console){.earlier = reader->origins.count});
}
