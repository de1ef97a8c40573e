/* Catch2's console reporter. The module is the test case, and the marker its sections and the
 * benchmark's name. Long names are wrapped, and what a benchmark prints lands inside its rows. */
#include <string.h>

#include "base/text.h"
#include "results/read/formats/console/log.h"

enum { MOST_NAME_LINES = 16, FULL_LINE = 56 };

enum stage { OUTSIDE, HEADER, NAME, MEAN, SPREAD };

struct catch2 {
    enum stage stage;
    bool analysed;         /* else a benchmark has one row, which ends in its mean */
    struct strlist block;  /* the lines since the last row of dashes */
    struct strlist titles; /* those before it, which are titles if a row of dots follows */
    const char *test_case;
    const char *sections;
    const char *name;
    const char *mean;
    size_t line; /* of the benchmark's first row */
};

static const char *unwrap(struct arena *arena, const char *start, const char *rest)
{
    rest += strspn(rest, " \t");
    const bool is_joined = !*start || !*rest || text_ends_with(start, "-");
    return arena_printf(arena, "%s%s%s", start, is_joined ? "" : " ", rest);
}

static int check_finished(struct log *log)
{
    const struct catch2 *state = log->state;
    return state->stage > NAME ? log_cut_off(log, state->line) : 0;
}

static int take_dashes(struct log *log)
{
    struct catch2 *state = log->state;
    const int rc = check_finished(log);
    state->stage = state->stage == HEADER ? NAME : OUTSIDE;
    state->titles = state->block;
    state->block = (struct strlist){0};
    return rc;
}

/* A section is indented by two. A wrapped line goes on below its start, or below its "Given: ". */
static int take_dots(struct log *log)
{
    struct catch2 *state = log->state;
    struct arena *arena = &log->reader->arena;
    if (state->stage != OUTSIDE)
        return 0;
    struct strlist names = {0};
    for (size_t i = 0; i < state->titles.count; i++) {
        const char *title = state->titles.items[i];
        if (i && (*title != ' ' || strlen(state->titles.items[i - 1]) > FULL_LINE))
            names.items[names.count - 1] = unwrap(arena, names.items[names.count - 1], title);
        else
            strlist_push(&names, arena, title + strspn(title, " "));
    }
    state->test_case = names.count ? names.items[0] : "";
    state->sections = "";
    for (size_t i = 1; i < names.count; i++)
        state->sections = arena_printf(arena, "%s%s/", state->sections, names.items[i]);
    return 0;
}

static int take_header(struct log *log)
{
    struct catch2 *state = log->state;
    state->stage = HEADER;
    state->analysed = !text_ends_with(log->text, "mean");
    return 0;
}

static int take_other(struct log *log)
{
    struct catch2 *state = log->state;
    if (state->block.count < MOST_NAME_LINES)
        strlist_push(&state->block, &log->reader->arena, log->text);
    return 0;
}

/* The name's lines come first. Spaces pad its last one, and what follows them is not its own. */
static void gather_name(struct log *log)
{
    struct catch2 *state = log->state;
    struct arena *arena = &log->reader->arena;
    const char *last = log_group(log, "name");
    strlist_push(&state->block, arena, last);
    state->name = "";
    for (size_t i = 0; i < state->block.count; i++) {
        const char *line = state->block.items[i];
        const char *padding = strstr(line, "   ");
        state->name = unwrap(arena, state->name,
                             padding ? arena_strndup(arena, line, (size_t)(padding - line)) : line);
        if (padding)
            break;
    }
    state->block = (struct strlist){0};
    state->line = log->line;
}

static void add_row(struct log *log)
{
    struct catch2 *state = log->state;
    log_add_row(log, state->test_case,
                arena_printf(&log->reader->arena, "%s%s", state->sections, state->name));
    state->block = (struct strlist){0};
    state->stage = NAME;
}

static int put_mean(struct log *log, const char *mean)
{
    add_row(log);
    const char *number = NULL;
    const struct unit unit = log_quantity(&number, log, mean);
    return log_put(log, "mean", number, unit, READER_COMPARED);
}

static int take_counts(struct log *log)
{
    struct catch2 *state = log->state;
    if (state->stage != NAME)
        return take_other(log);
    gather_name(log);
    state->stage = MEAN;
    return state->analysed ? 0 : put_mean(log, log_group(log, "value"));
}

static int take_times(struct log *log)
{
    struct catch2 *state = log->state;
    if (state->stage < MEAN)
        return state->stage == NAME ? log_unread(log) : take_other(log);
    if (state->stage == SPREAD)
        return put_mean(log, state->mean);
    state->mean = log_group(log, "value");
    state->stage = SPREAD;
    return 0;
}

static int take_failure(struct log *log)
{
    const struct catch2 *state = log->state;
    if (state->stage < NAME)
        return 0;
    if (state->stage == NAME)
        gather_name(log);
    add_row(log);
    return log_put_failure(log, "mean", log_group(log, "reason"));
}

static int take_failed_assertion(struct log *log)
{
    struct table *table = log->reader->table;
    table_add_note(table, "%s: an assertion failed in '%s', so benchmarks may be missing",
                   table_source(table), ((const struct catch2 *)log->state)->test_case);
    return 0;
}

#define TIME LOG_NUMBER "\\s+(?:[num]?s|m)"

static int read_console(struct reader *reader)
{
    static const struct log_rule rules[] = {
        {"^(?:-{40,}|={40,})$", take_dashes},
        {"^\\.{40,}$", take_dots},
        {"^benchmark name\\s+samples\\s+iterations", take_header},
        {"(?<![\\d.,])(?<value>" TIME ")\\s+" TIME "\\s+" TIME "$", take_times},
        {"^(?<name>.*?)\\s*(?<!\\S)\\d+\\s+\\d+\\s+(?<value>" TIME ")$", take_counts},
        {"^(?<name>.*?)\\s*Benchmark failed \\((?<reason>.*?)\\)?$", take_failure},
        {": FAILED:$", take_failed_assertion},
        {".", take_other},
        {NULL, check_finished},
    };
    return log_read(reader, rules, &(struct catch2){.test_case = "", .sections = ""});
}

const struct format format_catch2 = {
    .name = "Catch2",
    .text_signs = {"benchmark name  "},
    .read_text = read_console,
};
