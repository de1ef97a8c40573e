#include "results/pairing/pairing.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "results/pairing/parts.h"

/* With fewer rows, a thread costs more than it saves. */
enum { ROWS_FOR_THREADS = 20000 };

struct digest *pairing_keys_of_run(const struct pairing *pairing, const struct paired_run *run)
{
    const struct table *table = run->table;
    struct digest *keys = heap_alloc(table_rows(table), sizeof *keys);
    const char **names = heap_alloc(table_columns(table), sizeof *names);
    for (size_t column = 0; column < pairing->columns.count; column++)
        if (run->columns[column] != TABLE_NONE)
            names[run->columns[column]] = pairing->columns.items[column];
    for (size_t own = 0; own < table_columns(table); own++)
        keys_add_column(keys, table, own, names[own] ? names[own] : table_column_name(table, own),
                        own < TABLE_FIRST_AXIS ? run->labels[own] : NULL);
    free(names);
    return keys;
}

/* Gives each row of a run the number of the side's own row, or KEY_NONE. */
static void label_rows(uint32_t *labels, const struct pairing *pairing, struct paired_side *side,
                       size_t run)
{
    const size_t rows = table_rows(side->runs[run].table);
    struct paired_run *own = &side->runs[run];
    struct digest *keys = own->keys ? own->keys : pairing_keys_of_run(pairing, own);
    own->keys = NULL;
    if (run < side->full)
        key_set_add_all(labels, &side->keys, keys, rows);
    for (size_t row = 0; run >= side->full && row < rows; row++)
        labels[row] = key_set_find(&side->keys, keys[row], row);
    free(keys);
}

static int check_once_a_run(const struct paired_side *side, struct error *err)
{
    for (size_t row = 0; row < side->rows; row++) {
        for (size_t i = side->start[row] + 1; i < side->start[row + 1]; i++) {
            const struct place a = side->places[i - 1];
            const struct place b = side->places[i];
            if (a.run != b.run)
                continue;
            const struct table *table = side->runs[a.run].table;
            error_set(err, ERR_INPUT, NULL, "an alias is for a name that was replaced; remove it",
                      "cannot tell two rows of '%s' apart", table_source(table));
            error_cause(err, "'%s' and '%s' are the same row once aliases are applied",
                        table_cell(table, a.row, TABLE_MARKER),
                        table_cell(table, b.row, TABLE_MARKER));
            return ERR_INPUT;
        }
    }
    return 0;
}

size_t paired_side_total(const struct paired_side *side)
{
    size_t total = 0;
    for (size_t run = 0; run < side->run_count; run++)
        total += table_rows(side->runs[run].table);
    return total;
}

bool paired_side_uses(const struct paired_side *side, size_t column)
{
    for (size_t row = 0; row < side->rows; row++)
        if (*paired_side_cell(side, row, column))
            return true;
    return false;
}

static int gather_side(void *context, size_t index, struct error *err)
{
    struct pairing *pairing = context;
    struct paired_side *side = &pairing->sides[index];
    const size_t total = paired_side_total(side);
    uint32_t *labels = heap_alloc(total, sizeof *labels);
    struct place *places = heap_alloc(total, sizeof *places);
    size_t at = 0;
    for (uint32_t run = 0; run < side->run_count; run++) {
        label_rows(labels + at, pairing, side, run);
        for (uint32_t row = 0; row < table_rows(side->runs[run].table); row++)
            places[at++] = (struct place){run, row};
    }

    side->rows = side->keys.count;
    const struct groups groups = groups_gather(labels, total, side->rows);
    free(labels);
    side->start = groups.start;
    side->places = heap_alloc(groups.start[side->rows], sizeof *side->places);
    for (size_t i = 0; i < groups.start[side->rows]; i++)
        side->places[i] = places[groups.items[i]];
    free(groups.items);
    free(places);
    return check_once_a_run(side, err);
}

static void adopt_side(struct pairing *pairing, struct paired_side *side, const struct run_set *set,
                       struct dictionary *all_notes)
{
    side->run_count = set->count;
    side->full = set->full;
    side->runs = arena_alloc(&pairing->arena, set->count, sizeof *side->runs);
    for (size_t run = 0; run < set->count; run++) {
        side->runs[run].table = set->tables[run];
        const struct strlist *notes = table_notes(set->tables[run]);
        for (size_t i = 0; i < notes->count; i++)
            dictionary_add(all_notes, &pairing->arena, notes->items[i]);
    }
}

