#include "support/simulation.h"

#include <math.h>
#include <stdlib.h>

#include "measure/loop.h"
#include "measure/reuse.h"

enum { FULL_RUNS = 3 };

static const struct driver driver = {.name = "simulation"};

void simulation_start(struct simulation *out, struct scenario scenario)
{
    *out = (struct simulation){.scenario = scenario};
    out->experiment.settings = settings_default();
    out->experiment.settings.iterations = scenario.iterations;
    out->experiment.job.driver = &driver;
    out->experiment.job.recipe.times_the_host = scenario.profile != PROFILE_SILICON;
    out->experiment.job.recipe.at_once = scenario.at_once;
    experiment_set_runs(&out->experiment);
    out->stored = arena_alloc(&out->arena, scenario.commits, sizeof *out->stored);
    out->tried_broken = arena_alloc(&out->arena, scenario.commits, sizeof(bool));
    out->names = arena_alloc(&out->arena, scenario.points, sizeof *out->names);
    for (size_t i = 0; i < scenario.points; i++)
        out->names[i] = arena_printf(&out->arena, "%zu", i);
    noise_start(&out->noise, &out->arena, scenario.profile, scenario.points, scenario.seed);
}

void simulation_free(struct simulation *simulation)
{
    for (size_t i = 0; i < simulation->scenario.commits; i++)
        run_list_clear(&simulation->stored[i]);
    arena_free(&simulation->arena);
}

static double true_factor(const struct simulation *simulation, size_t commit, size_t point)
{
    const struct scenario *scenario = &simulation->scenario;
    double factor = point == 0 ? pow(1 + scenario->creep, (double)commit) : 1;
    for (size_t i = 0; i < COUNT_OF(scenario->slowdowns); i++) {
        const struct slowdown *slowdown = &scenario->slowdowns[i];
        if (slowdown->at && slowdown->at <= commit && slowdown->point == point)
            factor *= slowdown->factor;
    }
    return simulation->runs > scenario->shift_after ? factor * (1 + scenario->shift) : factor;
}

static struct table *draw_run(struct simulation *simulation, size_t commit,
                              const struct table *only)
{
    simulation->runs++;
    noise_next_run(&simulation->noise);
    struct table *table = table_new("a simulated run");
    const size_t metric =
        table_add_metric(table, &(struct metric){.name = "L1_TO_L1", .unit = "cycles"});
    for (size_t i = 0; i < (only ? table_rows(only) : simulation->scenario.points); i++) {
        const size_t point = only ? strtoul(table_cell(only, i, TABLE_MARKER), NULL, 10) : i;
        const size_t row = table_add_row(table, 0);
        const double value =
            noise_value(&simulation->noise, point, true_factor(simulation, commit, point));
        table_set_cell(table, row, TABLE_MARKER, simulation->names[point]);
        table_set_value(table, row, metric, (struct value){VALUE_NUMBER, value});
        simulation->values++;
    }
    return table;
}

struct table *simulation_run(struct simulation *simulation, size_t commit)
{
    return draw_run(simulation, commit, NULL);
}

static struct table *copy_of(const struct table *table)
{
    struct table *copy = table_new_like(table);
    for (size_t row = 0; row < table_rows(table); row++) {
        table_add_row_like(copy, table, row);
        for (size_t metric = 0; metric < table_metrics(table); metric++)
            table_set_value(copy, row, metric, table_value(table, row, metric));
    }
    return copy;
}

static void append(struct run_list *runs, struct arena *arena, struct run run, struct table *table)
{
    run.table = table;
    *ARENA_PUSH(arena, runs->items, runs->count) = run;
}

static int prepare(struct comparison *comparison, size_t target, struct error *err)
{
    (void)comparison, (void)target, (void)err;
    return 0;
}

