/* The success rates in docs/guide/bisect.md. Fails when a goal is missed. */
#include <stdio.h>
#include <stdlib.h>

#include "support/simulation.h"

enum {
    TRIALS = 256,
    COMMITS = 64,
    FIXED_RUNS = 3,
    MOST_EXACT_COMMITS = 9,
    LEAST_RIGHT = 95,
    LEAST_RIGHT_AFTER_DIP = 99
};

struct history {
    const char *name;
    size_t points;
    size_t culprits;
    double factor;
    double creep;
};

static const struct history histories[] = {
    {"one of 20%", 20, 1, 1.2, 0}, {"one of 20%", 200, 1, 1.2, 0}, {"one of 10%", 20, 1, 1.1, 0},
    {"two of 20%", 20, 2, 1.2, 0}, {"none", 20, 0, 1, 0},          {"0.3% each", 20, 0, 1, 0.003},
};

struct tally {
    double right; /* percent of searches that name the culprits and no other commit */
    double innocent;
    double commits;
    double runs;
    size_t most_commits;
};

/* Over the trials, the first culprit stands at every position equally often. */
static void plant_culprits(struct scenario *scenario, const struct history *history)
{
    const size_t first = scenario->seed % COMMITS;
    const size_t at[] = {first, (first + 1 + scenario->seed * 37 % (COMMITS - 1)) % COMMITS};
    for (size_t i = 0; i < history->culprits && i < COUNT_OF(at); i++)
        scenario->slowdowns[i] = (struct slowdown){.at = 1 + at[i], .factor = history->factor};
}

static void score(struct tally *tally, const struct scenario *scenario, struct steps steps,
                  size_t culprits)
{
    size_t guilty = 0;
    size_t named = 0;
    for (size_t i = 0; i < steps.count; i++) {
        const struct step *step = &steps.items[i];
        if (step->kind != STEP_CULPRIT)
            continue;
        named++;
        guilty += step->to == scenario->slowdowns[0].at || step->to == scenario->slowdowns[1].at;
    }
    tally->right += guilty == culprits && named == culprits;
    tally->innocent += named > guilty;
}

static struct tally measure(struct scenario scenario, const struct history *history)
{
    struct tally tally = {0};
    scenario.commits = COMMITS + 1;
    scenario.points = history->points;
    scenario.creep = history->creep;
    for (scenario.seed = 1; scenario.seed <= TRIALS; scenario.seed++) {
        struct simulation simulation;
        plant_culprits(&scenario, history);
        simulation_start(&simulation, scenario);
        score(&tally, &scenario, simulation_bisect(&simulation), history->culprits);
        tally.commits += (double)simulation.commits_measured;
        tally.runs += (double)simulation.runs;
        if (simulation.commits_measured > tally.most_commits)
            tally.most_commits = simulation.commits_measured;
        simulation_free(&simulation);
    }
    return (struct tally){100 * tally.right / TRIALS, 100 * tally.innocent / TRIALS,
                          tally.commits / TRIALS, tally.runs / TRIALS, tally.most_commits};
}

static bool print_row(enum profile profile, const struct history *history)
{
    const struct tally own = measure((struct scenario){.profile = profile}, history);
    const struct tally fixed =
        measure((struct scenario){.profile = profile, .iterations = FIXED_RUNS}, history);
    const bool has_goal = history->culprits == 1 && history->factor >= 1.2;
    const bool met =
        !has_goal || (own.right >= LEAST_RIGHT &&
                      (profile != PROFILE_EXACT || own.most_commits <= MOST_EXACT_COMMITS));
    printf("| %s | %zu | %s | %.1f%% | %.1f%% | %.1f%% | %.1f%% | %.1f (%zu) | %.0f |%s\n",
           history->name, history->points, profile_names[profile], own.right, fixed.right,
           own.innocent, fixed.innocent, own.commits, own.most_commits, own.runs,
           met ? "" : " misses a goal");
    fflush(stdout);
    return met;
}

/* An earlier slowdown of 6 to 40% is taken back at most `longest_dip` commits before the culprit.
 */
static struct scenario plant_dip(struct scenario scenario, bool by_git, size_t longest_dip)
{
    unsigned short state[3] = {(unsigned short)scenario.seed, 7, 11};
    nrand48(state);
    const size_t back = 2 + (size_t)nrand48(state) % (COMMITS - 2);
    const size_t first = 1 + (size_t)nrand48(state) % (back - 1);
    const size_t room = COMMITS - back < longest_dip ? COMMITS - back : longest_dip;
    const double earlier = 1.06 + 0.34 * erand48(state);
    scenario.slowdowns[0] =
        (struct slowdown){.at = back + 1 + (size_t)nrand48(state) % room,
                          .factor = by_git ? earlier : 1.06 + 0.34 * erand48(state)};
    scenario.slowdowns[2] = (struct slowdown){.at = first, .factor = earlier};
    scenario.slowdowns[3] =
        (struct slowdown){.at = back, .factor = 1 / earlier, .reverts = by_git ? first : 0};
    return scenario;
}

static bool print_dip_row(enum profile profile, bool by_git, size_t longest_dip)
{
    struct tally tally = {0};
    struct scenario scenario = {.profile = profile, .commits = COMMITS + 1, .points = 20};
    for (scenario.seed = 1; scenario.seed <= TRIALS; scenario.seed++) {
        struct simulation simulation;
        simulation_start(&simulation, plant_dip(scenario, by_git, longest_dip));
        score(&tally, &simulation.scenario, simulation_bisect(&simulation), 1);
        tally.runs += (double)simulation.runs;
        simulation_free(&simulation);
    }
    const bool met =
        profile != PROFILE_EXACT || 100 * tally.right / TRIALS >= LEAST_RIGHT_AFTER_DIP;
    printf("| %s | %s | %s | %.1f%% | %.1f%% | %.0f |%s\n",
           by_git ? "same size, `git revert`" : "another size, git shows nothing",
           longest_dip == 1 ? "one commit" : "any", profile_names[profile],
           100 * tally.right / TRIALS, 100 * tally.innocent / TRIALS, tally.runs / TRIALS,
           met ? "" : " misses a goal");
    fflush(stdout);
    return met;
}

int main(void)
{
    printf("\n%d commits; %d bisections a cell\n\n"
           "| Culprits | Points | Noise | Right | Fixed rule | Blames another | Fixed rule | "
           "Commits (most) | Runs |\n|---|--:|---|--:|--:|--:|--:|--:|--:|\n",
           COMMITS, TRIALS);
    bool met = true;
    for (size_t i = 0; i < COUNT_OF(histories); i++)
        for (enum profile profile = 0; profile <= PROFILE_SHARED_CI; profile++)
            met = print_row(profile, &histories[i]) && met;
    printf("\n| Earlier slowdown | Dip | Noise | Right | Blames another | Runs "
           "|\n|---|---|---|--:|--:|--:|\n");
    for (unsigned kind = 0; kind < 4; kind++)
        for (enum profile profile = 0; profile <= PROFILE_SHARED_CI; profile++)
            met = print_dip_row(profile, kind < 2, kind % 2 ? COMMITS : 1) && met;
    return !met;
}
