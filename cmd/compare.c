#include "cmd/compare.h"

#include <stdlib.h>

#include "base/fs.h"
#include "base/process.h"
#include "base/text.h"
#include "cmd/chosen_tests.h"
#include "cmd/executor.h"
#include "jobs/merge/shard.h"
#include "jobs/sweep/review.h"
#include "measure/accept.h"
#include "measure/caveats.h"
#include "measure/explain.h"
#include "measure/placement.h"
#include "measure/refs.h"
#include "measure/worktrees.h"
#include "report/comparison/files.h"
#include "report/comparison/json.h"
#include "report/comparison/summary.h"
#include "report/comparison/terminal.h"
#include "report/comparison/text.h"
#include "report/publish/step_summary.h"
#include "report/publish/summary_file.h"

/* One use of the command. */
struct call {
    struct args *args;
    struct console *console;
    struct workspace workspace;
    struct subject sides[SIDE_COUNT];
    struct executor *executor;
    bool several;         /* each test gets its own folder, and a summary follows */
    struct strlist tests; /* the names of all that are compared */
    struct summary summary;
    struct summary_file summary_file;
};

/* A brief comparison waits for no point that cannot change its verdict. Any still can, if an
 * acceptance, the check for placement or a merge of shards may clear the regression. */
static int limit_brief(struct experiment *experiment, const struct subject sides[SIDE_COUNT],
                       struct error *err)
{
    struct settings *settings = &experiment->settings;
    bool may_accept = true;
    const bool is_brief = settings->max_time == MAX_TIME_BRIEF && !settings->iterations &&
                          !experiment->split.count && !experiment->job.driver->run_moved;
    const int rc = is_brief ? accept_is_offered(&may_accept, experiment, sides, err) : 0;
    settings->ends_at_regression = !may_accept;
    return rc;
}

static int plan_test(struct comparison *out, struct call *call, struct experiment *experiment,
                     struct error *err)
{
    struct args *args = call->args;
    struct subject sides[SIDE_COUNT] = {call->sides[SIDE_BASELINE], call->sides[SIDE_CURRENT]};
    int rc = args->dirty ? refs_take_edits(&sides[SIDE_CURRENT], experiment, err) : 0;
    /* Of several tests, the edits need not touch every one. */
    if (rc == 0 && !(args->dirty && call->several) && !args->bisect_run)
        rc = refs_check_distinct(sides, args->dirty, err);
    if (rc < 0 && !args->dirty && repo_is_shallow(experiment->job.repo))
        error_hint(err, "this is a shallow clone: run 'git fetch --deepen=1', then name an "
                        "earlier commit, such as --baseline HEAD~1");
    const char *cross_host = getenv("ALLOW_CROSS_HOST");
    const struct comparison_options options = {.refresh = args->refresh || call->executor->remote,
                                               .allow_foreign = cross_host && *cross_host &&
                                                                !text_equal(cross_host, "0")};
    /* A node plans the comparison for itself, and must arrive at the same rule. */
    if (rc == 0 && !call->executor->remote)
        rc = limit_brief(experiment, call->sides, err);
    if (rc == 0)
        rc = comparison_plan(out, experiment, sides, options, err);
    call->console->untestable = rc == ERR_NOT_FOUND && out->failed[SIDE_CURRENT];
    strlist_push(&call->tests, &args->arena, experiment->settings.name);
    if (rc == 0 && experiment->split.count)
        strlist_push(&out->notes, &out->arena, shard_note(&out->arena, out));
    if (rc == 0)
        rc = call->executor->add(call->executor, out, err);
    return rc < 0 ? rc : caveats_note(out, args->dry_run || args->dirty, err);
}

static const char *report_dir(struct call *call, struct comparison *comparison)
{
    struct arena *arena = &comparison->arena;
    if (!call->args->out_dir)
        return report_default_dir(arena, comparison);
    const char *dir = fs_absolute(arena, call->args->out_dir);
    return call->several ? report_test_dir(arena, dir, comparison->settings->name) : dir;
}

