/* Reads every file of an inventory that can be checked, as its user would. */
#ifndef CACHE_VERIFY_H
#define CACHE_VERIFY_H

#include "base/error.h"
#include "cache/inventory.h"

enum flaw_kind {
    FLAW_DAMAGED,
    FLAW_UNREADABLE, /* the system refused, so it may well be sound */
    FLAW_NEWER,      /* a later release wrote it */
    FLAW_INCOMPLETE, /* a record that names a run which is gone */
    FLAW_KIND_COUNT
};

struct flaw {
    enum flaw_kind kind;
    const struct item *item;
    const char *cause;
    const char *next; /* what has been done about it, or what will happen */
};

struct verification {
    size_t checked[ITEM_KIND_COUNT];
    struct flaw *flaws;
    size_t flaw_count;
    size_t counts[FLAW_KIND_COUNT];
};

/* Changes nothing, unless `repair`: then a damaged run or record is set aside, and any other
 * damaged file removed, as its next use would do. */
int verify_inventory(struct verification *out, struct arena *arena, const struct home *home,
                     const struct inventory *inventory, bool repair, struct error *err);

/* Checks the folders in which lib/repo keeps what it may not write into the user's repository. */

/* `path` is <home>/repos/<id>/objects or lfs; any other folder passes. ERR_DAMAGED when git cannot
 * unpack an object, or an LFS file does not have the digest that it is named for. */
int objects_check(const char *path, struct error *err);

#endif
