#include "base/fs.h"
#include "base/text.h"
#include "cmd/chosen_tests.h"
#include "jobs/sweep/report/report.h"
#include "jobs/sweep/review.h"
#include "jobs/sweep/run.h"

enum { MOST_WORKERS = 1024 };

struct sweep_args {
    const char *workers;
    const char *watch_every;
    bool watch;
};

static const char *typed_command(struct args *args)
{
    struct strlist words = {0};
    strlist_pushv(&words, &args->arena, "sweepdiff", cmd_sweep.name, NULL);
    for (char *const *word = args->argv; *word; word++)
        strlist_push(&words, &args->arena, text_shell_word(&args->arena, *word));
    return strlist_join(&words, &args->arena, " ");
}

static int check_usage(struct args *args, struct error *err)
{
    const char *workers = ((const struct sweep_args *)args->own)->workers;
    uint64_t count = 0;
    if (workers && (!text_to_unsigned(&count, workers) || !count || count > MOST_WORKERS))
        return usage_error(err, &cmd_sweep, "-n takes 1 to %d workers, not '%s'", MOST_WORKERS,
                           workers);
    args->workers = (unsigned)count;
    if (args->words.count > 1 && args->words.count - driver_is_arch(args->words.items[0]) > 1)
        return usage_error(err, &cmd_sweep,
                           "sweep takes one test, after an arch (" DRIVER_ARCHS ") or none");
    return 0;
}

static int check_counters(const struct job *job, struct error *err)
{
    const char *name = job->test->name;
    if (!job->test->counters)
        return 0;
    if (job->test->check)
        return usage_error(err, &cmd_sweep, "--check writes no report, so it has no counters");
    if (!job->driver->reads_counters)
        return error_set(err, ERR_INPUT, "only model and llk tests have hardware counters",
                         "hand the benchmark its own options after '--'",
                         "cannot make a counter report of '%s'", name);
    if (job->driver->simulated && text_equal(job->recipe.arch, "quasar"))
        return error_set(err, ERR_INPUT, "Quasar has no hardware counters",
                         "leave out the option, or choose wormhole or blackhole",
                         "cannot make a counter report of '%s'", name);
    return 0;
}

static void show_view(void *context, const struct model_view *view)
{
    struct console *console = context;
    struct buffer text = {0};
    watch_terminal(&text, view, console->colour_err);
    console_remark(console, &text);
}

/* Has the runs shown on stderr. `every` is the text of --watch-every, or NULL. */
static int watch_attach(struct experiment *experiment, const char *every, struct console *console,
                        struct error *err)
{
    struct job *job = &experiment->job;
    struct model_watcher *watcher = arena_alloc(job->arena, 1, sizeof *watcher);
    *watcher = (struct model_watcher){.show = show_view, .context = console};
    if (every && (!text_to_unsigned(&watcher->every, every) || !watcher->every))
        return usage_error(err, &cmd_sweep, "--watch-every takes a number of cycles, not '%s'",
                           every);
    if (!job->driver->can_be_watched)
        return error_set(err, ERR_INPUT, "only the model's cores can be seen as they run",
                         "leave out --watch", "cannot watch '%s'", job->test->name);
    model_watch_plan(job, watcher);
    return 0;
}

static int open_test(struct experiment **out, struct workspace *workspace, struct args *args,
                     struct error *err)
{
    struct strlist commits = {0};
    struct chosen_tests chosen;
    int rc = sweep_run_definitions(&commits, workspace, err);
    if (rc == 0)
        rc = chosen_tests_open(&chosen, workspace, &cmd_sweep, args, &commits, err);
    if (rc == ERR_NOT_FOUND && text_ends_with(err->what, "at these commits"))
        return error_set(err, rc, "git ignores its sweep.yml, so it is no part of the working tree",
                         "take it out of .gitignore, or add it with 'git add -f'",
                         "cannot sweep '%s'", args->words.items[args->words.count - 1]);
    if (rc != 0)
        return rc;
    *out = chosen.experiments[0];
    if (!(*out)->job.driver->selects_run_types && args_overrides(args, "run_types"))
        return error_set(err, ERR_INPUT, "--run-types narrows only model and llk tests",
                         "hand the benchmark its own filter after '--'", "cannot narrow '%s'",
                         (*out)->settings.name);
    if (args->check && !(*out)->job.driver->checks_work)
        return error_set(err, ERR_INPUT, "only the model tracks the work that a kernel does",
                         "run the test's own functional tests", "cannot check '%s'",
                         (*out)->settings.name);
    return check_counters(&(*out)->job, err);
}

static void show_check(const struct sweep_run *run, struct console *console)
{
    struct buffer text = {0};
    sweep_check_terminal(&text, run, console->colour_out);
    console_result(console, &text);
    console_json(console, sweep_brief_json(run, "pass"));
}

