/* A git folder of ours that stands in for the user's: it has their refs and their rules for the
 * bytes of files, but none of their hooks, and git may write to it. */
#ifndef REPO_PRIVATE_H
#define REPO_PRIVATE_H

#include "repo/internal.h"

/* Replaces `git_dir` with a repository that has no objects or refs yet. `out` runs git there, on
 * the files in `work_tree`. It needs repo_config_load. */
int private_create(struct git_location *out, struct arena *arena, const struct repo *repo,
                   const char *git_dir, const char *work_tree, struct error *err);
/* Lends it the user's objects and ours, and copies their refs and the cut of history.
 * It needs private_prepare, which does all that changes `repo`. */
int private_borrow(const struct repo *repo, const char *git_dir, struct error *err);
int private_prepare(struct repo *repo, struct error *err);
int private_set_head(const char *git_dir, const char *commit, struct error *err);

/* Copies `name` from one git folder to another, if it is there. */
int private_copy(const char *to, const char *from, const char *name, struct error *err);

/* Covers what, besides the commit, decides the bytes of a checked-out file. */
int private_rules_digest(struct digest *out, struct repo *repo, struct error *err);

/* A short-lived private repository that looks at the user's working tree.
 * Git renews the date of any object that it would have written, in a lender's folder too, so the
 * mirror borrows nothing from the user: it gets a copy of the few objects that it needs. */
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
