/* The record of which files of a worktree git wrote, and how they looked then. A file that still
 * has its inode, size and times needs no reading to be trusted. A record that is stale, damaged or
 * absent only causes files to be written again.
 *
 * On disk it is an array of struct manifest_entry in this host's byte order, sorted by `path`, then
 * a digest of that and of the kernel's boot id. A tree is never synced, so after a power cut a file
 * may look right and hold zeros: a record is believed only until the machine restarts. */
#ifndef CACHE_MANIFEST_H
#define CACHE_MANIFEST_H

#include "repo/checkout.h"

struct manifest_entry {
    struct digest path;
    struct digest state;
};

struct manifest {
    struct manifest_entry *entries; /* NULL when there is no record to believe */
    size_t count;
};

struct manifest manifest_read(struct arena *arena, const char *path);
/* Every file of `checkout` must be present. */
int manifest_write(const char *path, const struct checkout *checkout, struct error *err);

bool manifest_lists(const struct manifest *manifest, const char *path);
/* True when the file on disk, described by `info`, is as git wrote it for this content. */
bool manifest_vouches(const struct manifest *manifest, const struct checkout_file *file,
                      const struct stat *info);

#endif
