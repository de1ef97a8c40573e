#include "base/dictionary.h"

#include <string.h>
#include <xxhash.h>

enum { FIRST_SLOTS = 16 };

static uint32_t *slot_of(const struct dictionary *dictionary, const char *text)
{
    const size_t mask = dictionary->slot_count - 1;
    size_t at = XXH3_64bits(text, strlen(text)) & mask;
    while (dictionary->slots[at] &&
           strcmp(dictionary->texts.items[dictionary->slots[at] - 1], text) != 0)
        at = (at + 1) & mask;
    return &dictionary->slots[at];
}

size_t dictionary_find(const struct dictionary *dictionary, const char *text)
{
    const size_t slot = dictionary->slots ? *slot_of(dictionary, text) : 0;
    return slot ? slot - 1 : DICTIONARY_NONE;
}

size_t dictionary_add(struct dictionary *dictionary, struct arena *arena, const char *text)
{
    struct strlist *texts = &dictionary->texts;
    if (texts->count >= dictionary->slot_count / 2) {
        dictionary->slot_count = dictionary->slot_count ? dictionary->slot_count * 2 : FIRST_SLOTS;
        dictionary->slots = arena_alloc(arena, dictionary->slot_count, sizeof *dictionary->slots);
        for (uint32_t i = 0; i < texts->count; i++)
            *slot_of(dictionary, texts->items[i]) = i + 1;
    }
    uint32_t *slot = slot_of(dictionary, text);
    if (!*slot) {
        strlist_push(texts, arena, text);
        *slot = (uint32_t)texts->count;
    }
    return *slot - 1;
}
