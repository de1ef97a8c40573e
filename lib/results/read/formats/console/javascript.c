/* The text of benchmark.js and of `vitest bench`. */
#include <string.h>

#include "base/dictionary.h"
#include "base/text.h"
#include "results/read/formats/console/log.h"

static int take_cycle(struct log *log)
{
    log_add_row(log, "", log_group(log, "name"));
    return log_put(log, "ops/sec", log_group(log, "value"), unit_lookup("ops/s"), READER_COMPARED);
}

static int read_benchmark_js(struct reader *reader)
{
    static const struct log_rule rules[] = {
        {"^(?<name>.*\\S)\\s+x\\s+" LOG_VALUE "\\s+ops/sec\\s.*\\(\\d+ runs? sampled\\)",
         take_cycle},
        {"\\sops/sec\\b", log_unread},
        {0},
    };
    return log_read(reader, rules, NULL);
}

const struct format format_benchmark_js = {
    .name = "benchmark.js",
    .text_signs = {" sampled)"},
    .read_text = read_benchmark_js,
};

enum { DEEPEST_SUITE = 32 };

/* Version 3 heads a table with "file > suite". Those before it indent a line for each. */
struct vitest {
    struct {
        size_t indent;
        const char *name;
    } headings[DEEPEST_SUITE];
    size_t depth;
    const char *summary;    /* the suite that the summary is at */
    struct dictionary rows; /* a file's own table may be printed twice */
};

static int take_heading(struct log *log)
{
    struct vitest *state = log->state;
    const size_t indent = strspn(log->text, " \t");
    while (state->depth &&
           (state->depth == DEEPEST_SUITE || state->headings[state->depth - 1].indent >= indent))
        state->depth--;
    state->headings[state->depth].indent = indent;
    state->headings[state->depth++].name = log_group(log, "name");
    return 0;
}

/* `path` is "file > suite > name". */
static void add_row(struct log *log, const char *path)
{
    const char *split = strstr(path, " > ");
    log_add_row(log, split ? arena_strndup(&log->reader->arena, path, (size_t)(split - path)) : "",
                split ? split + strlen(" > ") : path);
}

/* The times have four decimals of a millisecond, so the mean is taken from the rate. */
static int take_row(struct log *log)
{
    struct vitest *state = log->state;
    struct arena *arena = &log->reader->arena;
    struct strlist names = {0};
    for (size_t i = 0; i < state->depth; i++)
        strlist_push(&names, arena, state->headings[i].name);
    strlist_push(&names, arena, log_group(log, "name"));
    const char *path = strlist_join(&names, arena, " > ");
    const size_t known = state->rows.texts.count;
    if (dictionary_add(&state->rows, arena, arena_printf(arena, "%s\n%s", path, log->text)) < known)
        return 0;

    add_row(log, path);
    const char *hz = log_group(log, "value");
    struct value rate;
    int rc = reader_number(&rate, NULL, log->reader, log->line, "hz", hz, MARK_POINT);
    if (rc == 0)
        rc = log_put(log, "mean",
                     rate.number > 0 ? arena_printf(arena, "%.9e", 1e3 / rate.number) : "nan",
                     unit_lookup("ms"), READER_COMPARED);
    return rc < 0 ? rc : log_put(log, "hz", hz, unit_lookup("Hz"), READER_CARRIED);
}

static int take_summary(struct log *log)
{
    ((struct vitest *)log->state)->summary = log_group(log, "name");
    return 0;
}

/* Nothing else tells that a benchmark threw, and its suite's table may be left out. */
static int take_failure(struct log *log)
{
    const struct vitest *state = log->state;
    add_row(log,
            arena_printf(&log->reader->arena, "%s > %s", state->summary, log_group(log, "name")));
    return log_put_failure(log, "mean", "vitest has no time for it");
}

static int read_vitest(struct reader *reader)
{
    static const struct log_rule rules[] = {
        {"^\\s*[·✓]\\s+(?<name>.*?\\S)\\s+" LOG_VALUE "(?:\\s+" LOG_NUMBER "){7}\\s+±\\S+%\\s+\\d+",
         take_row},
        {"^\\s*·.*\\d\\.\\d{4}", log_unread},
        {"^\\s*[✓❯×]\\s+(?<name>.*?)(?: \\(\\d+[^)]*\\))?(?: \\d+ms)?$", take_heading},
        {"^\\s+NaNx faster than (?<name>.+)", take_failure},
        {"^  \\S.*? - (?<name>\\S+\\.[cm]?[jt]sx?(?: > .*)?)$", take_summary},
        {0},
    };
    return log_read(reader, rules, &(struct vitest){.summary = ""});
}

const struct format format_vitest = {
    .name = "vitest",
    .text_signs = {" p995 ", "NaNx faster than "},
    .read_text = read_vitest,
    .program = "vitest",
    .json_keys = {"\"filepath\""},
};
