/* The formats that are recognised by their content. To add one, define `const struct format
 * format_NAME` below formats/, and add NAME to the list in format.c. A JSON format needs no more
 * than that and a jq program. */
#ifndef RESULTS_READ_FORMAT_H
#define RESULTS_READ_FORMAT_H

#include <stdbool.h>

#include "base/arena.h"

struct item;   /* formats/item.h */
struct reader; /* reader.h */

enum { FORMAT_SIGNS = 6 }; /* room for a list of them, which ends with NULL */

struct format {
    const char *name; /* of the tool that writes it, for messages and help */
    /* Text that only the tool's unreadable output has, and how to get the readable kind. */
    const char *console_sign;
    const char *console_hint;

    /* Each of these adds to the reader's table. ERR_NOT_FOUND, with the error untouched, says that
     * the input is not of this format; ERR_INPUT that it is, but broken. */
    int (*read_text)(struct reader *reader);
    int (*read_json)(const struct item *document); /* called for each JSON object in the text */
    const char *program;                           /* or formats/jq/PROGRAM.jq, also for lists */

    /* For read_text: a text without any of these is passed over. */
    const char *text_signs[FORMAT_SIGNS];
    /* For JSON: keys, in their quotes, of which one comes early in every document. A text with no
     * format's key is not parsed, and broken JSON is an error only if it has one. */
    const char *json_keys[FORMAT_SIGNS];
    /* The keys are common words, so it is tried only on a text that holds nothing else. */
    bool unsigned_json;
    /* A CSV with all of these columns goes to the program too. The first holds measurements. */
    const char *csv_columns[FORMAT_SIGNS];
};

/* Ends with NULL. Those that read JSON are tried first, and otherwise they are tried in order. */
extern const struct format *const formats[];

/* True when `text` has one of `signs`. */
bool format_has_sign(const char *const *signs, const char *text, size_t size);

/* Lines for the help that name the tools. */
const char *format_summary(struct arena *arena);
/* The `console_hint` of the tool that printed `text`, or NULL. */
const char *format_hint(const char *text);

#endif
