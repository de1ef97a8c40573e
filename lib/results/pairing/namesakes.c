/* Rows of one name whose labels differ from run to run, as a process id does. They must not pass as
 * missing and new. */
#include <stdlib.h>

#include "base/text.h"
#include "base/utf8.h"
#include "results/labels.h"
#include "results/pairing/parts.h"

struct namesake {
    const struct paired_run *run;
    size_t row;
    enum side side;
    struct digest *key; /* among the run's */
};

/* The rows that one run has of one name, in its order. */
struct family {
    const struct namesake *all;
    const uint32_t *members;
    size_t count;
};

struct matching {
    struct pairing *pairing;
    struct namesake *rows; /* of all runs */
    size_t count;
    struct key_set sides[SIDE_COUNT]; /* the keys as they were read */
    bool noted;
};

static const struct namesake *member(struct family family, size_t index)
{
    return &family.all[family.members[index]];
}

static bool has_key(const struct key_set *set, const struct namesake *row)
{
    return key_set_find(set, *row->key, 0) != KEY_NONE;
}

static bool has_labels(const struct pairing *pairing)
{
    for (size_t side = 0; side < SIDE_COUNT; side++)
        for (size_t run = 0; run < pairing->sides[side].run_count; run++)
            if (table_labels(pairing->sides[side].runs[run].table)->count)
                return true;
    return false;
}

static bool is_label(const struct paired_run *run, size_t column)
{
    const size_t own = run->columns[column];
    return own != TABLE_NONE &&
           strlist_has(table_labels(run->table), table_column_name(run->table, own));
}

static struct digest key_without_labels(const struct pairing *pairing, const struct namesake *row)
{
    const struct table *table = row->run->table;
    struct digest key = *row->key;
    for (size_t column = TABLE_FIRST_AXIS; column < pairing->columns.count; column++) {
        const size_t own = row->run->columns[column];
        if (is_label(row->run, column) && table_code(table, row->row, own))
            key = key_minus(
                key, key_of_cell(pairing->columns.items[column], table_cell(table, row->row, own)));
    }
    return key;
}

static void add_run(struct matching *matching, struct paired_run *run, enum side side)
{
    run->keys = pairing_keys_of_run(matching->pairing, run);
    for (size_t row = 0; row < table_rows(run->table); row++) {
        matching->rows[matching->count++] = (struct namesake){run, row, side, &run->keys[row]};
        key_set_add(&matching->sides[side], run->keys[row]);
    }
}

static const char *name_of(struct family family)
{
    return table_cell(member(family, 0)->run->table, member(family, 0)->row, TABLE_MARKER);
}

static int refuse(struct arena *arena, struct family known, struct family family, struct error *err)
{
    const struct table *first = member(known, 0)->run->table;
    const struct table *second = member(family, 0)->run->table;
    const struct strlist *labels = table_labels(family.count > 1 ? second : first);
    error_set(err, ERR_INPUT, NULL,
              "give each of these benchmarks a name of its own, or run the same ones each time; if "
              "they are repeats, keep what differs between them out of the output",
              "cannot pair the results named '%.*s'", UTF8_CUT(name_of(family), 200));
    error_cause(err, "'%s' has %zu and '%s' has %zu, and neither their order nor '%s' matches",
                table_source(first), known.count, table_source(second), family.count,
                strlist_join(labels, arena, "', '"));
    return ERR_INPUT;
}

/* Gives `family` the keys of `known` where it has others in their places. One that only adds to
 * `known` replaces it. */
