/* Simulated runs, fed to the product's own measuring loop and search. Only the worktrees and the
 * store's files are left out. */
#ifndef SUPPORT_SIMULATION_H
#define SUPPORT_SIMULATION_H

#include "jobs/bisect/search.h"
#include "measure/comparison.h"
#include "support/noise.h"

/* From commit `at` on, `point` costs `factor` times as much. */
struct slowdown {
    size_t at;
    size_t point;
    double factor;
    size_t reverts; /* the commit that git shows this one to revert, or 0 */
};

struct scenario {
    enum profile profile;
    size_t points;
    size_t commits;
    uint64_t seed;
    unsigned iterations; /* as --iterations */
    bool at_once;        /* judged as under --meter cpu, though the sides share no more noise */
    double run_seconds;
    struct slowdown slowdowns[5];
    double creep;       /* each commit makes point 0 slower by this fraction */
    size_t broken_from; /* commits from here up to broken_to do not build */
    size_t broken_to;
    /* After the first `shift_after` runs the machine takes `shift` more time, as a fraction. */
    size_t shift_after;
    double shift;
};

struct simulation {
    struct experiment experiment; /* first, so that a comparison leads here */
    struct scenario scenario;
    struct noise_source noise;
    const char **names;         /* by point */
    size_t commits[SIDE_COUNT]; /* being compared */
    struct run_list *stored;    /* by commit */
    size_t comparisons;
    bool *tried_broken; /* by commit */
    size_t failed_builds;
    size_t runs;
    size_t values; /* single points measured, over all runs */
    size_t commits_measured;
    const struct pairing *ends;
    struct arena arena;
};

void simulation_start(struct simulation *out, struct scenario scenario);
void simulation_free(struct simulation *simulation);

/* One run of every point, which is not stored. Release it with table_free. */
struct table *simulation_run(struct simulation *simulation, size_t commit);

/* Full runs that earlier comparisons made are reused. Release `out` with comparison_free. */
void simulation_compare(struct comparison *out, struct simulation *simulation, size_t baseline,
                        size_t current, struct comparison_options options);

/* Compares the first commit with the last, and searches for what regressed. */
struct steps simulation_bisect(struct simulation *simulation);

#endif
