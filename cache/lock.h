/* Locks between processes. They are flocks, so they die with their holder and never go stale.
 * A lock file is never removed: another process may be waiting on it. */
#ifndef CACHE_LOCK_H
#define CACHE_LOCK_H

#include <stdbool.h>

#include "base/observer.h"

/* {0} is a lock that is not held. */
struct lock {
    bool held;
    int fd;
};

/* Takes the lock at `path` if it is free; `out->held` tells. Makes the file and its folders. */
int lock_try(struct lock *out, const char *path, struct error *err);

/* Waits for the lock, telling `observer` that it waits for `what` and who holds it, but not twice
 * in a row. Ctrl-C ends the wait. */
int lock_wait(struct lock *out, const char *path, const char *what, const struct observer *observer,
              struct error *err);

/* As lock_wait, but any number may hold it this way at once. */
int lock_wait_shared(struct lock *out, const char *path, const char *what,
                     const struct observer *observer, struct error *err);

void lock_release(struct lock *lock);

#endif