static void show_plan(struct call *call, const struct comparison *comparison)
{
    struct console *console = call->console;
    struct buffer text = {0};
    if (call->args->dry_run) {
        terminal_plan(&text, comparison, console->colour_out);
        console_result(console, &text);
    } else {
        terminal_plan(&text, comparison, console->colour_err);
        console_remark(console, &text);
    }
    console_notes(console, &comparison->notes);
}

/* The reports name the node that measured, not the host that waited. */
static int collect_test(struct call *call, struct comparison *comparison, struct error *err)
{
    const int rc = call->executor->collect(call->executor, comparison, err);
    if (rc == 0 && call->executor->remote && !comparison->identical)
        call->workspace.store.host = comparison->record.runs[SIDE_CURRENT].items[0].host;
    return rc;
}

/* `rc` is how the comparison ended. With no point in common, a shard is still part of the whole. */
static int keep_shard(struct call *call, struct comparison *comparison, bool is_flawed, int rc,
                      struct error *err)
{
    const bool unjudged = comparison->pairing && comparison_is_unjudged(comparison, rc);
    if (!comparison->experiment->split.count || comparison->foreign || (rc < 0 && !unjudged))
        return rc;
    const int saved = shard_save(report_dir(call, comparison), comparison, &call->tests,
                                 is_flawed ? SHARD_FLAWED : SHARD_MEASURED, err);
    if (saved == 0 && unjudged)
        error_hint(err, "the commits may split their tests differently: 'sweepdiff merge' still "
                        "takes this shard");
    return saved < 0 ? saved : rc;
}

static int measure_test(struct call *call, struct comparison *comparison, struct error *err)
{
    struct console *console = call->console;
    const char *dir = report_dir(call, comparison);
    const size_t shown = comparison->notes.count;
    /* Found out now, not after an hour of measuring. */
    int rc = call->args->out_dir ? report_check_dir(dir, err) : 0;
    if (rc == 0)
        rc = collect_test(call, comparison, err);
    if (rc == 0)
        explain_review_runs(comparison);
    call->console->untestable |=
        comparison->failed[SIDE_CURRENT] && (rc == ERR_BUILD || rc == ERR_RUN);
    if (rc == 0 && !call->args->bisect_run)
        rc = accept_apply(comparison, err);
    if (rc == 0 && !call->args->bisect_run)
        rc = placement_check(comparison, call->executor->remote, err);
    if (rc == 0 && !call->args->bisect_run)
        explain_regressions(comparison, call->executor->remote);
    chosen_tests_release(comparison->experiment, call->args);
    const bool is_flawed = rc == 0 && sweep_review_comparison(comparison);
    if (rc == 0)
        rc = report_write(dir, comparison, err);
    rc = keep_shard(call, comparison, is_flawed, rc, err);
    if (rc < 0)
        return rc;

    struct strlist notes = {0};
    comparison_notes(&notes, &comparison->arena, comparison);
    if (notes.count)
        console_notes(console, &(struct strlist){notes.items + shown, notes.count - shown});
    struct buffer text = {0};
    const char *report = report_main_file(&comparison->arena, dir);
    buffer_putc(&text, '\n');
    console_remark(console, &text);
    terminal_report(&text, comparison, report, console->colour_out);
    buffer_puts(&text, call->several ? "\n" : "");
    console_result(console, &text);
    step_summary_comparison(comparison, &console->observer);
    summary_add(&call->summary, comparison, report);
    summary_file_add(&call->summary_file, comparison, is_flawed);
    return 0;
}

