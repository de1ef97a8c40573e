/* A table as the bytes that the result store keeps. Everything survives the round trip exactly:
 * cells, metrics, carried values, states and notes. Every later release must decode them. */
#ifndef RESULTS_CODEC_H
#define RESULTS_CODEC_H

#include "base/buffer.h"
#include "results/table.h"

/* Appends to `out`. */
void codec_encode(struct buffer *out, const struct table *table);
/* ERR_DAMAGED when the bytes are not a whole table. */
int codec_decode(struct table **out, const char *bytes, size_t size, const char *source,
                 struct error *err);

#endif
