/* The one spelling of a configuration value that programs and spreadsheets write in several. */
#ifndef RESULTS_SPELLING_H
#define RESULTS_SPELLING_H

#include <stdbool.h>

enum { SPELLING_ROOM = 128 };

/* "8.0" gives "8", "1e-03" "0.001" and "TRUE" "True". Digits are moved, never rounded, and leading
 * zeros count: "007" is not "7". Returns `text`, a literal or `room`. */
const char *spelling_of(char room[SPELLING_ROOM], const char *text);

/* Whether pandas reads it as no value: "", "None", "NaN", "N/A" and the like. */
bool spelling_is_absent(const char *text);

#endif
