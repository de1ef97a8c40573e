/* What a harness prints for people, read line by line with a table of regular expressions. */
#ifndef RESULTS_READ_FORMATS_CONSOLE_LOG_H
#define RESULTS_READ_FORMATS_CONSOLE_LOG_H

#include "results/read/reader.h"

/* A number as harnesses print it, and the same as the group "value". */
#define LOG_NUMBER "(?:-?\\d[\\d,.]*(?:[eE][-+]?\\d+)?|-?(?i:nan|inf(?:inity)?))"
#define LOG_VALUE "(?<value>" LOG_NUMBER ")"

/* Its texts last as long as the reader. */
struct log {
    struct reader *reader;
    void *state;        /* the format's own */
    size_t line;        /* its number */
    const char *text;   /* the line, less the spaces at its end */
    const char *before; /* the last line before it that is not empty */
    size_t row;         /* the one that values go to, or TABLE_NONE */
    /* The name of the last result, if it is a copy as in results/read/copies.h; else NULL. */
    const char *copy_module;
    const char *copy_marker;
    struct pattern *matched;
};

struct log_rule {
    const char *expression;       /* PCRE2; the first rule that matches takes the line */
    int (*take)(struct log *log); /* NULL passes over it. After the last line, `text` is NULL. */
};

/* `rules` ends with a rule without an expression, which takes the end of the text. Returns
 * ERR_NOT_FOUND when no rule added a row. */
int log_read(struct reader *reader, const struct log_rule *rules, void *state);

/* A group of the rule's match, trimmed; "" when it took no part. */
const char *log_group(const struct log *log, const char *name);
/* The cells of the line between each `separator`, trimmed, and empty ones too. */
struct strlist log_cells(const struct log *log, const char *text, const char *separator);

/* Starts a result. One that the text also gave as JSON or CSV is passed over. */
void log_add_row(struct log *log, const char *module, const char *marker);
/* Values that follow belong to no result. */
void log_end_row(struct log *log);
/* `number` is a text. Without a `metric`, the kind of unit names it. */
int log_put(struct log *log, const char *metric, const char *number, struct unit unit,
            enum reader_role role);
int log_put_failure(struct log *log, const char *metric, const char *reason);

/* For a rule that matches what looks like a result, after those that read one. */
int log_unread(struct log *log);
/* Fails because the text ends inside what started at `line`. */
int log_cut_off(struct log *log, size_t line);

/* "3.5 m" is minutes, and "2 Kelem/s" a rate. Splits the text; `*number` is its first word. */
struct unit log_quantity(const char **number, struct log *log, const char *text);

#endif
