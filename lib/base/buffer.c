#include "base/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PRINTF_GUESS = 128 };

char *buffer_reserve(struct buffer *buffer, size_t extra)
{
    const size_t needed = buffer->size + extra + 1;
    if (needed > buffer->capacity || !buffer->data) {
        buffer->capacity = needed > buffer->capacity * 2 ? needed : buffer->capacity * 2;
        buffer->data = heap_resize(buffer->data, buffer->capacity, 1);
        buffer->data[buffer->size] = '\0';
    }
    return buffer->data + buffer->size;
}

void buffer_append(struct buffer *buffer, const void *bytes, size_t size)
{
    char *end = buffer_reserve(buffer, size);
    if (size)
        memcpy(end, bytes, size);
    end[size] = '\0';
    buffer->size += size;
}

void buffer_puts(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_putc(struct buffer *buffer, char c)
{
    buffer_append(buffer, &c, 1);
}

void buffer_printf(struct buffer *buffer, const char *fmt, ...)
{
    for (size_t room = PRINTF_GUESS;;) {
        va_list args;
        va_start(args, fmt);
        const int length = vsnprintf(buffer_reserve(buffer, room), room + 1, fmt, args);
        va_end(args);
        if (length < 0)
            abort();
        if ((size_t)length <= room) {
            buffer->size += (size_t)length;
            return;
        }
        room = (size_t)length;
    }
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

char *buffer_finish(struct buffer *buffer, struct arena *arena)
{
    char *text = arena_strndup(arena, buffer_text(buffer), buffer->size);
    buffer_free(buffer);
    return text;
}

void buffer_clear(struct buffer *buffer)
{
    buffer->size = 0;
    if (buffer->data)
        buffer->data[0] = '\0';
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
