#include "support/results.h"

#include "support/check.h"

static int read_text(struct table **out, const char *text, const char *metrics)
{
    struct read_options options = {0};
    strlist_split(&options.metrics, &test_arena, metrics ? metrics : "", ",");
    return read_bytes(out, text, strlen(text), "in", &options, &test_error);
}

struct table *results_from(const char *text, const char *metrics)
{
    struct table *table = NULL;
    assert_ok(read_text(&table, text, metrics));
    return table;
}

int results_try(const char *text, const char *metrics)
{
    struct table *table = NULL;
    const int rc = read_text(&table, text, metrics);
    table_free(table);
    return rc;
}

static const char *show_row(const struct table *table, size_t row)
{
    struct strlist cells = {0};
    struct strlist values = {0};
    for (size_t column = 0; column < table_columns(table); column++) {
        const char *cell = table_cell(table, row, column);
        if (*cell && column < TABLE_FIRST_AXIS)
            strlist_push(&cells, &test_arena, cell);
        else if (*cell)
            strlist_pushf(&cells, &test_arena, "%s=%s", table_column_name(table, column), cell);
    }
    for (size_t index = 0; index < table_metrics(table); index++) {
        const struct metric *metric = table_metric(table, index);
        const struct value value = table_value(table, row, index);
        if (metric->carried || value.state == VALUE_ABSENT)
            continue;
        if (value.state == VALUE_NUMBER)
            strlist_pushf(&values, &test_arena, "%s=%.15g%s%s%s", metric->name, value.number,
                          *metric->unit ? " " : "", metric->unit,
                          metric->higher_is_better ? " up" : "");
        else
            strlist_pushf(&values, &test_arena, "%s=%s", metric->name,
                          value.state == VALUE_FAILED ? "failed" : "invalid");
    }
    return arena_printf(&test_arena, "%s: %s", strlist_join(&cells, &test_arena, " "),
                        strlist_join(&values, &test_arena, ", "));
}

const char *results_show(struct table *table)
{
    struct strlist rows = {0};
    for (size_t row = 0; row < table_rows(table); row++)
        strlist_push(&rows, &test_arena, show_row(table, row));
    table_free(table);
    return strlist_join(&rows, &test_arena, "\n");
}

const char *results_notes(const struct table *table)
{
    return strlist_join(table_notes(table), &test_arena, "\n");
}
