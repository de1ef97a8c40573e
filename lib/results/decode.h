/* From the bytes that were saved or printed to plain lines of text. */
#ifndef RESULTS_DECODE_H
#define RESULTS_DECODE_H

#include "base/buffer.h"

/* Turns UTF-16 into UTF-8 and each CRLF or lone CR into LF, and removes byte-order marks and
 * terminal escapes. Latin-1 is left to the table, which repairs each text that it keeps.
 * Returns NULL, or why the bytes are not text. */
const char *decode_text(struct buffer *bytes);

#endif
