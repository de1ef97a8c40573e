#include "support/simulation.h"

#include <math.h>
#include <stdlib.h>

enum { FULL_RUNS = 3 };

const char *const profile_names[PROFILE_COUNT] = {"exact", "silicon", "shared CI"};

static const struct driver noisy_driver = {.name = "simulated"};

/* How one point behaves. */
struct trait {
    const char *name;
    double cycles;
    double jitter;       /* the most cycles that a run adds */
    double other_chance; /* of landing in its other state */
    double other_factor;
};

/* SplitMix64, so that a seed means the same on every host. Never 0 or 1. */
static double uniform(struct simulation *simulation, double low, double high)
{
    uint64_t bits = simulation->random += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return low + (high - low) * ((double)((bits ^ bits >> 31) >> 12) + 0.5) * 0x1p-52;
}

static bool chance(struct simulation *simulation, double probability)
{
    return uniform(simulation, 0, 1) < probability;
}

static double log_uniform(struct simulation *simulation, double low, double high)
{
    return exp(uniform(simulation, log(low), log(high)));
}

static double normal(struct simulation *simulation, double deviation)
{
    const double radius = sqrt(-2 * log(uniform(simulation, 0, 1)));
    return deviation * radius * cos(uniform(simulation, 0, 2 * M_PI));
}

static struct trait draw_trait(struct simulation *simulation)
{
    const bool small = chance(simulation, 1.0 / 3);
    struct trait trait = {.cycles = round(small ? uniform(simulation, 350, 530)
                                                : log_uniform(simulation, 10e3, 220e3))};
    if (simulation->scenario.profile != PROFILE_SILICON)
        return trait;
    if (chance(simulation, 0.5))
        trait.jitter = fmin(27, -(small ? 4.5 : 10) * log(uniform(simulation, 0, 1)));
    if (!small && chance(simulation, 0.045)) {
        trait.other_chance = chance(simulation, 1.0 / 3) ? uniform(simulation, 0.2, 0.5)
                                                         : uniform(simulation, 0.02, 0.12);
        const double distance = log_uniform(simulation, 0.02, 0.24);
        trait.other_factor = chance(simulation, 0.5) ? 1 + distance : 1 - distance;
    }
    return trait;
}

static const double DRIFT_DEVIATION = 0.02;
static const double DRIFT_MEMORY = 0.95;

void simulation_start(struct simulation *out, struct scenario scenario)
{
    *out = (struct simulation){.scenario = scenario, .random = scenario.seed};
    out->experiment.settings = settings_default();
    out->experiment.settings.iterations = scenario.iterations;
    out->experiment.job.driver = &noisy_driver;
    out->stored = arena_alloc(&out->arena, scenario.commits, sizeof *out->stored);
    out->traits = arena_alloc(&out->arena, scenario.points, sizeof *out->traits);
    for (size_t i = 0; i < scenario.points; i++) {
        out->traits[i] = draw_trait(out);
        out->traits[i].name = arena_printf(&out->arena, "%zu", i);
    }
    out->drift = normal(out, DRIFT_DEVIATION);
}

void simulation_free(struct simulation *simulation)
{
    for (size_t i = 0; i < simulation->scenario.commits; i++)
        run_list_clear(&simulation->stored[i]);
    arena_free(&simulation->arena);
}

static double draw_value(struct simulation *simulation, size_t commit, size_t point)
{
    const struct scenario *scenario = &simulation->scenario;
    const struct trait *trait = &simulation->traits[point];
    double value = trait->cycles;
    for (size_t i = 0; i < COUNT_OF(scenario->slowdowns); i++) {
        const struct slowdown *slowdown = &scenario->slowdowns[i];
        if (slowdown->at && slowdown->at <= commit && slowdown->point == point)
            value *= slowdown->factor;
    }
    if (point == 0)
        value *= pow(1 + scenario->creep, (double)commit);
    if (simulation->runs > scenario->shift_after)
        value *= 1 + scenario->shift;

    if (scenario->profile == PROFILE_SHARED_CI) {
        value *= exp(simulation->drift + normal(simulation, 0.03));
        return chance(simulation, 0.05) ? value * uniform(simulation, 1.1, 1.5) : value;
    }
    if (chance(simulation, trait->other_chance))
        value *= trait->other_factor;
    return value + uniform(simulation, 0, trait->jitter);
}

