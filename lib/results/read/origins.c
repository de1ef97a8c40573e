#include "results/read/origins.h"

#include <stdlib.h>
#include <string.h>

#include "base/groups.h"
#include "base/text.h"
#include "base/utf8.h"
#include "results/keys.h"
#include "results/labels.h"
#include "results/spelling.h"

enum { MOST_TRAITS = 64 };

/* Never changed, so that rows can share them. */
struct origin_traits {
    size_t count;
    struct trait {
        const char *name;
        const char *text;
    } items[];
};

static size_t count_of(const struct origin_traits *traits)
{
    return traits ? traits->count : 0;
}

static size_t find_trait(const struct origin_traits *traits, const char *name)
{
    size_t at = 0;
    while (at < count_of(traits) && !text_equal(traits->items[at].name, name))
        at++;
    return at;
}

static const char *text_of(const struct origin_traits *traits, const char *name)
{
    const size_t at = find_trait(traits, name);
    return at < count_of(traits) ? traits->items[at].text : "";
}

void origins_next_document(struct origins *origins)
{
    origins->document++;
    origins->traits = origins->harness;
}

void origins_next_harness(struct origins *origins, struct arena *arena, const char *name)
{
    if (!text_equal(origin_harness(origins->harness), name)) {
        origins->traits = NULL;
        origins_set_trait(origins, arena, "harness", name);
        origins->harness = origins->traits;
    }
    origins_next_document(origins);
}

const char *origin_harness(const struct origin_traits *traits)
{
    return text_of(traits, "harness");
}

void origins_set_trait(struct origins *origins, struct arena *arena, const char *name,
                       const char *text)
{
    const struct origin_traits *old = origins->traits;
    const size_t at = find_trait(old, name);
    if (at == MOST_TRAITS || text_equal(text_of(old, name), text))
        return;
    const size_t count = count_of(old) + (at == count_of(old));
    struct origin_traits *traits =
        arena_alloc(arena, 1, sizeof *traits + count * sizeof *traits->items);
    traits->count = count;
    for (size_t i = 0; i < count_of(old); i++)
        traits->items[i] = old->items[i];
    traits->items[at] = (struct trait){arena_strdup(arena, name), arena_strdup(arena, text)};
    origins->traits = traits;
}

void origins_add(struct origins *origins, struct arena *arena, size_t row)
{
    *ARENA_PUSH(arena, origins->items, origins->count) = (struct origin){
        .row = row, .document = origins->document, .family = row + 1, .traits = origins->traits};
}

bool origins_seen_before(const struct origins *origins, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct origin_traits *now = origins->traits;
        size_t same = 0;
        while (same < count_of(now) &&
               text_equal(now->items[same].text,
                          text_of(origins->items[i].traits, now->items[same].name)))
            same++;
        if (same == count_of(now))
            return true;
    }
    return false;
}

void origins_note_spelling(struct origins *origins, struct arena *arena, const char *column,
                           const char *text)
{
    char room[SPELLING_ROOM];
    if (!text_ends_with(text, "0") || strpbrk(text, "eE") || spelling_of(room, text) != room ||
        !strchr(room, '.'))
        return;
    struct origins own = {.traits = origins_last(origins)->traits};
    origins_set_trait(&own, arena, column, text);
    origins_last(origins)->traits = own.traits;
}

static void put_cell(struct table *table, struct arena *arena, size_t row, const char *name,
                     const char *text)
{
    char room[SPELLING_ROOM];
    if (!*text)
        return;
    const size_t known = table_columns(table);
    size_t column = table_add_column(table, name);
    const char *cell = table_cell(table, row, column);
    if (column < TABLE_FIRST_AXIS || (*cell && !text_equal(cell, spelling_of(room, text))))
        column = table_add_column(table, arena_printf(arena, "%s_", name));
    if (column >= known)
        table_add_label(table, table_column_name(table, column));
    table_keep_cell(table, row, column, text);
}

static void note_shared_name(struct table *table, size_t row, const char *difference)
{
    table_add_note(table, "%s: results that share a name, such as '%.*s', are told apart by '%s'",
                   table_source(table), UTF8_CUT(table_cell(table, row, TABLE_MARKER), 200),
                   difference);
}

