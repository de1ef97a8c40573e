#include "measure/comparison.h"

#include <stdlib.h>

#include "base/text.h"
#include "measure/cases.h"
#include "stats/counts.h"
#include "stats/pace.h"

static void forget_verdict(struct comparison *comparison)
{
    verdict_free(&comparison->verdict);
    if (comparison->pairing)
        pairing_free(comparison->pairing);
    comparison->pairing = NULL;
}

struct run_key comparison_run_key(const struct comparison *comparison, enum side side)
{
    return experiment_key(comparison->experiment, comparison->record.inputs[side]);
}

double comparison_seconds(const struct record *record, size_t first, size_t end)
{
    double seconds = 0;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        for (size_t i = first; i < end && i < record->runs[side].count; i++)
            seconds += record->runs[side].items[i].seconds;
    return seconds;
}

static const bool *mark_focus(struct comparison *comparison)
{
    const struct pairing *pairing = comparison->pairing;
    const struct focus *focus = comparison->options.focus;
    bool *wanted = arena_alloc(&comparison->arena, pairing_rows(pairing) * pairing_metrics(pairing),
                               sizeof *wanted);
    size_t *found = focus_find(focus, pairing);
    for (size_t i = 0; i < focus->count; i++)
        if (found[i] != FOCUS_ABSENT)
            wanted[found[i]] = true;
    free(found);
    return wanted;
}

static int check_pace(struct comparison *comparison, const struct run_set sets[SIDE_COUNT],
                      struct error *err)
{
    struct verdict *verdict = &comparison->verdict;
    comparison->paces_differ = comparison->experiment && pace_varies(sets);
    if (comparison->paces_differ && !verdict->counts[POINT_OPEN])
        pace_doubt_waiting(verdict, &comparison->settings->rule);
    /* A focus is from a comparison of all points, which has passed this. */
    return !comparison->experiment || (comparison->settings->time && !comparison->options.focus)
               ? pace_check(&comparison->notes, &comparison->arena, verdict, sets, err)
               : 0;
}

int comparison_judge(struct comparison *comparison, struct procedure procedure, struct error *err)
{
    /* Of the earlier verdict only the points are used, so its pairing can go first. */
    struct verdict earlier = comparison->verdict;
    comparison->verdict = (struct verdict){0};
    procedure.earlier = procedure.earlier ? &earlier : NULL;
    forget_verdict(comparison);
    struct run_set sets[SIDE_COUNT];
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct run_list *runs = &comparison->record.runs[side];
        const struct table **tables = arena_alloc(&comparison->arena, runs->count, sizeof *tables);
        for (size_t i = 0; i < runs->count; i++)
            tables[i] = runs->items[i].table;
        sets[side] =
            (struct run_set){.tables = tables,
                             .count = runs->count,
                             .full = procedure.max_runs ? comparison->record.full : runs->count};
    }
    const struct settings *settings = comparison->settings;
    int rc = pairing_build(&comparison->pairing, sets, &settings->aliases, err);
    if (rc == 0 && comparison->options.focus && !comparison->wanted)
        comparison->wanted = mark_focus(comparison);
    procedure.wanted = comparison->wanted;
    if (rc == 0)
        rc = verdict_judge(&comparison->verdict, comparison->pairing, &settings->rule, procedure,
                           err);
    if (rc == 0 && procedure.max_runs)
        cases_doubt_passes(comparison);
    if (rc == 0)
        rc = check_pace(comparison, sets, err);
    verdict_free(&earlier);
    return rc;
}

bool comparison_is_unjudged(const struct comparison *comparison, int rc)
{
    const struct record *record = &comparison->record;
    return rc == ERR_INPUT && !comparison->verdict.count && record->full &&
           record->runs[SIDE_BASELINE].count >= record->full &&
           record->runs[SIDE_CURRENT].count >= record->full;
}

