/* The tables of the completion scripts in cmd/packaging, in each shell's language. */
#ifndef CMD_COMPLETION_H
#define CMD_COMPLETION_H

#include "base/buffer.h"

void completion_bash(struct buffer *out, struct arena *arena);
void completion_zsh(struct buffer *out, struct arena *arena);

#endif
