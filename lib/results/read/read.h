/* Result files into tables. The format is recognised by content. A table that comes back has at
 * least one point and no row twice: repeats are reduced to their median. Anything that cannot be
 * understood is ERR_INPUT, naming the source and line. */
#ifndef RESULTS_READ_READ_H
#define RESULTS_READ_READ_H

#include "results/table.h"

/* {0} reads every format that describes itself. */
struct read_options {
    struct strlist metrics; /* "COLUMN" or "COLUMN:higher": what to compare, as in a plain CSV */
    const char *parse;      /* a regular expression that finds results in free text */
    const char *jq;         /* a program that finds them in any JSON */
    bool lenient;           /* Go's output needs no PASS, and hyperfine's exit codes do not count */
    bool skip_carried;      /* a sweep's carried columns are wanted only for stats/pace.h */
    bool keep_spreads;      /* tables say how far the repeats of each value lie apart */
    bool keep_repeats;      /* rows with one key stay apart, unless the format repeats by design */
    /* When not NULL, a plain CSV's rows are told apart by the columns that this table has, and
     * nothing is guessed: a confirming run may hold too few rows to show which those are. */
    const struct table *keyed_like;
};

/* Fails when the options themselves are wrong, so that this is known before anything runs. */
int read_check_options(const struct read_options *options, struct error *err);

/* `source` names the bytes in messages. */
int read_bytes(struct table **out, const char *bytes, size_t size, const char *source,
               const struct read_options *options, struct error *err);

/* Rows without a module get <m> when the path ends in <m>/<m>.csv. */
int read_file(struct table **out, const char *path, const struct read_options *options,
              struct error *err);

/* As read_file, but with every row as it stands in the file, and perhaps without a point. */
int read_file_unreduced(struct table **out, const char *path, const struct read_options *options,
                        struct error *err);

/* Whether a file of this name is left out of a folder without a look at it. */
bool read_passes_over(const char *name);

struct table_list {
    struct table **items;
    size_t count;
};

/* One table for each result file that `where` names: a file, a folder or a glob. */
int read_all(struct table_list *out, const char *where, const struct read_options *options,
             struct error *err);
void table_list_free(struct table_list *list);

#endif
