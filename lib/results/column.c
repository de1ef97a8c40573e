#include "results/column.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

uint32_t column_find(const struct column *column, const char *text)
{
    const size_t found = dictionary_find(&column->known, text);
    return found == DICTIONARY_NONE ? 0 : (uint32_t)found + 1;
}

uint32_t column_add(struct column *column, struct arena *arena, const char *text)
{
    return *text ? (uint32_t)dictionary_add(&column->known, arena, text) + 1 : 0;
}

static void widen(struct column *column, size_t width)
{
    const struct column narrow = *column;
    column->width = width;
    column->cells = heap_alloc(column->capacity, width);
    for (size_t row = 0; row < column->length; row++)
        column_put(column, row, column_get(&narrow, row));
    free(narrow.cells);
}

void column_set(struct column *column, size_t row, uint32_t code)
{
    column->last_code = code;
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
        column_put(column, column->length, 0);
    column_put(column, row, code);
}

void column_free(struct column *column)
{
    free(column->cells);
}
