#include "drivers/command/command.h"

#include <stdlib.h>
#include <string.h>

#include "base/fs.h"
#include "base/process.h"
#include "base/text.h"
#include "drivers/command/detect/detect.h"
#include "drivers/command/filters.h"
#include "drivers/command/iterations.h"
#include "drivers/command/meters/meters.h"
#include "drivers/command/meters/watcher.h"
#include "drivers/command/paths.h"
#include "drivers/command/profilers/profilers.h"
#include "drivers/command/shared_output.h"
#include "repo/tokens.h"
#include "results/points.h"
#include "results/read/read.h"
#include "results/unit.h"

enum { DAY = 24 * 60 * 60, NOT_EXECUTABLE = 126, NOT_FOUND = 127 };

/* These change so many builds that they identify a run without being listed in `env`. */
static const char *const build_variables[] = {
    "CC",        "CXX",    "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "CMAKE_BUILD_TYPE",
    "RUSTFLAGS", "GOFLAGS"};

static int plan(struct job *job, const struct strlist *commits, struct error *err)
{
    (void)commits;
    const struct settings *test = job->test;
    if (!test->run)
        return error_set(err, ERR_INPUT, "it has no 'run' command",
                         "add one to .sweepdiff.yml, or pass --run", "cannot measure '%s'",
                         test->name);
    if (test->filter)
        return error_set(err, ERR_INPUT, "-k narrows only model and llk tests",
                         "hand the benchmark its own filter after '--'", "cannot narrow '%s'",
                         test->name);
    if (read_check_options(&test->read, err) < 0)
        return ERR_INPUT;

    struct recipe *recipe = &job->recipe;
    recipe->arch = test->arch ? test->arch : "native";
    if (!strlist_has(&test->paths, "."))
        recipe->inputs.paths = test->paths;
    recipe->state = shared_output_new(job);
    command_paths_warn(job);
    recipe->build_line = test->build;
    recipe->run_line = test->run;

    struct digest *variant = &recipe->variant;
    digest_add_text(variant, test->build);
    digest_add_text(variant, test->run);
    digest_add_list(variant, &test->args);
    digest_add_number(variant, test->speed_of_light);
    digest_add_number(variant, test->time);
    recipe->work = *variant;
    digest_add_list(variant, &test->read.metrics);
    digest_add_text(variant, test->read.parse);
    /* Only when set, so that runs from before these settings keep their keys. */
    if (test->read.jq || test->read.lenient) {
        digest_add_text(variant, test->read.jq);
        digest_add_number(variant, test->read.lenient);
    }
    for (size_t i = 0; i < COUNT_OF(build_variables); i++) {
        digest_add_text(variant, getenv(build_variables[i]));
        digest_add_text(&recipe->work, getenv(build_variables[i]));
    }
    return meters_plan(job, err);
}

/* Nothing here may tell the commit or the side: commits with equal inputs share their runs. */
static struct process shell(const struct job *job, const struct driver_side *side,
                            const char *script, const struct strlist *args)
{
    struct arena *arena = side->arena;
    struct process process = {.argv = process_shell(arena, script, args),
                              .dir = side->tree,
                              .log = side->log,
                              .timeout = job->test->timeout,
                              .observer = job->observer};
    struct strlist *env = &process.env;
    strlist_pushv(env, arena, "SWEEPDIFF_OUT", "SWEEPDIFF_ONLY", FILTER_CATCH2_VARIABLE, "OLDPWD",
                  NULL);
    const char *root = repo_root(job->repo);
    strlist_pushf(env, arena, "SWEEPDIFF_CHECKOUT=%s", root ? root : side->tree);
    strlist_pushf(env, arena, "SWEEPDIFF_ARCH=%s", job->recipe.arch);
    strlist_push(env, arena,
                 job->test->speed_of_light ? "SWEEPDIFF_SPEED_OF_LIGHT=1"
                                           : "SWEEPDIFF_SPEED_OF_LIGHT");
    strlist_push(env, arena,
                 job->test->workers
                     ? arena_printf(arena, "SWEEPDIFF_WORKERS=%u", job->test->workers)
                     : "SWEEPDIFF_WORKERS");
    strlist_pushf(env, arena, "SWEEPDIFF_BUILD_DIR=%s/build", side->scratch);
    strlist_pushf(env, arena, "TMPDIR=%s/tmp", side->scratch);
    command_paths_redirect(env, job, side);
    return process;
}

