/* What may be typed where, as the command and option tables imply it. It feeds the completions. */
#ifndef CMD_GRAMMAR_H
#define CMD_GRAMMAR_H

#include "cmd/command.h"

/* Each of these gives offers, separated by spaces. An offer is a word to type, or one of
 *   @refs @range @tests @files @folders @programs
 * for what the shell must look up. "@list" says that several may be joined by commas. */

/* For the option's value; "" when it is free text. */
const char *grammar_value(struct arena *arena, const struct option_spec *option);

/* For the command's first positional word, or for a later one. They follow from its usage. */
const char *grammar_words(struct arena *arena, const struct command *command, bool first);

#endif
