/* Parquet, which the duckdb program turns into CSV. */
#ifndef RESULTS_READ_PARQUET_H
#define RESULTS_READ_PARQUET_H

#include "base/buffer.h"
#include "base/error.h"

/* Whether a file that starts so is one. */
bool parquet_starts(const struct buffer *start);

/* Replaces a whole file's bytes with its rows as CSV, in which a null is an empty cell. ERR_INPUT
 * for a damaged file, and ERR_NO_PROGRAM without duckdb. */
int parquet_to_csv(struct buffer *bytes, const char *source, struct error *err);

#endif
