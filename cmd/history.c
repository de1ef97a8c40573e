#include "base/clock.h"
#include "base/fs.h"
#include "base/process.h"
#include "base/text.h"
#include "cmd/chosen_tests.h"
#include "cmd/executor.h"
#include "jobs/history/archive.h"
#include "jobs/history/cached.h"
#include "jobs/history/report/files.h"
#include "jobs/history/report/text.h"
#include "jobs/history/report/wording.h"
#include "jobs/history/span.h"
#include "jobs/history/stored.h"
#include "report/publish/step_summary.h"

struct history_args {
    const char *range;
    const char *results;
    bool since_last;
    bool cached;
};

/* One use of the command on commits. The arrays have an item for each test. */
struct call {
    struct args *args;
    struct console *console;
    struct workspace workspace;
    struct span span;
    struct executor *executor;
    struct history *histories;
    struct range *ranges;
    struct nightly_run *nightly_runs; /* NULL without --since-last */
    size_t count;
};

/* `dir` holds the reports, unless it is NULL. */
static void show(const struct history *histories, size_t count, const char *dir, struct args *args,
                 struct console *console)
{
    const char *report = dir ? history_main_file(&args->arena, dir) : NULL;
    struct buffer text = {0};
    history_markdown(&text, histories, count);
    step_summary_append(buffer_text(&text), &console->observer);
    buffer_clear(&text);
    for (size_t i = 0; i < count; i++) {
        console_notes(console, &histories[i].notes);
        buffer_puts(&text, i ? "\n" : "");
        history_terminal(&text, &histories[i], i + 1 == count ? report : NULL, console->colour_out);
    }
    console_result(console, &text);
}

static int conclude(const struct history *histories, size_t count, const char *dir,
                    struct args *args, struct console *console)
{
    const char *verdict = history_verdict(histories, count);
    if (args->json)
        console_json(console, history_json(histories, count,
                                           dir ? history_main_file(&args->arena, dir) : NULL));
    if (text_equal(verdict, "error"))
        return EXIT_NO_VERDICT;
    return text_equal(verdict, "pass") ? EXIT_PASS : EXIT_FINDING;
}

static bool is_given(const struct args *args, const struct option_group *group, const char *name)
{
    for (const struct option_spec *option = group->options; option->name; option++)
        if (text_equal(option->name, name))
            return args_given(args, option);
    return false;
}

/* What the command line has a test measure makes it another test. An edit of its configuration
 * does not, so that the nights go on. */
static const char *typed_kind(struct args *args, const struct settings *test)
{
    struct strlist typed = {0};
    struct arena *arena = &args->arena;
    const struct {
        const struct option_group *group;
        const char *flag;
        const char *value;
    } flags[] = {{&options_command, "run", test->run},
                 {&options_command, "build", test->build},
                 {&options_command, "paths", strlist_join(&test->paths, arena, ",")},
                 {&options_command, "time", ""},
                 {&options_reading, "parse", test->read.parse},
                 {&options_reading, "jq", test->read.jq},
                 {&options_reading, "lenient", ""},
                 {&options_reading, "metric", strlist_join(&test->read.metrics, arena, ",")}};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (is_given(args, flags[i].group, flags[i].flag))
            strlist_pushf(&typed, arena, "--%s=%s", flags[i].flag,
                          flags[i].value ? flags[i].value : "");
    strlist_extend(&typed, arena, &args->rest);
    struct digest digest = {0};
    digest_add_list(&digest, &typed);
    return typed.count ? arena_printf(arena, "-%.12s", digest_hex(digest).text) : "";
}

static int open_ranges(struct call *call, struct error *err)
{
    const struct history_args *own = call->args->own;
    struct workspace *workspace = &call->workspace;
    struct arena *arena = &workspace->arena;
    struct strlist commits = {0};
    struct strlist ends = {0};
    struct chosen_tests chosen;
    int rc = span_parse(&call->span, workspace, own->range, err);
    if (rc == 0 && own->range && !own->since_last)
        rc = span_commits(&commits, &call->span, workspace, false, err);
    if (rc < 0)
        return rc;
    /* Unnamed tests are those of the tip, however late they were added. */
    const struct strlist *words = &call->args->words;
    if (commits.count && words->count && !driver_is_arch(words->items[words->count - 1]))
        strlist_push(&ends, arena, commits.items[0]);
    strlist_push(&ends, arena, call->span.tip.id);
    if ((rc = executor_open(&call->executor, workspace, &cmd_history, call->args, &ends, err)) <
            0 ||
        (rc = chosen_tests_open(&chosen, workspace, &cmd_history, call->args, &ends, err)) < 0)
        return rc;

    call->executor = own->cached ? stored_executor() : call->executor;
    call->count = chosen.count;
    call->histories = arena_alloc(arena, chosen.count, sizeof *call->histories);
    call->ranges = arena_alloc(arena, chosen.count, sizeof *call->ranges);
    call->nightly_runs =
        own->since_last ? arena_alloc(arena, chosen.count, sizeof *call->nightly_runs) : NULL;
    for (size_t i = 0; rc == 0 && i < chosen.count; i++) {
        struct range *range = &call->ranges[i];
        *range = (struct range){.experiment = chosen.experiments[i],
                                .executor = call->executor,
                                .refresh_since = call->args->refresh ? clock_wall() : 0};
        if (call->nightly_runs) {
            rc = span_since_last(&call->nightly_runs[i], &call->span, range->experiment,
                                 typed_kind(call->args, &range->experiment->settings), err);
            commits = call->nightly_runs[i].commits;
            range->earlier = call->nightly_runs[i].earlier;
        } else if (!own->range) {
            commits = (struct strlist){0};
            rc = cached_commits(&commits, range->experiment, &call->span.tip, err);
        }
        if (rc == 0)
            rc = range_open(range, &call->histories[i], &commits, err);
    }
    return rc;
}

