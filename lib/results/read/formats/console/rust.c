/* The text of `cargo bench` under criterion and under libtest, Rust's own harness. */
#include <string.h>

#include "base/text.h"
#include "base/utf8.h"
#include "results/read/formats/console/log.h"

/* Cargo's line on stderr. The hash in the executable's name changes from build to build. */
#define RUNNING "^\\s*Running (?:.*\\()?\\S*/deps/(?<name>\\S+)-[0-9a-f]{16}\\b"
#define ESTIMATE "\\[\\s*\\S+\\s+\\S+\\s+(?<value>" LOG_NUMBER "\\s+\\S+)\\s+\\S+\\s+\\S+\\]"

static int take_executable(struct log *log)
{
    origins_set_trait(&log->reader->origins, &log->reader->arena, "executable",
                      log_group(log, "name"));
    return 0;
}

static int put_estimate(struct log *log)
{
    const char *number = NULL;
    const struct unit unit = log_quantity(&number, log, log_group(log, "value"));
    return log_put(log, NULL, number, unit, unit.known ? READER_COMPARED : READER_UNDIRECTED);
}

/* A long name has a line of its own. A measurement other than time is a cost as well. */
static int take_time(struct log *log)
{
    const char *name = log_group(log, "name");
    log_add_row(log, "", *name ? name : text_trim(arena_strdup(&log->reader->arena, log->before)));
    const char *number = NULL;
    const struct unit unit = log_quantity(&number, log, log_group(log, "value"));
    return log_put(log, NULL, number, unit, READER_COMPARED);
}

static int refuse_failure(struct log *log)
{
    return reader_fail(log->reader, log->line,
                       "its results are not complete; fix the failure and measure again",
                       "the run failed: %.*s", UTF8_CUT(log->text, 200));
}

static int read_criterion(struct reader *reader)
{
    static const struct log_rule rules[] = {
        {"^\\s*(?:time|thrpt):\\s+\\[\\S+%", NULL}, /* the change since its own last run */
        {"^(?<name>.*\\s)?time:\\s+" ESTIMATE, take_time},
        {"^\\s*thrpt:\\s+" ESTIMATE, put_estimate},
        {"(?:time|thrpt):\\s+\\[", log_unread},
        {RUNNING, take_executable},
        {"^error: bench failed", refuse_failure},
        {0},
    };
    return log_read(reader, rules, NULL);
}

const struct format format_criterion = {
    .name = "criterion",
    .text_signs = {"time:   [", "time: [", "time:\t["},
    .read_text = read_criterion,
    .program = "criterion",
    .json_keys = {"\"benchmark-complete\"", "\"full_id\""},
    .csv_columns = {"sample_measured_value", "iteration_count", "group"},
};

struct libtest {
    const char *name; /* of the test whose outcome is awaited; what it prints comes between */
    size_t open_line; /* of "running 3 tests", until its "test result:" */
};

static const char *take_name(struct log *log)
{
    struct libtest *state = log->state;
    const char *name = log_group(log, "name");
    if (!*name)
        name = state->name;
    state->name = NULL;
    return name;
}

static int take_bench(struct log *log)
{
    const char *name = take_name(log);
    if (!name)
        return log_unread(log);
    log_add_row(log, "", name);
    const char *written = log_group(log, "unit");
    const struct unit unit = unit_lookup(written);
    const int rc = log_put(log, text_equal(unit.base, "ns") ? "ns/iter" : written,
                           log_group(log, "value"), unit, READER_COMPARED);
    /* It is rounded to a whole number, so a tiny change in time may take it from 10 to 9. */
    return rc < 0
               ? rc
               : log_put(log, "MB/s", log_group(log, "rate"), unit_lookup("MB/s"), READER_CARRIED);
}

static int take_failed(struct log *log)
{
    const char *name = take_name(log);
    if (!name)
        return 0;
    log_add_row(log, "", name);
    return log_put_failure(log, "ns/iter", "");
}

static int take_test(struct log *log)
{
    ((struct libtest *)log->state)->name = log_group(log, "name");
    return 0;
}

static int check_finished(struct log *log)
{
    const struct libtest *state = log->state;
    return state->open_line ? log_cut_off(log, state->open_line) : 0;
}

static int take_start(struct log *log)
{
    const int rc = check_finished(log);
    *(struct libtest *)log->state = (struct libtest){.open_line = log->line};
    return rc;
}

static int take_end(struct log *log)
{
    *(struct libtest *)log->state = (struct libtest){0};
    return 0;
}

#define TEST "^\\s*test\\s+(?<name>.*?\\S)\\s+\\.\\.\\."

static int read_libtest(struct reader *reader)
{
    static const struct log_rule rules[] = {
        {"(?:" TEST ".*?)?bench:\\s+" LOG_VALUE "\\s+(?<unit>\\S+)\\s+\\(\\+/-\\s+\\S+\\)"
         "(?:\\s+=\\s+(?<rate>\\d+)\\s+MB/s)?",
         take_bench},
        {"(?:^|\\.\\.\\.\\s+)bench:", log_unread},
        {"(?:" TEST "\\s+|^)FAILED$", take_failed},
        {TEST, take_test},
        {"^\\s*running \\d+ tests?$", take_start},
        {"^\\s*test result: ", take_end},
        {RUNNING, take_executable},
        {NULL, check_finished},
    };
    return log_read(reader, rules, &(struct libtest){0});
}

const struct format format_libtest = {
    .name = "libtest",
    .text_signs = {" (+/- "},
    .read_text = read_libtest,
};
