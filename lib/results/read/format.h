/* The formats that are recognised by their content. To add one, define `const struct format
 * format_NAME` in formats/NAME.c, and add NAME to the list in format.c. */
#ifndef RESULTS_READ_FORMAT_H
#define RESULTS_READ_FORMAT_H

#include "base/arena.h"

struct item;   /* formats/item.h */
struct reader; /* reader.h */

enum { FORMAT_JSON_KEYS = 3 };

struct format {
    const char *name; /* of the tool that writes it, for messages and help; NULL for none */
    /* Text that only the tool's unreadable output has, and how to get the readable kind. */
    const char *console_sign;
    const char *console_hint;

    /* One of these two fills the reader's table. ERR_NOT_FOUND, with the error untouched unless
     * `past_limit`, says that the input is not of this format; ERR_INPUT that it is, but broken. */
    int (*read_text)(struct reader *reader);
    int (*read_json)(const struct item *document); /* called for each JSON object in the text */
    /* For read_json: keys, in their quotes, of which one comes early in every document. A text with
     * no format's key is not parsed, and broken JSON is an error only if it has one. */
    const char *json_keys[FORMAT_JSON_KEYS];
};

/* Ends with NULL. Those that read JSON are tried first, and otherwise they are tried in order. */
extern const struct format *const formats[];

/* "Google Benchmark, hyperfine, Go or pytest-benchmark". */
const char *format_names(struct arena *arena);
/* The `console_hint` of the tool that printed `text`, or NULL. */
const char *format_hint(const char *text);

#endif