static int run_shell(struct process_result *out, const struct job *job,
                     const struct driver_side *side, struct process *process, int code,
                     struct error *err)
{
    const char *step = code == ERR_BUILD ? "build" : "run";
    const char *what = arena_printf(side->arena, "the %s of '%s' failed at %.12s", step,
                                    job->test->name, side->commit);
    if (side->footprint)
        footprint_begin(side->footprint, process);
    const int rc = process_check(out, process, code, what, err);
    if (side->footprint)
        footprint_end(side->footprint, out);
    if (rc != code || out->timed_out || out->flooded)
        return rc;
    if (out->status == NOT_FOUND || out->status == NOT_EXECUTABLE)
        error_hint(err,
                   "a command is missing or not executable; '%s' starts at the top of a clean "
                   "checkout of %s, without your uncommitted files",
                   step, job->recipe.inputs.paths.count ? "'paths' alone" : "the commit");
    else
        error_hint(err, "make '%s' work in a clean checkout of that commit%s, or pick another",
                   step, job->recipe.inputs.paths.count ? ", which holds only 'paths'" : "");
    command_paths_suggest_overlay(job, side, err);
    tokens_explain(err);
    return rc;
}

static int run_build(const struct job *job, struct driver_side *side, struct error *err)
{
    struct process process = shell(job, side, job->test->build, NULL);
    struct process_result result;
    shared_output_before_build(job->recipe.state);
    const int rc = run_shell(&result, job, side, &process, ERR_BUILD, err);
    if (rc < 0 || (side->footprint && !side->footprint->refused))
        return rc;
    return shared_output_after_build(job->recipe.state, side, err);
}

static int build(const struct job *job, struct driver_side *side, struct error *err)
{
    int rc = fs_make_dirs(fs_join(side->arena, side->scratch, "build"), err);
    if (rc == 0)
        rc = fs_make_dirs(fs_join(side->arena, side->scratch, "tmp"), err);
    return rc == 0 && job->test->build ? run_build(job, side, err) : rc;
}

/* Arguments go to the end of the command unless it places them itself. */
static const char *run_script(struct arena *arena, const struct settings *test,
                              const struct strlist *args)
{
    if (!args->count || strstr(test->run, "$@") || strstr(test->run, "${@"))
        return test->run;
    return arena_printf(arena, "%s \"$@\"", text_trim(arena_strdup(arena, test->run)));
}

static const char *result_file(const struct driver_side *side)
{
    return fs_join(side->arena, side->scratch, "result");
}

/* The result is the file if the run wrote it, else what it printed. */
static int read_result(struct table **out, const struct job *job, const struct driver_side *side,
                       const struct table *only, struct buffer *printed, struct error *err)
{
    const char *file = result_file(side);
    struct read_options options = job->test->read;
    options.keyed_like = only;
    const bool wrote_file = fs_exists(file);
    /* Opening a named pipe would wait for ever. */
    if (wrote_file && !fs_is_file(file))
        return error_set(err, ERR_RUN, "$SWEEPDIFF_OUT is not a regular file",
                         "write the result to that path, or print it",
                         "the run of '%s' at %.12s gave no result", job->test->name, side->commit);
    if (wrote_file) {
        buffer_clear(printed);
        if (fs_read(printed, file, err) < 0)
            return ERR_IO;
    }
    command_paths_blur(printed, side);
    const char *name = job->test->name;
    const char *source = arena_printf(side->arena, "%s at %.12s",
                                      wrote_file ? "$SWEEPDIFF_OUT" : "the output", side->commit);
    if (strspn(buffer_text(printed), " \t\r\n") == printed->size)
        error_set(
            err, ERR_RUN,
            wrote_file ? "the file $SWEEPDIFF_OUT is empty"
                       : "it printed nothing to stdout and did not write $SWEEPDIFF_OUT",
            "check that its filter matches something; if it has no results to print, pass --time",
            "the run of '%s' at %.12s gave no result", name, side->commit);
    else if (read_bytes(out, printed->data, printed->size, source, &options, err) < 0)
        error_wrap(err, ERR_RUN, "the run of '%s' gave no usable result", name);
    else
        return 0;
    error_attach_log(err, side->log);
    return ERR_RUN;
}

