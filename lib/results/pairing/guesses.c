/* Guesses about a plain CSV's columns that would let a changed point pass as missing and new. */
#include <stdlib.h>
#include <strings.h>

#include "base/text.h"
#include "base/utf8.h"
#include "results/pairing/parts.h"

static const char *advice(struct arena *arena, const struct strlist *names)
{
    return arena_printf(
        arena,
        "if it is measured, add --metric '%s:ignore'; if it is a setting, --metric '%s:key'%s",
        names->items[0], names->items[0], names->count > 1 ? " (and so for each column)" : "");
}

/* A full run whose file has the column, but whose table has not. */
static const struct table *find_without(const struct pairing *pairing, const char *name)
{
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        for (size_t run = 0; run < pairing->sides[side].full; run++) {
            const struct table *table = pairing->sides[side].runs[run].table;
            const struct strlist *guesses = table_guesses(table);
            for (size_t i = 0; i < guesses->count; i++)
                if (strcasecmp(guesses->items[i], name) == 0 &&
                    table_find_column(table, guesses->items[i]) == TABLE_NONE)
                    return table;
        }
    }
    return NULL;
}

struct suspects {
    const struct pairing *pairing;
    struct arena arena;
    size_t *columns; /* the keys by guess, in the files' order */
    size_t count;
    bool *shared; /* for each column of the pairing: both sides use it */
    /* count + 1 times a key for each row: of its shared cells, less the first 0, 1, ... suspects.
     */
    struct digest *keys;
};

static int add_suspects(struct suspects *suspects, bool *seen, const struct paired_run *run,
                        struct error *err)
{
    const struct pairing *pairing = suspects->pairing;
    const struct strlist *guesses = table_guesses(run->table);
    for (size_t i = 0; i < guesses->count; i++) {
        const size_t own = table_find_column(run->table, guesses->items[i]);
        for (size_t column = TABLE_FIRST_AXIS; column < pairing->columns.count; column++) {
            if (own == TABLE_NONE || run->columns[column] != own || seen[column])
                continue;
            seen[column] = true;
            *ARENA_PUSH(&suspects->arena, suspects->columns, suspects->count) = column;
            const struct table *without = find_without(pairing, guesses->items[i]);
            if (!without)
                continue;
            struct strlist names = {0};
            strlist_push(&names, &suspects->arena, guesses->items[i]);
            error_set(err, ERR_INPUT, NULL, advice(&suspects->arena, &names),
                      "cannot tell whether the column '%s' is a setting", guesses->items[i]);
            error_cause(err, "it tells rows apart in '%s', but looks measured in '%s'",
                        table_source(run->table), table_source(without));
            return ERR_INPUT;
        }
    }
    return 0;
}

static bool has_row(const struct pairing *pairing, size_t row, enum side side)
{
    return pairing->rows[row].own[side] != KEY_NONE;
}

static bool has_missing_and_new(const struct pairing *pairing)
{
    return pairing->row_count > pairing->sides[SIDE_BASELINE].rows &&
           pairing->row_count > pairing->sides[SIDE_CURRENT].rows;
}

static struct digest without_cell(const struct suspects *suspects, struct digest key, size_t row,
                                  size_t column)
{
    const struct pairing *pairing = suspects->pairing;
    return suspects->shared[column]
               ? key_minus(key, key_of_cell(pairing->columns.items[column],
                                            pairing_cell(pairing, row, column)))
               : key;
}

static void make_keys(struct suspects *suspects)
{
    const struct pairing *pairing = suspects->pairing;
    const size_t columns = pairing->columns.count;
    suspects->shared = arena_alloc(&suspects->arena, columns, sizeof *suspects->shared);
    for (size_t column = 0; column < columns; column++)
        suspects->shared[column] = paired_side_uses(&pairing->sides[SIDE_BASELINE], column) &&
                                   paired_side_uses(&pairing->sides[SIDE_CURRENT], column);
    suspects->keys = arena_alloc(&suspects->arena, pairing->row_count * (suspects->count + 1),
                                 sizeof *suspects->keys);
    for (size_t row = 0; row < pairing->row_count; row++) {
        struct digest *keys = suspects->keys + row;
        const size_t rows = pairing->row_count;
        struct digest negated = {0};
        for (size_t column = 0; column < columns; column++)
            negated = without_cell(suspects, negated, row, column);
        keys[0] = key_minus((struct digest){0}, negated);
        for (size_t i = 0; i < suspects->count; i++)
            keys[(i + 1) * rows] =
                without_cell(suspects, keys[i * rows], row, suspects->columns[i]);
    }
}

/* Suspects that stand side by side, as a file's measurements do. */
struct stretch {
    size_t start;
    size_t end;
};

static struct digest key_without(const struct suspects *suspects, size_t row,
                                 struct stretch stretch)
{
    const struct digest *keys = suspects->keys + row;
    const size_t rows = suspects->pairing->row_count;
    return key_minus(keys[0], key_minus(keys[stretch.start * rows], keys[stretch.end * rows]));
}

static struct digest in_run(struct digest key, struct place place)
{
    digest_add_number(&key, place.run);
    return key;
}

