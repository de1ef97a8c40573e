#include "results/points.h"

#include <stdlib.h>
#include <string.h>

#include "results/keys.h"

static bool is_point(const struct table *table, size_t row, size_t metric)
{
    return metric != TABLE_NONE && !table_metric(table, metric)->carried &&
           table_value(table, row, metric).state != VALUE_ABSENT;
}

/* The configuration columns, in the order of their names. */
static size_t *sorted_axes(struct arena *arena, const struct table *table)
{
    struct strlist names = {0};
    for (size_t column = TABLE_FIRST_AXIS; column < table_columns(table); column++)
        strlist_push(&names, arena, table_column_name(table, column));
    strlist_sort(&names);
    size_t *axes = arena_alloc(arena, names.count, sizeof *axes);
    for (size_t i = 0; i < names.count; i++)
        axes[i] = table_find_column(table, names.items[i]);
    return axes;
}

static const char *describe(struct arena *arena, const struct table *table, size_t row,
                            size_t metric)
{
    struct strlist words = {0};
    for (size_t column = 0; column < TABLE_FIRST_AXIS; column++)
        if (*table_cell(table, row, column))
            strlist_push(&words, arena, table_cell(table, row, column));
    strlist_push(&words, arena, table_metric(table, metric)->name);
    const size_t *axes = sorted_axes(arena, table);
    for (size_t i = 0; i + TABLE_FIRST_AXIS < table_columns(table); i++)
        if (*table_cell(table, row, axes[i]))
            strlist_pushf(&words, arena, "%s=%s", table_column_name(table, axes[i]),
                          table_cell(table, row, axes[i]));
    return strlist_join(&words, arena, " ");
}

/* A point of `a` that `b` lacks. */
static const char *first_extra(struct arena *arena, const struct table *a,
                               const struct digest *a_keys, const struct table *b,
                               const struct digest *b_keys)
{
    SCOPED(key_set) known = {0};
    size_t *b_rows = heap_alloc(table_rows(b), sizeof *b_rows);
    for (size_t row = 0; row < table_rows(b); row++)
        b_rows[key_set_add(&known, b_keys[row])] = row;
    size_t *b_metrics = arena_alloc(arena, table_metrics(a), sizeof *b_metrics);
    for (size_t metric = 0; metric < table_metrics(a); metric++)
        b_metrics[metric] = table_find_metric(b, table_metric(a, metric)->name);

    const char *extra = NULL;
    for (size_t row = 0; row < table_rows(a) && !extra; row++) {
        const uint32_t found = key_set_find(&known, a_keys[row], row);
        if (found != KEY_NONE && (table_row_failed(a, row) || table_row_failed(b, b_rows[found])))
            continue;
        for (size_t metric = 0; metric < table_metrics(a) && !extra; metric++)
            if (is_point(a, row, metric) &&
                (found == KEY_NONE || !is_point(b, b_rows[found], b_metrics[metric])))
                extra = describe(arena, a, row, metric);
    }
    free(b_rows);
    return extra;
}

const char *points_first_difference(struct arena *arena, const struct table *a,
                                    const struct table *b)
{
    struct digest *a_keys = keys_of_rows(a);
    struct digest *b_keys = keys_of_rows(b);
    const char *extra = first_extra(arena, a, a_keys, b, b_keys);
    if (!extra)
        extra = first_extra(arena, b, b_keys, a, a_keys);
    free(a_keys);
    free(b_keys);
    return extra;
}

void points_put_csv_cell(struct buffer *out, const char *text)
{
    const size_t plain = strcspn(text, ",\"\r\n");
    const bool padded = plain && (strchr(" \t", text[0]) || strchr(" \t", text[plain - 1]));
    if (!text[plain] && !padded) {
        buffer_append(out, text, plain);
        return;
    }
    buffer_putc(out, '"');
    for (; *text; text++) {
        if (*text == '"')
            buffer_putc(out, '"');
        buffer_putc(out, *text);
    }
    buffer_putc(out, '"');
}

static void put_next_cell(struct buffer *out, const char *text)
{
    buffer_putc(out, ',');
    points_put_csv_cell(out, text);
}

void points_write_csv(struct buffer *out, const struct table *table)
{
    SCOPED(arena) arena = {0};
    const size_t *axes = sorted_axes(&arena, table);
    const size_t axis_count = table_columns(table) - TABLE_FIRST_AXIS;
    buffer_puts(out, "marker,run_type,test_module");
    for (size_t i = 0; i < axis_count; i++)
        put_next_cell(out, table_column_name(table, axes[i]));
    buffer_putc(out, '\n');

    for (size_t row = 0; row < table_rows(table); row++) {
        for (size_t metric = 0; metric < table_metrics(table); metric++) {
            if (!is_point(table, row, metric))
                continue;
            points_put_csv_cell(out, table_cell(table, row, TABLE_MARKER));
            put_next_cell(out, table_metric(table, metric)->name);
            put_next_cell(out, table_cell(table, row, TABLE_MODULE));
            for (size_t i = 0; i < axis_count; i++)
                put_next_cell(out, table_cell(table, row, axes[i]));
            buffer_putc(out, '\n');
        }
    }
}
