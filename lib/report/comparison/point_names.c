#include "report/comparison/point_names.h"

#include "base/text.h"
#include "stats/filter.h"

struct point_names point_names_of(struct arena *arena, const struct pairing *pairing)
{
    bool *varies = arena_alloc(arena, pairing_columns(pairing), sizeof *varies);
    for (size_t column = 0; column < pairing_columns(pairing); column++)
        for (size_t row = 1; row < pairing_rows(pairing) && !varies[column]; row++)
            varies[column] =
                !text_equal(pairing_cell(pairing, row, column), pairing_cell(pairing, 0, column));
    return (struct point_names){arena, pairing, varies};
}

const char *point_names_get(const struct point_names *names, struct point_id id)
{
    const struct pairing *pairing = names->pairing;
    struct strlist words = {0};
    for (size_t column = 0; column < TABLE_FIRST_AXIS; column++) {
        const char *cell = pairing_cell(pairing, id.row, column);
        if (*cell && (column == TABLE_MARKER || names->varies[column]))
            strlist_push(&words, names->arena, cell);
    }
    strlist_push(&words, names->arena, pairing_metric(pairing, id.metric)->name);
    for (size_t column = TABLE_FIRST_AXIS; column < pairing_columns(pairing); column++) {
        const char *cell = pairing_cell(pairing, id.row, column);
        if (*cell && names->varies[column])
            strlist_pushf(&words, names->arena, "%s=%s", pairing_column_name(pairing, column),
                          filter_short_value(cell));
    }
    return strlist_join(&words, names->arena, " ");
}
