/* A column of text cells. Each different text is kept once, and a cell is its code, in as few
 * bytes as the number of texts allows. Start from {0}. */
#ifndef RESULTS_COLUMN_H
#define RESULTS_COLUMN_H

#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"

struct column {
    const char *name;
    const char **texts; /* that of code N is at N - 1; code 0 is the empty cell */
    size_t text_count;
    uint32_t *slots; /* a hash table of codes */
    size_t slot_count;
    uint32_t last_code;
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

static inline const char *column_text(const struct column *column, size_t code)
{
    return code ? column->texts[code - 1] : "";
}

#endif
