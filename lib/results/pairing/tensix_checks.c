/* Reports of Tensix sweeps whose numbers mean different things. */
#include "base/text.h"
#include "results/heading.h"
#include "results/pairing/parts.h"

static int check_per_tile(const struct pairing *pairing, struct error *err)
{
    const struct table *raw = NULL;
    const struct table *per_tile = NULL;
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        for (size_t run = 0; run < pairing->sides[side].run_count; run++) {
            const struct table *table = pairing->sides[side].runs[run].table;
            *(table_is_normalised(table) ? &per_tile : &raw) = table;
        }
    }
    if (!raw || !per_tile)
        return 0;
    error_set(err, ERR_INPUT, NULL, "give the raw reports, or a .post.csv on both sides",
              "cannot compare a raw report with a .post.csv");
    error_cause(err, "'%s' holds totals, but '%s' holds cycles per tile", table_source(raw),
                table_source(per_tile));
    return ERR_INPUT;
}

/* A table with a row that was measured at the speed of light, or with one that was not. */
static const struct table *find_mode(const struct paired_side *side, size_t column, bool wanted)
{
    for (size_t row = 0; row < side->rows; row++) {
        const char *cell = paired_side_cell(side, row, column);
        if ((text_equal(cell, "True") || text_equal(cell, "1")) == wanted)
            return side->runs[side->places[side->start[row]].run].table;
    }
    return NULL;
}

static int check_speed_of_light(const struct pairing *pairing, size_t column, struct error *err)
{
    const struct table *light[SIDE_COUNT];
    const struct table *normal[SIDE_COUNT];
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        light[side] = find_mode(&pairing->sides[side], column, true);
        normal[side] = find_mode(&pairing->sides[side], column, false);
    }
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        if (!light[side] || !normal[!side] || (normal[side] && light[!side]))
            continue;
        error_set(err, ERR_INPUT, NULL, "measure both sides with --speed-of-light, or neither",
                  "cannot compare speed-of-light rows with normal ones");
        error_cause(err, "'%s' has rows with speed_of_light True, and '%s' has rows without",
                    table_source(light[side]), table_source(normal[!side]));
        return ERR_INPUT;
    }
    return 0;
}

int pairing_check_kinds(const struct pairing *pairing, struct error *err)
{
    int rc = check_per_tile(pairing, err);
    for (size_t column = TABLE_FIRST_AXIS; rc == 0 && column < pairing->columns.count; column++)
        if (heading_is(pairing->columns.items[column], "speed_of_light"))
            rc = check_speed_of_light(pairing, column, err);
    return rc;
}
