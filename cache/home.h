/* Where things are kept, and which machine this is. */
#ifndef CACHE_HOME_H
#define CACHE_HOME_H

#include "base/arena.h"

/* Absolute paths. None need exist yet. */
struct home {
    const char *dir;
    const char *worktrees; /* the pool's root */
};

/* $SWEEPDIFF_HOME, else $PERF_COMPARE_HOME, else sweepdiff in the user's cache folder. */
int home_find(struct home *out, struct arena *arena, struct error *err);

struct host {
    const char *name;     /* $SWEEPDIFF_HOST, else the host name */
    const char *hardware; /* processor, usable cores and memory, in words */
};

struct host host_identify(struct arena *arena);

#endif
