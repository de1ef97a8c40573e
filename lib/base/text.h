/* Small jobs on strings and numbers. None depends on the locale. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"

/* NULL equals only NULL. */
bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* Cuts white space off the end in place and returns the first other character. */
char *text_trim(char *text);
/* "" for one, else "s". */
const char *text_plural(size_t count);

/* Each accepts the whole of `text` or nothing. A number is decimal and finite. */
bool text_to_number(double *out, const char *text);
bool text_to_unsigned(uint64_t *out, const char *text);
/* The number at the start of `text`; `*rest` is what follows it, less leading spaces. */
bool text_to_quantity(double *out, const char **rest, const char *text);
/* "90", "1.5s", "10m", "1h30m", "2d", "250ms". A bare number is seconds. */
bool text_to_seconds(double *out, const char *text);

/* "0.4s", "42s", "3m05s", "2h10m", "3d4h". */
char *text_from_seconds(struct arena *arena, double seconds);
/* `text` as one shell word, quoted only when it needs to be. */
const char *text_shell_word(struct arena *arena, const char *text);

#endif
