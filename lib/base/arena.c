#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Under AddressSanitizer each allocation is a block of its own, so that overruns are seen. */
#ifdef __SANITIZE_ADDRESS__
enum { BLOCK_SIZE = 0 };
#else
enum { BLOCK_SIZE = 32 * 1024 };
#endif

enum { FIRST_ROOM = 4, FIRST_BLOCK_SIZE = 512 };

struct arena_block {
    struct arena_block *next;
    size_t used;
    size_t size;
    alignas(max_align_t) unsigned char bytes[];
};

static _Noreturn void out_of_memory(void)
{
    static const char message[] = "sweepdiff: out of memory\n";
    const ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    (void)written;
    abort();
}

void *heap_alloc(size_t count, size_t size)
{
    void *items = calloc(count ? count : 1, size ? size : 1);
    if (!items)
        out_of_memory();
    return items;
}

void *heap_resize(void *items, size_t count, size_t size)
{
    void *resized = reallocarray(items, count ? count : 1, size ? size : 1);
    if (!resized)
        out_of_memory();
    return resized;
}

/* Most arenas hold a few short texts, and clearing a whole block would be most of their cost. */
static size_t next_block_size(const struct arena_block *head)
{
    const size_t size = head ? 4 * head->size : FIRST_BLOCK_SIZE;
    return size > BLOCK_SIZE ? (size_t)BLOCK_SIZE : size;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        out_of_memory();

    struct arena_block *head = arena->blocks;
    if (head) {
        const size_t start = (head->used + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
        if (start + bytes <= head->size) {
            head->used = start + bytes;
            return head->bytes + start;
        }
    }

    const size_t usual = next_block_size(head);
    const size_t room = bytes > BLOCK_SIZE / 4 ? bytes : bytes < usual / 2 ? usual : 2 * bytes;
    struct arena_block *block = heap_alloc(1, sizeof *block + room);
    block->size = room;
    block->used = bytes;
    /* A block that is full at once goes behind the head, which may still have room. */
    struct arena_block **link = head && room == bytes ? &head->next : &arena->blocks;
    block->next = *link;
    *link = block;
    return block->bytes;
}

char *arena_strndup(struct arena *arena, const char *text, size_t size)
{
    char *copy = arena_alloc(arena, size + 1, 1);
    if (size)
        memcpy(copy, text, size);
    return copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return arena_strndup(arena, text, strlen(text));
}

char *arena_vprintf(struct arena *arena, const char *fmt, va_list args)
{
    va_list again;
    va_copy(again, args);
    const int length = vsnprintf(NULL, 0, fmt, again);
    va_end(again);
    if (length < 0)
        out_of_memory();
    char *text = arena_alloc(arena, (size_t)length + 1, 1);
    vsnprintf(text, (size_t)length + 1, fmt, args);
    return text;
}

char *arena_printf(struct arena *arena, const char *fmt, ...)
{
    va_list args;
    va_start(args, fmt);
    char *text = arena_vprintf(arena, fmt, args);
    va_end(args);
    return text;
}

void *arena_grow(struct arena *arena, void *items, size_t count, size_t size)
{
    if (!items)
        return arena_alloc(arena, FIRST_ROOM, size);
    if (count < FIRST_ROOM || (count & (count - 1)) != 0)
        return items;
    return memcpy(arena_alloc(arena, count * 2, size), items, count * size);
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *block = arena->blocks;
        arena->blocks = block->next;
        free(block);
    }
}
