/* comparison_measure: the loop's runs, made in worktrees, checked and stored. */
#include <string.h>

#include "base/text.h"
#include "measure/cases.h"
#include "measure/loop.h"
#include "measure/observed/sides.h"
#include "measure/records.h"
#include "measure/worktrees.h"
#include "results/labels.h"
#include "results/points.h"
#include "stats/pairs.h"

/* How many narrowed pairs get to show a slowdown. One that comes and goes seldom needs more. */
enum { MOST_TRIAL_PAIRS = 4 };

/* Builds every side that lacks runs, so that no build comes between two of them. */
static int prepare_sides(struct comparison *comparison, size_t target, struct error *err)
{
    const struct subject *sides = comparison->sides;
    worktrees_assign(comparison->experiment, sides[SIDE_BASELINE].commit.id,
                     sides[SIDE_CURRENT].commit.id);
    const char *commits[SIDE_COUNT];
    const struct run_list *runs = comparison->record.runs;
    const bool both = comparison->experiment->job.recipe.at_once &&
                      (runs[SIDE_BASELINE].count < target || runs[SIDE_CURRENT].count < target);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        commits[side] = both || runs[side].count < target ? sides[side].commit.id : NULL;
    const int rc = worktrees_prepare_both(comparison->experiment, commits, comparison->failed, err);
    return rc < 0 ? rc : sides_check_prepared(comparison, err);
}

/* Fails when a column or unit that changes between two runs of one side keeps them apart. */
static int check_comparable(const struct comparison *comparison, const struct table *earlier,
                            const struct run *run, struct error *err)
{
    const struct table *later = run->table;
    const struct run_set sets[SIDE_COUNT] = {{&earlier, 1, 1}, {&later, 1, 1}};
    struct pairing *pairing = NULL;
    if (pairing_build(&pairing, sets, NULL, err) < 0)
        return error_wrap(err, ERR_RUN, "the runs of '%s' at %.12s do not hold the same points",
                          comparison->settings->name, run->commit);
    pairing_free(pairing);
    return 0;
}

/* Stored runs with fewer points were cut off, and would spoil every later comparison. */
static int refuse_uneven(struct comparison *comparison, enum side side, const struct run *run,
                         const char *point, struct error *err)
{
    const struct run_list *runs = &comparison->record.runs[side];
    const size_t points = table_points(run->table);
    comparison->failed[side] = true;
    const size_t earlier = table_points(runs->items[0].table);
    for (size_t i = 0; i < runs->count; i++)
        if (table_points(runs->items[i].table) < (points > earlier ? points : earlier) &&
            store_set_aside(&comparison->experiment->workspace->store, runs->items[i].name,
                            "a cached run lacks points that another has", err) < 0)
            return ERR_IO;
    if (check_comparable(comparison, runs->items[0].table, run, err) < 0)
        return ERR_RUN;
    error_set(err, ERR_RUN, NULL,
              "a result was probably cut off: run the command again, and if it persists, check "
              "that no name or column changes from run to run and add --refresh",
              "the runs of '%s' at %.12s do not hold the same points", comparison->settings->name,
              comparison->sides[side].commit.id);
    error_cause(err, "one has %zu and another %zu, and only one of them has %s", earlier, points,
                point);
    return ERR_RUN;
}

/* For runs whose labels differ, which only a pairing can line up. */
static bool pairs_evenly(const struct table *earlier, const struct table *later)
{
    const struct run_set sets[SIDE_COUNT] = {{&earlier, 1, 1}, {&later, 1, 1}};
    struct pairing *pairing = NULL;
    if (!table_labels(later)->count || pairing_build(&pairing, sets, NULL, ERROR_IGNORED) < 0)
        return false;
    bool even = table_points(earlier) == table_points(later);
    for (size_t row = 0; even && row < pairing_rows(pairing); row++) {
        const struct digest *before = pairing_row_key(pairing, row, SIDE_BASELINE);
        const struct digest *after = pairing_row_key(pairing, row, SIDE_CURRENT);
        even = before && after && memcmp(before, after, sizeof *before) == 0;
    }
    pairing_free(pairing);
    return even;
}

static int check_even(struct comparison *comparison, enum side side, const struct run *run,
                      struct error *err)
{
    const struct run_list *runs = &comparison->record.runs[side];
    const char *point =
        runs->count ? points_first_difference(&comparison->arena, runs->items[0].table, run->table)
                    : NULL;
    return point && !pairs_evenly(runs->items[0].table, run->table)
               ? refuse_uneven(comparison, side, run, point, err)
               : 0;
}

