#include "report/draw/escape.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "base/utf8.h"
#include "results/points.h"

static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xFFFE || code == 0xFFFF;
}

static const char *spell_out(struct arena *arena, const char *text, bool controls)
{
    struct buffer clean = {0};
    const char *copied = text;
    for (const char *c = text; *c;) {
        uint32_t code = 0;
        const size_t length = utf8_decode(&code, c);
        if (length && !(controls && is_control(code))) {
            c += length;
            continue;
        }
        buffer_append(&clean, copied, (size_t)(c - copied));
        if (code == '\t' || code == '\n')
            buffer_putc(&clean, ' ');
        else if (length > 1)
            buffer_printf(&clean, "\\u%04x", (unsigned)code);
        else
            buffer_printf(&clean, "\\x%02x", (unsigned)(unsigned char)*c);
        copied = c += length ? length : 1;
    }
    if (copied == text)
        return text;
    buffer_puts(&clean, copied);
    return buffer_finish(&clean, arena);
}

const char *escape_plain(struct arena *arena, const char *text)
{
    return spell_out(arena, text, true);
}

const char *escape_utf8(struct arena *arena, const char *text)
{
    return spell_out(arena, text, false);
}

/* The first character of `text` that cannot be in an emoji's name or in one part of a domain. */
static const char *end_of_name(const char *text)
{
    while (isalnum((unsigned char)*text) || (*text && strchr("_+-", *text)))
        text++;
    return text;
}

/* Whether a forge could take the character at `c` and what follows for an emoji, or for a link to a
 * person, an issue, a label or a page. A backslash would not keep it from that. */
static bool starts_reference(const char *text, const char *c)
{
    const size_t before = (size_t)(c - text);
    switch (*c) {
    case '@':
        return !before || !isalnum((unsigned char)c[-1]) || *end_of_name(c + 1) == '.';
    case '#':
    case '!':
    case '&':
    case '$':
        return isdigit((unsigned char)c[1]);
    case '%':
    case '~':
        return (!before || !isalnum((unsigned char)c[-1])) &&
               (isalnum((unsigned char)c[1]) || c[1] == '"');
    case '-':
        return before >= 2 && strncasecmp(c - 2, "gh", 2) == 0 && isdigit((unsigned char)c[1]);
    case ':':
        if (before && (isalnum((unsigned char)c[-1]) || c[-1] == ':'))
            return text_starts_with(c, "://");
        return text_starts_with(c, "://") || (c[1] != ':' && *end_of_name(c + 1) == ':');
    default:
        /* Whatever follows "www." is part of a link. */
        return before >= 2 && strncasecmp(c - 2, "www.", 4) == 0;
    }
}

const char *escape_markdown(struct arena *arena, const char *text)
{
    const char *plain = escape_plain(arena, text);
    struct buffer out = {0};
    for (const char *c = plain; *c; c++) {
        const bool after_word = c > plain && isalnum((unsigned char)c[-1]);
        /* An underscore inside a word is no markup, and names are full of them. */
        const bool inert = *c == '_' && after_word && isalnum((unsigned char)c[1]);
        if ((strchr("\\`*_[]|~$", *c) && !inert) || (c == plain && *c == '#'))
            buffer_putc(&out, '\\');
        if (*c == '<' || *c == '>' || *c == '&')
            buffer_puts(&out, *c == '&' ? "&amp;" : *c == '<' ? "&lt;" : "&gt;");
        else
            buffer_putc(&out, *c);
        /* A word joiner, which does not show. */
        if (starts_reference(plain, c))
            buffer_puts(&out, "&#8288;");
    }
    return buffer_finish(&out, arena);
}

const char *escape_xml(struct arena *arena, const char *text)
{
    struct buffer out = {0};
    for (const char *c = escape_plain(arena, text); *c; c++) {
        if (strchr("<>&\"'", *c))
            buffer_printf(&out, "&#%d;", *c);
        else
            buffer_putc(&out, *c);
    }
    return buffer_finish(&out, arena);
}

void escape_csv_cell(struct buffer *out, const char *text)
{
    double number = 0;
    if (!*text || !strchr("=+-@\t\r", *text) || !text[1] || text_to_number(&number, text)) {
        points_put_csv_cell(out, text);
        return;
    }
    SCOPED(arena) arena = {0};
    points_put_csv_cell(out, arena_printf(&arena, "'%s", text));
}