/* A test that came with the current commit need work only there. */
static bool is_new_test(struct call *call, const struct comparison *comparison, int rc)
{
    struct experiment *experiment = comparison->experiment;
    const char *current = comparison->sides[SIDE_CURRENT].commit.id;
    if (!call->args->all || call->executor->remote || (rc != ERR_BUILD && rc != ERR_RUN) ||
        !comparison->failed[SIDE_BASELINE] ||
        !workspace_adds_test(&call->workspace, comparison->sides[SIDE_BASELINE].commit.id, current,
                             comparison->settings->name))
        return false;
    struct run run = {0};
    const bool works = worktrees_prepare(experiment, SIDE_CURRENT, current, ERROR_IGNORED) == 0 &&
                       worktrees_run(&run, experiment, SIDE_CURRENT, NULL, ERROR_IGNORED) == 0;
    if (works)
        table_free(run.table);
    worktrees_release_all(experiment, call->args->remove_worktrees);
    return works;
}

/* One test's failure does not keep the others from their verdicts. */
static int finish_tests(struct call *call, struct comparison *comparisons, size_t count,
                        struct error *err)
{
    const struct host own = call->workspace.store.host;
    for (size_t i = 0; i < count; i++) {
        struct comparison *comparison = &comparisons[i];
        show_plan(call, comparison);
        if (call->args->dry_run) {
            summary_add_dry_run(&call->summary, comparison);
            continue;
        }
        const int rc = measure_test(call, comparison, err);
        call->workspace.store.host = own;
        if (rc < 0 && (!call->several || process_interrupted()))
            return rc;
        const bool has_others = call->summary.tests || i + 1 < count;
        if (has_others && is_new_test(call, comparison, rc)) {
            observer_note(&call->console->observer,
                          "New test: '%s' is left out, since the baseline does not have it and "
                          "cannot run it",
                          comparison->settings->name);
            summary_file_add_absent(&call->summary_file, comparison->settings->name, SIDE_BASELINE);
            if (comparison->experiment->split.count &&
                shard_save(report_dir(call, comparison), comparison, &call->tests, SHARD_NEW, err) <
                    0)
                return ERR_IO;
        } else if (rc < 0) {
            console_error(call->console, err);
            step_summary_error(comparison->settings->name, err, &call->console->observer);
            summary_add_error(&call->summary, comparison, err);
            summary_file_add_error(&call->summary_file, comparison->settings->name, err);
        }
        comparison_free(comparison);
    }
    return 0;
}

static int compare_tests(struct call *call, struct error *err)
{
    struct args *args = call->args;
    struct workspace *workspace = &call->workspace;
    struct strlist commits = {0};
    struct chosen_tests chosen = {0};
    int rc = refs_resolve(call->sides, workspace, args->baseline, args->current, err);
    if (rc == 0) {
        summary_file_set_sides(&call->summary_file, call->sides, args->dirty);
        strlist_pushv(&commits, &workspace->arena, call->sides[SIDE_BASELINE].commit.id,
                      call->sides[SIDE_CURRENT].commit.id, NULL);
        rc = executor_open(&call->executor, workspace, &cmd_compare, args, &commits, err);
    }
    if (rc == 0 && args->out_dir)
        rc = workspace_overlook(workspace, args->out_dir, commits.items[SIDE_CURRENT], err);
    if (rc == 0)
        rc = chosen_tests_open(&chosen, workspace, &cmd_compare, args, &commits, err);
    for (size_t i = 0; i < chosen.absent_count; i++) {
        const bool is_new = text_equal(chosen.absent[i].commit, commits.items[SIDE_BASELINE]);
        summary_file_add_absent(&call->summary_file, chosen.absent[i].name,
                                is_new ? SIDE_BASELINE : SIDE_CURRENT);
    }
    call->several = args->all || chosen.count > 1;

    /* Every test is checked before any is measured. */
    struct comparison *comparisons =
        arena_alloc(&workspace->arena, chosen.count, sizeof *comparisons);
    for (size_t i = 0; rc == 0 && i < chosen.count; i++)
        rc = plan_test(&comparisons[i], call, chosen.experiments[i], err);
    for (size_t i = 0; rc == 0 && !args->dry_run && i < chosen.count; i++)
        rc = report_clear(report_dir(call, &comparisons[i]), err);
    if (rc == 0 && !args->dry_run)
        rc = call->executor->run(call->executor, err);
    if (rc >= 0)
        rc = finish_tests(call, comparisons, chosen.count, err);
    for (size_t i = 0; i < chosen.count; i++)
        comparison_free(&comparisons[i]);
    return rc;
}

