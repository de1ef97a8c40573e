/* The pool of sparse worktrees. A tree is leased to one process from checkout to release, and its
 * path has the same length as every other's, since a path's length can move a benchmark.
 * The pool is bounded: trees that nobody holds are reused, and the surplus is removed. */
#ifndef CACHE_POOL_H
#define CACHE_POOL_H

#include "base/observer.h"
#include "repo/repo.h"

enum {
    WORKTREE_POOL_SIZE = 8 /* trees; more exist only while more are leased at once */
};

struct worktree_request {
    const char *root; /* the pool's folder */
    struct repo *repo;
    const char *commit;
    const struct path_set *paths;
    const struct strlist *keep; /* build output that may survive a move to another commit */
    struct digest stamp;        /* the test and variant that such output must have been built for */
    unsigned side;              /* a side tends to get the tree that it had last time */
    bool fresh;                 /* every file is written anew, and nothing is kept */
    /* How results are read. With `may_resume`, a slot in which the commit was built for another way
     * of reading them is leased as it is, if nothing has touched it since. */
    struct digest reading;
    bool may_resume;
    const struct observer *observer;
};

struct worktree;

/* Leases `count` trees, at least one, in less time than one by one. Each is as a fresh checkout of
 * `paths` would be, but for `keep` paths, which survive only if the last lease was of the same
 * repository and stamp and called worktree_mark_built. Nothing is left beside it. After a failure
 * none is leased, and
 * `*failed` is the index of the first request at fault. */
int worktree_lease(struct worktree **out, size_t *failed, const struct worktree_request *requests,
                   size_t count, struct error *err);

const char *worktree_path(const struct worktree *tree);
/* A folder outside the tree that is private to this lease and empty at its start. */
const char *worktree_scratch(const struct worktree *tree);

/* Call after a build that succeeded. */
int worktree_mark_built(struct worktree *tree, struct error *err);
/* Call after that to name the build's toolchain, and to let a later lease resume this one. */
int worktree_mark_observed(struct worktree *tree, const char *toolchain, bool resumable,
                           struct error *err);

/* NULL when no output was kept; else the name of its toolchain, or "". */
const char *worktree_kept(const struct worktree *tree);
bool worktree_is_resumed(const struct worktree *tree);

/* Ends the lease and frees `tree`, which may be NULL. With `remove`, its files are deleted. */
void worktree_release(struct worktree *tree, bool remove);

/* Appends the folders of this user's slots that hold a tree, by whether someone holds them now. */
int worktree_list(struct strlist *idle, struct strlist *leased, struct arena *arena,
                  const char *root, struct error *err);

/* Deletes trees that nobody holds, the longest unused first, until at most `bound` are left. */
int worktree_trim(size_t *removed, const char *root, size_t bound, struct error *err);

#endif
