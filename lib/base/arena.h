/* Memory. Every call here aborts the process when memory runs out, so none can fail.
 * An arena holds many allocations with one lifetime. It belongs to one thread at a time. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stdarg.h>
#include <stddef.h>

#include "base/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Start from {0}. */
struct arena {
    struct arena_block *blocks;
};

/* Zeroed and aligned for any type. */
void *arena_alloc(struct arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
char *arena_strdup(struct arena *arena, const char *text) __attribute__((returns_nonnull));
/* Copies exactly `size` bytes and ends them with a NUL. */
char *arena_strndup(struct arena *arena, const char *text, size_t size)
    __attribute__((returns_nonnull));
char *arena_printf(struct arena *arena, const char *fmt, ...) PRINTF_LIKE(2, 3)
    __attribute__((returns_nonnull));
char *arena_vprintf(struct arena *arena, const char *fmt, va_list args) PRINTF_LIKE(2, 0)
    __attribute__((returns_nonnull));

/* Returns `items`, or a larger copy, with room for element `count`. The room is implied by the
 * count, so the array must have been grown only by this call, from NULL. */
void *arena_grow(struct arena *arena, void *items, size_t count, size_t size)
    __attribute__((returns_nonnull));

/* Appends an element to such an array and gives its address. */
#define ARENA_PUSH(arena, items, count) \
    ((items) = arena_grow(arena, items, count, sizeof *(items)), &(items)[(count)++])

/* Frees everything; the arena may be used again. */
void arena_free(struct arena *arena);

/* Declares a local that `type`_free releases on every way out of its block, as in
 * "SCOPED(arena) scratch = {0};". */
#define SCOPED(type) __attribute__((cleanup(type##_free))) struct type

/* calloc and reallocarray, for large arrays with a lifetime of their own. Release with free. */
void *heap_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *heap_resize(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

#endif
