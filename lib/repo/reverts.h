/* Where git shows that a commit was taken back. */
#ifndef REPO_REVERTS_H
#define REPO_REVERTS_H

#include "repo/repo.h"

struct revert {
    const char *commit;
    bool is_whole; /* and not just of some files */
};

struct reverts {
    struct revert *items; /* oldest first */
    size_t count;
    /* The newest whole revert; NULL without one, or if a later message says that it was reverted.
     */
    const char *standing;
};

/* The commits after `commit`, up to `to`, whose message says "This reverts commit" of it or of the
 * merge that brought it in, or that take back its change to a file of `set`: they restore the file,
 * or hold the inverse of its patch. A partial clone is not asked for patches. */
int reverts_find(struct reverts *out, struct arena *arena, struct repo *repo, const char *commit,
                 const char *to, const struct path_set *set, struct error *err);

#endif
