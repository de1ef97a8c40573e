#include "jobs/sweep/run.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/process.h"
#include "base/text.h"
#include "jobs/sweep/provenance.h"
#include "measure/worktrees.h"
#include "results/tensix/per_tile.h"
#include "results/tensix/sweep_csv.h"

int sweep_run_definitions(struct strlist *commits, struct workspace *workspace, struct error *err)
{
    /* Just where drivers discover tests: the rest of a working tree may be huge. */
    struct path_set definitions = {0};
    for (const struct driver *const *driver = all_drivers; *driver; driver++)
        for (const char *const *path = (*driver)->definitions; path && *path; path++)
            strlist_push(&definitions.paths, &workspace->arena, *path);
    struct commit snapshot;
    const int rc = repo_snapshot(&snapshot, &workspace->arena, workspace->repo, &definitions, err);
    if (rc == 0)
        strlist_push(commits, &workspace->arena, snapshot.id);
    return rc;
}

static bool selects_cases(const char *arg)
{
    static const char *const options[] = {"--op",        "--deselect",        "--splits",
                                          "--node-list", "--test-order-file", "--benchmark_filter"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (text_starts_with(arg, options[i]) && strchr("=", arg[strlen(options[i])]))
            return true;
    return text_equal(arg, "-k") || text_starts_with(arg, "-k=");
}

static bool is_narrowed(const struct job *job)
{
    const struct settings *test = job->test;
    const bool is_pytest = job->driver->runs_cases;
    const char *added = is_pytest ? getenv("PYTEST_ADDOPTS") : NULL;
    struct strlist args = {0};
    strlist_extend(&args, job->arena, &test->args);
    strlist_split(&args, job->arena, added ? added : "", " \t\n");
    for (size_t i = 0; i < args.count; i++)
        if (selects_cases(args.items[i]) || (is_pytest && text_starts_with(args.items[i], "-k")))
            return true;
    return test->filter ||
           (test->rule.run_types.count && !strlist_has(&test->rule.run_types, "all"));
}

static int check_paths(const struct job *job, const struct inputs *inputs, struct error *err)
{
    for (size_t i = 0; i < inputs->absent.count; i++)
        if (!strlist_has(&job->recipe.optional, inputs->absent.items[i]))
            return error_set(err, ERR_INPUT,
                             "the working tree has nothing there that git would add",
                             "correct 'paths', which start at the top of the repository; files "
                             "that git ignores go in 'overlay'",
                             "the path '%s' of the test '%s' matches nothing",
                             inputs->absent.items[i], job->test->name);
    return 0;
}

int sweep_run_plan(struct sweep_run *out, struct experiment *experiment, const char *command,
                   struct error *err)
{
    const struct job *job = &experiment->job;
    /* They tell a gate what to compare; a command measures what it will. */
    if (!job->driver->selects_run_types)
        experiment->settings.rule.run_types = (struct strlist){0};
    *out = (struct sweep_run){
        .experiment = experiment, .command = command, .narrowed = is_narrowed(job)};
    /* Merging them would hide from validation that a sweep gave a key twice. */
    experiment->settings.read.keep_repeats = true;

    struct commit head;
    struct commit snapshot;
    struct inputs inputs;
    int rc = repo_snapshot(&snapshot, job->arena, job->repo, &job->recipe.inputs, err);
    if (rc == 0)
        rc = experiment_inputs(&inputs, job->arena, experiment, snapshot.id, err);
    if (rc != 0)
        return rc;
    out->snapshot = snapshot.id;
    out->inputs = inputs.digest;
    out->head = repo_resolve(&head, job->arena, job->repo, "HEAD", err) == 0 ? head.id : NULL;
    if (!text_equal(out->head, snapshot.id) && snapshot.parents.count)
        rc = repo_changed_files(&out->edits, job->arena, job->repo, snapshot.parents.items[0],
                                snapshot.id, &job->recipe.inputs, err);
    return rc < 0 ? rc : check_paths(job, &inputs, err);
}

static int refuse_failures(const struct sweep_run *run, struct error *err)
{
    const struct table *table = run->result.table;
    const struct job *job = &run->experiment->job;
    for (size_t row = 0; row < table_rows(table); row++) {
        if (!table_row_failed(table, row))
            continue;
        return error_set(err, ERR_RUN, strlist_join(table_notes(table), job->arena, "\n"),
                         "mend it, or leave it out of the run", "the benchmark '%s' of '%s' failed",
                         table_cell(table, row, TABLE_MARKER), job->test->name);
    }
    return 0;
}

int sweep_run_measure(struct sweep_run *run, struct error *err)
{
    const struct job *job = &run->experiment->job;
    int rc = worktrees_prepare(run->experiment, SIDE_CURRENT, run->snapshot, err);
    if (rc == 0) {
        observer_step(job->observer, -1, "%s: running %.12s", job->test->name, run->snapshot);
        worktrees_side(run->experiment, SIDE_CURRENT)->census = &run->census;
        rc = worktrees_run(&run->result, run->experiment, SIDE_CURRENT, NULL, err);
        run->raw_counters = worktrees_side(run->experiment, SIDE_CURRENT)->raw_counters;
    }
    /* Drivers advise choosing another commit, or say that edits are left out. */
    if ((rc == ERR_BUILD || rc == ERR_RUN) &&
        (job->driver->runs_command || job->driver->simulated) && strstr(err->hint, "commit"))
        error_hint(err,
                   "mend it and sweep again; it gets a copy of the working tree%s, without "
                   "the files that git ignores",
                   job->driver->runs_command && job->test->paths.count ? "'s 'paths'" : "");
    return rc < 0 ? rc : refuse_failures(run, err);
}

static void rescue(const struct sweep_run *run, const struct perf_data *data,
                   const struct perf_data_file *files, size_t count, struct error *err)
{
    const struct job *job = &run->experiment->job;
    const char *folder = arena_printf(job->arena, "%s/unpublished/%s/%s", job->home,
                                      clock_unique_id().text, data->module);
    if (perf_data_write(folder, files, count, ERROR_IGNORED) == 0)
        error_hint(err, "%s%sthis run's reports are in '%s'", err->hint, *err->hint ? "; " : "",
                   folder);
}

int sweep_run_publish(struct sweep_run *run, struct perf_data *data, struct error *err)
{
    enum { RAW, PER_TILE, COUNTERS, MOST_FILES = COUNTERS + 2 };
    const size_t reports = COUNTERS + (run->raw_counters != NULL); /* the provenance follows them */
    const struct job *job = &run->experiment->job;
    struct perf_data_file files[MOST_FILES] = {
        [RAW] = {.name = arena_printf(job->arena, "%s.csv", data->module)},
        [PER_TILE] = {.name = arena_printf(job->arena, "%s.post.csv", data->module)},
        [COUNTERS] = {.name = arena_printf(job->arena, "%s.counters.csv", data->module)}};
    files[reports].name = PROVENANCE_FILE;
    struct table *per_tile = per_tile_table(run->result.table);
    sweep_csv_write(&files[RAW].content, run->result.table);
    sweep_csv_write(&files[PER_TILE].content, per_tile);
    table_free(per_tile);
    if (run->raw_counters)
        sweep_csv_write(&files[COUNTERS].content, run->raw_counters);
    json_t *provenance = provenance_of(run, files, reports);
    char *text = json_dumps(provenance, JSON_INDENT(2));
    buffer_printf(&files[reports].content, "%s\n", text);
    free(text);
    json_decref(provenance);

    const char *folder = NULL;
    int rc = process_check_interrupt(err);
    if (rc == 0)
        rc = perf_data_publish(&folder, data, job->arena, files, reports + 1, job->observer, err);
    if (folder) {
        run->report = fs_join(job->arena, folder, files[RAW].name);
        run->per_tile_report = fs_join(job->arena, folder, files[PER_TILE].name);
        run->provenance = fs_join(job->arena, folder, files[reports].name);
        if (run->raw_counters)
            run->counters_report = fs_join(job->arena, folder, files[COUNTERS].name);
    }
    if (rc < 0 && folder)
        error_hint(err, "this run's reports are complete, in '%s'", folder);
    else if (rc < 0)
        rescue(run, data, files, reports + 1, err);
    for (size_t i = 0; i < MOST_FILES; i++)
        buffer_free(&files[i].content);
    return rc;
}

void sweep_run_free(struct sweep_run *run)
{
    table_free(run->result.table);
    table_free(run->raw_counters);
    run->result.table = run->raw_counters = NULL;
}
