/* A table as the bytes that the result store keeps. Everything survives the round trip exactly:
 * cells, metrics, carried values, states and notes. Every later release must decode them.
 *
 *   table  = "SDT1" flags:count  notes:count text*  rows:count line:count*
 *            columns:count column*  metrics:count metric*  [guesses:count text*]
 *            [labels:count text*]
 *   column = name:text  texts:count text*  code:count*       a code for each row
 *   metric = name:text  unit:text  flags:count  value*       a value for each row
 *   value  = 0x00 (absent) | 0x01 number | 0x02 (invalid) | 0x03 (failed)
 *   number = a finite IEEE 754 double in 8 bytes, the least significant first
 *   text   = size:count, then that many bytes of UTF-8 without a NUL
 *   count  = unsigned LEB128: 7 bits a byte, the lowest first, the top bit set on all but the last
 *
 * A table's flags: 1, normalised; 2, it has guesses; 4, it has labels. A metric's: 1, higher is
 * better; 2, carried. Other bits are zero. The first two columns are test_module and marker. Code 0
 * is the empty cell, and code N the column's Nth text. The checksum is the store's business. */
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
