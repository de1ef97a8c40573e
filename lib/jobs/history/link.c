#include "jobs/history/link.h"

#include "base/text.h"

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
    const struct rule *rule = &history->settings->rule;
    if (!rule_selects(&rule->run_types, metric.name) &&
        !strlist_has(&rule->companions, metric.name))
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
    /* Points mostly come in the order in which they first did. */
    const uint32_t next = link->last_series + 1;
    if (next < history->series_count && history->series[next].row == place[0] &&
        history->series[next].metric == place[1])
        return ++link->last_series;
    const struct digest key = digest_of(place, sizeof place);
    link->last_series = key_set_find(&history->series_keys, key, next);
    if (link->last_series != KEY_NONE)
        return link->last_series;

    const struct rule *rule = &history->settings->rule;
    struct series series = {.row = place[0],
                            .metric = place[1],
                            .limits = rule_point_limits(rule, link->pairing, point)};
    for (size_t i = 0; i < rule->ignore.count; i++)
        series.ignored = series.ignored || filter_matches(link->ignores[i], point);
    *ARENA_PUSH(&history->arena, history->series, history->series_count) = series;
    link->last_series = key_set_add(&history->series_keys, key);
    return link->last_series;
}

void history_link_close(struct history_link *link)
{
    arena_free(&link->arena);
}

const char *history_host_of(struct history *history, const struct comparison *comparison)
{
    return intern(history, &history->hosts,
                  comparison->record.runs[SIDE_CURRENT].items[0].host.name);
}
