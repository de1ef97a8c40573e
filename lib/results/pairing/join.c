/* Which row of one side is which of the other, when their columns differ. */
#include <stdlib.h>
#include <string.h>

#include "results/pairing/parts.h"

#include "base/text.h"
#include "results/spelling.h"

enum { MOST_NOTES = 10 };

struct join {
    struct pairing *pairing;
    uint32_t *partner[SIDE_COUNT]; /* each own row's on the other side, or KEY_NONE */
    bool has_labels[SIDE_COUNT];   /* whether any row names a module */
    size_t notes;
};

/* One side's rows of one module. */
struct part {
    const struct paired_side *side;
    const uint32_t *rows;
    size_t count;
    bool *used;   /* for each column: some cell is not empty */
    bool *varies; /* the cells are not all the same */
    bool *dropped;
    unsigned *kinds; /* of its cells, a set of enum kind */
    /* Those kinds that the other side spells as a typed file does, and that are matched so. */
    unsigned *respelled;
};

enum kind { KIND_EMPTY = 1, KIND_ABSENT = 2, KIND_BIT = 4, KIND_BOOLEAN = 8, KIND_OTHER = 16 };

static enum kind kind_of(const char *cell)
{
    if (spelling_is_absent(cell))
        return *cell ? KIND_ABSENT : KIND_EMPTY;
    if (text_equal(cell, "0") || text_equal(cell, "1"))
        return KIND_BIT;
    return text_equal(cell, "False") || text_equal(cell, "True") ? KIND_BOOLEAN : KIND_OTHER;
}

/* On its way from CSV to Parquet, "None" becomes a null, and 1 in a column of booleans true. */
static unsigned kinds_to_respell(unsigned own, unsigned other)
{
    const unsigned values = KIND_BIT | KIND_BOOLEAN | KIND_OTHER;
    const unsigned blanks = KIND_EMPTY | KIND_ABSENT;
    return ((own & values) == KIND_BIT && (other & values) == KIND_BOOLEAN ? KIND_BIT : 0) |
           ((own & blanks) == KIND_ABSENT && (other & blanks) == KIND_EMPTY ? KIND_ABSENT : 0);
}

static void survey(struct part *part, struct arena *arena, size_t columns)
{
    part->used = arena_alloc(arena, columns, sizeof *part->used);
    part->varies = arena_alloc(arena, columns, sizeof *part->varies);
    part->dropped = arena_alloc(arena, columns, sizeof *part->dropped);
    part->kinds = arena_alloc(arena, columns, sizeof *part->kinds);
    part->respelled = arena_alloc(arena, columns, sizeof *part->respelled);
    for (size_t column = 0; column < columns; column++) {
        const char *first = paired_side_cell(part->side, part->rows[0], column);
        const char *last = NULL;
        for (size_t i = 0; i < part->count; i++) {
            const char *cell = paired_side_cell(part->side, part->rows[i], column);
            if (cell == last)
                continue;
            last = cell;
            part->varies[column] = part->varies[column] || strcmp(cell, first) != 0;
            part->kinds[column] |= kind_of(cell);
        }
        part->used[column] = *first || part->varies[column];
    }
}

/* Fills `out` with the keys without the dropped columns. True when they are all different. */
static bool shorten_keys(struct key_set *out, const struct part *part,
                         const struct strlist *columns)
{
    key_set_free(out);
    for (size_t i = 0; i < part->count; i++) {
        struct digest key = part->side->keys.keys[part->rows[i]];
        for (size_t column = 0; column < columns->count; column++) {
            if (!part->dropped[column] && !part->respelled[column])
                continue;
            const char *name = columns->items[column];
            const char *cell = paired_side_cell(part->side, part->rows[i], column);
            const unsigned respelled =
                part->dropped[column] ? 0 : part->respelled[column] & kind_of(cell);
            if (part->dropped[column] || respelled)
                key = key_minus(key, key_of_cell(name, cell));
            if (respelled == KIND_BIT)
                digest_add_unordered(&key, key_of_cell(name, *cell == '1' ? "True" : "False"));
        }
        if (key_set_add(out, key) != i)
            return false;
    }
    return true;
}

