/* The line that pyperf prints for each benchmark. */
#include "base/text.h"
#include "results/read/formats/console/log.h"

/* Its kB is 1,024 bytes. */
static int take_mean(struct log *log)
{
    const char *name = log_group(log, "name");
    const char *unit = log_group(log, "unit");
    unit = text_equal(unit, "kB") ? "KiB" : text_equal(unit, "MB") ? "MiB" : unit;
    log_add_row(log, "", *name ? name : "timeit");
    return log_put(log, NULL, log_group(log, "value"), unit_lookup(unit), READER_COMPARED);
}

static int read_means(struct reader *reader)
{
    static const struct log_rule rules[] = {
        {"^(?:(?<name>.+): )?Mean \\+- std dev: " LOG_VALUE " (?:(?<unit>\\w+) )?\\+- ", take_mean},
        {"Mean \\+- std dev", log_unread},
        {0},
    };
    return log_read(reader, rules, NULL);
}

const struct format format_pyperf = {
    .name = "pyperf",
    .text_signs = {"Mean +- std dev: "},
    .read_text = read_means,
    .program = "pyperf",
    .json_keys = {"\"runs\""},
};
