/* Facts about the machine on which a result rests, in a form that can be stored and checked later.
 * Each is a text: a kind, a stamp, a digest, and a path or name. */
#ifndef OBSERVE_FACTS_H
#define OBSERVE_FACTS_H

#include "base/dictionary.h"
#include "base/digest.h"

enum fact_kind {
    FACT_FILE = 'f',     /* what a path holds, or that nothing is there */
    FACT_NO_CODE = 'n',  /* no program or library is there */
    FACT_LISTING = 'l',  /* the names in a folder */
    FACT_COMMAND = 'c',  /* the program that PATH gives for a name */
    FACT_VARIABLE = 'v', /* of the environment */
};

/* Spares reading a file twice. Start from {.arena}. */
struct fact_finder {
    struct arena *arena;
    struct dictionary stamps;
    struct digest *digests;
};

/* The fact as it is now. */
const char *fact_take(struct arena *arena, struct fact_finder *finder, enum fact_kind kind,
                      const char *subject);
/* Whether PATH gives this program for its name. */
bool facts_is_command(const char *path);
/* Equal for facts that say the same, whatever their stamps. */
struct digest fact_digest(const char *fact);
/* The subject of the first of `facts` that no longer holds, or NULL. */
const char *facts_first_changed(struct fact_finder *finder, const struct strlist *facts);

#endif
