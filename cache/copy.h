/* Filling a new tree from its neighbour, which costs about half as much as having git write it. */
#ifndef CACHE_COPY_H
#define CACHE_COPY_H

#include "repo/checkout.h"

/* A tree that has just been checked out, and that nothing has touched since. */
struct copy_source {
    const char *tree;
    const struct checkout *checkout;
};

/* Copies into `tree` the plain files that it lacks and that `source` has with the same path and
 * content, and marks them as present, in `arena`. A file that cannot be copied is left to git. */
int copy_shared_files(struct arena *arena, const struct checkout *checkout, const char *tree,
                      const struct copy_source *source, size_t workers, struct error *err);

#endif
