/* Bringing a pooled tree, in whatever state a build or a crash left it, to a planned checkout. */
#ifndef CACHE_MOVE_H
#define CACHE_MOVE_H

#include "cache/copy.h"

struct move {
    const char *tree;           /* absolute; its parent is ours too, and exists */
    const char *manifest;       /* the file that remembers the tree between moves */
    const struct strlist *keep; /* the paths or globs whose untracked files stay; may be NULL */
    const struct copy_source *source; /* may be NULL */
    size_t workers;                   /* the cores that it may take */
    const struct observer *observer;
};

/* Files that are right keep their dates. Those that are written are newer than all that was kept,
 * and older than anything written after the call. */
int move_tree(const struct move *move, const struct checkout *checkout, struct error *err);

#endif
