/* The error rates in docs/guide/verdicts.md. Fails when a goal is missed. */
#include <stdio.h>

#include "support/simulation.h"

enum { TRIALS = 1000, FIXED_RUNS = 3 };

static const double MOST_FALSE_ALARMS = 1;
static const double LEAST_CAUGHT[PROFILE_COUNT] = {100, 99, 95};

struct tally {
    double failed; /* percent of comparisons */
    double noisy;  /* percent that list a noisy point */
    double runs;
    double sweeps; /* the points measured, in whole sweeps */
};

/* With a slowdown, only a failure of the slowed point counts. */
static bool fails(const struct verdict *verdict, bool slowed)
{
    for (size_t i = 0; slowed && i < verdict->count; i++)
        if (verdict->points[i].id.row == 0)
            return verdict->points[i].status == POINT_REGRESSION;
    return verdict->fails;
}

/* A third commit stands for whatever the baseline was compared with when it was cached. */
static void cache_baseline(struct simulation *simulation)
{
    struct comparison earlier;
    simulation_compare(&earlier, simulation, 0, 1, (struct comparison_options){0});
    comparison_free(&earlier);
    simulation->scenario.shift = 0.08;
    simulation->runs = simulation->values = 0;
}

static struct tally measure(struct scenario scenario, double slowdown, bool stale)
{
    struct tally tally = {0};
    scenario.commits = 3;
    scenario.slowdowns[0] = (struct slowdown){.at = 2, .factor = 1 + slowdown};
    for (scenario.seed = 1; scenario.seed <= TRIALS; scenario.seed++) {
        struct simulation simulation;
        struct comparison comparison;
        simulation_start(&simulation, scenario);
        if (stale)
            cache_baseline(&simulation);
        simulation_compare(&comparison, &simulation, 0, 2, (struct comparison_options){0});
        tally.failed += fails(&comparison.verdict, slowdown > 0);
        tally.noisy += comparison.verdict.counts[POINT_NOISY] > 0;
        tally.runs += (double)simulation.runs;
        tally.sweeps += (double)simulation.values / (double)scenario.points;
        comparison_free(&comparison);
        simulation_free(&simulation);
    }
    return (struct tally){100 * tally.failed / TRIALS, 100 * tally.noisy / TRIALS,
                          tally.runs / TRIALS, tally.sweeps / TRIALS};
}

static bool print_row(struct scenario scenario, bool stale)
{
    const struct tally clean = measure(scenario, 0, stale);
    const struct tally slowed = measure(scenario, 0.10, stale);
    scenario.iterations = FIXED_RUNS;
    const bool met =
        clean.failed <= MOST_FALSE_ALARMS && slowed.failed >= LEAST_CAUGHT[scenario.profile];
    printf("| %s | %zu | %.1f%% | %.1f%% | %.1f%% | %.1f%% | %.0f%% | %.1f (%.1f) |%s\n",
           profile_names[scenario.profile], scenario.points, clean.failed,
           measure(scenario, 0, stale).failed, slowed.failed, measure(scenario, 0.10, stale).failed,
           clean.noisy, clean.runs, clean.sweeps, met ? "" : " misses a goal");
    fflush(stdout);
    return met;
}

static void print_heading(const char *title)
{
    printf(
        "\n%s; %d comparisons a cell\n\n"
        "| Noise | Points | False alarms | Fixed rule | 10%% caught | Fixed rule | Lists noisy | "
        "Runs (sweeps) |\n|---|--:|--:|--:|--:|--:|--:|--:|\n",
        title, TRIALS);
}

int main(void)
{
    static const size_t sizes[] = {20, 2000};
    bool met = true;
    print_heading("Both sides fresh");
    for (enum profile profile = 0; profile < PROFILE_COUNT; profile++)
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            met =
                print_row((struct scenario){.profile = profile, .points = sizes[i]}, false) && met;
    print_heading("A baseline cached when the machine was 8% faster");
    for (enum profile profile = 0; profile < PROFILE_COUNT; profile++)
        met = print_row((struct scenario){.profile = profile, .points = sizes[0]}, true) && met;
    return !met;
}
