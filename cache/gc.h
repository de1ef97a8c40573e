/* Freeing space. It removes only what an inventory lists, and never a lock file. */
#ifndef CACHE_GC_H
#define CACHE_GC_H

#include "cache/census.h"

struct gc_request {
    bool dry_run;
    bool reports;
    /* NULL keeps every run. A record goes with any run that it names, and its confirming runs with
     * it. Since another process may be judging them, this waits until the home folder is unused. */
    const struct run_filter *runs;
    const struct observer *observer;
};

struct gc_result {
    struct tally removed[ITEM_KIND_COUNT];
    struct tally in_use[ITEM_KIND_COUNT]; /* left because another process may need it */
    struct strlist notes;
    size_t failures; /* each has a note; the rest was still removed */
};

int gc_collect(struct gc_result *out, struct arena *arena, const struct home *home,
               const struct gc_request *request, struct error *err);

#endif
