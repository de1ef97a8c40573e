/* Sharing the store through any git remote. Its ref refs/sweepdiff/v1 is a commit that holds
 *
 *     <two hexadecimal digits>/<name>   a file, named as in cache/pulled.h with commas for slashes
 *     pruned-before                     seconds since 1970; older results are not taken again
 *
 * The digits start the digest of the name's folder, and keep git's trees small. A push adds a
 * commit, and a prune starts a new line. Either moves the ref only from where it saw it, and else
 * starts over. Nothing is written to the user's repository. */
#ifndef CACHE_REMOTE_REMOTE_H
#define CACHE_REMOTE_REMOTE_H

#include "cache/inventory.h"

struct remote_request {
    const char *remote; /* a name in the repository that we are in, a URL or a path */
    const struct home *home;
    const struct observer *observer;
    double before; /* for a prune, in seconds since 1970 */
    bool dry_run;  /* of a push or a prune */
};

struct remote_skip {
    const char *name;
    const char *cause;
};

struct remote_result {
    const char *shown;                   /* the remote, without any credential */
    struct tally files[ITEM_KIND_COUNT]; /* pulled, pushed or pruned */
    struct remote_skip *skips;           /* files that failed their checks */
    size_t skip_count;
    size_t too_old; /* not pushed, since the remote was pruned of their like */
    bool is_empty;  /* the remote held no store */
};

/* Adds what the store lacks. */
int remote_pull(struct remote_result *out, struct arena *arena,
                const struct remote_request *request, struct error *err);
/* Sends what this home folder has made, and the pulled files that those need. */
int remote_push(struct remote_result *out, struct arena *arena,
                const struct remote_request *request, struct error *err);
/* Drops the damaged files, and the old ones that no newer file needs. */
int remote_prune(struct remote_result *out, struct arena *arena,
                 const struct remote_request *request, struct error *err);

#endif
