#include "base/utf8.h"

#include <iconv.h>
#include <locale.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

enum { MOST_BYTES_A_UNIT = 3 };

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

size_t utf8_cut(const char *text, size_t most)
{
    enum { LONGEST_TAIL = 3 };
    size_t length = strnlen(text, most);
    for (int i = 0; i < LONGEST_TAIL && length && (text[length] & 0xC0) == 0x80; i++)
        length--;
    return length;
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

static void put_character(struct buffer *out, uint32_t character)
{
    static const uint32_t lead[] = {0, 0xC0, 0xE0, 0xF0};
    unsigned more = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    buffer_putc(out, (char)(lead[more] | character >> 6 * more));
    while (more--)
        buffer_putc(out, (char)(0x80 | (character >> 6 * more & 0x3F)));
}

void utf8_convert(struct buffer *out, const char *encoding, const char *bytes, size_t size,
                  size_t unit)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        abort(); /* it is part of the C library, so this is as fatal as no memory */
    char *next = (char *)bytes;
    while (size) {
        size_t room = size / unit * MOST_BYTES_A_UNIT;
        char *end = buffer_reserve(out, room);
        iconv(converter, &next, &size, &end, &room);
        out->size = (size_t)(end - out->data);
        buffer_puts(out, size ? "\uFFFD" : "");
        next += size ? unit : 0;
        size -= size ? unit : 0;
    }
    iconv_close(converter);
}

const char *utf8_repair(struct arena *arena, const char *text)
{
    if (utf8_is_valid(text))
        return arena_strdup(arena, text);
    struct buffer repaired = {0};
    for (size_t length = 0; *text; text += length) {
        uint32_t character = 0;
        length = utf8_decode(&character, text);
        buffer_append(&repaired, text, length);
        if (length)
            continue;
        while (text[length] && !utf8_decode(&character, text + length))
            length++;
        utf8_convert(&repaired, "WINDOWS-1252", text, length, 1);
    }
    return buffer_finish(&repaired, arena);
}

static locale_t loaded;

static void load_unicode(void)
{
    loaded = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/* 0 on a system without that locale. */
static locale_t unicode(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_unicode);
    return loaded;
}

static uint32_t fold(uint32_t character)
{
    if (character == ' ' || character == 0xA0)
        return '_';
    if (character < 0x80)
        return character >= 'A' && character <= 'Z' ? character + ('a' - 'A') : character;
    /* By way of the capital, so that both small sigmas become one. */
    return unicode() ? towlower_l(towupper_l(character, unicode()), unicode()) : character;
}

char *utf8_fold(struct arena *arena, const char *text)
{
    struct buffer folded = {0};
    for (text = utf8_is_valid(text) ? text : utf8_repair(arena, text); *text;) {
        uint32_t character = 0;
        text += utf8_decode(&character, text);
        put_character(&folded, fold(character));
    }
    return buffer_finish(&folded, arena);
}

size_t utf8_width(const char *text)
{
    size_t width = 0;
    for (size_t length = 0; *text; text += length ? length : 1) {
        uint32_t character = 0;
        length = utf8_decode(&character, text);
        int columns = 1;
        if (length > 1 && unicode()) {
            const locale_t before = uselocale(unicode());
            columns = wcwidth((wchar_t)character);
            uselocale(before);
        }
        width += columns < 0 ? 1 : (size_t)columns;
    }
    return width;
}
