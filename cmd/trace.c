#include "jobs/trace/trace.h"

#include <string.h>

#include "base/fs.h"
#include "base/text.h"
#include "cmd/chosen_tests.h"
#include "jobs/sweep/run.h"
#include "jobs/trace/report/report.h"

struct trace_args {
    const char *collect, *inputs, *drain, *without;
};

static const char *const collect_modes[] = {"all", "summary", NULL};

/* Each list is in the order of its enum's values or bits. */
static const char *const drains[] = {"during", "dram", "after", NULL};
static const char *const inputs[] = {"first", "middle", "last", "all", NULL};
static const char *const features[] = {"zones", "software-counters", "dprint", "hardware-counters",
                                       NULL};

static int choose(unsigned *out, struct arena *arena, const char *flag, const char *word,
                  const char *const *choices, struct error *err)
{
    struct strlist known = {0};
    for (unsigned i = 0; choices[i]; i++) {
        if (text_equal(word, choices[i])) {
            *out = i;
            return 0;
        }
        strlist_push(&known, arena, choices[i]);
    }
    return usage_error(err, &cmd_trace, "--%s takes %s; not '%s'", flag,
                       strlist_join(&known, arena, ", "), word);
}

static int choose_several(unsigned *bits, struct arena *arena, const char *flag, const char *text,
                          const char *const *choices, struct error *err)
{
    struct strlist words = {0};
    if (text)
        strlist_split(&words, arena, text, ",");
    if (text && !words.count)
        strlist_push(&words, arena, text);
    for (size_t i = 0; i < words.count; i++) {
        unsigned index = 0;
        if (choose(&index, arena, flag, words.items[i], choices, err) < 0)
            return ERR_INPUT;
        *bits |= 1U << index;
    }
    return 0;
}

static int read_collect(struct trace_options *options, const char *text, struct error *err)
{
    static const char prefix[] = "every:";
    uint64_t every = 0;
    options->collector.summary = text_equal(text, "summary");
    if (!text || options->collector.summary || text_equal(text, "all"))
        return 0;
    if (!text_starts_with(text, prefix) || !text_to_unsigned(&every, text + strlen(prefix)) ||
        !every || every > UINT32_MAX)
        return usage_error(err, &cmd_trace,
                           "--collect takes all, summary or every:N, with N from 1; not '%s'",
                           text);
    options->every = (uint32_t)every;
    return 0;
}

static int read_options(struct trace_options *options, struct args *args, struct error *err)
{
    const struct trace_args *own = args->own;
    struct arena *arena = &args->arena;
    struct settings flags = settings_default();
    unsigned drain = DRAIN_DURING;
    int rc = args_apply(args, &flags, err);
    if (rc == 0 && flags.rule.run_types.count > 1)
        return usage_error(err, &cmd_trace, "a trace has one run type");
    if (rc == 0)
        rc = read_collect(options, own->collect, err);
    if (rc == 0)
        rc = choose_several(&options->inputs, arena, "input", own->inputs, inputs, err);
    if (rc == 0)
        rc = choose_several(&options->without, arena, "without", own->without, features, err);
    if (rc == 0 && own->drain)
        rc = choose(&drain, arena, "drain", own->drain, drains, err);
    options->collector.drain = (enum drain)drain;
    return rc;
}

static void print_line(void *console, const struct collected *line)
{
    struct buffer text = {0};
    trace_put_print(&text, line);
    console_remark(console, &text);
}

static int publish(const struct model_trace *trace, const char *path, struct console *console,
                   struct error *err)
{
    struct buffer text = {0};
    trace_chrome(&text, trace);
    const int rc = fs_write(path, text.data, text.size, 0, err);
    buffer_free(&text);
    if (rc < 0)
        return rc;
    trace_terminal(&text, trace, path, console->colour_out);
    console_result(console, &text);
    console_json(console, trace_json(trace, path));
    return 0;
}

