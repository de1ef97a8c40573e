/* Random pairs of results, in each format whose rows and columns have an order. A seed decides what
 * they hold; another decides only how that is laid out in files. */
#ifndef SUPPORT_SPECIMEN_H
#define SUPPORT_SPECIMEN_H

#include "config/settings.h"

enum specimen_format {
    SPECIMEN_SWEEP_CSV,
    SPECIMEN_PLAIN_CSV,
    SPECIMEN_GBENCH,
    SPECIMEN_GO,
    SPECIMEN_FORMATS
};

enum specimen_order { SHUFFLE_ROWS = 1, SHUFFLE_COLUMNS = 2, SHUFFLE_FILES = 4 };

struct specimen;

const struct specimen *specimen_new(struct arena *arena, enum specimen_format format,
                                    uint64_t seed);
const struct settings *specimen_settings(const struct specimen *specimen);
/* True for a plain CSV whose settings do not say which columns tell its rows apart. */
bool specimen_needs_guesses(const struct specimen *specimen);

/* Replaces the folder `dir` with the files of side 0 or 1. `shuffled` is a sum of specimen_order.
 */
void specimen_write(const struct specimen *specimen, size_t side, const char *dir,
                    unsigned shuffled, uint64_t seed);

#endif
