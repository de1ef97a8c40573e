/* A short-lived private repository that looks at the user's working tree.
 * Git renews the date of any object that it would have written, in a lender's folder too, so the
 * mirror borrows nothing from the user: it gets a copy of the few objects that it needs. */
#ifndef REPO_MIRROR_H
#define REPO_MIRROR_H

#include "repo/internal.h"

struct mirror {
    struct arena arena;
    const char *git_dir;
    struct git_location location;
};

/* The mirror holds the folders of `root`, and its version of the files `paths`, which are sorted.
 * Its HEAD has that tree; it has no index. Call mirror_close whether or not this succeeds. */
int mirror_open(struct mirror *out, struct tree_entry *root, const struct strlist *paths,
                struct error *err);
/* The same with no objects, on a branch with no commit. */
int mirror_open_empty(struct mirror *out, struct repo *repo, struct error *err);
/* Moves the objects that were written in the mirror to our own objects. They replace any copies
 * there, which git would trust even when they are damaged. */
int mirror_publish(struct mirror *mirror, const struct repo *repo, struct error *err);
void mirror_close(struct mirror *mirror);

/* Writes an object. `content` is NULL for an empty one. */
int mirror_write(const char **id, struct mirror *mirror, const char *type,
                 const struct buffer *content, struct error *err);
/* Writes a commit whose id depends on these arguments alone. `parent` may be NULL. */
int mirror_commit(const char **id, struct mirror *mirror, const char *tree,
                  const struct commit *parent, struct error *err);

#endif
