/* Row keys. A row's key is the sum of a 128-bit digest for each cell that is not empty, so the
 * order of the columns does not count, and a cell can be taken out again. Keys are never stored. */
#ifndef RESULTS_KEYS_H
#define RESULTS_KEYS_H

#include "base/digest.h"
#include "results/table.h"

#define KEY_NONE UINT32_MAX

struct digest key_of_cell(const char *column, const char *text);
struct digest key_minus(struct digest key, struct digest cell);

/* Adds one column to the key of each row, as if it were called `name`. `texts` has what each code
 * stands for, or is NULL for the table's own texts. */
void keys_add_column(struct digest *keys, const struct table *table, size_t column,
                     const char *name, const char *const *texts);
/* A key for each row, under the table's own names. Release with free. */
struct digest *keys_of_rows(const struct table *table);

/* Numbers different keys from 0, in the order they come. Start from {0}. */
struct key_set {
    struct digest *keys;
    size_t count;
    uint32_t *slots;
    size_t slot_count;
};

/* Saves growing by steps, when about `count` keys will come. */
void key_set_reserve(struct key_set *set, size_t count);
uint32_t key_set_add(struct key_set *set, struct digest key);
/* Adds each of `keys`, and gives their numbers. Quicker than one by one. */
void key_set_add_all(uint32_t *numbers, struct key_set *set, const struct digest *keys,
                     size_t count);
/* KEY_NONE when absent. Trying `guess` first is much quicker on rows in the same order. */
uint32_t key_set_find(const struct key_set *set, struct digest key, size_t guess);
void key_set_free(struct key_set *set);

#endif
