#ifndef CMD_MAN_H
#define CMD_MAN_H

#include "base/buffer.h"

/* The sections on commands and options of cmd/packaging/sweepdiff.1, in roff. */
void man_sections(struct buffer *out, struct arena *arena);

#endif
