/* Git's index file, in version 3 of gitformat-index(5). Writing it ourselves sets the sparse bits
 * by the very rule that gave the input digest, and carries nothing over from an earlier build. */
#ifndef REPO_INDEX_H
#define REPO_INDEX_H

#include <stdbool.h>
#include <sys/stat.h>

#include "base/buffer.h"

/* Start from {0}, and release with buffer_free on `bytes`. */
struct index {
    struct buffer bytes;
    size_t count;
};

/* Entries come in git's order, with `path` from the top of their own repository. A sparse one is
 * left out of the working tree. Returns the entry's place, for index_set_stat. */
size_t index_add(struct index *index, const char *path, const char *id, unsigned mode, bool sparse);
/* Spares git reading a file that is right already. */
void index_set_stat(struct index *index, size_t place, const struct stat *info);

/* The checksum is left as zeros, which git accepts, and fills in when it next writes the file.
 * It is dated 1970, or git would read again every file that is not older by a second. */
int index_write(const struct index *index, const char *path, bool sha256, struct error *err);

/* The entries of the file at `path`, in any version, from its header alone; 0 if it has none. */
size_t index_read_count(const char *path);

#endif
