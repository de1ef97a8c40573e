/* Everything that sweepdiff has put in the home folder and the pool, found by its exact place and
 * name. Those folders may hold other things too; these are never entered or listed, and neither is
 * a link. */
#ifndef CACHE_INVENTORY_H
#define CACHE_INVENTORY_H

#include <stdint.h>

#include "base/strlist.h"
#include "cache/home.h"

enum item_kind {
    ITEM_RUN,
    ITEM_CONFIRMING_RUN,
    ITEM_RUN_ASIDE,
    ITEM_RECORD,
    ITEM_RECORD_ASIDE,
    ITEM_EXPLANATION,
    ITEM_OBSERVATION,
    ITEM_TOOLCHAIN_LIST,
    ITEM_NIGHT,
    ITEM_UNPUBLISHED,
    ITEM_REPORT,
    ITEM_WORKTREE,
    ITEM_OBJECTS,
    ITEM_BUILD,
    ITEM_LOG,
    ITEM_SLURM_BATCH,
    ITEM_SLURM_PAIR,
    ITEM_TOOLCHAIN,
    ITEM_SHARED_OUTPUT,
    ITEM_TEMPORARY,
    ITEM_KIND_COUNT
};

struct item_kind_info {
    const char *name;   /* in JSON */
    const char *words;  /* for people, in the plural */
    const char *folder; /* at the top of the home folder; "" for any */
};

const struct item_kind_info *item_kind_info(enum item_kind kind);

/* A file, or a folder that is ours as a whole. */
struct item {
    enum item_kind kind;
    const char *path;
    uint64_t bytes;  /* of disk */
    double modified; /* in seconds since 1970 */
    bool leased;     /* a worktree that some process holds */
};

struct inventory {
    struct item *items; /* those of one folder are together, in the order of their names */
    size_t count;
    struct strlist notes; /* on links and folders that were passed over */
    bool incomplete;      /* some folder could not be read */
};

/* Changes nothing. A folder that does not exist is empty. */
int inventory_take(struct inventory *out, struct arena *arena, const struct home *home,
                   struct error *err);
/* The part of it that is in the home folder, and the part that is in the pool. */
int inventory_add_home(struct inventory *inventory, struct arena *arena, const struct home *home,
                       struct error *err);
int inventory_add_pool(struct inventory *inventory, struct arena *arena, const struct home *home,
                       struct error *err);

struct tally {
    size_t count;
    uint64_t bytes;
};

void tally_add(struct tally *tally, const struct item *item);

#endif