static int write_open_points(struct process *process, const struct driver_side *side,
                             const struct table *only, struct error *err)
{
    const char *path = fs_join(side->arena, side->scratch, "only.csv");
    strlist_pushf(&process->env, side->arena, "SWEEPDIFF_ONLY=%s", path);
    struct buffer csv = {0};
    points_write_csv(&csv, only);
    const int rc = fs_write(path, csv.data, csv.size, 0, err);
    buffer_free(&csv);
    return rc;
}

static int prepare_run(struct process *out, struct meter_run *run, const struct filter *filter,
                       struct error *err)
{
    const struct settings *test = run->job->test;
    struct driver_side *side = run->side;
    struct strlist args = {0};
    strlist_extend(&args, side->arena, &test->args);
    strlist_extend(&args, side->arena, &filter->args);
    *out = shell(run->job, side, run_script(side->arena, test, &args), &args);
    strlist_extend(&out->env, side->arena, &filter->env);
    strlist_pushf(&out->env, side->arena, "SWEEPDIFF_OUT=%s", result_file(side));
    out->output = &run->printed;
    out->output_start = meter_reads_harness(test) ? 0 : ITERATIONS_TEXT_BYTES;
    out->errors = test->read.parse || out->output_start ? &run->printed : NULL;

    const int rc = fs_remove(result_file(side), err);
    /* A timed command that ran only some of its points would be a different measurement. */
    return rc == 0 && run->only && !test->time ? write_open_points(out, side, run->only, err) : rc;
}

static void find_iterations(struct meter_run *run)
{
    const char *text = buffer_text(&run->printed);
    const char *file = result_file(run->side);
    SCOPED(buffer) written = {0};
    run->iterations = iterations_checksum(text);
    if (run->iterations == 0 && fs_is_file(file) && fs_read(&written, file, ERROR_IGNORED) == 0) {
        text = buffer_text(&written);
        run->iterations = iterations_checksum(text);
    }
    if (run->job->test->time)
        run->benchmarks_share = iterations_go_seconds(text) / run->result.wall_seconds;
}

static int execute_filtered(struct meter_run *run, const struct filter *filter, struct error *err)
{
    const struct job *job = run->job;
    const struct settings *test = job->test;
    struct driver_side *side = run->side;
    const bool reads = meter_reads_harness(test);
    struct process process;
    int rc = prepare_run(&process, run, filter, err);
    if (rc == 0)
        rc = run->meter->wrap(&process, run, err);
    if (rc == 0)
        rc = run_shell(&run->result, job, side, &process, ERR_RUN, err);
    side->cpu_seconds = run->result.cpu_seconds;
    if (rc < 0)
        return rc;
    if (!run->open && (test->time || job->recipe.at_once))
        find_iterations(run);
    if (reads)
        rc = read_result(&run->table, job, side, run->only, &run->printed, err);
    if (reads && rc == 0)
        meters_match_open(run);
    if (reads && (rc != ERR_RUN || !meter_names_only_own(test)))
        return rc;
    run->table = table_new(test->name);
    return 0;
}

/* A meter's own figures, such as blocked time, are those of the whole command. */
static bool can_filter(const struct meter_run *run)
{
    const struct settings *test = run->job->test;
    return run->open && !test->time && !run->side->unfiltered &&
           table_find_metric(run->open, METRIC_BLOCKED_TIME) == TABLE_NONE &&
           table_find_metric(run->open, METRIC_PARALLELISM) == TABLE_NONE;
}

/* A side's `state` is set once its harness's filter has let it down. */
static int execute(struct meter_run *run, struct error *err)
{
    const struct settings *test = run->job->test;
    struct driver_side *side = run->side;
    struct filter filter;
    if (!can_filter(run) || side->state || !filter_choose(&filter, side->arena, test, run->open))
        return execute_filtered(run, &(struct filter){0}, err);

    const int filtered = execute_filtered(run, &filter, err);
    run->is_filtered = filtered == 0 ? filter_kept_all(run->table, run->open)
                                     : filtered != ERR_RUN || run->result.timed_out;
    if (run->is_filtered)
        return filtered;
    if (filtered == 0)
        table_free(run->table);
    run->table = NULL;
    buffer_clear(&run->printed);
    side->state = side;
    const int rc = execute_filtered(run, &(struct filter){0}, err);
    if (rc == 0)
        table_add_note(
            run->table,
            "'%s' at %.12s %s under its harness's filter, so confirming runs measure all",
            test->name, side->commit, filtered == 0 ? "left out a benchmark" : "failed");
    return rc;
}

