/* What has been observed of a test, by this invocation and by earlier ones. */
#ifndef MEASURE_OBSERVED_KNOWN_H
#define MEASURE_OBSERVED_KNOWN_H

#include "cache/observations.h"
#include "drivers/driver.h"
#include "observe/facts.h"

/* Set the first six fields. All else lives in the job's arena. */
struct known {
    const struct job *job;
    const struct store *store;
    struct digest test;        /* as in cache/observations.h */
    const char *conditions;    /* as in struct run */
    struct fact_finder finder; /* its arena */
    bool ignores_stored;

    bool has_restored;              /* a shared file, which a note has said */
    const struct error *unreadable; /* a toolchain's list that may well be sound, or NULL */
    bool has_stored_lists;
    struct strlist *lists; /* of sources, newest last */
    size_t list_count;
    struct dictionary asked;           /* a list's index and a commit */
    struct digest *states;             /* for each of those */
    struct dictionary names;           /* of observations */
    struct observation **observations; /* for each of those; NULL for one that is of no use */
    struct dictionary toolchains;
    struct strlist changes; /* for each of those: what has changed, or "" */
};

/* An observation whose sources are as at `commit`, a settled one if there is any; or NULL. */
const struct observation *known_find(struct known *known, const char *commit);

/* Whether `commit` is sure to build and run just as the one that was traced. */
bool known_covers(struct known *known, const struct observation *observation, const char *commit);

/* Stores an observation of `commit`, which is in the job's arena, and sets its name and inputs.
 * Its sources are copied. */
int known_add(struct known *known, struct observation *observation, const char *commit,
              struct error *err);

/* Stores a list of facts. `key` becomes its name. */
int known_add_toolchain(struct digest *key, struct known *known, const struct strlist *facts,
                        struct error *err);
/* What has changed of the toolchain with that name, or NULL. */
const char *known_toolchain_change(struct known *known, const char *key);

#endif