static void note_counts(struct strlist *out, struct arena *arena,
                        const struct comparison *comparison)
{
    enum { MOST_NAMED = 3 };
    const struct verdict *verdict = &comparison->verdict;
    if (comparison->experiment->job.recipe.exact)
        strlist_push(out, arena,
                     "counts cannot see cache or branch misses, slow instructions, the kernel's "
                     "work or waiting; --meter instructions,cpu or instructions,time adds those");
    if (!counts_repeat(verdict))
        strlist_pushf(
            out, arena,
            "the counts do not repeat: one side's differ by up to %.2f%%, as threads or a "
            "garbage collector can make them",
            100 * counts_spread(verdict));
    struct strlist names = {0};
    size_t placed = 0;
    for (const struct point *point = verdict->points; point < verdict->points + verdict->count;
         point++)
        if (counts_suggest_placement(verdict, point) && placed++ < MOST_NAMED)
            strlist_pushf(&names, arena, "%s %s",
                          pairing_cell(verdict->pairing, point->id.row, TABLE_MARKER),
                          pairing_metric(verdict->pairing, point->id.metric)->name);
    if (placed)
        strlist_pushf(
            out, arena, "possibly code placement: %s%s moved by under 2%% with equal counts",
            strlist_join(&names, arena, ", "),
            placed > MOST_NAMED ? arena_printf(arena, " and %zu more", placed - MOST_NAMED) : "");
}

bool comparison_doubts_waiting(const struct comparison *comparison)
{
    return comparison->pairing && comparison->experiment && !comparison->settings->time &&
           pace_hides_waiting(&comparison->verdict, &comparison->settings->rule);
}

void comparison_notes(struct strlist *out, struct arena *arena, const struct comparison *comparison)
{
    strlist_extend(out, arena, &comparison->notes);
    if (comparison->pairing)
        strlist_extend(out, arena, pairing_notes(comparison->pairing));
    strlist_extend(out, arena, &comparison->verdict.notes);
    if (comparison->pairing && comparison->experiment && comparison->experiment->job.recipe.counts)
        note_counts(out, arena, comparison);
    if (comparison->paces_differ && comparison_doubts_waiting(comparison))
        strlist_push(out, arena,
                     "this benchmark waits on both sides, and blocked_time is the sum over however "
                     "many iterations its harness chose; only wall times judge each benchmark's "
                     "own waiting");
    if (comparison->experiment && comparison->settings->iterations &&
        comparison->settings->rule.fail_on & FAIL_ON_UNDECIDED &&
        !verdict_undecided(&comparison->verdict))
        strlist_push(out, arena,
                     "--fail-on undecided has no effect with --iterations, under which the medians "
                     "decide every point");
    if (comparison->experiment && comparison->experiment->job.recipe.moves_code &&
        comparison->verdict.counts[POINT_REGRESSION] && !comparison->placement_checked)
        strlist_push(out, arena,
                     "the code was not moved to other offsets, so a regression may be an effect of "
                     "placement, which a plain 'sweepdiff compare' of the two commits would pass");
    const bool confirmed =
        comparison->options.trust == TRUST_NO_CHANGE && !comparison->settings->iterations;
    if (comparison->stale && !confirmed && comparison->verdict.counts[POINT_IMPROVEMENT])
        strlist_push(out, arena,
                     "the sides were not interleaved: if the machine has become faster, that can "
                     "show as an improvement and hide a regression; --refresh measures both");
    else if (comparison->experiment && comparison->stale && comparison->settings->iterations &&
             comparison->options.trust == TRUST_A_PASS &&
             comparison->experiment->job.recipe.times_the_host)
        strlist_push(out, arena,
                     "--iterations reused runs that were not interleaved, so a change in the "
                     "machine's speed can hide a regression or make one; --refresh measures both");
}

void comparison_free(struct comparison *comparison)
{
    forget_verdict(comparison);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        run_list_clear(&comparison->record.runs[side]);
    arena_free(&comparison->arena);
}
