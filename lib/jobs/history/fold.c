#include "jobs/history/fold.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "jobs/history/creep.h"
#include "jobs/history/link.h"
#include "measure/accept.h"
#include "measure/causes.h"
#include "repo/repo.h"
#include "stats/median.h"

struct fold {
    struct range *range;
    struct history_link link;
    struct change step; /* but for its kind */
    size_t from;        /* the baseline's entry */
    struct history_values baseline;
    struct history_values current;
    struct excuses excuses;
    const struct causes *causes;
};

/* When many commits were held against one, each after a step shows that step again. */
static bool is_repeat(struct range *range, const struct change *change, struct move move)
{
    struct history *history = range->history;
    while (range->finding_count <= move.series)
        *ARENA_PUSH(&history->arena, range->findings, range->finding_count) = (struct finding){0};
    struct finding *last = &range->findings[move.series];
    const struct move since = {
        .series = move.series, .before = move.before * last->ratio, .after = move.after};
    if (text_equal(last->from, change->from) && last->kind == change->kind &&
        !history_is_over(history, since))
        return true;
    *last = (struct finding){change->kind, change->from, move.after / move.before};
    return false;
}

static void fold_point(struct fold *fold, const struct point *point)
{
    struct history *history = fold->range->history;
    const uint32_t series = history_link_series(&fold->link, point->id);
    const struct move move = history_move_of(series, point);
    const double level = history_value(history, fold->from, series);
    const double chained = level * (move.after / move.before);
    history_values_set(&fold->baseline, series, move.before);
    history_values_set(&fold->current, series,
                       level == move.before || !isfinite(chained) ? move.after : chained);
    if (history->series[series].ignored)
        return;

    struct change change = fold->step;
    change.kind = history_kind_of(point->status);
    change.causes = change.kind == CHANGE_REGRESSION ? fold->causes : NULL;
    const bool repeats = history->is_cached && is_repeat(fold->range, &change, move);
    if (change.kind != CHANGE_KIND_COUNT && !repeats)
        history_add_move(history, change, move);
    creep_follow(fold->range, pairing_row_key(fold->link.pairing, point->id.row, SIDE_BASELINE),
                 &change, move, accept_is_excused(&fold->excuses, point));
}

/* Without a verdict, all that can be said is which points came and went. */
static void fold_unjudged(struct fold *fold)
{
    const struct pairing *pairing = fold->link.pairing;
    for (uint32_t row = 0; row < pairing_rows(pairing); row++) {
        for (uint32_t metric = 0; metric < pairing_metrics(pairing); metric++) {
            struct point point = {
                .id = {row, metric}, .low = NAN, .high = NAN, .status = POINT_INVALID};
            bool held[SIDE_COUNT];
            for (enum side side = 0; side < SIDE_COUNT; side++) {
                const struct median median = median_of_point(pairing, point.id, side);
                point.values[side] = median.value;
                held[side] = median.samples > 0;
            }
            if (held[SIDE_BASELINE] != held[SIDE_CURRENT])
                point.status = held[SIDE_CURRENT] ? POINT_NEW : POINT_MISSING;
            if (fold->link.metrics[metric] != KEY_NONE && (held[0] || held[1]))
                fold_point(fold, &point);
        }
    }
}

static void share_values(struct history *history, size_t source, const struct level *level)
{
    for (size_t entry = level->first; entry <= level->last; entry++) {
        history->entries[entry].values = history->entries[source].values;
        history->entries[entry].value_count = history->entries[source].value_count;
    }
}

int fold_start(struct range *range, struct error *err)
{
    struct history *history = range->history;
    struct trailers trailers;
    const int rc = messages_find(
        &trailers, &history->arena, range->experiment->job.repo, history->entries[0].commit.id,
        history->entries[history->entry_count - 1].commit.id, ACCEPT_TRAILER, err);
    range->has_trailers = rc == 0 && trailers.count > 0;
    creep_start(range);
    return rc;
}

/* The pair was profiled when it was measured. NULL if it was not. */
static const struct causes *stored_causes(struct arena *arena, struct comparison *pair)
{
    causes_find(pair, false);
    struct causes *causes = pair->profiled_count ? arena_alloc(arena, 1, sizeof *causes) : NULL;
    for (size_t i = 0; causes && i < pair->causes.count; i++)
        causes_add(causes, arena, &pair->causes.items[i], 1);
    return causes;
}

int fold_pair(struct range *range, struct comparison *pair, size_t from, size_t to,
              struct error *err)
{
    struct history *history = range->history;
    if (pair->identical) {
        range->levels[to].same_code = true;
        history->same_code += pair->same_code;
        share_values(history, range->levels[from].last, &range->levels[to]);
        return 0;
    }
    const char *tip = history->entries[history->entry_count - 1].commit.id;
    int rc = 0;
    if (range->has_trailers)
        rc = accept_apply(pair, err);
    else
        accept_apply_settings(pair);
    history_add_notes_of(history, pair);
    if (rc < 0 || !pair->pairing)
        return rc;
    struct fold fold = {.range = range,
                        .from = range->levels[from].last,
                        .step = {.at = range->levels[to].first,
                                 .from = history->entries[range->levels[from].last].commit.id,
                                 .host = history_host_of(history, pair)}};
    if (range->has_trailers && (rc = accept_find_excuses(&fold.excuses, pair, tip, err)) < 0)
        return rc;
    const struct run *run = &pair->record.runs[SIDE_CURRENT].items[0];
    struct digest machine = host_digest(run->host);
    digest_add_text(&machine, run->machine);
    key_set_add(&history->machines, machine);
    history->entries[fold.step.at].host = fold.step.host;
    fold.causes = stored_causes(&history->arena, pair);
    history_link_open(&fold.link, history, pair->pairing);
    for (size_t i = 0; i < pair->verdict.count; i++)
        fold_point(&fold, &pair->verdict.points[i]);
    if (!pair->verdict.count)
        fold_unjudged(&fold);
    history_link_close(&fold.link);

    /* The first level has no values until a pair measures it. */
    if (!history->entries[fold.from].values)
        history_values_keep(history, fold.from, &fold.baseline);
    for (size_t i = from + 1; i-- > 0;) {
        if (range->levels[i].broken)
            continue;
        share_values(history, fold.from, &range->levels[i]);
        if (!range->levels[i].same_code)
            break;
    }
    history_values_keep(history, fold.step.at, &fold.current);
    share_values(history, fold.step.at, &range->levels[to]);
    free(fold.baseline.items);
    free(fold.current.items);
    return 0;
}
