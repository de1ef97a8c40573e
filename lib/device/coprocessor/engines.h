/* The running transfers of the unpackers and the packer, which share L1's bandwidth. Their words
 * are counted only when it matters: as contention begins, and when a transfer could end. */
#ifndef DEVICE_COPROCESSOR_ENGINES_H
#define DEVICE_COPROCESSOR_ENGINES_H

#include "device/coprocessor/coprocessor.h"

/* Makes them idle. Call it again when the coprocessor gets `wormhole`. */
void engines_reset(struct coprocessor *cop);

/* Starts an idle engine in cycle `now`. From `moves_at`, the end of its set-up, it needs at least
 * `cycles`. */
void engines_start(struct coprocessor *cop, enum engine_id id, uint32_t words, uint32_t cycles,
                   cycle_t now, cycle_t moves_at);

/* For the cycle `engines_due`, after the threads: finishes the transfers that end with it.
 * Returns the set of stalls that this may have ended. */
unsigned engines_step(struct coprocessor *cop, cycle_t now);

/* Brings each words_left up to the start of cycle `until`. All cycles before it must have run. */
void engines_move_words(struct coprocessor *cop, cycle_t until);

#endif