static int show_plans(struct call *call, struct error *err)
{
    struct console *console = call->console;
    const bool dry_run = call->args->dry_run;
    for (size_t i = 0; i < call->count; i++) {
        const int rc = range_count_planned(&call->ranges[i], err);
        if (rc < 0)
            return rc;
        struct buffer text = {0};
        if (dry_run || call->histories[i].entry_count > 1)
            history_terminal_plan(&text, &call->histories[i],
                                  dry_run ? console->colour_out : console->colour_err);
        (dry_run ? console_result : console_remark)(console, &text);
    }
    if (dry_run)
        console_json(console, history_json_dry_run(call->histories, call->count));
    return 0;
}

/* One test's failure does not keep the others from their verdicts. */
static int measure_ranges(struct call *call, struct error *err)
{
    const struct history_args *own = call->args->own;
    int rc =
        call->executor->remote && !own->cached ? range_submit(call->ranges, call->count, err) : 0;
    for (size_t i = 0; rc == 0 && i < call->count; i++) {
        struct history *history = &call->histories[i];
        rc = own->cached ? cached_conclude(&call->ranges[i], err)
                         : span_measure(&call->ranges[i],
                                        call->nightly_runs ? &call->nightly_runs[i] : NULL, err);
        chosen_tests_release(history->experiment, call->args);
        if (rc < 0 && call->count > 1 && !process_interrupted()) {
            console_error(call->console, err);
            history->no_verdict = arena_strdup(&history->arena, err->what);
            history_finish(history);
            rc = 0;
        }
    }
    return rc;
}

static bool is_idle(const struct call *call)
{
    for (size_t i = 0; i < call->count; i++)
        if (!call->nightly_runs || !call->nightly_runs[i].idle)
            return false;
    return true;
}

/* A failure may come after some of the night is on record. The same command would then pass over
 * that part, so a regression is not held back for it. */
static int record_night(struct call *call, const char *dir, struct error *err)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && call->nightly_runs && i < call->count; i++)
        rc = span_finish_night(&call->nightly_runs[i], &call->ranges[i],
                               history_verdict(&call->histories[i], 1),
                               history_main_file(&call->args->arena, dir), err);
    if (rc == 0 || !text_equal(history_verdict(call->histories, call->count), "regression"))
        return rc;
    observer_note(&call->console->observer, "%s: %s; the next night may report this again",
                  err->what, err->cause);
    return 0;
}

static int walk_commits(struct call *call, struct error *err)
{
    struct args *args = call->args;
    const struct history_args *own = args->own;
    int rc = open_ranges(call, err);
    if (rc == 0 && !own->cached)
        rc = show_plans(call, err);
    if (rc < 0 || args->dry_run)
        return rc;
    const char *dir = args->out_dir
                          ? fs_absolute(&args->arena, args->out_dir)
                          : history_default_dir(&args->arena, call->histories, call->count);
    const bool keeps_reports = is_idle(call) && history_is_written(&args->arena, dir);
    /* Found out now, not after a night of measuring. */
    rc = fs_make_dirs(dir, err);
    if (rc == 0 && !keeps_reports)
        rc = history_clear(dir, err);
    if (rc == 0)
        rc = measure_ranges(call, err);
    if (rc == 0 && !keeps_reports)
        rc = history_write(dir, call->histories, call->count, err);
    if (rc == 0)
        show(call->histories, call->count, dir, args, call->console);
    if (rc == 0)
        rc = record_night(call, dir, err);
    return rc < 0 ? rc : conclude(call->histories, call->count, dir, args, call->console);
}

static int run_on_commits(struct args *args, struct console *console, struct error *err)
{
    struct call call = {.args = args, .console = console};
    int rc = workspace_open(&call.workspace, ".", &console->observer, err);
    if (rc == 0)
        rc = walk_commits(&call, err);
    for (size_t i = 0; i < call.count; i++) {
        range_close(&call.ranges[i]);
        history_free(&call.histories[i]);
    }
    executor_close(call.executor);
    workspace_close(&call.workspace);
    return rc;
}

