#include "results/tensix/per_tile.h"

#include "base/text.h"
#include "results/heading.h"

static double factor(const struct table *table, size_t row, const char *name)
{
    const size_t column = heading_column(table, name);
    double number = 0;
    return column != TABLE_NONE && text_to_number(&number, table_cell(table, row, column)) &&
                   number > 0
               ? number
               : 1;
}

double per_tile_count(const struct table *table, size_t row)
{
    if (!text_equal(table_cell(table, row, TABLE_MARKER), TILE_LOOP))
        return 1;
    return factor(table, row, "loop_factor") * factor(table, row, "tile_cnt");
}

static struct value divided(const struct table *table, size_t row, size_t metric, double tiles)
{
    struct value value = table_value(table, row, metric);
    if (!table_is_normalised(table) && text_equal(table_metric(table, metric)->unit, "cycles"))
        value.number /= tiles;
    return value;
}

struct table *per_tile_table(const struct table *table)
{
    struct table *post = table_new_like(table);
    table_set_normalised(post, true);
    for (size_t row = 0; row < table_rows(table); row++) {
        const double tiles = per_tile_count(table, row);
        table_add_row_like(post, table, row);
        for (size_t metric = 0; metric < table_metrics(table); metric++)
            table_set_value(post, row, metric, divided(table, row, metric, tiles));
    }
    return post;
}