static int open_test(struct experiment **out, struct workspace *workspace, struct args *args,
                     struct error *err)
{
    if (!repo_root(workspace->repo))
        return error_set(err, ERR_INPUT, "a bare repository has none", "run it in a checkout",
                         "cannot trace the working tree");
    struct strlist commits = {0};
    const int rc = sweep_run_definitions(&commits, workspace, err);
    return rc < 0 ? rc : chosen_tests_open_one(out, workspace, &cmd_trace, args, &commits, err);
}

static int trace_in(struct workspace *workspace, struct args *args,
                    const struct trace_options *options, struct console *console, struct error *err)
{
    struct experiment *experiment = NULL;
    int rc = open_test(&experiment, workspace, args, err);
    if (rc != 0)
        return rc;

    struct model_trace trace = {0};
    struct strlist notes = {0};
    const char *path = NULL;
    rc = trace_record(&trace, &path, experiment, options, args->out_dir, err);
    chosen_tests_release(experiment, args);
    if (trace.caveat)
        strlist_push(&notes, &args->arena, trace.caveat);
    trace_losses(&notes, &args->arena, &trace);
    console_notes(console, &notes);
    if (rc == 0)
        rc = publish(&trace, path, console, err);
    model_trace_free(&trace);
    return rc;
}

static int run_trace(struct args *args, struct console *console, struct error *err)
{
    struct trace_options options = {.collector = {.print = print_line, .context = console}};
    if (read_options(&options, args, err) < 0)
        return ERR_INPUT;
    struct workspace workspace;
    int rc = workspace_open(&workspace, ".", &console->observer, err);
    if (rc == 0)
        rc = trace_in(&workspace, args, &options, console, err);
    workspace_close(&workspace);
    return rc;
}

static const struct option_spec run_options[] = {
    {OPTION_FILTER, .help = "the variant; of several, the first is traced"},
    {.name = "run-type",
     .value_name = "TYPE",
     .setting = "run_types",
     .help = "default: L1_TO_L1, or else the sweep's first"},
    {.name = "speed-of-light",
     .setting = "speed_of_light",
     .help = "build with the sweep's parameters as constants"},
    {OPTION_ON_MODEL},
    {OPTION_ARCH, .help = "as <arch>"},
    {OPTION_TIMEOUT, .help = "stop a build or run that takes longer, such as 1m"},
    {0},
};

static const struct option_spec record_options[] = {
    {.name = "collect",
     .value_name = "MODE",
     OPTION_OWN(trace_args, collect),
     .choices = collect_modes,
     .help = "software counters' values: all (default), every:N or summary"},
    {.name = "input",
     .value_name = "A,B",
     OPTION_OWN(trace_args, inputs),
     .choices = inputs,
     .help = "follow these inputs: first, middle (default), last, all"},
    {.name = "drain",
     .value_name = "WHEN",
     OPTION_OWN(trace_args, drain),
     .choices = drains,
     .help = "empty L1 during the run (default), only into dram, or after it"},
    {.name = "without",
     .value_name = "A,B",
     OPTION_OWN(trace_args, without),
     .choices = features,
     .help = "leave out zones, software-counters, hardware-counters, dprint"},
    {0},
};

static const struct option_group run_group = {"What to run", run_options};
static const struct option_group record_group = {"What to record", record_options};

static const struct option_group *const groups[] = {&run_group, &record_group, &options_output,
                                                    NULL};

const struct command cmd_trace = {
    .name = "trace",
    .summary = "record one run on the model as a timeline, for Perfetto or Tracy",
    .usage = "trace [<arch>] <test> [-k FILTER]",
    .details = "It builds the working tree with zones, software counters and DPRINT on, and "
               "writes\n<test>.trace.json in the Chrome trace format, with 1 us for each model "
               "cycle.\nExit status: 0 a trace, whatever it lost to an overflow; 2 a failed build "
               "or run.",
    .groups = groups,
    .own_size = sizeof(struct trace_args),
    .run = run_trace,
};
