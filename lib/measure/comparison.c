#include "measure/comparison.h"

#include <stdlib.h>

#include "base/text.h"
#include "results/read/read.h"
#include "stats/drift.h"

static void forget_verdict(struct comparison *comparison)
{
    verdict_free(&comparison->verdict);
    if (comparison->pairing)
        pairing_free(comparison->pairing);
    comparison->pairing = NULL;
}

static bool were_interleaved(const struct record *record)
{
    for (size_t i = 0; i < record->full; i++)
        if (!text_equal(record->runs[SIDE_BASELINE].items[i].invocation,
                        record->runs[SIDE_CURRENT].items[i].invocation))
            return false;
    return true;
}

/* Depends only on the record once that has a confirming run, so a replay judges alike. */
struct procedure comparison_procedure(struct comparison *comparison)
{
    const struct record *record = &comparison->record;
    const bool drifts = !comparison->experiment->job.driver->deterministic;
    comparison->stale = drifts && !were_interleaved(record);
    if (comparison->settings->iterations || comparison->foreign)
        return (struct procedure){0};

    const struct run_list *first = &record->runs[comparison_turn(comparison, record->full, 0)];
    const char *confirmer = first->count > record->full ? first->items[record->full].invocation
                                                        : comparison->invocation;
    return (struct procedure){.max_runs = comparison->settings->max_iterations,
                              .stale = comparison->stale && comparison->options.trust != TRUST_ALL,
                              .delayed =
                                  comparison->stale ||
                                  (drifts && !text_equal(first->items[0].invocation, confirmer)),
                              .doubts_gains = comparison->options.trust == TRUST_NO_CHANGE,
                              .doubts_all = comparison->options.trust == TRUST_NONE};
}

/* A verdict that was recorded, or is being confirmed, stays as it is. */
bool comparison_drop_doubted(struct comparison *comparison, struct procedure procedure)
{
    struct record *record = &comparison->record;
    struct run_list *runs = record->runs;
    if (!procedure.stale || procedure.doubts_all || record->finished ||
        runs[SIDE_BASELINE].count + runs[SIDE_CURRENT].count > SIDE_COUNT * record->full ||
        !drift_may_hide_regression(&comparison->verdict, &comparison->settings->rule))
        return false;
    forget_verdict(comparison);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        run_list_clear(&runs[side]);
    comparison->wanted = NULL;
    comparison->reused = 0;
    strlist_push(&comparison->notes, &comparison->arena,
                 "both sides were measured afresh: most points were better than in the cached "
                 "runs, and a faster machine could have hidden a regression in the others");
    return true;
}

struct focus comparison_open_points(struct comparison *comparison)
{
    const struct verdict *verdict = &comparison->verdict;
    struct focus open = {.pairing = comparison->pairing};
    for (size_t i = 0; i < verdict->count; i++)
        if (verdict->points[i].status == POINT_OPEN)
            *ARENA_PUSH(&comparison->arena, open.ids, open.count) = verdict->points[i].id;
    return open;
}

/* In confirming runs the sides take turns to go first, so that drift in a pair favours neither. */
enum side comparison_turn(const struct comparison *comparison, size_t round, size_t turn)
{
    return (enum side)((round < comparison->record.full ? turn : round + turn) % SIDE_COUNT);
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

int comparison_judge(struct comparison *comparison, struct procedure procedure, struct error *err)
{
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
    const int rc = pairing_build(&comparison->pairing, sets, &settings->aliases, err);
    if (rc < 0)
        return rc;
    if (comparison->options.focus && !comparison->wanted)
        comparison->wanted = mark_focus(comparison);
    procedure.wanted = comparison->wanted;
    return verdict_judge(&comparison->verdict, comparison->pairing, &settings->rule, procedure,
                         err);
}

bool comparison_is_unjudged(const struct comparison *comparison, int rc)
{
    const struct record *record = &comparison->record;
    return rc == ERR_INPUT && record->full && record->runs[SIDE_BASELINE].count >= record->full &&
           record->runs[SIDE_CURRENT].count >= record->full;
}

int comparison_of_files(struct comparison *out, const struct settings *settings,
                        const char *const where[SIDE_COUNT], struct error *err)
{
    *out = (struct comparison){.settings = settings};
    struct read_options options = settings->read;
    options.skip_carried = true;
    int rc = read_check_options(&options, err);
    for (enum side side = 0; rc == 0 && side < SIDE_COUNT; side++) {
        struct table_list files = {0};
        struct run_list *runs = &out->record.runs[side];
        out->sides[side].label = where[side];
        rc = read_all(&files, where[side], &options, err);
        for (size_t i = 0; rc == 0 && i < files.count; i++)
            *ARENA_PUSH(&out->arena, runs->items, runs->count) =
                (struct run){.table = files.items[i]};
        if (rc == 0) {
            /* The tables now belong to the record. */
            files.count = 0;
            table_list_free(&files);
        }
    }
    return rc < 0 ? rc : comparison_judge(out, (struct procedure){0}, err);
}

void comparison_notes(struct strlist *out, struct arena *arena, const struct comparison *comparison)
{
    strlist_extend(out, arena, &comparison->notes);
    if (comparison->pairing)
        strlist_extend(out, arena, pairing_notes(comparison->pairing));
    strlist_extend(out, arena, &comparison->verdict.notes);
    const bool confirmed =
        comparison->options.trust == TRUST_NO_CHANGE && !comparison->settings->iterations;
    if (comparison->stale && !confirmed && comparison->verdict.counts[POINT_IMPROVEMENT])
        strlist_push(out, arena,
                     "the sides were not interleaved: if the machine has become faster, that can "
                     "show as an improvement and hide a regression; --refresh measures both");
}

void comparison_free(struct comparison *comparison)
{
    forget_verdict(comparison);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        run_list_clear(&comparison->record.runs[side]);
    arena_free(&comparison->arena);
}