static int match_family(struct matching *matching, struct family *known, struct family family,
                        struct error *err)
{
    SCOPED(key_set) before = {0};
    for (size_t i = 0; i < known->count; i++)
        key_set_add(&before, *member(*known, i)->key);
    size_t shared = 0;
    bool has_stray = false;
    bool in_order = family.count == known->count;
    for (size_t i = 0; i < family.count; i++) {
        const struct namesake *row = member(family, i);
        const uint32_t place = key_set_find(&before, *row->key, i);
        shared += place != KEY_NONE;
        has_stray |= place == KEY_NONE && !has_key(&matching->sides[!row->side], row);
        in_order &= place == KEY_NONE || place == i;
    }
    if (shared == before.count)
        *known = family;
    if (shared == before.count || !has_stray)
        return 0;
    struct pairing *pairing = matching->pairing;
    if (!in_order)
        return refuse(&pairing->arena, *known, family, err);
    for (size_t i = 0; i < family.count; i++)
        *member(family, i)->key = *member(*known, i)->key;
    if (!matching->noted)
        strlist_pushf(&pairing->notes, &pairing->arena,
                      "results that share a name, such as '%.*s', are paired by their order, as "
                      "what tells them apart differs from run to run",
                      UTF8_CUT(name_of(family), 200));
    matching->noted = true;
    return 0;
}

/* `rest` holds the rows of one name in all runs. */
static int match_name(struct matching *matching, struct family rest, struct error *err)
{
    struct family known = {0};
    int rc = 0;
    while (rc == 0 && rest.count) {
        struct family family = {rest.all, rest.members, 1};
        while (family.count < rest.count && member(rest, family.count)->run == member(rest, 0)->run)
            family.count++;
        rest.members += family.count;
        rest.count -= family.count;
        if (known.count)
            rc = match_family(matching, &known, family, err);
        else
            known = family;
    }
    return rc;
}

/* The name of the column that holds the places, or NULL. It gets a closing "_" where the
 * benchmark has a setting of that name. */
static const char *find_places(const struct pairing *pairing)
{
    for (size_t column = TABLE_FIRST_AXIS; column < pairing->columns.count; column++) {
        const char *name = pairing->columns.items[column];
        if (!text_equal(name, LABEL_PLACE) && !text_equal(name, LABEL_PLACE "_"))
            continue;
        for (size_t side = 0; side < SIDE_COUNT; side++)
            for (size_t run = 0; run < pairing->sides[side].run_count; run++)
                if (is_label(&pairing->sides[side].runs[run], column))
                    return name;
    }
    return NULL;
}

/* Places match only while no result has come or gone, since that would shift those after it. A
 * table of selected points has the column, but not as a label, and holds just some of them. */
static int check_places(struct family rest, const char *name, struct error *err)
{
    SCOPED(arena) arena = {0};
    SCOPED(key_set) names = {0};
    struct tally {
        const struct namesake *first; /* in the first run that has the name */
        const struct namesake *last;
        size_t wanted;
        size_t count; /* in the run of `last` */
    } *tallies = arena_alloc(&arena, rest.count, sizeof *tallies);
    const struct tally *odd = NULL;
    for (size_t i = 0; !odd && i < rest.count; i++) {
        const struct namesake *row = member(rest, i);
        const struct table *table = row->run->table;
        const size_t own = table_find_column(table, name);
        if (own != TABLE_NONE && !strlist_has(table_labels(table), name))
            continue;
        const char *place = own == TABLE_NONE ? "" : table_cell(table, row->row, own);
        struct tally *tally = &tallies[key_set_add(
            &names, *place ? key_minus(*row->key, key_of_cell(name, place)) : *row->key)];
        if (tally->last && tally->last->run != row->run && tally->count != tally->wanted) {
            odd = tally;
            continue;
        }
        tally->first = tally->first ? tally->first : row;
        tally->wanted += tally->first->run == row->run;
        tally->count = tally->last && tally->last->run == row->run ? tally->count + 1 : 1;
        tally->last = row;
    }
    for (size_t i = 0; !odd && i < names.count; i++)
        odd = tallies[i].count != tallies[i].wanted ? &tallies[i] : NULL;
    if (!odd)
        return 0;
    error_set(err, ERR_INPUT, NULL, "give each of these benchmarks a name of its own",
              "cannot pair the results named '%.*s'", UTF8_CUT(name_of(rest), 200));
    error_cause(err, "'%s' has %zu and '%s' has %zu, and only their order tells them apart",
                table_source(odd->first->run->table), odd->wanted,
                table_source(odd->last->run->table), odd->count);
    return ERR_INPUT;
}

