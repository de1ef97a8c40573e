#include "base/strlist.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"

enum { LONGEST_WORD = 64 };

void strlist_push(struct strlist *list, struct arena *arena, const char *text)
{
    /* The closing NULL is an element too. */
    list->items = arena_grow(arena, (void *)list->items, list->count + 1, sizeof *list->items);
    list->items[list->count++] = text;
    list->items[list->count] = NULL;
}

void strlist_pushf(struct strlist *list, struct arena *arena, const char *fmt, ...)
{
    va_list args;
    va_start(args, fmt);
    strlist_push(list, arena, arena_vprintf(arena, fmt, args));
    va_end(args);
}

void strlist_pushv(struct strlist *list, struct arena *arena, ...)
{
    va_list args;
    va_start(args, arena);
    for (const char *text; (text = va_arg(args, const char *));)
        strlist_push(list, arena, text);
    va_end(args);
}

void strlist_add(struct strlist *list, struct arena *arena, const char *text)
{
    if (!strlist_has(list, text))
        strlist_push(list, arena, text);
}

void strlist_extend(struct strlist *list, struct arena *arena, const struct strlist *more)
{
    for (size_t i = 0; i < more->count; i++)
        strlist_push(list, arena, more->items[i]);
}

void strlist_split(struct strlist *list, struct arena *arena, const char *text,
                   const char *separators)
{
    while (*text) {
        const size_t length = strcspn(text, separators);
        const char *piece = text_trim(arena_strndup(arena, text, length));
        if (*piece)
            strlist_push(list, arena, piece);
        text += length + (text[length] != '\0');
    }
}

char *strlist_join(const struct strlist *list, struct arena *arena, const char *separator)
{
    struct buffer joined = {0};
    for (size_t i = 0; i < list->count; i++)
        buffer_printf(&joined, "%s%s", i ? separator : "", list->items[i]);
    return buffer_finish(&joined, arena);
}

bool strlist_has(const struct strlist *list, const char *text)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strlist_sort(struct strlist *list)
{
    if (list->count)
        qsort((void *)list->items, list->count, sizeof *list->items, compare_strings);
}

bool strlist_sorted_has(const struct strlist *list, const char *text)
{
    return list->count && bsearch(&text, list->items, list->count, sizeof text, compare_strings);
}

/* Levenshtein distance, ignoring case. */
static size_t edit_distance(const char *a, const char *b)
{
    const size_t width = strlen(b);
    if (width >= LONGEST_WORD)
        return width;
    size_t row[LONGEST_WORD];
    for (size_t j = 0; j <= width; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= width; j++) {
            const bool differ = tolower((unsigned char)*a) != tolower((unsigned char)b[j - 1]);
            const size_t gap = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            const size_t best = diagonal + differ < gap ? diagonal + differ : gap;
            diagonal = row[j];
            row[j] = best;
        }
    }
    return row[width];
}

const char *strlist_closest(const struct strlist *list, const char *word)
{
    const char *closest = NULL;
    size_t limit = strlen(word) < 4 ? 2 : 3;
    for (size_t i = 0; i < list->count; i++) {
        const size_t distance = edit_distance(word, list->items[i]);
        if (distance < limit) {
            limit = distance;
            closest = list->items[i];
        }
    }
    return closest;
}
