/* Where things are kept, and which machine this is. */
#ifndef CACHE_HOME_H
#define CACHE_HOME_H

#include "base/arena.h"
#include "base/digest.h"
#include "cache/lock.h"

/* Absolute paths. None need exist yet. */
struct home {
    const char *dir;
    const char *worktrees; /* the pool's root */
    const char *lock_path; /* shared by every process that works here; cache/gc.h takes it alone */
    struct lock use;
};

/* $SWEEPDIFF_HOME, else $PERF_COMPARE_HOME, else sweepdiff in the user's cache folder. */
int home_find(struct home *out, struct arena *arena, struct error *err);

/* Keeps `cache gc` from what this process may use, until home_leave. It waits for a gc that is at
 * work. Without `create` it writes nothing, and so does nothing in a new home folder. One that
 * cannot be locked, as when it is read-only, is used all the same. */
void home_enter(struct home *home, bool create, const struct observer *observer);
void home_leave(struct home *home);

struct host {
    const char *name;     /* $SWEEPDIFF_HOST, else the host name */
    const char *hardware; /* processor, usable cores and memory, in words */
};

struct host host_identify(struct arena *arena);
/* Names the host's folder of runs. */
struct digest host_digest(struct host host);
/* Tells apart machines that have one name and hardware, as those made from one image do. It is a
 * digest of the kernel's boot id and the CI runner's name, or random without a boot id. */
const char *host_machine(struct arena *arena);
/* Whether this is a CI job, whose home folder may have been restored from another runner's. */
bool host_is_ci_job(void);
/* In words: the processor's model, the processors that we may use, and our quota of their time. */
const char *host_conditions(struct arena *arena);
/* The first processor's values for `keys`, which end with NULL, in /proc/cpuinfo. */
const char *host_processor_facts(struct arena *arena, const char *const *keys);

#endif
