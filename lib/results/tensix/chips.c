#include "results/tensix/chips.h"

#include <string.h>
#include <strings.h>

static const char *const names[] = {"wormhole", "blackhole", "quasar"};

unsigned chips_of_label(const char *label)
{
    if (!label)
        return 0;
    const char *dot = strrchr(label, '.');
    label = dot ? dot + 1 : label;
    for (unsigned i = 0; i < COUNT_OF(names); i++) {
        const size_t length = strlen(names[i]);
        if (strncasecmp(label, names[i], length) == 0 &&
            (!label[length] || strchr("_- ", label[length])))
            return 1U << i;
    }
    return 0;
}

const char *chips_name(unsigned chips)
{
    for (unsigned i = 0; i < COUNT_OF(names); i++)
        if (chips == 1U << i)
            return names[i];
    return NULL;
}

const char *chips_list(struct arena *arena, unsigned chips)
{
    struct strlist list = {0};
    for (unsigned i = 0; i < COUNT_OF(names); i++)
        if (chips >> i & 1)
            strlist_push(&list, arena, names[i]);
    return strlist_join(&list, arena, " and ");
}

unsigned chips_of_table(const struct table *table)
{
    const size_t column = table_find_column(table, CHIP_COLUMN);
    unsigned chips = 0;
    for (size_t code = 1; column != TABLE_NONE && code < table_codes(table, column); code++)
        chips |= chips_of_label(table_code_text(table, column, code));
    return chips;
}

struct table *chips_select(const struct table *table, unsigned chips)
{
    const size_t column = table_find_column(table, CHIP_COLUMN);
    struct table *selected = table_new_like(table);
    for (size_t row = 0; column != TABLE_NONE && row < table_rows(table); row++) {
        if (!(chips_of_label(table_cell(table, row, column)) & chips))
            continue;
        const size_t added = table_add_row_like(selected, table, row);
        for (size_t metric = 0; metric < table_metrics(table); metric++) {
            table_set_value(selected, added, metric, table_value(table, row, metric));
            if (table_spread(table, row, metric).count)
                table_set_spread(selected, added, metric, table_spread(table, row, metric));
        }
    }
    return selected;
}

void chips_label(struct table *table, const char *chip)
{
    const size_t column = table_add_column(table, CHIP_COLUMN);
    for (size_t row = 0; row < table_rows(table); row++)
        if (!table_code(table, row, column))
            table_set_cell(table, row, column, chip);
}