/* The first flag that makes sense only where commits are measured, or NULL. */
static const char *measuring_flag(const struct args *args)
{
    static const struct option_group *const unused[] = {&options_accepting, &options_measuring,
                                                        &options_command, &options_executor};
    for (size_t i = 0; i < COUNT_OF(unused); i++)
        for (const struct option_spec *option = unused[i]->options; option->name; option++)
            if (args_given(args, option) && !text_equal(option->name, "arch"))
                return option->name;
    const struct history_args *own = args->own;
    if (own->cached)
        return "cached";
    if (own->range || own->since_last)
        return own->range ? "range" : "since-last";
    if (args->all || args->dry_run)
        return args->all ? "all" : "dry-run";
    return NULL;
}

static int run_on_archive(const char *archive, struct args *args, struct console *console,
                          struct error *err)
{
    if (measuring_flag(args))
        return usage_error(err, &cmd_history, "--results measures nothing, so it takes no --%s",
                           measuring_flag(args));
    if (args->words.count || args->rest.count)
        return usage_error(err, &cmd_history, "--results takes one folder and no test, not '%s'",
                           (args->words.count ? args->words : args->rest).items[0]);
    struct settings settings;
    int rc = args_nearby_settings(&settings, args, err);
    if (rc < 0)
        return rc;
    const char *dir = args->out_dir ? fs_absolute(&args->arena, args->out_dir) : NULL;
    struct history history;
    rc = history_of_archive(&history, &settings, archive, &console->observer, err);
    if (rc == 0 && dir)
        rc = history_write(dir, &history, 1, err);
    if (rc == 0) {
        show(&history, 1, dir, args, console);
        rc = conclude(&history, 1, dir, args, console);
    }
    history_free(&history);
    return rc;
}

/* The first flag that is about measuring anew, or NULL. */
static const char *renewing_flag(const struct args *args)
{
    const struct history_args *own = args->own;
    for (const struct option_spec *option = options_executor.options; option->name; option++)
        if (args_given(args, option))
            return option->name;
    if (own->since_last)
        return "since-last";
    if (args->refresh || args->dry_run)
        return args->refresh ? "refresh" : "dry-run";
    return NULL;
}

static int run_history(struct args *args, struct console *console, struct error *err)
{
    const struct history_args *own = args->own;
    if (!own->range && !own->results && !own->since_last && !own->cached)
        return usage_error(err, &cmd_history,
                           "history needs --range A..B, --since-last, --cached or --results DIR");
    if (own->cached && renewing_flag(args))
        return usage_error(err, &cmd_history, "--cached measures nothing, so it takes no --%s",
                           renewing_flag(args));
    /* An earlier verdict must not outlive a night that ends without one, but an idle night keeps
     * it. */
    const bool clears = args->out_dir && !args->dry_run;
    int rc = clears && !own->since_last ? history_clear(args->out_dir, err) : 0;
    if (rc == 0)
        rc = own->results ? run_on_archive(own->results, args, console, err)
                          : run_on_commits(args, console, err);
    struct error lesser;
    if (rc < 0 && clears)
        history_clear(args->out_dir, &lesser);
    return rc;
}

static const struct option_spec own_options[] = {
    {.name = "range",
     .value_name = "A..B",
     .own = true,
     .offset = offsetof(struct history_args, range),
     .help = "the first-parent commits up to B (HEAD), with A as the first baseline"},
    {.name = "since-last",
     .own = true,
     .offset = offsetof(struct history_args, since_last),
     .help = "go on from the last finished night; the first one starts from A"},
    {.name = "cached",
     .own = true,
     .offset = offsetof(struct history_args, cached),
     .help = "measure nothing: show what the store holds, from any machine"},
    {.name = "results",
     .value_name = "DIR",
     .own = true,
     .offset = offsetof(struct history_args, results),
     .help = "measure nothing: each entry of DIR, in name order, is one night"},
    {.name = "all", .offset = offsetof(struct args, all), .help = "every test, in one report"},
    {.name = "dry-run",
     .offset = offsetof(struct args, dry_run),
     .help = "show how much would be measured"},
    {0},
};

static const struct option_group own_group = {"Which history", own_options};

static const struct option_group *const groups[] = {
    &own_group,         &options_rule,     &options_accepting,
    &options_measuring, &options_executor, &options_command,
    &options_reading,   &options_output,   NULL};

const struct command cmd_history = {
    .name = "history",
    .summary = "find the commits or nights at which results changed",
    .usage = "history [<arch>] (<test>... | --all) --range A..B [--since-last] [-- ARGS]\n"
             "history [<arch>] (<test>... | --all) --cached [--range A..B]\n"
             "history --results DIR",
    .details = "A commit that does not build or run is a gap. With --results, report files are\n"
               "written only with --out-dir.\n"
               "Exit status: 0 no regression, 1 a regression in the range, 2 no verdict.",
    .groups = groups,
    .own_size = sizeof(struct history_args),
    .takes_rest = true,
    .run = run_history,
};
