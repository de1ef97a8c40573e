/* Numbers different texts from 0, in the order they come. Start from {0}. It lives in one arena,
 * and borrows the texts. */
#ifndef BASE_DICTIONARY_H
#define BASE_DICTIONARY_H

#include <stdint.h>

#include "base/strlist.h"

#define DICTIONARY_NONE SIZE_MAX

struct dictionary {
    struct strlist texts;
    uint32_t *slots; /* a hash table of numbers plus one */
    size_t slot_count;
};

/* DICTIONARY_NONE when absent. */
size_t dictionary_find(const struct dictionary *dictionary, const char *text);
size_t dictionary_add(struct dictionary *dictionary, struct arena *arena, const char *text);

static inline bool dictionary_has(const struct dictionary *dictionary, const char *text)
{
    return dictionary_find(dictionary, text) != DICTIONARY_NONE;
}

#endif
