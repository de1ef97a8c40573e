/* A column of text cells. Each different text is kept once, and a cell is its code, in as few
 * bytes as the number of texts allows. Start from {0}. */
#ifndef RESULTS_COLUMN_H
#define RESULTS_COLUMN_H

#include <string.h>

#include "base/dictionary.h"

struct column {
    struct dictionary known; /* the text of code N is its N - 1; code 0 is the empty cell */
    uint32_t last_code;      /* the one that was set last */
    void *cells;
    size_t width;  /* of a cell, in bytes */
    size_t length; /* later rows are empty */
    size_t capacity;
};

/* The code of `text`, or 0 when the column has not seen it. */
uint32_t column_find(const struct column *column, const char *text);
/* The same, but adds it. The column keeps the pointer. */
uint32_t column_add(struct column *column, struct arena *arena, const char *text);

void column_set(struct column *column, size_t row, uint32_t code);
void column_free(struct column *column);

static inline size_t column_codes(const struct column *column)
{
    return column->known.texts.count + 1;
}

static inline const char *column_text(const struct column *column, size_t code)
{
    return code ? column->known.texts.items[code - 1] : "";
}

static inline uint32_t column_get(const struct column *column, size_t row)
{
    if (row >= column->length)
        return 0;
    if (column->width == sizeof(uint8_t))
        return ((const uint8_t *)column->cells)[row];
    if (column->width == sizeof(uint16_t))
        return ((const uint16_t *)column->cells)[row];
    return ((const uint32_t *)column->cells)[row];
}

/* For a row below `capacity`, and a code that fits `width`. */
static inline void column_put(struct column *column, size_t row, uint32_t code)
{
    if (column->width == sizeof(uint8_t))
        ((uint8_t *)column->cells)[row] = (uint8_t)code;
    else if (column->width == sizeof(uint16_t))
        ((uint16_t *)column->cells)[row] = (uint16_t)code;
    else
        ((uint32_t *)column->cells)[row] = code;
}

/* column_set, made quick for what most cells of a sweep get: the code that the last one has. */
static inline void column_set_as_last(struct column *column, size_t row)
{
    if (row == column->length && row < column->capacity)
        column_put(column, column->length++, column->last_code);
    else
        column_set(column, row, column->last_code);
}

static inline bool column_had_last(const struct column *column, const char *text)
{
    const char *last = column_text(column, column->last_code);
    return text == last || strcmp(text, last) == 0;
}

/* A number of so many bits from where a column keeps a text, for a cache of what was made of it. */
static inline size_t column_slot(const char *text, unsigned bits)
{
    return (size_t)((uint64_t)(uintptr_t)text * 0x9E3779B97F4A7C15U >> (64 - bits));
}

#endif