static int add_run(struct comparison *comparison, enum side side, const struct table *only,
                   struct error *err)
{
    (void)err;
    struct simulation *simulation = (struct simulation *)comparison->experiment;
    struct run_list *stored = &simulation->stored[simulation->commits[side]];
    struct table *table = draw_run(simulation, simulation->commits[side], only);
    const struct run run = {.invocation = comparison->invocation,
                            .time = (double)simulation->runs,
                            .seconds = simulation->scenario.run_seconds};
    append(&comparison->record.runs[side], &comparison->arena, run, table);
    simulation->commits_measured += !only && !stored->count;
    if (!only && simulation->scenario.commits > SIDE_COUNT)
        append(stored, &simulation->arena, run, copy_of(table));
    return 0;
}

static int add_pair(struct comparison *comparison, size_t pair, enum side first,
                    const struct table *const only[SIDE_COUNT], struct error *err)
{
    (void)pair;
    add_run(comparison, first, only[first], err);
    return add_run(comparison, !first, only[!first], err);
}

static int save_record(struct comparison *comparison, struct error *err)
{
    return prepare(comparison, 0, err);
}

void simulation_compare(struct comparison *out, struct simulation *simulation, size_t baseline,
                        size_t current, struct comparison_options options)
{
    const unsigned iterations = simulation->scenario.iterations;
    const size_t full = iterations ? iterations : FULL_RUNS;
    *out = (struct comparison){
        .experiment = &simulation->experiment,
        .settings = &simulation->experiment.settings,
        .options = options,
        .invocation = arena_printf(&simulation->arena, "%zu", simulation->comparisons++),
        .record = {.full = full}};
    simulation->commits[SIDE_BASELINE] = baseline;
    simulation->commits[SIDE_CURRENT] = current;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct run_list *stored = &simulation->stored[simulation->commits[side]];
        for (size_t i = stored->count > full ? stored->count - full : 0; i < stored->count; i++)
            append(&out->record.runs[side], &out->arena, stored->items[i],
                   copy_of(stored->items[i].table));
    }
    reuse_keep_usable(out);
    struct error err;
    if (loop_measure(out, &(struct runner){prepare, add_run, save_record, add_pair, NULL}, &err) <
        0)
        abort();
}

static int answer(void *context, struct readings readings, struct question question,
                  struct error *err)
{
    (void)err;
    struct simulation *simulation = context;
    if (question.probe >= simulation->scenario.broken_from &&
        question.probe < simulation->scenario.broken_to) {
        simulation->failed_builds += !simulation->tried_broken[question.probe];
        simulation->tried_broken[question.probe] = true;
        return 0;
    }
    struct comparison comparison;
    const struct focus focus = readings_focus(&simulation->arena, readings, simulation->ends);
    simulation_compare(&comparison, simulation, question.from, question.to,
                       (struct comparison_options){
                           .focus = &focus, .trust = question.fresh ? TRUST_NONE : TRUST_ALL});
    readings_take(readings, &focus, &comparison.verdict);
    comparison_free(&comparison);
    return 0;
}

static int find_reverts(void *context, struct positions *out, size_t at, struct error *err)
{
    (void)err;
    struct simulation *simulation = context;
    const struct slowdown *slowdowns = simulation->scenario.slowdowns;
    for (size_t i = 0; i < COUNT_OF(simulation->scenario.slowdowns); i++)
        if (slowdowns[i].reverts == at)
            *ARENA_PUSH(&simulation->arena, out->items, out->count) = slowdowns[i].at;
    return 0;
}

struct steps simulation_bisect(struct simulation *simulation)
{
    const struct line line = {.count = simulation->scenario.commits,
                              .compare = answer,
                              .context = simulation,
                              .confirms = !simulation->scenario.iterations,
                              .find_reverts = find_reverts};
    struct comparison ends;
    simulation_compare(&ends, simulation, 0, line.count - 1, (struct comparison_options){0});
    simulation->ends = ends.pairing;
    struct arena *arena = &simulation->arena;
    struct steps steps = {0};
    struct error err;
    if (search_line(&steps, arena, &line,
                    readings_of_regressions(arena, &ends.verdict, &ends.settings->rule), &err) < 0)
        abort();
    comparison_free(&ends);
    return steps;
}