static void add_differences(struct strlist *names, struct arena *arena,
                            const struct origin_traits *of, const struct origin_traits *from)
{
    for (size_t i = 0; of != from && i < count_of(of); i++)
        if (!text_equal(of->items[i].text, text_of(from, of->items[i].name)))
            strlist_add(names, arena, of->items[i].name);
}

/* Numbers the results by their keys, and gives how many numbers there are. A harness's traits are
 * those of all of a benchmark's metrics, whereas each line of free text stands alone. */
static size_t label_results(uint32_t *labels, const struct origins *origins,
                            const struct table *table, bool for_traits)
{
    struct digest *keys = keys_of_rows(table);
    SCOPED(key_set) seen = {0};
    for (size_t i = 0; i < origins->count; i++) {
        struct digest key = keys[origins->items[i].row];
        if (!for_traits || origins->items[i].family == ORIGIN_REPEATS)
            digest_add_text(&key, origins->items[i].metric);
        labels[i] = key_set_add(&seen, key);
    }
    free(keys);
    return seen.count;
}

static void add_traits(struct table *table, const struct origins *origins, const uint32_t *labels,
                       size_t count)
{
    struct groups groups = groups_gather(labels, origins->count, count);
    bool noted = false;
    for (size_t group = 0; group < count; group++) {
        const uint32_t *members = groups.items + groups.start[group];
        const size_t size = groups.start[group + 1] - groups.start[group];
        SCOPED(arena) arena = {0};
        struct strlist names = {0};
        for (size_t i = 1; i < size; i++) {
            const struct origin_traits *before = origins->items[members[i - 1]].traits;
            add_differences(&names, &arena, origins->items[members[i]].traits, before);
            add_differences(&names, &arena, before, origins->items[members[i]].traits);
        }
        for (size_t i = 0; i < size; i++) {
            const struct origin *origin = &origins->items[members[i]];
            for (size_t name = 0; name < names.count; name++)
                put_cell(table, &arena, origin->row, names.items[name],
                         text_of(origin->traits, names.items[name]));
        }
        if (names.count && !noted)
            note_shared_name(table, origins->items[members[0]].row,
                             strlist_join(&names, &arena, "', '"));
        noted = noted || names.count;
    }
    groups_free(&groups);
}

static void add_places(struct table *table, const struct origins *origins, const uint32_t *labels,
                       size_t count)
{
    SCOPED(arena) arena = {0};
    SCOPED(key_set) families = {0};
    struct {
        size_t document;
        size_t families;
    } *names = arena_alloc(&arena, count, sizeof *names);
    size_t *places = arena_alloc(&arena, origins->count, sizeof *places);
    size_t placed = TABLE_NONE;
    size_t repeated = TABLE_NONE;
    for (size_t i = 0; i < origins->count; i++) {
        const struct origin *origin = &origins->items[i];
        if (names[labels[i]].families && names[labels[i]].document != origin->document) {
            repeated = origin->row;
            names[labels[i]].families = 0;
        }
        names[labels[i]].document = origin->document;
        const size_t identity[] = {labels[i], origin->document, origin->family};
        size_t *place = &places[key_set_add(&families, digest_of(identity, sizeof identity))];
        if (!*place)
            *place = ++names[labels[i]].families;
        if (*place > 1) {
            put_cell(table, &arena, origin->row, LABEL_PLACE, arena_printf(&arena, "%zu", *place));
            placed = origin->row;
        }
    }
    if (placed != TABLE_NONE)
        note_shared_name(table, placed, LABEL_PLACE);
    if (repeated != TABLE_NONE)
        table_add_note(table,
                       "%s: results that are in several of its documents, such as '%.*s', are "
                       "taken for repeats",
                       table_source(table),
                       UTF8_CUT(table_cell(table, repeated, TABLE_MARKER), 200));
}

void origins_tell_apart(const struct origins *origins, struct table *table)
{
    if (!origins->count)
        return;
    uint32_t *labels = heap_alloc(origins->count, sizeof *labels);
    const size_t count = label_results(labels, origins, table, true);
    if (count < origins->count) {
        add_traits(table, origins, labels, count);
        add_places(table, origins, labels, label_results(labels, origins, table, false));
    }
    free(labels);
}
