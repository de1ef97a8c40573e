/* jq programs that turn a document into results: the user's `jq`, and the *.jq files here.
 *
 * A program yields an object for each value, and nothing for a document of another format:
 *   name, module  the marker and the module
 *   value         a number, or a text that may end in its unit; a list is repeats; null is invalid
 *   unit, metric  without a metric, the kind of unit names it
 *   better        "higher" or "lower", where the unit does not say
 *   configuration an object of settings
 *   failed        true, or the reason, in place of a value
 * The formats' own programs may also give:
 *   carried       true for a value that is compared only when named
 *   repeats       the numbers that the value stands for, in its unit
 *   origin        an object of traits, as in results/read/origins.h */
#ifndef RESULTS_READ_FORMATS_JQ_PROGRAM_H
#define RESULTS_READ_FORMATS_JQ_PROGRAM_H

#include "results/read/csv/sheet.h"
#include "results/read/formats/item.h"

int program_check(const char *text, struct error *err);

/* As a format's read_json, by the program of `format`, or by the user's when that is NULL. The
 * program is compiled once for a reader. */
int program_read(const struct item *document, const struct format *format);
/* The same for a CSV, which the program gets as {"rows": [{HEADING: CELL, ...}, ...]}. */
int program_read_sheet(const struct sheet *sheet, const struct format *format);

void programs_free(struct program *programs);

#endif
