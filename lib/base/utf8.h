/* UTF-8 text. Nothing here depends on the user's locale. */
#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

/* The length of the character at `text`; 0, with `out` untouched, when the bytes are not one. */
size_t utf8_decode(uint32_t *out, const char *text);
bool utf8_is_valid(const char *text);
void utf8_put(struct buffer *out, uint32_t character);

/* A copy in which each byte that is not part of a UTF-8 character is read as Windows-1252, the
 * superset of Latin-1 that spreadsheets write. */
char *utf8_repair(struct arena *arena, const char *text);

/* A copy that is the same for names that differ only in letter case, in any script, or in a space
 * for an underscore. */
char *utf8_fold(struct arena *arena, const char *text);

#endif
