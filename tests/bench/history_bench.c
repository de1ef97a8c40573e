/* The figures in docs/history.md: the error rates on an archive, and the time for a large one. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "jobs/history_archive.h"
#include "stats/changepoint.h"
#include "support/check.h"
#include "support/simulation.h"

enum { NIGHTS = 365, TRIALS = 2000, LARGE_SERIES = 10000, NEAR = 2, RECENT = 14 };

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

static const char *write_large_archive(void)
{
    const char *dir = test_dir();
    struct simulation simulation;
    simulation_start(&simulation,
                     (struct scenario){.profile = PROFILE_SHARED_CI, .points = LARGE_SERIES});
    for (size_t night = 0; night < NIGHTS; night++) {
        struct table *run = simulation_run(&simulation, night);
        struct buffer text = {0};
        buffer_puts(&text, "tile_cnt,marker,mean(L1_TO_L1)\n");
        for (size_t row = 0; row < LARGE_SERIES; row++)
            buffer_printf(&text, "%zu,TILE_LOOP,%.0f\n", row, table_value(run, row, 0).number);
        test_write(dir, arena_printf(&test_arena, "%03zu.csv", night), text.data);
        buffer_free(&text);
        table_free(run);
    }
    simulation_free(&simulation);
    return dir;
}

int main(void)
{
    puts("| Noise | False step | False creep | False suspect | Step found | Recent step found |");
    for (enum profile profile = PROFILE_SILICON; profile < PROFILE_COUNT; profile++)
        printf("| %s | %.1f%% | %.1f%% | %.1f%% | %.1f%% | %.1f%% |\n", profile_names[profile],
               rate(profile, 0, CHANGEPOINT_STEP), rate(profile, 0, CHANGEPOINT_CREEP),
               rate(profile, 0, CHANGEPOINT_SUSPECTED), rate(profile, NIGHTS / 2, CHANGEPOINT_STEP),
               rate(profile, NIGHTS - RECENT, CHANGEPOINT_STEP));

    const char *dir = write_large_archive();
    const struct settings settings = settings_default();
    const double start = clock_steady();
    const clock_t cpu = clock();
    struct history history;
    const int rc = history_of_archive(&history, &settings, dir, NULL, &test_error);
    printf("%zu series of %zu nights: %.1f s, and %.1f s of CPU\n", history.series_count,
           history.entry_count, clock_steady() - start, (double)(clock() - cpu) / CLOCKS_PER_SEC);
    history_free(&history);
    return rc < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
