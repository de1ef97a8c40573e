/* Reading the commit that a remote holds. Nothing in it is trusted. */
#ifndef CACHE_REMOTE_TREE_H
#define CACHE_REMOTE_TREE_H

#include "cache/remote/copy.h"
#include "cache/remote/files.h"

struct remote_entry {
    const char *path;
    const char *id;
    bool is_plain; /* not a link, a program or a submodule */
    struct shared_file file;
    uint64_t size;
};

struct remote_entries {
    struct remote_entry *items;
    size_t count;
};

/* Fills the first three fields for all of the tip, or for what differs from the commit `since`. */
int remote_tree_list(struct remote_entries *out, struct arena *arena,
                     const struct remote_copy *copy, const char *since, struct error *err);

/* Fills its `file`. False, with the cause in `why`, for an entry that does not belong. */
bool remote_entry_belongs(struct remote_entry *entry, struct arena *arena, struct error *why);

struct remote_reader {
    /* `why` is NULL when the entry has passed shared_check, and else `bytes` is. */
    int (*take)(void *context, struct remote_entry *entry, const struct buffer *bytes,
                const struct error *why, struct error *err);
    void *context;
};

/* Checks entries that belong, and hands each to the reader. */
int remote_tree_read(const struct remote_entries *entries, struct arena *arena,
                     const struct remote_copy *copy, struct remote_reader reader,
                     struct error *err);

/* The time up to which the remote was pruned, or 0. `all` is the whole tip. */
int remote_tree_horizon(double *out, struct remote_copy *copy, const struct remote_entries *all,
                        struct error *err);

#endif
