#include "results/keys.h"

#include <stdlib.h>

enum { FIRST_SLOTS = 16, LOOK_AHEAD = 16 };

struct digest key_of_cell(const char *column, const char *text)
{
    struct digest key = {0};
    if (*text) {
        digest_add_text(&key, column);
        digest_add_text(&key, text);
    }
    return key;
}

struct digest key_minus(struct digest key, struct digest cell)
{
    return (struct digest){.high = key.high - cell.high, .low = key.low - cell.low};
}

void keys_add_column(struct digest *keys, const struct table *table, size_t column,
                     const char *name, const char *const *texts)
{
    const struct column own = *table_column(table, column);
    const size_t codes = column_codes(&own);
    struct digest *cells = heap_alloc(codes, sizeof *cells);
    for (size_t code = 1; code < codes; code++)
        cells[code] = key_of_cell(name, texts ? texts[code] : column_text(&own, code));
    for (size_t row = 0; row < own.length; row++) {
        const struct digest cell = cells[column_get(&own, row)];
        keys[row] = (struct digest){keys[row].high + cell.high, keys[row].low + cell.low};
    }
    free(cells);
}

struct digest *keys_of_rows(const struct table *table)
{
    struct digest *keys = heap_alloc(table_rows(table), sizeof *keys);
    for (size_t column = 0; column < table_columns(table); column++)
        keys_add_column(keys, table, column, table_column_name(table, column), NULL);
    return keys;
}

/* A slot holds a key's number plus one, or 0. */
static uint32_t *slot_of(const struct key_set *set, struct digest key)
{
    const size_t mask = set->slot_count - 1;
    size_t at = key.low & mask;
    while (set->slots[at] && !digest_equal(set->keys[set->slots[at] - 1], key))
        at = (at + 1) & mask;
    return &set->slots[at];
}

void key_set_reserve(struct key_set *set, size_t count)
{
    if (count <= set->slot_count / 2)
        return;
    while (count > set->slot_count / 2)
        set->slot_count = set->slot_count ? set->slot_count * 2 : FIRST_SLOTS;
    set->keys = heap_resize(set->keys, set->slot_count / 2, sizeof *set->keys);
    free(set->slots);
    set->slots = heap_alloc(set->slot_count, sizeof *set->slots);
    for (uint32_t i = 0; i < set->count; i++)
        *slot_of(set, set->keys[i]) = i + 1;
}

uint32_t key_set_add(struct key_set *set, struct digest key)
{
    key_set_reserve(set, set->count + 1);
    uint32_t *slot = slot_of(set, key);
    if (!*slot) {
        set->keys[set->count++] = key;
        *slot = (uint32_t)set->count;
    }
    return *slot - 1;
}

void key_set_add_all(uint32_t *numbers, struct key_set *set, const struct digest *keys,
                     size_t count)
{
    key_set_reserve(set, count);
    for (size_t i = 0; i < count; i++) {
        if (i + LOOK_AHEAD < count)
            __builtin_prefetch(&set->slots[keys[i + LOOK_AHEAD].low & (set->slot_count - 1)]);
        const bool in_step = i < set->count && digest_equal(set->keys[i], keys[i]);
        numbers[i] = in_step ? (uint32_t)i : key_set_add(set, keys[i]);
    }
}

uint32_t key_set_find(const struct key_set *set, struct digest key, size_t guess)
{
    if (guess < set->count && digest_equal(set->keys[guess], key))
        return (uint32_t)guess;
    const uint32_t slot = set->count ? *slot_of(set, key) : 0;
    return slot ? slot - 1 : KEY_NONE;
}

void key_set_free(struct key_set *set)
{
    free(set->keys);
    free(set->slots);
    *set = (struct key_set){0};
}