int pairing_match_namesakes(struct pairing *pairing, struct error *err)
{
    if (!has_labels(pairing))
        return 0;
    const size_t total = paired_side_total(&pairing->sides[SIDE_BASELINE]) +
                         paired_side_total(&pairing->sides[SIDE_CURRENT]);
    struct matching matching = {.pairing = pairing,
                                .rows = heap_alloc(total, sizeof *matching.rows)};
    for (enum side side = SIDE_BASELINE; side < SIDE_COUNT; side++)
        for (size_t run = 0; run < pairing->sides[side].run_count; run++)
            add_run(&matching, &pairing->sides[side].runs[run], side);

    SCOPED(key_set) names = {0};
    uint32_t *numbers = heap_alloc(total, sizeof *numbers);
    for (size_t i = 0; i < total; i++)
        numbers[i] = key_set_add(&names, key_without_labels(pairing, &matching.rows[i]));
    struct groups groups = groups_gather(numbers, total, names.count);
    free(numbers);
    int rc = 0;
    const char *places = find_places(pairing);
    for (size_t name = 0; rc == 0 && name < names.count; name++) {
        const struct family all = {matching.rows, groups.items + groups.start[name],
                                   groups.start[name + 1] - groups.start[name]};
        rc = places ? check_places(all, places, err) : 0;
        if (rc == 0)
            rc = match_name(&matching, all, err);
    }
    groups_free(&groups);
    for (size_t side = 0; side < SIDE_COUNT; side++)
        key_set_free(&matching.sides[side]);
    free(matching.rows);
    return rc;
}

/* Of the cells that are no labels, in the columns that both sides use. */
static struct digest shared_key(bool *labelled, const struct pairing *pairing, const bool *shared,
                                size_t row, enum side side)
{
    const struct paired_side *runs = &pairing->sides[side];
    const uint32_t own = pairing->rows[row].own[side];
    const struct paired_run *run = &runs->runs[runs->places[runs->start[own]].run];
    struct digest key = {0};
    *labelled = false;
    for (size_t column = 0; column < pairing->columns.count; column++) {
        const char *cell = paired_side_cell(runs, own, column);
        if (*cell && is_label(run, column))
            *labelled = true;
        else if (*cell && shared[column])
            key = key_minus(key, key_of_cell(pairing->columns.items[column], cell));
    }
    return key;
}

int pairing_check_namesakes(const struct pairing *pairing, struct error *err)
{
    if (!has_labels(pairing))
        return 0;
    SCOPED(arena) arena = {0};
    bool *shared = arena_alloc(&arena, pairing->columns.count, sizeof *shared);
    for (size_t column = 0; column < pairing->columns.count; column++)
        shared[column] = paired_side_uses(&pairing->sides[SIDE_BASELINE], column) &&
                         paired_side_uses(&pairing->sides[SIDE_CURRENT], column);
    SCOPED(key_set) names = {0};
    struct {
        bool single[SIDE_COUNT];
        bool labelled;
    } *seen = arena_alloc(&arena, pairing->row_count, sizeof *seen);
    for (size_t row = 0; row < pairing->row_count; row++) {
        const uint32_t *own = pairing->rows[row].own;
        if (own[SIDE_BASELINE] != KEY_NONE && own[SIDE_CURRENT] != KEY_NONE)
            continue;
        const enum side side = own[SIDE_BASELINE] == KEY_NONE ? SIDE_CURRENT : SIDE_BASELINE;
        bool labelled = false;
        const uint32_t name =
            key_set_add(&names, shared_key(&labelled, pairing, shared, row, side));
        seen[name].single[side] = true;
        seen[name].labelled |= labelled;
        if (seen[name].labelled && seen[name].single[!side])
            return error_set(
                err, ERR_INPUT, "several results have that name, and the sides' columns differ",
                "give each of these benchmarks a name of its own, or both sides the same columns",
                "cannot pair the results named '%.*s'",
                UTF8_CUT(pairing_cell(pairing, row, TABLE_MARKER), 200));
    }
    return 0;
}