static bool has_extra_axis(const struct part *part, const struct part *other, size_t columns)
{
    for (size_t column = TABLE_FIRST_AXIS; column < columns; column++)
        if (part->used[column] && !other->used[column])
            return true;
    return false;
}

/* Drops as many of the columns that only `part` has as leaves its rows different: all of them, or
 * else the module and the constant ones, or else just the constant ones, which always does. */
static void drop_columns(struct key_set *out, struct part *part, const struct part *other,
                         const struct strlist *columns)
{
    enum { ALL, MODULE_AND_CONSTANT, CONSTANT };
    const bool renamed = has_extra_axis(other, part, columns->count);
    for (int attempt = ALL; attempt <= CONSTANT; attempt++) {
        for (size_t column = 0; column < columns->count; column++) {
            const bool is_module = column == TABLE_MODULE;
            const bool is_extra = part->used[column] && !other->used[column] &&
                                  (is_module || (column >= TABLE_FIRST_AXIS && !renamed));
            part->dropped[column] = is_extra && (attempt == ALL || !part->varies[column] ||
                                                 (attempt == MODULE_AND_CONSTANT && is_module));
        }
        if (shorten_keys(out, part, columns))
            return;
    }
    /* Some rows differ only in how they say that there is no value. */
    memset(part->respelled, 0, columns->count * sizeof *part->respelled);
    shorten_keys(out, part, columns);
}

static void note_columns(struct join *join, const struct part parts[SIDE_COUNT], size_t side,
                         bool dropped)
{
    struct pairing *pairing = join->pairing;
    struct arena *arena = &pairing->arena;
    const struct part *part = &parts[side];
    struct strlist names = {0};
    for (size_t column = 0; column < pairing->columns.count; column++)
        if (part->used[column] && !parts[!side].used[column] && part->dropped[column] == dropped)
            strlist_pushf(&names, arena, "'%s'", pairing->columns.items[column]);
    if (!names.count || ++join->notes > MOST_NOTES)
        return;
    const char *module = paired_side_cell(part->side, part->rows[0], TABLE_MODULE);
    const bool named = *module && !part->varies[TABLE_MODULE];
    strlist_pushf(&pairing->notes, arena, "%s%sonly the %s side has the column%s %s; %s",
                  named ? module : "", named ? ": " : "", side_name((enum side)side),
                  names.count == 1 ? "" : "s", strlist_join(&names, arena, ", "),
                  dropped
                      ? "points are matched on the other columns"
                      : "rows that differ so are not matched (an alias joins a renamed column)");
}

static void link_rows(struct join *join, uint32_t baseline, uint32_t current)
{
    join->partner[SIDE_BASELINE][baseline] = current;
    join->partner[SIDE_CURRENT][current] = baseline;
}

static void join_module(struct join *join, struct part parts[SIDE_COUNT])
{
    const struct strlist *columns = &join->pairing->columns;
    SCOPED(arena) scratch = {0};
    struct key_set keys[SIDE_COUNT] = {0};
    for (size_t side = 0; side < SIDE_COUNT; side++)
        survey(&parts[side], &scratch, columns->count);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        for (size_t column = TABLE_FIRST_AXIS; column < columns->count; column++)
            parts[side].respelled[column] =
                kinds_to_respell(parts[side].kinds[column], parts[!side].kinds[column]);
        drop_columns(&keys[side], &parts[side], &parts[!side], columns);
        note_columns(join, parts, side, true);
        note_columns(join, parts, side, false);
    }
    for (size_t i = 0; i < parts[SIDE_CURRENT].count; i++) {
        const uint32_t found = key_set_find(&keys[SIDE_BASELINE], keys[SIDE_CURRENT].keys[i], i);
        if (found != KEY_NONE)
            link_rows(join, parts[SIDE_BASELINE].rows[found], parts[SIDE_CURRENT].rows[i]);
    }
    for (size_t side = 0; side < SIDE_COUNT; side++)
        key_set_free(&keys[side]);
}

