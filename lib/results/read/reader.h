/* What the readers of the formats share. */
#ifndef RESULTS_READ_READER_H
#define RESULTS_READ_READER_H

#include "results/read/blocks.h"
#include "results/read/choice.h"
#include "results/read/copies.h"
#include "results/read/format.h"
#include "results/read/number.h"
#include "results/read/origins.h"
#include "results/read/read.h"
#include "results/unit.h"

/* One text on its way into a table. */
struct reader {
    const char *text; /* as base/decode.h leaves it, and ended by a NUL */
    size_t size;
    struct blocks *blocks; /* when not NULL, `text` is only the first of these; for reader_csv */
    const struct read_options *options;
    struct choices choices;
    struct table *table;
    struct arena arena;
    struct error *err;
    bool was_parquet;      /* the text is its rows as CSV */
    bool past_limit;       /* `err` names a limit that may be why no format knew the text */
    bool repeats_expected; /* the format repeats its benchmarks by design */
    struct strlist
        undirected;          /* metrics that are carried because nothing says which way is better */
    struct strlist directed; /* metrics of which the text itself says which way is better */
    size_t failures;
    size_t unread; /* lines that look like results */
    struct origins origins;
    struct program *programs; /* those of formats/jq that are compiled */
    const char *rest;         /* the lines that are not JSON or CSV, once either has been read */
    struct copies copies;
};

/* Each is as a format's read_text, but sets the error with ERR_NOT_FOUND when `past_limit`. */
int reader_json(struct reader *reader); /* by the `jq` program, or else by every JSON format */
int reader_unsigned_json(struct reader *reader);
int reader_csv(struct reader *reader);
int reader_text(struct reader *reader); /* by the `parse` expression */

/* For a text whose JSON was read: notes a CSV in the `rest`, which is not. */
void reader_note_csv(struct reader *reader);

/* As read_file, but ERR_NOT_FOUND also stands for a file in none of the formats. */
int read_if_result(struct table **out, const char *path, const struct read_options *options,
                   struct error *err);
/* <m> of a path that ends in <m>/<m>.csv or <m>/<m>.post.csv, or the same in Parquet; else NULL. */
const char *read_module_of_path(struct arena *arena, const char *path);
/* Whatever the letter case. */
bool read_has_extension(const char *path, const char *extension);

/* Returns ERR_INPUT, with the cause formatted. `line` may be 0, and `hint` NULL. */
int reader_fail(struct reader *reader, size_t line, const char *hint, const char *fmt, ...)
    PRINTF_LIKE(4, 5);

/* As number_read, but fails with a message about the cell or field called `name`. Without `rest`,
 * nothing may follow the number. */
int reader_number(struct value *out, const char **rest, struct reader *reader, size_t line,
                  const char *name, const char *text, unsigned marks);

/* A result that repeats no other, unless its origin is then changed. */
size_t reader_add_row(struct reader *reader, size_t line, const char *module, const char *marker);

/* Notes a line that looks like a result, but was not read. */
void reader_note_unread(struct reader *reader, size_t line, const char *text, size_t length);
/* Records that the text itself says which way is better for `metric`. */
void reader_note_directed(struct reader *reader, const char *metric);

/* Sets a configuration cell of the last row by the name of its column. */
void reader_put_setting(struct reader *reader, size_t row, const char *name, const char *text);

/* `value` of `unit` in the base unit. A negative duration is invalid. */
struct value reader_convert(struct value value, struct unit unit);

enum reader_role {
    READER_COMPARED, /* in the direction of its unit */
    READER_CARRIED,
    READER_UNDIRECTED, /* carried, with a note on how to have it compared */
};

/* Sets one value by the name of its metric. Fails when that has had a unit of another kind. */
int reader_put(struct reader *reader, size_t row, const char *name, struct unit unit,
               enum reader_role role, struct value value);

/* Marks a duration as failed, and notes the reason, which may be empty, for the first few rows. */
void reader_put_failure(struct reader *reader, size_t row, const char *metric, const char *reason);

/* The length of the no-break or thin space at `text`, or 0. */
size_t reader_space_length(const char *text);

/* Walks a text line by line. Start with `next` at the text. */
struct lines {
    const char *next;
    const char *start; /* of the current line, which has no line end */
    size_t length;
    size_t number;
};

bool lines_advance(struct lines *lines);
/* Fails for a line past LIMIT_LINE_MIB. */
int reader_check_line(struct reader *reader, const struct lines *line);

#endif
