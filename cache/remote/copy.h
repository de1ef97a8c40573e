/* Our copy of a remote's store: a bare repository in <home>/repos/<id>/remote. It only spares
 * fetching again, and may be deleted while nobody holds it. */
#ifndef CACHE_REMOTE_COPY_H
#define CACHE_REMOTE_COPY_H

#include "cache/remote/access.h"
#include "cache/remote/remote.h"
#include "cache/store.h"

#define REMOTE_REF "refs/sweepdiff/v1"
#define REMOTE_HORIZON_FILE "pruned-before"

struct remote_copy {
    struct arena *arena;
    const struct remote_request *request;
    struct remote_result *result;
    struct store store;
    struct access access;
    struct git_location location;
    const char *id;
    const char *git_dir;
    const char *tip; /* the remote's commit when it was last fetched, or NULL for none */
    struct lock lock;
};

/* Locks the copy, fetches, and calls `work`. `verb` is for reports, as in "pull from". */
int remote_with_copy(struct remote_result *out, struct arena *arena,
                     const struct remote_request *request, const char *verb,
                     int (*work)(struct remote_copy *copy, struct error *err), struct error *err);

/* Gives fast-import one commit with `changes`, on top of `*commit` unless that is NULL, and leaves
 * its id there. */
int remote_copy_commit(const char **commit, struct remote_copy *copy, const char *message,
                       const struct buffer *changes, struct error *err);

/* Moves the remote's ref to the commit that `propose` makes from `tip`, unless that is NULL. When
 * another process was first, it clears the result and asks again. */
int remote_copy_update(struct remote_copy *copy,
                       int (*propose)(const char **commit, struct remote_copy *copy,
                                      struct error *err),
                       struct error *err);

void remote_copy_skip(struct remote_copy *copy, const char *name, const char *cause);

#endif
