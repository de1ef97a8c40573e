#include "jobs/history/history.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NOTES = 20 };

double history_value(const struct history *history, size_t entry, size_t series)
{
    const struct history_entry *own = &history->entries[entry];
    return series < own->value_count ? own->values[series] : NAN;
}

void history_values_set(struct history_values *values, uint32_t series, double value)
{
    if (series >= values->room) {
        const size_t room = 2 * (size_t)series + 1;
        values->items = heap_resize(values->items, room, sizeof *values->items);
        while (values->room < room)
            values->items[values->room++] = NAN;
    }
    values->items[series] = value;
}

void history_values_keep(struct history *history, size_t entry, const struct history_values *values)
{
    const size_t count =
        values->room < history->series_count ? values->room : history->series_count;
    double *copy = arena_alloc(&history->arena, count, sizeof *copy);
    if (count)
        memcpy(copy, values->items, count * sizeof *copy);
    history->entries[entry].values = copy;
    history->entries[entry].value_count = count;
}

struct move history_move_of(uint32_t series, const struct point *point)
{
    return (struct move){.series = series,
                         .before = point->values[SIDE_BASELINE],
                         .after = point->values[SIDE_CURRENT],
                         .has_interval = !isnan(point->high),
                         .low = point->low,
                         .high = point->high};
}

void history_add_move(struct history *history, struct change like, struct move move)
{
    const size_t place[] = {like.kind, like.creep, like.at};
    struct digest key = digest_of(place, sizeof place);
    digest_add_text(&key, like.creep ? like.from : NULL);
    const uint32_t index = key_set_add(&history->change_keys, key);
    if (index == history->change_count)
        *ARENA_PUSH(&history->arena, history->changes, history->change_count) = like;
    struct change *change = &history->changes[index];
    *ARENA_PUSH(&history->arena, change->moves, change->count) = move;
}

void history_add_notes(struct history *history, const struct strlist *notes)
{
    struct strlist *own = &history->notes;
    for (size_t i = 0; i < notes->count && own->count <= MOST_NOTES; i++)
        if (!strlist_has(own, notes->items[i]))
            strlist_push(own, &history->arena,
                         own->count < MOST_NOTES ? arena_strdup(&history->arena, notes->items[i])
                                                 : "further notes on the results are left out");
}

void history_add_notes_of(struct history *history, struct comparison *comparison)
{
    struct strlist notes = {0};
    comparison_notes(&notes, &comparison->arena, comparison);
    history_add_notes(history, &notes);
}

enum change_kind history_kind_of(enum point_status status)
{
    static const enum point_status statuses[CHANGE_KIND_COUNT] = {
        [CHANGE_FAILED] = POINT_FAILED,           [CHANGE_REGRESSION] = POINT_REGRESSION,
        [CHANGE_SUSPECTED] = POINT_NOISY,         [CHANGE_ACCEPTED] = POINT_ACCEPTED,
        [CHANGE_IMPROVEMENT] = POINT_IMPROVEMENT, [CHANGE_SUSPECTED_BETTER] = POINT_STATUS_COUNT,
        [CHANGE_VANISHED] = POINT_MISSING,        [CHANGE_APPEARED] = POINT_NEW,
        [CHANGE_UNDECIDED] = POINT_UNDECIDED};
    enum change_kind kind = 0;
    while (kind < CHANGE_KIND_COUNT && statuses[kind] != status)
        kind++;
    return kind;
}

bool history_kind_is_undecided(enum change_kind kind)
{
    return kind == CHANGE_SUSPECTED || kind == CHANGE_UNDECIDED;
}

bool history_is_worse(const struct history *history, const struct move *move)
{
    const struct metric *metric = &history->metrics[history->series[move->series].metric];
    return (move->after > move->before) != metric->higher_is_better;
}

bool history_is_over(const struct history *history, struct move move)
{
    const struct limits limits = history->series[move.series].limits;
    return rule_exceeds(move.before, move.after, limits) ||
           rule_exceeds(-move.before, -move.after, limits);
}

double history_move_size(const struct move *move)
{
    const double change = fabs(move->after - move->before);
    return change > 0 ? change / fabs(move->before) : 0;
}

static int compare_moves(const void *left, const void *right)
{
    const struct move *a = left;
    const struct move *b = right;
    const int order = (history_move_size(a) < history_move_size(b)) -
                      (history_move_size(a) > history_move_size(b));
    return order ? order : (a->series > b->series) - (a->series < b->series);
}

static int compare_changes(const void *left, const void *right)
{
    const struct change *a = left;
    const struct change *b = right;
    if (a->at != b->at)
        return a->at < b->at ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return a->creep != b->creep ? a->creep - b->creep : strcmp(a->from, b->from);
}

size_t history_gaps(const struct history *history)
{
    size_t gaps = 0;
    for (size_t i = 0; i < history->entry_count; i++)
        gaps += history->entries[i].gap != NULL;
    return gaps;
}

bool history_is_incomplete(const struct history *history)
{
    return history->is_cached && history_gaps(history) > 0;
}

void history_finish(struct history *history)
{
    const unsigned fail_on = history->settings->rule.fail_on;
    bool *undecided = arena_alloc(&history->arena, history->series_count, sizeof *undecided);
    history->undecided = 0;
    history->fails =
        history->fails || (history_is_incomplete(history) && fail_on & FAIL_ON_UNDECIDED);
    if (history->change_count)
        qsort(history->changes, history->change_count, sizeof *history->changes, compare_changes);
    for (size_t i = 0; i < history->change_count; i++) {
        struct change *change = &history->changes[i];
        qsort(change->moves, change->count, sizeof *change->moves, compare_moves);
        for (size_t j = 0; history_kind_is_undecided(change->kind) && j < change->count; j++) {
            history->undecided += !undecided[change->moves[j].series];
            undecided[change->moves[j].series] = true;
        }
        history->fails = history->fails || change->kind <= CHANGE_REGRESSION ||
                         (history->undecided && fail_on & FAIL_ON_UNDECIDED) ||
                         (change->kind == CHANGE_SUSPECTED && fail_on & FAIL_ON_NOISY) ||
                         (change->kind == CHANGE_VANISHED && fail_on & FAIL_ON_MISSING);
    }
}

void history_free(struct history *history)
{
    key_set_free(&history->machines);
    key_set_free(&history->row_keys);
    key_set_free(&history->series_keys);
    key_set_free(&history->change_keys);
    arena_free(&history->arena);
}
