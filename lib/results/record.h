/* Fields of a benchmark's JSON record, and the readers of the documents that hold such records. */
#ifndef RESULTS_RECORD_H
#define RESULTS_RECORD_H

#include <jansson.h>

#include "results/reader.h"

struct record {
    struct reader *reader;
    json_t *object;
    size_t line; /* where its document starts */
};

/* "" when the field is absent or no text. */
const char *record_text(const struct record *record, const char *key);
/* Fails unless the field is a text that is not empty. */
int record_name(const char **out, const struct record *record, const char *key);
/* Absent when the field is; invalid for null, which also stands for NaN and the infinities. */
int record_value(struct value *out, const struct record *record, const char *key);

/* Each reads one item of its format's list of benchmarks. */
int record_read_hyperfine(const struct record *record);
int record_read_pytest(const struct record *record);
/* Reads a whole list, as its items depend on each other. */
int record_read_gbench(const struct record *list);

#endif
