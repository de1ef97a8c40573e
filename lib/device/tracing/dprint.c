#include "device/tracing/collector.h"

#include <stdbool.h>
#include <string.h>

#include "base/buffer.h"

enum { MOST_WIDTH = 64 };

struct conversion {
    bool left, zeros, prefixed, signs;
    size_t width;
    char letter;
};

/* `at` follows a '%'. Returns what follows the conversion's letter. */
static const char *parse(struct conversion *out, const char *at)
{
    const size_t flags = strspn(at, "-0#+");

    *out = (struct conversion){.left = memchr(at, '-', flags),
                               .zeros = memchr(at, '0', flags),
                               .prefixed = memchr(at, '#', flags),
                               .signs = memchr(at, '+', flags)};
    for (at += flags; *at >= '0' && *at <= '9'; at++) {
        out->width = 10 * out->width + (size_t)(*at - '0');
        out->width = out->width < MOST_WIDTH ? out->width : MOST_WIDTH;
    }
    at += *at == 'l' || *at == 'z'; /* both are 32 bits on the device */
    out->letter = *at;
    return *at ? at + 1 : at;
}

/* Gives the digits, and sets what goes before them. */
static const char *spell(const char **prefix, struct arena *arena, struct conversion how,
                         uint32_t value)
{
    const bool prefixed = how.prefixed && value != 0;
    const bool negative = value > INT32_MAX;

    *prefix = "";
    switch (how.letter) {
    case 'c':
        return arena_printf(arena, "%c", (int)(value & 0xFF));
    case 'u':
        return arena_printf(arena, "%u", value);
    case 'o':
        return arena_printf(arena, prefixed ? "0%o" : "%o", value);
    case 'x':
        *prefix = prefixed ? "0x" : "";
        return arena_printf(arena, "%x", value);
    case 'X':
        *prefix = prefixed ? "0X" : "";
        return arena_printf(arena, "%X", value);
    default:
        if (negative || how.signs)
            *prefix = negative ? "-" : "+";
        return arena_printf(arena, "%u", negative ? 0 - value : value);
    }
}

static void put_value(struct buffer *out, struct conversion how, uint32_t value)
{
    SCOPED(arena) arena = {0};
    const char *prefix = NULL;
    const char *digits = spell(&prefix, &arena, how, value);
    const size_t length = strlen(prefix) + strlen(digits);
    const int padding = length < how.width ? (int)(how.width - length) : 0;

    if (how.left)
        buffer_printf(out, "%s%s%*s", prefix, digits, padding, "");
    else if (how.zeros && padding > 0)
        buffer_printf(out, "%s%0*d%s", prefix, padding, 0, digits);
    else
        buffer_printf(out, "%*s%s%s", padding, "", prefix, digits);
}

const char *dprint_format(struct arena *arena, const char *format, const uint32_t *values,
                          size_t count)
{
    struct buffer line = {0};
    size_t used = 0;

    while (*format && strcmp(format, "\n") != 0) {
        struct conversion how = {0};
        const char *next = *format == '%' ? parse(&how, format + 1) : format + 1;

        if (how.letter == '%')
            buffer_putc(&line, '%');
        else if (how.letter && strchr("diuxXoc", how.letter) && used < count)
            put_value(&line, how, values[used++]);
        else
            buffer_append(&line, format, (size_t)(next - format));
        /* An unknown conversion still takes its value, so that those after it get their own. */
        if (how.letter && !strchr("%diuxXoc", how.letter) && used < count)
            buffer_printf(&line, "[%#x]", values[used++]);
        format = next;
    }
    while (used < count)
        buffer_printf(&line, " [%u]", values[used++]);
    return buffer_finish(&line, arena);
}
