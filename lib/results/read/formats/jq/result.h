/* The objects that a jq program yields, into the table. program.h describes them. */
#ifndef RESULTS_READ_FORMATS_JQ_RESULT_H
#define RESULTS_READ_FORMATS_JQ_RESULT_H

#include <jv.h>

#include "results/read/reader.h"

#define RESULT_HINT \
    "yield an object for each result, as in '.[] | {name: .id, value: .mean, unit: \"ms\"}'"

/* Those of one document. */
struct results {
    struct reader *reader;
    const struct format *format; /* NULL for the user's program */
    size_t line;
    unsigned marks; /* of numbers that come as texts */
};

/* Borrows `result`. */
int results_put(const struct results *results, jv object);
/* As reader_fail, and blames the user's program or else the document. */
int results_fail(const struct results *results, const char *fmt, ...) PRINTF_LIKE(2, 3);

#endif
