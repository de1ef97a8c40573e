#include "base/decode.h"

#include <string.h>

#include "base/text.h"
#include "base/utf8.h"

enum { ESCAPE = 0x1B };

static const char UTF8_MARK[] = "\xEF\xBB\xBF";
/* The bytes that may start something to take out. */
static const char UNTIDY[] = "\r\033\xEF";

enum byte_order { NOT_UTF16, LITTLE, BIG };

/* Without a mark, ASCII shows as zeros in every other byte. */
static enum byte_order sniff_utf16(const unsigned char *bytes, size_t size)
{
    if (size >= 2 && bytes[0] + bytes[1] == 0xFF + 0xFE)
        return bytes[0] == 0xFF ? LITTLE : BIG;
    size_t zeros[2] = {0};
    size = size < DECODE_SNIFF_SIZE ? size : DECODE_SNIFF_SIZE;
    for (size_t i = 0; i < size; i++)
        zeros[i % 2] += bytes[i] == 0;
    if (zeros[1] > size / 4 && zeros[0] <= size / 32)
        return LITTLE;
    return zeros[0] > size / 4 && zeros[1] <= size / 32 ? BIG : NOT_UTF16;
}

const char *decode_skip_escape(const char *at)
{
    const char kind = *++at;
    if (kind == ']') {
        at += strcspn(at, "\a\033\r\n");
        return at + (*at == '\a');
    }
    at += kind == '[';
    while (*at >= ' ' && *at < (kind == '[' ? '@' : '0'))
        at++;
    return at + (*at >= '0' && *at <= '~');
}

/* How far the text has no NUL and nothing to tidy: mostly to its end. The search for one byte is
 * several times as fast as that for a set, and a block stays in the cache for all of them. */
static size_t clean_length(const struct buffer *text)
{
    enum { BLOCK = 16 * 1024 };
    for (size_t at = 0; at < text->size; at += BLOCK) {
        const size_t size = text->size - at < BLOCK ? text->size - at : BLOCK;
        for (size_t i = 0; i < sizeof UNTIDY; i++)
            if (memchr(text->data + at, UNTIDY[i], size))
                return at;
    }
    return text->size;
}

static void tidy(struct buffer *text, size_t clean)
{
    char *out = text->data + clean;
    for (const char *at = out; *at;) {
        const size_t plain = strcspn(at, UNTIDY);
        if (out != at)
            memmove(out, at, plain);
        out += plain;
        at += plain;
        if (*at == '\r') {
            at += strspn(at, "\r");
            if (*at != '\n')
                *out++ = '\n';
        } else if (*at == ESCAPE) {
            at = decode_skip_escape(at);
        } else if (text_starts_with(at, UTF8_MARK)) {
            at += strlen(UTF8_MARK);
        } else if (*at) {
            *out++ = *at++;
        }
    }
    /* DOS tools end a file with Ctrl-Z. */
    out -= out > text->data && out[-1] == '\x1A';
    *out = '\0';
    text->size = (size_t)(out - text->data);
}

static const char *archive_kind(const struct buffer *start)
{
    if (text_starts_with(buffer_text(start), "\x1F\x8B"))
        return "it is compressed";
    if (text_starts_with(buffer_text(start), "PK\x03\x04"))
        return "it is a workbook or a zip archive";
    return NULL;
}

bool decode_is_utf16(const struct buffer *start)
{
    return sniff_utf16((const unsigned char *)start->data, start->size) != NOT_UTF16;
}

bool decode_is_binary(const struct buffer *start)
{
    return archive_kind(start) ||
           (!decode_is_utf16(start) && strlen(buffer_text(start)) < start->size);
}

const char *decode_text(struct buffer *bytes)
{
    buffer_reserve(bytes, 0);
    if (archive_kind(bytes))
        return archive_kind(bytes);
    const enum byte_order order = sniff_utf16((const unsigned char *)bytes->data, bytes->size);
    if (order != NOT_UTF16 && bytes->size % 2)
        return "its UTF-16 text is cut off";
    if (order != NOT_UTF16) {
        struct buffer wide = *bytes;
        *bytes = (struct buffer){0};
        utf8_convert(bytes, order == LITTLE ? "UTF-16LE" : "UTF-16BE", wide.data, wide.size, 2);
        buffer_free(&wide);
    }
    const size_t clean = clean_length(bytes);
    if (memchr(bytes->data + clean, '\0', bytes->size - clean))
        return "it holds NUL bytes, so it is binary or damaged";
    tidy(bytes, clean);
    return NULL;
}