static int run(struct table **out, const struct job *job, struct driver_side *side,
               const struct table *only, struct error *err)
{
    struct meter_run request = {
        .job = job, .side = side, .only = only, .open = only, .execute = execute};
    /* What is traced is the command alone, and once. */
    if (side->footprint) {
        request.meter = &meter_time;
        const int rc = execute(&request, err);
        buffer_free(&request.printed);
        *out = request.table;
        return rc;
    }
    const int rc = shared_output_is_ours(job->recipe.state, side) ? 0 : run_build(job, side, err);
    return rc < 0 ? rc : meters_run(out, &request, 1, err);
}

static int run_pair(struct table *out[SIDE_COUNT], const struct job *job,
                    struct driver_side *const sides[SIDE_COUNT],
                    const struct table *const only[SIDE_COUNT], struct error *err)
{
    struct meter_run requests[SIDE_COUNT];
    for (size_t i = 0; i < SIDE_COUNT; i++) {
        if (!shared_output_is_ours(job->recipe.state, sides[i]))
            return error_set(err, ERR_INPUT, "both build into one place outside their worktrees",
                             "build into the worktree or $SWEEPDIFF_BUILD_DIR, or use --meter time",
                             "the two sides of '%s' cannot run at once", job->test->name);
        requests[i] = (struct meter_run){
            .job = job, .side = sides[i], .only = only[i], .open = only[i], .execute = execute};
    }
    return meters_run(out, requests, SIDE_COUNT, err);
}

/* Returns whether the run has every point that was asked for. */
static bool note_benchmarks(struct stacks *out, struct meter_run *run)
{
    struct table *table = NULL;
    if (!meter_reads_harness(run->job->test) ||
        read_result(&table, run->job, run->side, run->only, &run->printed, ERROR_IGNORED) < 0)
        return false;
    for (size_t row = 0; row < table_rows(table); row++) {
        const char *marker = table_cell(table, row, TABLE_MARKER);
        if (!dictionary_has(&out->benchmarks, marker))
            dictionary_add(&out->benchmarks, &out->arena, arena_strdup(&out->arena, marker));
    }
    const bool kept_all = filter_kept_all(table, run->only);
    table_free(table);
    return kept_all;
}

static int profile(struct stacks *out, const struct job *job, struct driver_side *side,
                   const struct table *only, struct error *err)
{
    const struct settings *test = job->test;
    struct meter_run run = {.job = job, .side = side, .only = only};
    struct filter filter = {0};
    struct process process;
    const bool filters =
        !test->time && !out->is_unfiltered && filter_choose(&filter, side->arena, test, only);
    if (filters && side->state)
        return DRIVER_FILTER_FAILED;
    int rc = shared_output_is_ours(job->recipe.state, side) ? 0 : run_build(job, side, err);
    if (rc == 0)
        rc = prepare_run(&process, &run, &filter, err);
    if (rc == 0)
        rc = profilers_run(out, &process, test, side, err);
    const bool failed = rc == 0 ? !note_benchmarks(out, &run) : rc == ERR_RUN;
    buffer_free(&run.printed);
    return filters && failed ? DRIVER_FILTER_FAILED : rc;
}

static const char *describe(struct arena *arena, const char *root, const struct settings *test)
{
    (void)root;
    return test->run ? arena_strndup(arena, test->run, strcspn(test->run, "\n")) : "";
}

const struct driver driver_command = {
    .name = "command",
    .runs_command = true,
    .can_be_traced = true,
    .max_age = DAY,
    .detect = detect_tests,
    .describe = describe,
    .plan = plan,
    .build = build,
    .run = run,
    .run_pair = run_pair,
    .profile = profile,
    .enter = watcher_enter,
};