int pairing_build(struct pairing **out, const struct run_set sides[SIDE_COUNT],
                  const struct strlist *aliases, struct error *err)
{
    struct pairing *pairing = heap_alloc(1, sizeof *pairing);
    struct dictionary notes = {0};
    for (size_t side = 0; side < SIDE_COUNT; side++)
        adopt_side(pairing, &pairing->sides[side], &sides[side], &notes);
    pairing->notes = notes.texts;

    int rc = pairing_settle_names(pairing, aliases ? aliases : &(struct strlist){0}, err);
    if (rc == 0)
        rc = pairing_match_namesakes(pairing, err);
    const bool large = paired_side_total(&pairing->sides[SIDE_CURRENT]) >= ROWS_FOR_THREADS;
    if (rc == 0)
        rc = parallel_finish(SIDE_COUNT, large ? 0 : 1, gather_side, pairing, err);
    if (rc == 0)
        rc = pairing_check_kinds(pairing, err);
    if (rc == 0) {
        pairing_join(pairing);
        rc = pairing_check_row_units(pairing, err);
    }
    if (rc == 0)
        rc = pairing_check_guesses(pairing, err);
    if (rc == 0)
        rc = pairing_check_namesakes(pairing, err);
    if (rc < 0)
        pairing_free(pairing);
    else
        *out = pairing;
    return rc;
}

void pairing_free(struct pairing *pairing)
{
    if (!pairing)
        return;
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        for (size_t run = 0; run < pairing->sides[side].run_count; run++)
            free(pairing->sides[side].runs[run].keys);
        key_set_free(&pairing->sides[side].keys);
        free(pairing->sides[side].start);
        free(pairing->sides[side].places);
    }
    free(pairing->rows);
    arena_free(&pairing->arena);
    free(pairing);
}

const struct strlist *pairing_notes(const struct pairing *pairing)
{
    return &pairing->notes;
}

size_t pairing_rows(const struct pairing *pairing)
{
    return pairing->row_count;
}

size_t pairing_columns(const struct pairing *pairing)
{
    return pairing->columns.count;
}

size_t pairing_metrics(const struct pairing *pairing)
{
    return pairing->metric_count;
}

const char *pairing_column_name(const struct pairing *pairing, size_t column)
{
    return pairing->columns.items[column];
}

const struct metric *pairing_metric(const struct pairing *pairing, size_t metric)
{
    return &pairing->metrics[metric];
}

size_t pairing_runs(const struct pairing *pairing, enum side side)
{
    return pairing->sides[side].run_count;
}

size_t pairing_full_runs(const struct pairing *pairing, enum side side)
{
    return pairing->sides[side].full;
}

const char *pairing_cell(const struct pairing *pairing, size_t row, size_t column)
{
    const uint32_t *own = pairing->rows[row].own;
    const char *cell = paired_side_cell(&pairing->sides[SIDE_CURRENT], own[SIDE_CURRENT], column);
    return *cell ? cell
                 : paired_side_cell(&pairing->sides[SIDE_BASELINE], own[SIDE_BASELINE], column);
}

void pairing_cells(const char **out, const struct pairing *pairing, size_t row)
{
    const uint32_t *own = pairing->rows[row].own;
    const enum side first = own[SIDE_CURRENT] == KEY_NONE ? SIDE_BASELINE : SIDE_CURRENT;
    const struct paired_side *side = &pairing->sides[first];
    const struct place place = side->places[side->start[own[first]]];
    const struct column *const *cells = side->runs[place.run].cells;
    for (size_t column = 0; column < pairing->columns.count; column++) {
        const uint32_t code = column < TABLE_FIRST_AXIS ? 0 : column_get(cells[column], place.row);
        out[column] = code ? column_text(cells[column], code) : pairing_cell(pairing, row, column);
    }
}

