/* A harness may give one result twice in a text: as JSON or CSV, and rounded on its console. The
 * console's is then left out, provided that it can be such a copy. */
#ifndef RESULTS_READ_COPIES_H
#define RESULTS_READ_COPIES_H

#include "results/keys.h"
#include "results/unit.h"

struct reader;

/* Start from {0}. */
struct copies {
    struct key_set keys; /* of the exact results' names, and of each of their metrics */
    struct extent {
        double least;
        double most;
    } * extents; /* by key; in the reader's arena */
    bool noted;
};

/* Takes the results that have been read so far for exact ones. */
void copies_start(struct reader *reader);

/* Whether the harness that is being read has an exact result of this name, which a note then says.
 * An empty module stands for any. */
bool copies_claim(struct reader *reader, const char *module, const char *marker);

/* Fails when a value of such a name is too far from the exact ones to be a copy. */
int copies_check(struct reader *reader, size_t line, const char *module, const char *marker,
                 const char *metric, struct value value);

#endif
