#include "jobs/history.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "stats/sample.h"

enum { MOST_NOTES = 20 };

double history_value(const struct history *history, size_t entry, size_t series)
{
    const struct history_entry *own = &history->entries[entry];
    return series < own->value_count ? own->values[series] : NAN;
}

static const char *intern(struct history *history, struct strlist *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++)
        if (text_equal(names->items[i], name))
            return names->items[i];
    strlist_push(names, &history->arena, arena_strdup(&history->arena, name));
    return names->items[names->count - 1];
}

static struct history_row describe_row(struct history *history, const struct pairing *pairing,
                                       size_t row)
{
    struct arena *arena = &history->arena;
    struct history_row own = {
        .module = arena_strdup(arena, pairing_cell(pairing, row, TABLE_MODULE)),
        .marker = arena_strdup(arena, pairing_cell(pairing, row, TABLE_MARKER))};
    for (size_t column = TABLE_FIRST_AXIS; column < pairing_columns(pairing); column++)
        if (*pairing_cell(pairing, row, column))
            strlist_pushv(
                &own.configuration, arena,
                intern(history, &history->column_names, pairing_column_name(pairing, column)),
                arena_strdup(arena, pairing_cell(pairing, row, column)), NULL);
    return own;
}

static uint32_t link_row(struct history *history, const struct pairing *pairing, size_t row)
{
    uint32_t found = KEY_NONE;
    const struct digest *keys[SIDE_COUNT];
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        keys[side] = pairing_row_key(pairing, row, side);
        const uint32_t known = keys[side] && found == KEY_NONE
                                   ? key_set_find(&history->row_keys, *keys[side], row)
                                   : KEY_NONE;
        found = known == KEY_NONE ? found : history->row_of_key[known];
    }
    if (found == KEY_NONE) {
        found = (uint32_t)history->row_count;
        *ARENA_PUSH(&history->arena, history->rows, history->row_count) =
            describe_row(history, pairing, row);
    }
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (!keys[side] || digest_equal(history->rows[found].key, *keys[side]))
            continue;
        history->rows[found].key = *keys[side];
        size_t count = history->row_keys.count;
        if (key_set_add(&history->row_keys, *keys[side]) == count)
            *ARENA_PUSH(&history->arena, history->row_of_key, count) = found;
    }
    return found;
}

static uint32_t link_metric(struct history *history, struct metric metric)
{
    if (!rule_selects(&history->settings->rule.run_types, metric.name))
        return KEY_NONE;
    for (uint32_t i = 0; i < history->metric_count; i++)
        if (text_equal(history->metrics[i].name, metric.name) &&
            text_equal(history->metrics[i].unit, metric.unit))
            return i;
    metric.name = arena_strdup(&history->arena, metric.name);
    metric.unit = arena_strdup(&history->arena, metric.unit);
    *ARENA_PUSH(&history->arena, history->metrics, history->metric_count) = metric;
    return (uint32_t)history->metric_count - 1;
}

void history_link_open(struct history_link *out, struct history *history,
                       const struct pairing *pairing)
{
    *out = (struct history_link){.history = history, .pairing = pairing};
    struct arena *arena = &out->arena;
    const struct strlist *ignore = &history->settings->rule.ignore;
    const size_t runs = pairing_runs(pairing, SIDE_BASELINE) + pairing_runs(pairing, SIDE_CURRENT);
    out->samples = arena_alloc(arena, runs, sizeof *out->samples);
    out->numbers = arena_alloc(arena, runs, sizeof *out->numbers);
    out->rows = arena_alloc(arena, pairing_rows(pairing), sizeof *out->rows);
    out->metrics = arena_alloc(arena, pairing_metrics(pairing), sizeof *out->metrics);
    out->ignores = arena_alloc(arena, ignore->count, sizeof *out->ignores);
    for (size_t row = 0; row < pairing_rows(pairing); row++)
        out->rows[row] = link_row(history, pairing, row);
    for (size_t metric = 0; metric < pairing_metrics(pairing); metric++)
        out->metrics[metric] = link_metric(history, *pairing_metric(pairing, metric));
    for (size_t i = 0; i < ignore->count; i++)
        out->ignores[i] = filter_compile(arena, pairing, ignore->items[i]);
}