static bool has_single_row(const struct join *join, const struct part *part, size_t side)
{
    for (size_t i = 0; i < part->count; i++)
        if (join->partner[side][part->rows[i]] == KEY_NONE)
            return true;
    return false;
}

/* Numbers each own row's module. When a side names none, all rows count as of one module. */
static uint32_t *label_modules(struct key_set *modules, const struct join *join, size_t side)
{
    const struct paired_side *own = &join->pairing->sides[side];
    const bool by_name = join->has_labels[SIDE_BASELINE] && join->has_labels[SIDE_CURRENT];
    uint32_t *labels = heap_alloc(own->rows, sizeof *labels);
    for (size_t row = 0; row < own->rows; row++) {
        const char *module = by_name ? paired_side_cell(own, row, TABLE_MODULE) : "";
        labels[row] = key_set_add(modules, digest_of(module, strlen(module)));
    }
    return labels;
}

static void join_modules(struct join *join)
{
    const struct paired_side *sides = join->pairing->sides;
    for (size_t side = 0; side < SIDE_COUNT; side++)
        for (size_t row = 0; row < sides[side].rows && !join->has_labels[side]; row++)
            join->has_labels[side] = *paired_side_cell(&sides[side], row, TABLE_MODULE);

    SCOPED(key_set) modules = {0};
    uint32_t *labels[SIDE_COUNT];
    struct groups groups[SIDE_COUNT];
    for (size_t side = 0; side < SIDE_COUNT; side++)
        labels[side] = label_modules(&modules, join, side);
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        groups[side] = groups_gather(labels[side], sides[side].rows, modules.count);
        free(labels[side]);
    }

    for (size_t module = 0; module < modules.count; module++) {
        struct part parts[SIDE_COUNT];
        bool worth_trying = true;
        for (size_t side = 0; side < SIDE_COUNT; side++) {
            const uint32_t *start = groups[side].start + module;
            parts[side] = (struct part){.side = &sides[side],
                                        .rows = groups[side].items + start[0],
                                        .count = start[1] - start[0]};
            worth_trying = worth_trying && has_single_row(join, &parts[side], side);
        }
        if (worth_trying)
            join_module(join, parts);
    }
    for (size_t side = 0; side < SIDE_COUNT; side++)
        groups_free(&groups[side]);
}

void pairing_join(struct pairing *pairing)
{
    const struct paired_side *baseline = &pairing->sides[SIDE_BASELINE];
    const struct paired_side *current = &pairing->sides[SIDE_CURRENT];
    struct join join = {.pairing = pairing};
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        join.partner[side] = heap_alloc(pairing->sides[side].rows, sizeof *join.partner[side]);
        for (size_t row = 0; row < pairing->sides[side].rows; row++)
            join.partner[side][row] = KEY_NONE;
    }

    size_t matched = 0;
    for (uint32_t row = 0; row < current->rows; row++) {
        const uint32_t found = key_set_find(&baseline->keys, current->keys.keys[row], row);
        if (found != KEY_NONE) {
            link_rows(&join, found, row);
            matched++;
        }
    }
    if (matched < baseline->rows && matched < current->rows)
        join_modules(&join);
    if (join.notes > MOST_NOTES)
        strlist_pushf(&pairing->notes, &pairing->arena,
                      "the sides' columns differ in further modules (%zu more such notes)",
                      join.notes - MOST_NOTES);

    pairing->rows = heap_alloc(baseline->rows + current->rows - matched, sizeof *pairing->rows);
    for (uint32_t row = 0; row < current->rows; row++)
        pairing->rows[pairing->row_count++] = (struct paired_row){
            {[SIDE_BASELINE] = join.partner[SIDE_CURRENT][row], [SIDE_CURRENT] = row}};
    for (uint32_t row = 0; row < baseline->rows; row++)
        if (join.partner[SIDE_BASELINE][row] == KEY_NONE)
            pairing->rows[pairing->row_count++] =
                (struct paired_row){{[SIDE_BASELINE] = row, [SIDE_CURRENT] = KEY_NONE}};
    for (size_t side = 0; side < SIDE_COUNT; side++)
        free(join.partner[side]);
}
