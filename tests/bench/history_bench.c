/* The error rates on an archive, in docs/guide/history.md. */
#include <stdio.h>

#include "jobs/history/series/changepoint.h"
#include "support/simulation.h"

enum { NIGHTS = 365, TRIALS = 2000, NEAR = 2, RECENT = 14 };

/* The percent of series with a shift of that kind: anywhere, or near a 10% step at `step`. */
static double rate(enum profile profile, size_t step, enum changepoint_kind kind)
{
    size_t hits = 0;
    for (uint64_t seed = 1; seed <= TRIALS; seed++) {
        struct simulation simulation;
        simulation_start(&simulation,
                         (struct scenario){.profile = profile,
                                           .points = 1,
                                           .seed = seed,
                                           .slowdowns = {{.at = step, .factor = 1.1}}});
        double values[NIGHTS];
        for (size_t night = 0; night < NIGHTS; night++) {
            struct table *run = simulation_run(&simulation, night);
            values[night] = table_value(run, 0, 0).number;
            table_free(run);
        }
        const struct changepoints shifts =
            changepoint_find(&simulation.arena, (struct numbers){values, NIGHTS},
                             (struct limits){.threshold = 0.05});
        bool hit = false;
        for (const struct changepoint *shift = shifts.items;
             shift && shift < shifts.items + shifts.count; shift++)
            hit = hit || (shift->kind == kind &&
                          (!step || (shift->at + NEAR >= step && shift->at <= step + NEAR)));
        hits += hit;
        simulation_free(&simulation);
    }
    return 100.0 * (double)hits / TRIALS;
}

int main(void)
{
    puts("| Noise | False step | False creep | False suspect | Step found | Recent step found |");
    for (enum profile profile = PROFILE_SILICON; profile <= PROFILE_SHARED_CI; profile++)
        printf("| %s | %.1f%% | %.1f%% | %.1f%% | %.1f%% | %.1f%% |\n", profile_names[profile],
               rate(profile, 0, CHANGEPOINT_STEP), rate(profile, 0, CHANGEPOINT_CREEP),
               rate(profile, 0, CHANGEPOINT_SUSPECTED), rate(profile, NIGHTS / 2, CHANGEPOINT_STEP),
               rate(profile, NIGHTS - RECENT, CHANGEPOINT_STEP));
    return 0;
}
