/* A JSON document or a part of one, and what the JSON formats share to read it. */
#ifndef RESULTS_READ_FORMATS_ITEM_H
#define RESULTS_READ_FORMATS_ITEM_H

#include <jansson.h>

#include "results/read/reader.h"

struct item {
    struct reader *reader;
    json_t *object;
    size_t line; /* where its document starts */
};

/* "" when the field is absent or no text. */
const char *item_text(const struct item *item, const char *key);
/* Fails unless the field is a text that is not empty. */
int item_name(const char **out, const struct item *item, const char *key);
/* Absent when the field is; invalid for null, NaN and the infinities. */
int item_value(struct value *out, const struct item *item, const char *key);

/* Its `object` is NULL when the field is absent. */
struct item item_field(const struct item *item, const char *key);

bool item_first_has(const struct item *list, const char *key);
/* Stops at the first failure. */
int item_each(const struct item *list, int (*read_item)(const struct item *));

/* Puts the item's "median", in seconds, into the row, and carries its "mean", "min" and so on.
 * Its spread is that of its "times" or "data", or else the one that it states. */
int item_put_statistics(const struct item *item, size_t row);

#endif
