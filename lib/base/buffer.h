/* Growing text or bytes on the heap. Start from {0}; once anything was added, `data` ends in a NUL
 * that `size` does not count. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stddef.h>

#include "base/arena.h"

struct buffer {
    char *data;
    size_t size;
    size_t capacity;
};

/* Makes room for `extra` more bytes and returns where they go. The caller adds to `size`. */
char *buffer_reserve(struct buffer *buffer, size_t extra);

void buffer_append(struct buffer *buffer, const void *bytes, size_t size);
void buffer_puts(struct buffer *buffer, const char *text);
void buffer_putc(struct buffer *buffer, char c);
void buffer_printf(struct buffer *buffer, const char *fmt, ...) PRINTF_LIKE(2, 3);

/* Never NULL. */
const char *buffer_text(const struct buffer *buffer);

/* Moves the text into `arena` and frees the buffer. */
char *buffer_finish(struct buffer *buffer, struct arena *arena);

void buffer_clear(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

#endif
