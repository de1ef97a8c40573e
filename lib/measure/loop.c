#include "measure/loop.h"

#include <math.h>

#include "base/text.h"
#include "measure/reuse.h"
#include "stats/pace.h"
#include "stats/pairs.h"

/* How long points that only lack evidence are measured on, unless the first runs took longer. */
static const double LEAST_SECONDS_FOR_EVIDENCE = 60;
/* Of a point's spare runs, a suspect gets so many whatever the time. */
enum { SPARE_RUNS_OF_A_SUSPECT = DEFAULT_MAX_ITERATIONS };

/* How long it will take to bring both sides to `target` runs; negative while no run has shown. */
static double seconds_left(const struct record *record, size_t target)
{
    double total = 0;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct run_list *own = &record->runs[side];
        const struct run_list *guide = own->count ? own : &record->runs[SIDE_CURRENT - side];
        if (!guide->count)
            return -1;
        if (own->count < target)
            total += (double)(target - own->count) * guide->items[guide->count - 1].seconds;
    }
    return total;
}

/* The plain rule has the baseline go first every time. Sides that run at once always take turns, or
 * an effect of starting first would be taken for a change. */
static enum side whose_turn(const struct comparison *comparison, size_t pair, size_t turn)
{
    const bool is_fixed =
        comparison->settings->iterations && !comparison->experiment->job.recipe.at_once;
    const enum side first = is_fixed ? SIDE_BASELINE : pairs_first_side(pair);
    return (enum side)((first + turn) % SIDE_COUNT);
}

/* Makes the runs that the pair lacks: full ones, or with `open` confirming ones. */
static int add_pair(struct comparison *comparison, const struct runner *runner, size_t pair,
                    const struct focus *open, struct error *err)
{
    const struct record *record = &comparison->record;
    const struct job *job = &comparison->experiment->job;
    const char *name = comparison->settings->name;
    struct table *only[SIDE_COUNT] = {0};
    for (enum side side = 0; open && side < SIDE_COUNT; side++)
        only[side] = pairing_select(comparison->pairing, side, open->ids, open->count);
    int rc = 0;
    if (open && runner->add_narrowed && record->runs[SIDE_BASELINE].count == pair &&
        record->runs[SIDE_CURRENT].count == pair)
        rc = runner->add_narrowed(comparison, pair, open, (const struct table *const *)only, err);
    for (size_t turn = 0; rc == 0 && turn < SIDE_COUNT; turn++) {
        const enum side side = whose_turn(comparison, pair, turn);
        if (record->runs[side].count > pair)
            continue;
        const char *who = job->recipe.at_once ? "both sides" : side_name(side);
        if (open)
            observer_step(job->observer, seconds_left(record, comparison->verdict.runs_wanted),
                          "%s: deciding %zu point%s, run %zu, %s", name, open->count,
                          text_plural(open->count), pair + 1, who);
        else
            observer_step(job->observer, seconds_left(record, record->full),
                          "%s: run %zu of %zu, %s", name, pair + 1, record->full, who);
        rc = job->recipe.at_once
                 ? runner->add_pair(comparison, pair, side, (const struct table *const *)only, err)
                 : runner->add_run(comparison, side, only[side], err);
        if (rc == 0 && open)
            rc = runner->save_record(comparison, err);
    }
    for (enum side side = 0; open && side < SIDE_COUNT; side++)
        table_free(only[side]);
    return rc;
}

static int add_full_runs(struct comparison *comparison, const struct runner *runner,
                         struct error *err)
{
    int rc = runner->prepare(comparison, comparison->record.full, err);
    for (size_t pair = 0; rc == 0 && pair < comparison->record.full; pair++)
        rc = add_pair(comparison, runner, pair, NULL, err);
    return rc;
}

/* Whether at least half of the next pair fits into what is left of `allowed` seconds. */
static bool has_time(const struct record *record, size_t pair, double allowed)
{
    return comparison_seconds(record, record->full, pair) +
               comparison_seconds(record, pair - 1, pair) / 2 <
           allowed;
}

/* The open points that there is time for. By default there is for a suspect's usual runs. */
static struct focus points_to_measure(struct comparison *comparison, size_t pair)
{
    const struct record *record = &comparison->record;
    const struct verdict *verdict = &comparison->verdict;
    const struct settings *settings = comparison->settings;
    const double stated = settings->max_time;
    const double usual =
        fmax(LEAST_SECONDS_FOR_EVIDENCE, comparison_seconds(record, 0, record->full));
    const bool has_failed = settings->ends_at_regression && pace_has_firm_regression(verdict);
    const bool is_usual_run = !settings_has_spare_runs(settings) ||
                              pair < DEFAULT_MAX_ITERATIONS + SPARE_RUNS_OF_A_SUSPECT;
    const bool is_in_time = has_time(record, pair, stated < 0 ? usual : stated);
    const bool for_suspects = is_in_time || (stated < 0 && is_usual_run && !has_failed);
    const bool for_all = is_in_time && comparison->options.trust != TRUST_ALL;
    struct focus open = {.pairing = comparison->pairing};
    for (const struct point *point = verdict->points; point < verdict->points + verdict->count;
         point++)
        if (point->status == POINT_OPEN && (point->suspect ? for_suspects : for_all))
            *ARENA_PUSH(&comparison->arena, open.ids, open.count) = point->id;
    return open;
}

/* Makes the pairs for the next look. Sets `is_over` when there is no time for any open point. */
static int add_confirming_runs(struct comparison *comparison, const struct runner *runner,
                               bool *is_over, struct error *err)
{
    const struct run_list *runs = comparison->record.runs;
    size_t pair = runs[SIDE_BASELINE].count < runs[SIDE_CURRENT].count ? runs[SIDE_BASELINE].count
                                                                       : runs[SIDE_CURRENT].count;
    int rc = 0;
    for (; rc == 0 && !*is_over && pair < comparison->verdict.runs_wanted; pair++) {
        const struct focus open = points_to_measure(comparison, pair);
        *is_over = !open.count;
        if (open.count && (rc = runner->prepare(comparison, pair + 1, err)) == 0)
            rc = add_pair(comparison, runner, pair, &open, err);
    }
    return rc;
}

int loop_measure(struct comparison *comparison, const struct runner *runner, struct error *err)
{
    if (comparison->identical)
        return 0;
    struct procedure procedure;
    int rc = 0;
    /* Runs that are made again are made in pairs, so there are at most two rounds. */
    do {
        if ((rc = add_full_runs(comparison, runner, err)) < 0)
            return rc;
        procedure = comparison_procedure(comparison);
        rc = comparison_judge(comparison, procedure, err);
    } while (rc == 0 && reuse_drop_doubted(comparison, procedure));

    procedure.earlier = &comparison->verdict;
    while (rc == 0 && comparison->verdict.counts[POINT_OPEN])
        if ((rc = add_confirming_runs(comparison, runner, &procedure.is_over, err)) == 0)
            rc = comparison_judge(comparison, procedure, err);
    if (rc < 0 || comparison->record.finished || comparison->foreign ||
        comparison->options.against_itself)
        return rc;
    comparison->record.finished = true;
    return runner->save_record(comparison, err);
}
