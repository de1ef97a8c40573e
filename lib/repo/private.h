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

#endif
