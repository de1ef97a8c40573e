/* The files that travel: their names in a store and on a remote, and the checks on their content.
 * Names are as in cache/pulled.h, without "pulled/". */
#ifndef CACHE_REMOTE_FILES_H
#define CACHE_REMOTE_FILES_H

#include "base/buffer.h"
#include "cache/inventory.h"

struct shared_kind {
    const char *pattern;   /* of cache/names.h */
    const char *sealed_as; /* its kind in cache/sealed.h */
    enum item_kind item;
    bool has_versions; /* it travels under pulled_version_name */
    bool is_list;      /* it has no age, and is kept for the files that need it */
};

/* The kind of a file that a home folder has made, or NULL for one that does not travel. */
const struct shared_kind *shared_kind_of(const char *own_name);

struct shared_file {
    const struct shared_kind *kind;
    const char *own_name; /* in the home folder that made it */
    const char *name;
    /* These are known once it is checked. */
    double time;          /* 0 where a release did not say */
    struct strlist needs; /* the names of a record's runs, or of the lists that a file refers to */
    bool is_unfinished;
    bool is_newer; /* a later release wrote it */
};

const char *shared_remote_path(struct arena *arena, const char *name);
/* False when a remote's `path` is not the place of any file. */
bool shared_file_at(struct shared_file *out, struct arena *arena, const char *path);

/* ERR_INPUT when it is past LIMIT_SHARED_MIB. */
int shared_check_size(uint64_t size, struct error *err);
/* ERR_DAMAGED, or ERR_INPUT for a later release's file. Only the report's cause says anything. */
int shared_check(struct shared_file *file, struct arena *arena, const struct buffer *bytes,
                 struct error *err);

#endif
