/* What `generate` draws from the command and option tables. */
#ifndef CMD_GENERATE_H
#define CMD_GENERATE_H

#include "base/buffer.h"
#include "cmd/command.h"

/* What may be typed where, as the command and option tables imply it. It feeds the completions. */

/* Each of these gives offers, separated by spaces. An offer is a word to type, or one of
 *   @refs @range @tests @files @folders @programs
 * for what the shell must look up. "@list" says that several may be joined by commas. */

/* For the option's value; "" when it is free text. */
const char *grammar_value(struct arena *arena, const struct option_spec *option);

/* For the command's first positional word, or for a later one. They follow from its usage. */
const char *grammar_words(struct arena *arena, const struct command *command, bool first);

/* The sections on commands and options of cmd/packaging/sweepdiff.1, in roff. */
void man_sections(struct buffer *out, struct arena *arena);

/* The tables of the completion scripts in cmd/packaging, in each shell's language. */
void completion_bash(struct buffer *out, struct arena *arena);
void completion_zsh(struct buffer *out, struct arena *arena);

#endif
