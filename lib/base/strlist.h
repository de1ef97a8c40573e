/* A list of strings in an arena. Start from {0}. The list points at its strings and does not copy
 * them. A copy of the struct shares the array, so only one of the two may go on growing. */
#ifndef BASE_STRLIST_H
#define BASE_STRLIST_H

#include <stdbool.h>
#include <stddef.h>

#include "base/arena.h"

struct strlist {
    const char **items; /* ends with NULL unless the list is empty, so it serves as an argv */
    size_t count;
};

void strlist_push(struct strlist *list, struct arena *arena, const char *text);
void strlist_pushf(struct strlist *list, struct arena *arena, const char *fmt, ...)
    PRINTF_LIKE(3, 4);
/* Pushes each argument up to the closing NULL. */
void strlist_pushv(struct strlist *list, struct arena *arena, ...) __attribute__((sentinel));
/* Pushes `text` unless the list holds it already. */
void strlist_add(struct strlist *list, struct arena *arena, const char *text);
void strlist_extend(struct strlist *list, struct arena *arena, const struct strlist *more);

/* Appends the pieces of `text` between any of `separators`, trimmed, leaving out empty ones. */
void strlist_split(struct strlist *list, struct arena *arena, const char *text,
                   const char *separators);
char *strlist_join(const struct strlist *list, struct arena *arena, const char *separator);

bool strlist_has(const struct strlist *list, const char *text);
/* By bytes, whatever the locale. */
void strlist_sort(struct strlist *list);
/* As strlist_has, by bisection of a sorted list. */
bool strlist_sorted_has(const struct strlist *list, const char *text);
/* The item that `word` is most likely a misspelling of, or NULL. */
const char *strlist_closest(const struct strlist *list, const char *word);

#endif