const char *pairing_arch(const struct pairing *pairing, size_t row)
{
    return pairing->arch_column == TABLE_NONE ? ""
                                              : pairing_cell(pairing, row, pairing->arch_column);
}

const struct digest *pairing_row_key(const struct pairing *pairing, size_t row, enum side side)
{
    const uint32_t own = pairing->rows[row].own[side];
    return own == KEY_NONE ? NULL : &pairing->sides[side].keys.keys[own];
}

static struct value value_at(const struct paired_side *side, struct place place, size_t metric)
{
    const struct paired_run *run = &side->runs[place.run];
    const size_t own = run->metrics[metric];
    return own == TABLE_NONE ? (struct value){.state = VALUE_ABSENT}
                             : table_value(run->table, place.row, own);
}

size_t pairing_samples(struct sample *out, const struct pairing *pairing, struct point_id point,
                       enum side side)
{
    const struct paired_side *runs = &pairing->sides[side];
    const uint32_t own = pairing->rows[point.row].own[side];
    if (own == KEY_NONE)
        return 0;
    size_t count = 0;
    for (size_t i = runs->start[own]; i < runs->start[own + 1]; i++) {
        const struct place place = runs->places[i];
        if (place.run >= runs->full && count == 0)
            break;
        const struct value value = value_at(runs, place, point.metric);
        if (value.state != VALUE_ABSENT)
            out[count++] = (struct sample){value, place.run};
    }
    return count;
}

size_t pairing_spreads(struct dispersion *spreads, double *numbers, const struct pairing *pairing,
                       struct point_id point, enum side side)
{
    const struct paired_side *runs = &pairing->sides[side];
    const uint32_t own = pairing->rows[point.row].own[side];
    if (own == KEY_NONE)
        return 0;
    size_t count = 0;
    for (size_t i = runs->start[own]; i < runs->start[own + 1]; i++) {
        const struct place place = runs->places[i];
        const struct paired_run *run = &runs->runs[place.run];
        const struct value value = value_at(runs, place, point.metric);
        if (value.state != VALUE_NUMBER)
            continue;
        const struct dispersion spread =
            table_spread(run->table, place.row, run->metrics[point.metric]);
        spreads[count] =
            spread.count ? spread : (struct dispersion){1, value.number, value.number, 0};
        numbers[count++] = value.number;
    }
    return count;
}

bool pairing_has_repeats(const struct pairing *pairing)
{
    for (const struct paired_side *side = pairing->sides; side < pairing->sides + SIDE_COUNT;
         side++) {
        if (side->rows && side->start[side->rows] > side->rows)
            return true;
        for (size_t i = 0; i < side->run_count; i++)
            if (table_has_spreads(side->runs[i].table))
                return true;
    }
    return false;
}

/* `*selected` is the row of `out` that stands for this one, plus one, or 0 when there is none yet.
 */
static void select_point(struct table *out, size_t *selected, const struct paired_side *side,
                         size_t own_row, size_t metric)
{
    for (size_t i = side->start[own_row]; i < side->start[own_row + 1]; i++) {
        const struct place place = side->places[i];
        const struct value value = value_at(side, place, metric);
        if (value.state == VALUE_ABSENT || place.run >= side->full)
            continue;
        const struct paired_run *run = &side->runs[place.run];
        if (!*selected) {
            *selected = table_add_row(out, 0) + 1;
            for (size_t column = 0; column < table_columns(run->table); column++)
                table_keep_cell(out, *selected - 1,
                                table_add_column(out, table_column_name(run->table, column)),
                                table_cell(run->table, place.row, column));
        }
        const struct metric *own = table_metric(run->table, run->metrics[metric]);
        table_set_value(out, *selected - 1, table_add_metric(out, own), value);
        return;
    }
}

struct table *pairing_select(const struct pairing *pairing, enum side side,
                             const struct point_id *points, size_t count)
{
    struct table *table = table_new("the selected points");
    size_t *selected = heap_alloc(pairing->sides[side].rows, sizeof *selected);
    for (size_t i = 0; i < count; i++) {
        const uint32_t own = pairing->rows[points[i].row].own[side];
        if (own != KEY_NONE)
            select_point(table, &selected[own], &pairing->sides[side], own, points[i].metric);
    }
    free(selected);
    return table;
}
