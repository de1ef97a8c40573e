/* nanobench's Markdown tables. The last heading is the title, and the last cell a name. */
#include <string.h>

#include "base/text.h"
#include "results/read/formats/console/log.h"

struct nanobench {
    struct strlist header;
    size_t time; /* the column "ns/op", or whatever the units of time and work are */
};

static int take_header(struct log *log)
{
    struct nanobench *state = log->state;
    const struct strlist header = log_cells(log, log->text, "|");
    *state = (struct nanobench){0};
    for (size_t i = 0; i < header.count && !state->header.count; i++)
        if (text_equal(unit_lookup(header.items[i]).base, "ns"))
            *state = (struct nanobench){header, i};
    return 0;
}

static int take_row(struct log *log)
{
    const struct nanobench *state = log->state;
    const struct strlist cells = log_cells(log, log->text, "|");
    if (!state->header.count || cells.count < state->header.count)
        return log_unread(log);
    const char *title = state->header.items[state->header.count - 1];
    log_add_row(log, text_equal(title, "benchmark") ? "" : title, log_group(log, "name"));
    if (*log_group(log, "failed"))
        return log_put_failure(log, "elapsed", log_group(log, "remark"));
    int rc = log_put(log, "elapsed", cells.items[state->time],
                     unit_lookup(state->header.items[state->time]), READER_COMPARED);
    for (size_t i = 0; rc == 0 && i + 1 < state->header.count; i++)
        if (text_starts_with(state->header.items[i], "ins/"))
            rc = log_put(log, "instructions", cells.items[i], unit_lookup("instructions"),
                         READER_CARRIED);
    return rc;
}

static int read_tables(struct reader *reader)
{
    static const struct log_rule rules[] = {
        {"^\\s*\\|.*\\|\\s+err% \\|", take_header},
        {"^\\s*\\|[^`]*\\|\\s+(?:(?<failed>:boom:) |:wavy_dash: )?`(?<name>(?:[^`]|``)*)`"
         "(?: \\((?<remark>.*)\\))?$",
         take_row},
        {"^\\s*\\|.*\\d% \\|", log_unread},
        {0},
    };
    return log_read(reader, rules, &(struct nanobench){0});
}

const struct format format_nanobench = {
    .name = "nanobench",
    .text_signs = {" err% |"},
    .read_text = read_tables,
    .program = "nanobench",
    .json_keys = {"\"median(elapsed)\"", "\"complexityN\""},
    .csv_columns = {"elapsed", "batch", "error %"},
};
