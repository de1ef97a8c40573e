/* Measurements as programs and spreadsheets write them: "1234.5", "1.234,5", "1 234", "nan". */
#ifndef RESULTS_READ_NUMBER_H
#define RESULTS_READ_NUMBER_H

#include "results/table.h"

/* Decimal marks. A set of them is their sum. */
enum { MARK_POINT = 1, MARK_COMMA = 2, MARK_EITHER = MARK_POINT | MARK_COMMA };

enum number_result { NUMBER_OK, NUMBER_NONE, NUMBER_AMBIGUOUS };

/* Reads the value at the start of `text`; `*rest` is what follows, less spaces: perhaps a unit.
 * "" and "N/A" are absent, "nan" and "#DIV/0!" invalid. `marks` settles only texts that can be read
 * in two ways, as "1,234" can; with MARK_EITHER these are ambiguous. */
enum number_result number_read(struct value *out, const char **rest, const char *text,
                               unsigned marks);

/* The quick part of that: true when `text` is just a few digits, perhaps with a point. */
bool number_read_simple(double *out, const char *text, unsigned marks);

/* The decimal mark that `text` proves its writer to use, or 0. */
unsigned number_evidence(const char *text);

enum { NUMBER_ROOM = 96 };

/* Rewrites a number that is all of `text` with a point and no grouping. False for other texts. */
bool number_respell(char out[NUMBER_ROOM], const char *text, unsigned mark);

#endif