uint32_t history_link_series(struct history_link *link, struct point_id point)
{
    struct history *history = link->history;
    const uint32_t place[] = {link->rows[point.row], link->metrics[point.metric]};
    const struct digest key = digest_of(place, sizeof place);
    link->last_series = key_set_find(&history->series_keys, key, link->last_series + 1);
    if (link->last_series != KEY_NONE)
        return link->last_series;

    const struct rule *rule = &history->settings->rule;
    const struct metric *metric = &history->metrics[place[1]];
    struct series series = {
        .row = place[0],
        .metric = place[1],
        .limits = rule_limits(rule, history->rows[place[0]].module, metric->name, metric->unit)};
    for (size_t i = 0; i < rule->ignore.count; i++)
        series.ignored = series.ignored || filter_matches(link->ignores[i], point);
    *ARENA_PUSH(&history->arena, history->series, history->series_count) = series;
    link->last_series = key_set_add(&history->series_keys, key);
    return link->last_series;
}

bool history_link_median(double *out, struct history_link *link, struct point_id point,
                         enum side side)
{
    const size_t count = pairing_samples(link->samples, link->pairing, point, side);
    struct numbers numbers = {.items = link->numbers};
    for (size_t i = 0; i < count; i++)
        if (link->samples[i].value.state == VALUE_NUMBER)
            numbers.items[numbers.count++] = link->samples[i].value.number;
    sample_sort(numbers);
    *out = numbers.count ? sample_median(numbers) : NAN;
    return count > 0;
}

void history_link_close(struct history_link *link)
{
    arena_free(&link->arena);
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

bool history_is_unjudged(const struct comparison *comparison, int rc)
{
    const struct record *record = &comparison->record;
    return rc == ERR_INPUT && record->full && record->runs[SIDE_BASELINE].count >= record->full &&
           record->runs[SIDE_CURRENT].count >= record->full;
}

enum change_kind history_kind_of(enum point_status status)
{
    static const enum point_status statuses[CHANGE_KIND_COUNT] = {
        [CHANGE_FAILED] = POINT_FAILED,           [CHANGE_REGRESSION] = POINT_REGRESSION,
        [CHANGE_SUSPECTED] = POINT_NOISY,         [CHANGE_ACCEPTED] = POINT_ACCEPTED,
        [CHANGE_IMPROVEMENT] = POINT_IMPROVEMENT, [CHANGE_HOPED] = POINT_STATUS_COUNT,
        [CHANGE_VANISHED] = POINT_MISSING,        [CHANGE_APPEARED] = POINT_NEW};
    enum change_kind kind = 0;
    while (kind < CHANGE_KIND_COUNT && statuses[kind] != status)
        kind++;
    return kind;
}

const char *history_host_of(struct history *history, const struct comparison *comparison)
{
    return intern(history, &history->hosts,
                  comparison->record.runs[SIDE_CURRENT].items[0].host.name);
}

bool history_is_worse(const struct history *history, const struct move *move)
{
    const struct metric *metric = &history->metrics[history->series[move->series].metric];
    return (move->after > move->before) != metric->higher_is_better;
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

void history_add_notes_of(struct history *history, struct comparison *comparison)
{
    struct strlist notes = {0};
    comparison_notes(&notes, &comparison->arena, comparison);
    history_add_notes(history, &notes);
}

void history_finish(struct history *history)
{
    const unsigned fail_on = history->settings->rule.fail_on;
    if (history->change_count)
        qsort(history->changes, history->change_count, sizeof *history->changes, compare_changes);
    for (size_t i = 0; i < history->change_count; i++) {
        struct change *change = &history->changes[i];
        qsort(change->moves, change->count, sizeof *change->moves, compare_moves);
        history->fails = history->fails || change->kind <= CHANGE_REGRESSION ||
                         (change->kind == CHANGE_SUSPECTED && fail_on & FAIL_ON_NOISY) ||
                         (change->kind == CHANGE_VANISHED && fail_on & FAIL_ON_MISSING);
    }
}

void history_free(struct history *history)
{
    key_set_free(&history->row_keys);
    key_set_free(&history->series_keys);
    key_set_free(&history->change_keys);
    arena_free(&history->arena);
}