/* The run stands beside `only` as it will beside the full runs, where rows match only exactly.
 * Rows with labels pair by their order, so they need a whole run to stand beside. */
static int check_covers(const struct comparison *comparison, enum side side, const struct run *run,
                        const struct table *only, struct error *err)
{
    const struct table *first = comparison->record.runs[side].items[0].table;
    const struct table *tables[] = {table_labels(first)->count ? first : only, run->table};
    const struct run_set sets[SIDE_COUNT] = {{&only, 1, 1}, {tables, 2, 1}};
    struct pairing *pairing = NULL;
    const int rc = pairing_build(&pairing, sets, NULL, err);
    if (rc < 0)
        return rc;
    bool covers = true;
    for (uint32_t row = 0; row < pairing_rows(pairing); row++) {
        for (uint32_t metric = 0; covers && metric < pairing_metrics(pairing); metric++) {
            struct sample samples[COUNT_OF(tables)];
            const struct point_id point = {row, metric};
            covers = !pairing_samples(samples, pairing, point, SIDE_BASELINE) ||
                     pairing_samples(samples, pairing, point, SIDE_CURRENT) != 1;
        }
    }
    pairing_free(pairing);
    if (covers)
        return 0;
    if (check_comparable(comparison, only, run, err) < 0)
        return ERR_RUN;
    return error_set(err, ERR_RUN, "it lacks a point that it was asked to measure",
                     "a run must measure at least the points listed in $SWEEPDIFF_ONLY, with the "
                     "columns of a full run; if its result was cut off, run the command again",
                     "a confirming run of '%s' at %.12s is incomplete", comparison->settings->name,
                     run->commit);
}

static struct run new_run(const struct comparison *comparison, enum side side)
{
    return (struct run){.commit = comparison->sides[side].commit.id,
                        .invocation = comparison->invocation};
}

/* A full run, or with `only` a confirming one. A run that fails its check is not stored. */
static int keep_run(struct comparison *comparison, enum side side, struct run run,
                    const struct table *only, struct error *err)
{
    struct experiment *experiment = comparison->experiment;
    const struct store *store = &experiment->workspace->store;
    struct arena *arena = &comparison->arena;
    struct run_list *runs = &comparison->record.runs[side];
    const struct run_key key = comparison_run_key(comparison, side);
    int rc = only ? check_covers(comparison, side, &run, only, err)
                  : check_even(comparison, side, &run, err);
    comparison->failed[side] = rc < 0;
    const bool refresh = comparison->options.refresh || comparison->options.refresh_since > 0;
    /* Against itself, the second side's runs join the first's. */
    const bool first =
        !runs->count && !(comparison->options.against_itself && side == SIDE_CURRENT);
    if (rc == 0)
        rc = only ? store_save_confirming_run(&run, arena, store, comparison->key, err)
                  : store_save_run(&run, arena, store, &key, refresh && first, err);
    if (rc < 0) {
        table_free(run.table);
        return rc;
    }
    *ARENA_PUSH(arena, runs->items, runs->count) = run;
    comparison->measured++;
    return 0;
}

static int add_run(struct comparison *comparison, enum side side, const struct table *only,
                   struct error *err)
{
    struct run run = new_run(comparison, side);
    const int rc = worktrees_run(&run, comparison->experiment, side, only, err);
    comparison->failed[side] = rc < 0;
    return rc < 0 ? rc : keep_run(comparison, side, run, only, err);
}

static int add_pair(struct comparison *comparison, size_t pair, enum side first,
                    const struct table *const only[SIDE_COUNT], struct error *err)
{
    struct run runs[SIDE_COUNT] = {new_run(comparison, SIDE_BASELINE),
                                   new_run(comparison, SIDE_CURRENT)};
    int rc = worktrees_run_pair(runs, comparison->experiment, first, only, comparison->failed, err);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (rc == 0 && comparison->record.runs[side].count <= pair)
            rc = keep_run(comparison, side, runs[side], only[side], err);
        else if (runs[side].table)
            table_free(runs[side].table);
    }
    return rc;
}

static int save_record(struct comparison *comparison, struct error *err)
{
    return store_save_record(&comparison->experiment->workspace->store, comparison->key,
                             &comparison->record, err);
}

