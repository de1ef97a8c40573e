#include "results/column.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { FIRST_SLOTS = 16, FIRST_CAPACITY = 16 };

static uint32_t *slot_of(const struct column *column, const char *text)
{
    const size_t mask = column->slot_count - 1;
    size_t at = XXH3_64bits(text, strlen(text)) & mask;
    while (column->slots[at] && strcmp(column_text(column, column->slots[at]), text) != 0)
        at = (at + 1) & mask;
    return &column->slots[at];
}

uint32_t column_find(const struct column *column, const char *text)
{
    /* In a sweep, most cells repeat the one above. */
    if (strcmp(column_text(column, column->last_code), text) == 0)
        return column->last_code;
    return column->slots ? *slot_of(column, text) : 0;
}

uint32_t column_add(struct column *column, struct arena *arena, const char *text)
{
    if (column->text_count >= column->slot_count / 2) {
        free(column->slots);
        column->slot_count = column->slot_count ? column->slot_count * 2 : FIRST_SLOTS;
        column->slots = heap_alloc(column->slot_count, sizeof *column->slots);
        for (uint32_t code = 1; code <= column->text_count; code++)
            *slot_of(column, column_text(column, code)) = code;
    }
    uint32_t *slot = slot_of(column, text);
    if (!*slot) {
        *ARENA_PUSH(arena, column->texts, column->text_count) = text;
        *slot = (uint32_t)column->text_count;
    }
    return *slot;
}

static void put(struct column *column, size_t row, uint32_t code)
{
    if (column->width == sizeof(uint8_t))
        ((uint8_t *)column->cells)[row] = (uint8_t)code;
    else if (column->width == sizeof(uint16_t))
        ((uint16_t *)column->cells)[row] = (uint16_t)code;
    else
        ((uint32_t *)column->cells)[row] = code;
}

static void widen(struct column *column, size_t width)
{
    const struct column narrow = *column;
    column->width = width;
    column->cells = heap_alloc(column->capacity, width);
    for (size_t row = 0; row < column->length; row++)
        put(column, row, column_get(&narrow, row));
    free(narrow.cells);
}

void column_set(struct column *column, size_t row, uint32_t code)
{
    if (!code && row >= column->length)
        return;
    const size_t width = code > UINT16_MAX ? 4 : code > UINT8_MAX ? 2 : 1;
    if (width > column->width)
        widen(column, width);
    if (row >= column->capacity) {
        column->capacity = row * 2 + FIRST_CAPACITY;
        column->cells = heap_resize(column->cells, column->capacity, column->width);
    }
    for (; column->length <= row; column->length++)
        put(column, column->length, 0);
    put(column, row, code);
    column->last_code = code;
}

void column_free(struct column *column)
{
    free(column->slots);
    free(column->cells);
}
