/* The model's end of ttexalens.py: one card, for one pytest worker.
 *
 * A request is four little-endian words, and then `length` bytes: kind, where, size, length.
 *
 *   0  reads `size` bytes at the address `where`
 *   1  writes its bytes there
 *   2  loads the ELF file that they name for the core `where`, and answers with its entry point
 *   3  names what follows: a pytest case's number, its node and a run type, with NULs between
 *
 * An answer is a word that is 1 after a failure, a length, and the bytes or the failure's text. */
#ifndef DRIVERS_MODEL_LLK_SERVE_H
#define DRIVERS_MODEL_LLK_SERVE_H

#include <stdio.h>

#include "base/error.h"

/* Until `in` ends. Each launch and each failure leaves a record in `folder`: see records.h. */
int model_serve_card(FILE *in, FILE *out, const char *folder, struct error *err);

#endif