/* Appends a pair of runs of the sides' cases to `held`. ERR_RUN also when one lacks a point. */
static int hold_pair(struct run_list held[SIDE_COUNT], struct comparison *comparison, size_t pair,
                     const struct focus *open, const struct table *const only[SIDE_COUNT],
                     struct error *err)
{
    int rc = 0;
    for (size_t turn = 0; rc == 0 && turn < SIDE_COUNT; turn++) {
        const enum side side = (pairs_first_side(pair) + turn) % SIDE_COUNT;
        const struct driver_side *own = worktrees_side(comparison->experiment, side);
        struct run run = new_run(comparison, side);
        observer_step(comparison->experiment->job.observer, -1,
                      "%s: deciding %zu point%s with %zu case%s, run %zu, %s",
                      comparison->settings->name, open->count, text_plural(open->count),
                      own->cases.count, text_plural(own->cases.count), pair + 1, side_name(side));
        rc = worktrees_run(&run, comparison->experiment, side, only[side], err);
        comparison->failed[side] = rc < 0 && (rc != ERR_RUN || own->hung);
        if (rc == 0) {
            *ARENA_PUSH(&comparison->arena, held[side].items, held[side].count) = run;
            rc = check_covers(comparison, side, &run, only[side], err);
        }
    }
    return rc;
}

static int keep_held(struct comparison *comparison, struct run_list held[SIDE_COUNT],
                     const struct table *const only[SIDE_COUNT], struct error *err)
{
    int rc = 0;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; rc == 0 && i < held[side].count; i++) {
            rc = keep_run(comparison, side, held[side].items[i], only[side], err);
            held[side].items[i].table = NULL;
        }
    }
    return rc < 0 ? rc : save_record(comparison, err);
}

/* Narrowed runs are held back until both sides have theirs, and until they have shown what the
 * whole runs do. Otherwise they are dropped, and the loop makes a whole pair. */
static int add_narrowed(struct comparison *comparison, size_t pair, const struct focus *open,
                        const struct table *const only[SIDE_COUNT], struct error *err)
{
    if (comparison->experiment->job.driver->runs_command)
        cases_guard_filter(comparison, open);
    struct run_list held[SIDE_COUNT] = {0};
    const struct cases cases = comparison->narrowing == NARROWING_FAILS
                                   ? (struct cases){0}
                                   : cases_choose(comparison, open);
    if (!cases.count ||
        (comparison->narrowing == NARROWING_HIDES && !cases_show_slowdowns(comparison, open, held)))
        return 0;

    bool shown = false;
    int rc = 0;
    cases_set(comparison->experiment, cases);
    for (size_t i = 0; rc == 0 && !shown && i < MOST_TRIAL_PAIRS; i++)
        if ((rc = hold_pair(held, comparison, pair + i, open, only, err)) == 0)
            shown = cases_show_slowdowns(comparison, open, held);
    cases_set(comparison->experiment, (struct cases){0});

    if (shown) {
        rc = keep_held(comparison, held, only, err);
    } else if (rc == 0) {
        comparison->narrowing = NARROWING_HIDES;
        strlist_add(&comparison->notes, &comparison->arena,
                    "a slowdown does not show when its case runs without the others, so the whole "
                    "test was run again; it may depend on what ran before it");
    } else if (rc == ERR_RUN && !comparison->failed[SIDE_BASELINE] &&
               !comparison->failed[SIDE_CURRENT]) {
        rc = 0;
        comparison->narrowing = NARROWING_FAILS;
        strlist_pushf(&comparison->notes, &comparison->arena,
                      "the open points' cases do not work without the others, so the whole test "
                      "was run again: %s",
                      err->what);
    }
    for (enum side side = 0; side < SIDE_COUNT; side++)
        run_list_clear(&held[side]);
    return rc;
}

int comparison_measure(struct comparison *comparison, struct error *err)
{
    static const struct runner runner = {prepare_sides, add_run, save_record, add_pair,
                                         add_narrowed};
    const struct record *record = &comparison->record;
    int rc = comparison->planned ? sides_observe(comparison, err) : 0;
    records_mark_same_code(comparison);
    /* Two processes at once may have stored runs that neither could hold against the other's. */
    for (enum side side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 1;
             rc == 0 && !record->finished && i < record->runs[side].count && i < record->full; i++)
            rc = check_even(comparison, side, &record->runs[side].items[i], err);
    return rc < 0 ? rc : loop_measure(comparison, &runner, err);
}
