/* A large file as decoded blocks of whole lines, one at a time. Reading it so takes almost no
 * memory, and much less time than holding all of it. It serves only text without a quote, in which
 * every line stands alone; for any other the caller starts again and reads the file whole. */
#ifndef RESULTS_READ_BLOCKS_H
#define RESULTS_READ_BLOCKS_H

#include <stdbool.h>

#include "base/buffer.h"

enum { BLOCKS_SIZE = 128 * 1024 };

struct blocks {
    struct buffer text; /* the current block, as base/decode.h leaves it */
    bool finished;      /* every line has been given */

    int fd;
    size_t offset; /* of the next block */
    size_t size;   /* of the file */
};

/* False unless `fd`, which is borrowed and not moved, is a regular file of several blocks. */
bool blocks_start(struct blocks *out, int fd);
/* False when `finished`, and at a block that cannot be given: one with a quote, with bytes that are
 * not plain text, without a line's end, or that cannot be read. */
bool blocks_next(struct blocks *blocks);
void blocks_free(struct blocks *blocks);

#endif