/* These two take `key` in each of the baseline's runs that holds the row. */
static void add_in_runs(struct key_set *set, const struct pairing *pairing, size_t row,
                        struct digest key)
{
    const struct paired_side *side = &pairing->sides[SIDE_BASELINE];
    const uint32_t *start = &side->start[pairing->rows[row].own[SIDE_BASELINE]];
    for (size_t at = start[0]; at < start[1]; at++)
        key_set_add(set, in_run(key, side->places[at]));
}

static bool has_in_a_run(const struct key_set *set, const struct pairing *pairing, size_t row,
                         struct digest key)
{
    const struct paired_side *side = &pairing->sides[SIDE_BASELINE];
    const uint32_t *start = &side->start[pairing->rows[row].own[SIDE_BASELINE]];
    for (size_t at = start[0]; at < start[1]; at++)
        if (key_set_find(set, in_run(key, side->places[at]), 0) != KEY_NONE)
            return true;
    return false;
}

static int refuse_rows(struct suspects *suspects, size_t missing, size_t added, struct error *err)
{
    const struct pairing *pairing = suspects->pairing;
    struct arena *arena = &suspects->arena;
    struct strlist names = {0};
    struct strlist changes = {0};
    for (size_t i = 0; i < suspects->count; i++) {
        const size_t column = suspects->columns[i];
        const char *before = pairing_cell(pairing, missing, column);
        const char *after = pairing_cell(pairing, added, column);
        if (!suspects->shared[column] || text_equal(before, after))
            continue;
        strlist_push(&names, arena, pairing->columns.items[column]);
        strlist_pushf(&changes, arena, "'%s' going from '%.*s' to '%.*s'",
                      pairing->columns.items[column], UTF8_CUT(before, 80), UTF8_CUT(after, 80));
    }
    if (!names.count)
        return 0;
    const char *marker = pairing_cell(pairing, added, TABLE_MARKER);
    error_set(err, ERR_INPUT, NULL, advice(arena, &names),
              "cannot tell whether the column '%s' is a setting", names.items[0]);
    error_cause(err, "two results have a row%s that is the same but for %s",
                *marker ? arena_printf(arena, " '%s'", marker) : "",
                strlist_join(&changes, arena, " and "));
    return ERR_INPUT;
}

/* Looks for a missing and a new row that differ in just these columns. The columns are a sweep's
 * axes after all if, in one run, they also tell the missing row from one that did match. */
static int check_stretch(struct suspects *suspects, struct stretch stretch, struct error *err)
{
    const struct pairing *pairing = suspects->pairing;
    SCOPED(key_set) matched = {0};
    SCOPED(key_set) added = {0};
    SCOPED(key_set) added_whole = {0};
    size_t *added_rows = heap_alloc(pairing->row_count, sizeof *added_rows);
    for (size_t row = 0; row < pairing->row_count; row++) {
        const struct digest key = key_without(suspects, row, stretch);
        if (!has_row(pairing, row, SIDE_BASELINE)) {
            added_rows[key_set_add(&added, key)] = row;
            key_set_add(&added_whole, key_without(suspects, row, (struct stretch){0}));
        } else if (has_row(pairing, row, SIDE_CURRENT)) {
            add_in_runs(&matched, pairing, row, key);
        }
    }
    int rc = 0;
    for (size_t row = 0; rc == 0 && row < pairing->row_count; row++) {
        /* A row with a new one that has all its shared cells is missing for another column. */
        const struct digest whole = key_without(suspects, row, (struct stretch){0});
        if (has_row(pairing, row, SIDE_CURRENT) || key_set_find(&added_whole, whole, 0) != KEY_NONE)
            continue;
        const struct digest key = key_without(suspects, row, stretch);
        const uint32_t found = key_set_find(&added, key, 0);
        if (found != KEY_NONE && !has_in_a_run(&matched, pairing, row, key))
            rc = refuse_rows(suspects, row, added_rows[found], err);
    }
    free(added_rows);
    return rc;
}

/* Shortest first. In a wide file, a long stretch counts only at either end, so that the work grows
 * no faster than the file. */
static int check_stretches(struct suspects *suspects, struct error *err)
{
    enum { MOST_NARROW = 64, LONGEST_INNER = 3 };
    const size_t count = suspects->count;
    int rc = 0;
    for (size_t length = 1; length <= count; length++) {
        const bool anywhere = count <= MOST_NARROW || length <= LONGEST_INNER || length == count;
        for (size_t start = 0; rc == 0 && start + length <= count;
             start += anywhere ? 1 : count - length)
            rc = check_stretch(suspects, (struct stretch){start, start + length}, err);
    }
    return rc;
}

int pairing_check_guesses(const struct pairing *pairing, struct error *err)
{
    struct suspects suspects = {.pairing = pairing};
    bool *seen = arena_alloc(&suspects.arena, pairing->columns.count, sizeof *seen);
    int rc = 0;
    for (size_t side = 0; side < SIDE_COUNT; side++)
        for (size_t run = 0; rc == 0 && run < pairing->sides[side].full; run++)
            rc = add_suspects(&suspects, seen, &pairing->sides[side].runs[run], err);
    if (rc == 0 && suspects.count && has_missing_and_new(pairing)) {
        make_keys(&suspects);
        rc = check_stretches(&suspects, err);
    }
    arena_free(&suspects.arena);
    return rc;
}
