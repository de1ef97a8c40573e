/* Where each result of a harness came from, so that two of one name are not taken for repeats.
 * Nothing is added to a row whose name is its own. */
#ifndef RESULTS_READ_ORIGINS_H
#define RESULTS_READ_ORIGINS_H

#include "results/table.h"

/* The family of results that the format repeats by design. */
enum { ORIGIN_REPEATS = 0 };

struct origin {
    size_t row;
    size_t document;    /* the same result in another document is a repeat */
    size_t family;      /* within a document, only rows of one family are repeats */
    const char *metric; /* of a row that holds just one; rows of other metrics complete it */
    const struct origin_traits *traits;
};

/* Start from {0}. It lives in one arena. */
struct origins {
    struct origin *items;
    size_t count;
    size_t document;
    const struct origin_traits *traits;
    const struct origin_traits *harness; /* what each document starts with */
};

/* What follows is another document, and from this harness. */
void origins_next_harness(struct origins *origins, struct arena *arena, const char *name);
const char *origin_harness(const struct origin_traits *traits);
/* What follows is another document, and has no traits yet but its harness. */
void origins_next_document(struct origins *origins);
/* Says something, such as the executable, of the rows that follow. Copies both texts. */
void origins_set_trait(struct origins *origins, struct arena *arena, const char *name,
                       const char *text);
/* The row gets a family of its own. */
void origins_add(struct origins *origins, struct arena *arena, size_t row);
/* True when one of the first `count` results has all the traits that now hold. */
bool origins_seen_before(const struct origins *origins, size_t count);

/* Tells of a configuration cell of the last row. Rows that would be one but for the zeros that end
 * a fraction, as in the versions "3.1" and "3.10", keep their spelling. */
void origins_note_spelling(struct origins *origins, struct arena *arena, const char *column,
                           const char *text);

static inline struct origin *origins_last(const struct origins *origins)
{
    return &origins->items[origins->count - 1];
}

/* Gives rows that share a key the traits in which they differ, as configuration. Where that is not
 * enough, the second family and those after it get their "place". */
void origins_tell_apart(const struct origins *origins, struct table *table);

#endif
