/* UTF-8 text. Nothing here depends on the user's locale. */
#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

/* The length of the character at `text`; 0, with `out` untouched, when the bytes are not one. */
size_t utf8_decode(uint32_t *out, const char *text);
bool utf8_is_valid(const char *text);
/* The length of `text` when cut to at most `most` bytes, and not inside a character. */
size_t utf8_cut(const char *text, size_t most);
/* The two arguments of "%.*s" that quote so much of `text`. */
#define UTF8_CUT(text, most) (int)utf8_cut(text, most), text
/* The columns that it takes on a terminal. */
size_t utf8_width(const char *text);

/* Appends `size` bytes in one of iconv's encodings, a whole number of units of `unit` bytes. A unit
 * that is no character becomes U+FFFD. */
void utf8_convert(struct buffer *out, const char *encoding, const char *bytes, size_t size,
                  size_t unit);

/* A copy in which each byte that is not part of a UTF-8 character is read as Windows-1252, the
 * superset of Latin-1 that spreadsheets write. */
const char *utf8_repair(struct arena *arena, const char *text);

/* A copy that is the same for names that differ only in letter case, in any script, or in a space
 * for an underscore. */
char *utf8_fold(struct arena *arena, const char *text);

#endif