static int publish(struct sweep_run *run, struct perf_data *data, struct console *console,
                   struct error *err)
{
    struct validation validation;
    int rc = sweep_run_publish(run, data, err);
    if (rc == 0)
        rc = sweep_review_file(&validation, run->experiment->job.arena, run->report, NULL, err);
    if (rc != 0)
        return rc;
    struct buffer text = {0};
    sweep_terminal(&text, run, &validation, console->colour_out);
    console_result(console, &text);
    console_json(console, sweep_json(run, &validation, data->tag));
    return 0;
}

/* An LLK module's report goes by its file alone, as the harness's own does. */
static const char *report_name(const struct job *job)
{
    const char *name = job->test->name;
    return fs_safe_name(job->arena, job->driver->runs_cases ? fs_base_name(name) : name);
}

static int sweep_in(struct workspace *workspace, struct args *args, struct console *console,
                    struct error *err)
{
    struct arena *arena = &workspace->arena;
    const char *root = repo_root(workspace->repo);
    if (!root)
        return error_set(err, ERR_INPUT, "a bare repository has none", "run it in a checkout",
                         "cannot sweep the working tree");
    const char *usual = fs_join(arena, root, PERF_DATA_FOLDER);
    const char *dir = args->out_dir ? fs_absolute(arena, args->out_dir) : usual;
    repo_overlook(workspace->repo, usual);
    repo_overlook(workspace->repo, fs_join(arena, dir, "runs"));

    struct experiment *experiment = NULL;
    struct perf_data data = {0};
    struct sweep_run run = {0};
    const struct sweep_args *own = args->own;
    int rc = open_test(&experiment, workspace, args, err);
    if (rc == 0 && (own->watch || own->watch_every))
        rc = watch_attach(experiment, own->watch_every, console, err);
    if (rc == 0 && !args->check)
        rc = perf_data_plan(&data, arena, dir, !args->out_dir, report_name(&experiment->job), err);
    if (rc == 0)
        rc = sweep_run_plan(&run, experiment, typed_command(args), err);
    if (rc == 0) {
        rc = sweep_run_measure(&run, err);
        chosen_tests_release(experiment, args);
    }
    if (rc == 0) {
        console_notes(console, table_notes(run.result.table));
        if (args->check)
            show_check(&run, console);
        else
            rc = publish(&run, &data, console, err);
    }
    sweep_run_free(&run);
    return rc;
}

static int run_sweep(struct args *args, struct console *console, struct error *err)
{
    if (check_usage(args, err) < 0)
        return ERR_INPUT;
    struct workspace workspace;
    int rc = workspace_open(&workspace, ".", &console->observer, err);
    if (rc == 0)
        rc = sweep_in(&workspace, args, console, err);
    workspace_close(&workspace);
    return rc;
}

static const struct option_spec own_options[] = {
    {.name = "workers",
     .letter = 'n',
     .value_name = "N",
     OPTION_OWN(sweep_args, workers),
     .help = "for building and for running; a command gets $SWEEPDIFF_WORKERS"},
    {OPTION_FILTER, .help = "narrow a model sweep; for llk, pytest's -k"},
    {.name = "run-types",
     .value_name = "A,B",
     .setting = "run_types",
     .help = "measure only these"},
    {.name = "speed-of-light",
     .setting = "speed_of_light",
     .help = "build with the sweep's parameters as constants"},
    {OPTION_ON_MODEL},
    {.name = "check",
     .offset = offsetof(struct args, check),
     .help = "check a model kernel's work over 'check_axes', and write no report"},
    {.name = "enable-perf-counters",
     .offset = offsetof(struct args, counters),
     .help = "report shares from the hardware counters, in the place of times"},
    {.name = "dump-perf-counters",
     .offset = offsetof(struct args, dump_counters),
     .help = "likewise, and write the raw counts to <test>.counters.csv"},
    {.name = "watch",
     OPTION_OWN(sweep_args, watch),
     .help = "show the model's cores and counters a few times a second"},
    {.name = "watch-every",
     .value_name = "CYCLES",
     OPTION_OWN(sweep_args, watch_every),
     .help = "the same, but that often in every run"},
    {OPTION_ARCH, .help = "as <arch>, or any label for a command"},
    {OPTION_TIMEOUT, .help = "stop a phase that takes longer, such as 10m"},
    {0},
};

static const struct option_group own_group = {"What to run", own_options};

static const struct option_group *const groups[] = {&own_group, &options_command, &options_reading,
                                                    &options_output, NULL};

const struct command cmd_sweep = {
    .name = "sweep",
    .summary = "measure the working tree once, into " PERF_DATA_FOLDER "/",
    .usage = "sweep [<arch>] <test> [-n N] [-k FILTER] [-- ARGS]\n"
             "sweep [<arch>] <test> --check",
    .details = "Reports go to " PERF_DATA_FOLDER "/runs/<tag>/<test>/, and " PERF_DATA_FOLDER
               "/latest points at the run.\n"
               "PERF_RUN_TAG names the run; PERF_KEEP_RUNS (10; 0 for all) bounds how many stay.\n"
               "Exit status: 0 a report, whatever validation finds in it; 2 a failed run or check.",
    .groups = groups,
    .own_size = sizeof(struct sweep_args),
    .takes_rest = true,
    .run = run_sweep,
};
