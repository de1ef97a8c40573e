/* verdict_bench [POINTS...]: the error rates in docs/reference/verdict-method.md. Fails when a goal
 * is missed. */
#include <stdio.h>
#include <stdlib.h>

#include "base/parallel.h"
#include "support/simulation.h"

enum { LARGE = 2000, EXACT_RUNS = 6, MOST_RUNS_TO_DECIDE = 24 };

static const double MOST_FALSE_ALARMS = 1;
static const double MOST_SILENT = 3;
static const double LEAST_DECIDED = 95;

/* What one comparison did, or the mean of many. */
struct tally {
    double false_alarm;
    double decided;
    double runs;
    double caught;
    double silent;
};

struct cell {
    struct scenario scenario;
    bool is_cached; /* the baseline was measured before, when the machine was slower */
    struct tally *trials;
};

static void compare(struct comparison *out, struct simulation *simulation, const struct cell *cell,
                    uint64_t seed, double factor)
{
    struct scenario scenario = cell->scenario;
    scenario.seed = seed;
    scenario.commits = cell->is_cached ? 3 : 2;
    scenario.slowdowns[0] = (struct slowdown){.at = scenario.commits - 1, .factor = factor};
    simulation_start(simulation, scenario);
    if (cell->is_cached) {
        simulation_compare(out, simulation, 0, 1, (struct comparison_options){0});
        comparison_free(out);
        simulation->scenario.shift = 1 / 1.1 - 1;
        simulation->scenario.shift_after = simulation->runs;
    }
    simulation_compare(out, simulation, 0, scenario.commits - 1, (struct comparison_options){0});
}

/* Of so many points, those beside the slowed one stand for unchanged code, which halves the work.
 */
static int try_once(void *context, size_t index, struct error *err)
{
    (void)err;
    const struct cell *cell = context;
    struct tally *tally = &cell->trials[index];
    for (int slowed = 1; slowed >= (cell->scenario.points >= LARGE); slowed--) {
        struct simulation simulation;
        struct comparison comparison;
        compare(&comparison, &simulation, cell, 2 * index + 1 + (size_t)slowed, slowed ? 1.1 : 1);
        const struct verdict *verdict = &comparison.verdict;
        const struct point *first = verdict->points;
        while (first->id.row != 0)
            first++;
        const bool caught = slowed && first->status == POINT_REGRESSION;
        if (slowed) {
            tally->caught = caught;
            tally->silent = !caught && verdict_is_decided(first);
        }
        tally->false_alarm = verdict->counts[POINT_REGRESSION] > (size_t)caught;
        tally->decided =
            verdict_undecided(verdict) <= (size_t)(slowed && !verdict_is_decided(first));
        tally->runs = (double)(simulation.runs - simulation.scenario.shift_after);
        comparison_free(&comparison);
        simulation_free(&simulation);
    }
    return 0;
}

static size_t trials_for(size_t points)
{
    return points >= LARGE ? 200 : points > 1 ? 1000 : 4000;
}

static struct tally measure(struct cell cell)
{
    const size_t trials = trials_for(cell.scenario.points);
    const double share = 100.0 / (double)trials;
    struct tally sum = {0};
    struct error err;
    cell.trials = heap_alloc(trials, sizeof *cell.trials);
    parallel_finish(trials, 0, try_once, &cell, &err);
    for (const struct tally *one = cell.trials; one < cell.trials + trials; one++)
        sum = (struct tally){sum.false_alarm + one->false_alarm, sum.decided + one->decided,
                             sum.runs + one->runs, sum.caught + one->caught,
                             sum.silent + one->silent};
    free(cell.trials);
    return (struct tally){sum.false_alarm * share, sum.decided * share, sum.runs / (double)trials,
                          sum.caught * share, sum.silent * share};
}

static double least_caught(enum profile profile, size_t points)
{
    if (profile <= PROFILE_SHARED_CI)
        return 95;
    if (points >= LARGE)
        return 0;
    if (profile == PROFILE_BUSY_CPU || profile == PROFILE_CALMER_CPU)
        return points == 1 ? 95 : 85;
    return profile == PROFILE_BURSTS ? 85 : profile <= PROFILE_ORDER ? 95 : 0;
}

static bool print_row(struct cell cell)
{
    const enum profile profile = cell.scenario.profile;
    const size_t points = cell.scenario.points;
    const struct tally tally = measure(cell);
    const bool must_decide = points == 1 && (profile == PROFILE_NORMAL || profile == PROFILE_DRIFT);
    const bool met =
        tally.false_alarm <= MOST_FALSE_ALARMS && tally.silent <= MOST_SILENT &&
        tally.caught >= least_caught(profile, points) &&
        (!must_decide || (tally.decided >= LEAST_DECIDED && tally.runs <= MOST_RUNS_TO_DECIDE)) &&
        (profile != PROFILE_EXACT || points >= LARGE || tally.runs == EXACT_RUNS);
    printf("| %s%s | %zu | %.1f%% | %.0f%% | %.0f | %.1f%% | %.1f%% |%s\n", profile_names[profile],
           cell.is_cached ? ", cached baseline" : "", points, tally.false_alarm, tally.decided,
           tally.runs, tally.caught, tally.silent, met ? "" : " misses a goal");
    fflush(stdout);
    return met;
}

/* Runs that are made at once are short, so that there is time for all their pairs. */
static bool print_table(size_t points, bool at_once)
{
    struct cell cell = {
        .scenario = {.points = points, .at_once = at_once, .run_seconds = at_once ? 0.25 : 1}};
    bool met = true;
    printf("\n%zu comparisons a cell%s\n\n| Noise | Points | False alarms | All decided | Runs | "
           "10%% caught | Passed in silence |\n|---|--:|--:|--:|--:|--:|--:|\n",
           trials_for(points), at_once ? ", judged as under --meter cpu" : "");
    for (enum profile profile = 0; profile < PROFILE_COUNT; profile++) {
        cell.scenario.profile = profile;
        if (profile_load(profile))
            met = print_row(cell) && met;
        else
            printf("| %s | %zu | skipped: the recording is not there |\n", profile_names[profile],
                   points);
    }
    cell.scenario.profile = PROFILE_SHARED_CI;
    cell.is_cached = true;
    return (points >= LARGE || at_once || print_row(cell)) && met;
}

int main(int argc, char **argv)
{
    static const size_t sizes[] = {1, 20, LARGE};
    bool met = true;
    for (size_t i = 0; i < (argc > 1 ? (size_t)argc - 1 : COUNT_OF(sizes)); i++) {
        const size_t points = argc > 1 ? strtoul(argv[i + 1], NULL, 10) : sizes[i];
        met = points && print_table(points, false) && met;
        met = points && (points >= LARGE || print_table(points, true)) && met;
    }
    return !met;
}
