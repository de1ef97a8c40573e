/* From the bytes that were saved or printed to plain lines of text. */
#ifndef BASE_DECODE_H
#define BASE_DECODE_H

#include <stdbool.h>

#include "base/buffer.h"

/* Turns UTF-16 into UTF-8 and each CRLF or lone CR into LF, and removes byte-order marks and
 * terminal escapes. Latin-1 is left to the table, which repairs each text that it keeps.
 * Returns NULL, or why the bytes are not text. */
const char *decode_text(struct buffer *bytes);

/* The end of the terminal escape that starts at `at`. Never past the end of the line, so that a
 * stray escape cannot swallow a result. */
const char *decode_skip_escape(const char *at);

/* Both tell from the first DECODE_SNIFF_SIZE bytes of a file, or more. */
enum { DECODE_SNIFF_SIZE = 256 };
bool decode_is_utf16(const struct buffer *start);
/* True when decode_text will refuse the file, whatever follows. */
bool decode_is_binary(const struct buffer *start);

#endif
