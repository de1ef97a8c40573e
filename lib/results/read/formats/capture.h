/* Where a number or a unit in free text really ends, whatever part of it an expression took. */
#ifndef RESULTS_READ_FORMATS_CAPTURE_H
#define RESULTS_READ_FORMATS_CAPTURE_H

#include "results/read/formats/pattern.h"

/* A copy in which every number is all digits: "1,234.5e3" becomes "102340503". A separator that
 * `expression` mentions is left, as it may stand between two fields. */
char *capture_flatten(struct arena *arena, const char *text, size_t size, const char *expression);

/* `value` widened to the whole number, in a text from capture_flatten. */
struct span capture_whole_number(const char *flat, struct span value);

/* `unit`, which may be empty, with what continues it in `after`: "MB" and "/s". Where the match
 * goes on, the expression has dealt with that text, and only a rate overrules it. The
 * punctuation that \S+ takes along with a unit is dropped. */
const char *capture_whole_unit(struct arena *arena, const char *unit, const char *after,
                               bool ends_match);

#endif
