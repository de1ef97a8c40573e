/* What the cards of one run of the harness leave for the driver: each launch, so that it can be
 * repeated under the model's instruments, and each failure.
 *
 * A card appends to a file of its own. A record is its texts, each ending in NUL, the number
 * of a launch's words, and the words, in the host's byte order. Only this program reads them. */
#ifndef DRIVERS_MODEL_LLK_RECORDS_H
#define DRIVERS_MODEL_LLK_RECORDS_H

#include "device/wormhole/card.h"

struct record {
    const char *number;          /* of the pytest case, as the rows have it: see METRIC_CASE */
    const char *node, *run_type; /* the latter is "" where the harness does not say */
    const char *elfs[LAUNCH_CORES];
    const char *what, *cause, *hint; /* of a failure; "" for a launch */
    struct launch_word *words;
    size_t word_count;
    size_t order; /* in which it was read */
};

struct records {
    struct record *items; /* by number, and then in the order in which they were made */
    size_t count;
};

/* A text that is NULL is written as "". */
void record_encode(struct buffer *out, const struct record *record);

/* A folder that does not exist has none. */
int records_read(struct records *out, struct arena *arena, const char *folder, struct error *err);

/* Those of one case, which share `records`' array. */
struct records records_of_case(const struct records *records, double number);

/* Loads the record's programs. Free them with record_close, after a failure too. */
int record_open(struct launch *out, const struct record *record, struct error *err);
void record_close(struct launch *launch);

#endif
