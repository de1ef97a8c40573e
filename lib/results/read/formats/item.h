/* One benchmark in a JSON document's list, and the readers of such items. */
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
/* Absent when the field is; invalid for null, which also stands for NaN and the infinities. */
int item_value(struct value *out, const struct item *item, const char *key);

/* Each reads one item of its format's list of benchmarks. */
int item_read_hyperfine(const struct item *item);
int item_read_pytest(const struct item *item);
/* Reads a whole list, as its items depend on each other. */
int item_read_gbench(const struct item *list);

#endif
