#include "base/utf8.h"

#include <locale.h>
#include <pthread.h>
#include <wctype.h>

size_t utf8_decode(uint32_t *out, const char *text)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    if (bytes[0] < 0x80) {
        *out = bytes[0];
        return 1;
    }
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4)
        return 0;
    const size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    uint32_t character = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        character = character << 6 | (bytes[i] & 0x3FU);
    }
    if (character < smallest[length] || character > 0x10FFFF || (character & ~0x7FFU) == 0xD800)
        return 0;
    *out = character;
    return length;
}

static uint32_t take_character(const char **text)
{
    static const uint16_t windows_1252[] = {
        0x20AC, 0xFFFD, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
        0x2039, 0x0152, 0xFFFD, 0x017D, 0xFFFD, 0xFFFD, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
        0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0xFFFD, 0x017E, 0x0178};
    uint32_t character = 0;
    const size_t length = utf8_decode(&character, *text);
    if (length) {
        *text += length;
        return character;
    }
    const unsigned char byte = (unsigned char)*(*text)++;
    return byte < 0xA0 ? windows_1252[byte - 0x80] : byte;
}

bool utf8_is_valid(const char *text)
{
    uint32_t character = 0;
    for (size_t length = 0; *text; text += length) {
        length = utf8_decode(&character, text);
        if (!length)
            return false;
    }
    return true;
}

void utf8_put(struct buffer *out, uint32_t character)
{
    static const uint32_t lead[] = {0, 0xC0, 0xE0, 0xF0};
    unsigned more = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    buffer_putc(out, (char)(lead[more] | character >> 6 * more));
    while (more--)
        buffer_putc(out, (char)(0x80 | (character >> 6 * more & 0x3F)));
}

char *utf8_repair(struct arena *arena, const char *text)
{
    if (utf8_is_valid(text))
        return arena_strdup(arena, text);
    struct buffer repaired = {0};
    while (*text)
        utf8_put(&repaired, take_character(&text));
    return buffer_finish(&repaired, arena);
}

static locale_t unicode;

static void load_unicode(void)
{
    unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

static uint32_t fold(uint32_t character)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (character == ' ' || character == 0xA0)
        return '_';
    if (character < 0x80)
        return character >= 'A' && character <= 'Z' ? character + ('a' - 'A') : character;
    pthread_once(&once, load_unicode);
    /* By way of the capital, so that both small sigmas become one. */
    return unicode ? towlower_l(towupper_l(character, unicode), unicode) : character;
}

char *utf8_fold(struct arena *arena, const char *text)
{
    struct buffer folded = {0};
    while (*text)
        utf8_put(&folded, fold(take_character(&text)));
    return buffer_finish(&folded, arena);
}