static struct table *draw_run(struct simulation *simulation, size_t commit,
                              const struct focus *only)
{
    simulation->runs++;
    simulation->drift = DRIFT_MEMORY * simulation->drift +
                        normal(simulation, DRIFT_DEVIATION * sqrt(1 - pow(DRIFT_MEMORY, 2)));
    struct table *table = table_new("a simulated run");
    const size_t metric =
        table_add_metric(table, &(struct metric){.name = "L1_TO_L1", .unit = "cycles"});
    for (size_t i = 0; i < (only ? only->count : simulation->scenario.points); i++) {
        const size_t point =
            only ? strtoul(pairing_cell(only->pairing, only->ids[i].row, TABLE_MARKER), NULL, 10)
                 : i;
        const size_t row = table_add_row(table, 0);
        table_set_cell(table, row, TABLE_MARKER, simulation->traits[point].name);
        table_set_value(table, row, metric,
                        (struct value){VALUE_NUMBER, draw_value(simulation, commit, point)});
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

static void add_runs(struct comparison *comparison, struct simulation *simulation,
                     const size_t commits[SIDE_COUNT], size_t target, const struct focus *only)
{
    for (size_t round = 0; round < target; round++) {
        for (size_t turn = 0; turn < SIDE_COUNT; turn++) {
            const enum side side = comparison_turn(comparison, round, turn);
            struct run_list *runs = &comparison->record.runs[side];
            struct run_list *stored = &simulation->stored[commits[side]];
            if (runs->count > round)
                continue;
            struct run run = {.invocation = comparison->invocation};
            if (only || stored->count == round)
                run.table = draw_run(simulation, commits[side], only);
            if (!only && run.table) {
                simulation->commits_measured += round == 0;
                *ARENA_PUSH(&simulation->arena, stored->items, stored->count) = run;
            }
            if (!only) {
                run = stored->items[round];
                run.table = copy_of(run.table);
            }
            *ARENA_PUSH(&comparison->arena, runs->items, runs->count) = run;
        }
    }
}

void simulation_compare(struct comparison *out, struct simulation *simulation, size_t baseline,
                        size_t current, struct comparison_options options)
{
    const size_t commits[SIDE_COUNT] = {baseline, current};
    const unsigned iterations = simulation->scenario.iterations;
    *out = (struct comparison){
        .experiment = &simulation->experiment,
        .settings = &simulation->experiment.settings,
        .options = options,
        .invocation = arena_printf(&simulation->arena, "%zu", simulation->comparisons++),
        .record = {.full = iterations ? iterations : FULL_RUNS}};
    add_runs(out, simulation, commits, out->record.full, NULL);
    const struct procedure procedure = comparison_procedure(out);
    struct error err;
    for (;;) {
        if (comparison_judge(out, procedure, &err) < 0)
            abort();
        const struct focus open = comparison_open_points(out);
        if (!open.count)
            return;
        add_runs(out, simulation, commits, out->verdict.runs_wanted, &open);
    }
}

static int answer(void *context, struct readings readings, struct question question,
                  struct error *err)
{
    (void)err;
    struct simulation *simulation = context;
    if (question.probe >= simulation->scenario.broken_from &&
        question.probe < simulation->scenario.broken_to)
        return 0;
    struct comparison comparison;
    const struct focus focus = readings_focus(&simulation->arena, readings, simulation->ends);
    simulation_compare(&comparison, simulation, question.from, question.to,
                       (struct comparison_options){
                           .focus = &focus, .trust = question.fresh ? TRUST_NONE : TRUST_ALL});
    readings_take(readings, &focus, &comparison.verdict);
    comparison_free(&comparison);
    return 0;
}

struct steps simulation_bisect(struct simulation *simulation)
{
    const struct line line = {simulation->scenario.commits, answer, simulation,
                              !simulation->scenario.iterations};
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
