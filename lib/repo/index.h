/* Git's index file, in version 3 of gitformat-index(5). Writing it ourselves sets the sparse bits
 * by the very rule that gave the input digest, and carries nothing over from an earlier build. */
#ifndef REPO_INDEX_H
#define REPO_INDEX_H

#include "repo/checkout.h"

struct index_entry {
    const char *path; /* from the top of its own repository */
    const char *id;
    unsigned mode;
    bool sparse;                      /* left out of the working tree */
    const struct checkout_file *file; /* NULL when sparse, and for a submodule */
};

/* `entries` are in git's order. The checksum is left as zeros, which git accepts, and fills in when
 * it next writes the file. */
int index_write(const char *path, const struct index_entry *entries, size_t count, bool sha256,
                struct error *err);

#endif
