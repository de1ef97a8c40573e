#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

bool text_equal(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    const size_t length = strlen(text);
    const size_t tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

char *text_trim(char *text)
{
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    while (isspace((unsigned char)*text))
        text++;
    return text;
}

const char *text_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

bool text_to_quantity(double *out, const char **rest, const char *text)
{
    char *end = NULL;
    const double value = strtod(text, &end);
    /* strtod also takes spaces, hexadecimal, "inf" and "nan". */
    if (end == text || (size_t)(end - text) > strspn(text, "0123456789+-.eE") || !isfinite(value))
        return false;
    *out = value;
    *rest = end + strspn(end, " ");
    return true;
}

bool text_to_number(double *out, const char *text)
{
    const char *rest = NULL;
    double value = 0;
    if (!text_to_quantity(&value, &rest, text) || *rest)
        return false;
    *out = value;
    return true;
}

bool text_to_unsigned(uint64_t *out, const char *text)
{
    if (!*text || text[strspn(text, "0123456789")])
        return false;
    errno = 0;
    const unsigned long long value = strtoull(text, NULL, 10);
    if (errno)
        return false;
    *out = value;
    return true;
}

bool text_to_seconds(double *out, const char *text)
{
    static const struct {
        const char *suffix;
        double seconds;
    } units[] = {{"ms", 1e-3}, {"min", MINUTE}, {"s", 1}, {"m", MINUTE}, {"h", HOUR}, {"d", DAY}};

    double total = 0;
    if (!text_to_number(&total, text)) {
        do {
            double amount = 0;
            if (!text_to_quantity(&amount, &text, text) || amount < 0)
                return false;
            size_t unit = 0;
            while (unit < COUNT_OF(units) && !text_starts_with(text, units[unit].suffix))
                unit++;
            if (unit == COUNT_OF(units))
                return false;
            total += amount * units[unit].seconds;
            text += strlen(units[unit].suffix);
            text += strspn(text, " ");
        } while (*text);
    }
    if (total < 0 || !isfinite(total))
        return false;
    *out = total;
    return true;
}

char *text_from_seconds(struct arena *arena, double seconds)
{
    if (seconds < 9.95)
        return arena_printf(arena, "%.2gs", seconds < 0.01 ? 0 : seconds);
    const long long whole = llround(seconds);
    if (whole < MINUTE)
        return arena_printf(arena, "%llds", whole);
    if (whole < HOUR)
        return arena_printf(arena, "%lldm%02llds", whole / MINUTE, whole % MINUTE);
    if (whole < DAY)
        return arena_printf(arena, "%lldh%02lldm", whole / HOUR, whole % HOUR / MINUTE);
    if (whole % DAY < HOUR)
        return arena_printf(arena, "%lldd", whole / DAY);
    return arena_printf(arena, "%lldd%lldh", whole / DAY, whole % DAY / HOUR);
}

const char *text_shell_word(struct arena *arena, const char *text)
{
    bool plain = *text != '\0';
    for (const char *c = text; *c; c++)
        plain = plain && (isalnum((unsigned char)*c) || strchr("_-+=/.,:@%", *c));
    if (plain)
        return text;

    struct buffer word = {0};
    buffer_putc(&word, '\'');
    for (; *text; text++) {
        if (*text == '\'')
            buffer_puts(&word, "'\\''");
        else
            buffer_putc(&word, *text);
    }
    buffer_putc(&word, '\'');
    return buffer_finish(&word, arena);
}
