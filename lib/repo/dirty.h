/* What differs between the user's working tree and HEAD. */
#ifndef REPO_DIRTY_H
#define REPO_DIRTY_H

#include "repo/repo.h"

struct edits {
    struct commit head;
    struct strlist own;    /* files, and submodules that are at another revision */
    struct strlist nested; /* files within submodules */
};

int dirty_find(struct edits *out, struct arena *arena, struct repo *repo,
               const struct path_set *set, struct error *err);

#endif
