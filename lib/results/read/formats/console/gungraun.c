/* gungraun, which was iai-callgrind, and iai before it: Valgrind's counts under each name. */
#include "base/text.h"
#include "results/read/formats/console/log.h"

struct gungraun {
    const char *name; /* that has no row yet */
};

static int take_name(struct log *log)
{
    ((struct gungraun *)log->state)->name = log_group(log, "name");
    return 0;
}

/* More hits in a cache are neither better nor worse, so only totals are compared. Where each
 * thread has its counts, their sum comes last. */
static int take_count(struct log *log)
{
    static const char *const compared[][2] = {{"Instructions", "instructions"},
                                              {"Estimated Cycles", "cycles"},
                                              {"Total bytes", "B"},
                                              {"Total blocks", "allocs"},
                                              {"Errors", "errors"}};
    struct gungraun *state = log->state;
    if (state->name)
        log_add_row(log, "", state->name);
    state->name = NULL;
    const char *metric = log_group(log, "metric");
    const char *unit = "";
    for (size_t i = 0; i < COUNT_OF(compared); i++)
        if (text_equal(metric, compared[i][0]))
            unit = compared[i][1];
    return log_put(log, metric, log_group(log, "value"), unit_lookup(unit),
                   *unit ? READER_COMPARED : READER_CARRIED);
}

static int take_iai_start(struct log *log)
{
    ((struct gungraun *)log->state)->name = log->before;
    return take_count(log);
}

static int take_iai_count(struct log *log)
{
    ((struct gungraun *)log->state)->name = NULL;
    return take_count(log);
}

#define IAI_COUNT ":\\s+(?<value>\\d+)(?:\\s+\\(.*\\))?$"

static int read_counts(struct reader *reader)
{
    /* A name is a path, perhaps an id, and after a colon the arguments, which may change. */
    static const struct log_rule rules[] = {
        {"^\\s+(?<metric>\\w[^:]*):\\s+" LOG_VALUE "\\|", take_count},
        {"^\\s+(?<metric>Instructions)" IAI_COUNT, take_iai_start},
        {"^\\s+(?<metric>(?:L1|L2|RAM) Accesses|Estimated Cycles)" IAI_COUNT, take_iai_count},
        {"^(?<name>\\w+(?:::\\w+){2,}(?: \\w+(?=:|$))?)", take_name},
        {0},
    };
    return log_read(reader, rules, &(struct gungraun){0});
}

const struct format format_gungraun = {
    .name = "gungraun",
    .text_signs = {"  Estimated Cycles:", "|N/A  ", "(No change)", "%) ["},
    .read_text = read_counts,
    .program = "gungraun",
    .json_keys = {"\"benchmark_exe\""},
};