int compare_in(json_t **json, const char *dir, struct args *args, struct console *console,
               struct error *err)
{
    if (args->dirty && args->current)
        return usage_error(err, &cmd_compare, "--dirty and --current both name the current side");
    if (args->bisect_run && !args->baseline)
        return usage_error(err, &cmd_compare, "--bisect-run needs the good commit as --baseline");
    /* An earlier verdict must not outlive a comparison that ends without one. */
    const char *out_dir = args->dry_run ? NULL : args->out_dir;
    struct call call = {.args = args, .console = console, .summary_file = {.dir = out_dir}};
    int rc = summary_file_clear(&call.summary_file, err);
    if (rc == 0 && out_dir)
        rc = report_clear(out_dir, err);
    if (rc < 0)
        return rc;

    struct summary *summary = &call.summary;
    rc = workspace_open(&call.workspace, dir, &console->observer, err);
    if (rc == 0)
        rc = compare_tests(&call, err);
    if (rc == 0) {
        struct buffer text = {0};
        if (call.several && !args->dry_run)
            summary_terminal(&text, summary, console->colour_out);
        console_result(console, &text);
        *json = summary_json(summary, call.several);
        if (call.several && args->out_dir && !args->dry_run)
            rc = report_write_summary(args->out_dir, *json, err);
    }
    summary_file_write(&call.summary_file, rc < 0 ? err : NULL, &console->observer);
    if (rc == 0)
        rc = summary->errors ? EXIT_NO_VERDICT : summary->regressions ? EXIT_FINDING : EXIT_PASS;
    summary_file_free(&call.summary_file);
    summary_free(summary);
    executor_close(call.executor);
    workspace_close(&call.workspace);
    return rc;
}

static int run_compare(struct args *args, struct console *console, struct error *err)
{
    json_t *json = NULL;
    const int rc = compare_in(&json, ".", args, console, err);
    if (rc >= 0)
        console_json(console, json);
    else
        json_decref(json);
    return rc;
}

static const struct option_spec own_options[] = {
    {.name = "baseline",
     .value_name = "REF",
     .offset = offsetof(struct args, baseline),
     .help = "the commit to compare with (the merge-base with the main branch)"},
    {.name = "current",
     .value_name = "REF",
     .offset = offsetof(struct args, current),
     .help = "the commit to judge (HEAD)"},
    {.name = "dirty",
     .offset = offsetof(struct args, dirty),
     .help = "judge the working tree, uncommitted edits included"},
    {.name = "all", .offset = offsetof(struct args, all), .help = "every test, with one summary"},
    {.name = "dry-run",
     .offset = offsetof(struct args, dry_run),
     .help = "show what would be measured and what is cached"},
    {.name = "bisect-run",
     .offset = offsetof(struct args, bisect_run),
     .help = "exit as 'git bisect run' expects: 125 skips a commit that does not build or run"},
    {0},
};

static const struct option_group own_group = {"What to compare", own_options};

static const struct option_group *const groups[] = {
    &own_group,         &options_rule,     &options_accepting,
    &options_measuring, &options_executor, &options_command,
    &options_reading,   &options_output,   NULL};

const struct command cmd_compare = {
    .name = "compare",
    .summary = "measure two commits and find what got slower",
    .usage = "compare [<arch>] [<test>... | --all] [--baseline REF] [--current REF] [-- ARGS]\n"
             "compare --run CMD [--build CMD] [--paths A,B] [--time]",
    .details = "Where no test is defined, the project's own benchmarks are found and measured.\n"
               "<arch> is one of " DRIVER_ARCHS ". ARGS go to the benchmark, or to pytest.\n"
               "Exit status: 0 no regression, 1 a regression, 2 no verdict.",
    .groups = groups,
    .takes_rest = true,
    .run = run_compare,
};
