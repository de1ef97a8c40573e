/* JSON strings from text of any bytes, and back. Each JSON value is a new reference. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include <jansson.h>

#include "base/strlist.h"

/* `clean` makes a text valid UTF-8. A NULL text gives null. */
typedef const char *json_cleaner(struct arena *arena, const char *text);
json_t *json_of_text(const char *text, json_cleaner *clean);
json_t *json_of_texts(const struct strlist *texts, json_cleaner *clean);

/* The strings of an array, copied. Anything else gives none. */
struct strlist json_to_texts(struct arena *arena, const json_t *array);

#endif
