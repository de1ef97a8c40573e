/* Samples the activity of one run or two from a process of its own. The scheduler may share time by
 * session, and sweepdiff's can be crowded while each run has one to itself. */
#ifndef DRIVERS_COMMAND_METERS_WATCHER_H
#define DRIVERS_COMMAND_METERS_WATCHER_H

#include <limits.h>
#include <stdatomic.h>

#include "drivers/command/meters/activity.h"
#include "results/pairing/pairing.h"

struct watched_run {
    _Atomic pid_t root;  /* the caller's to set, as in struct activity */
    atomic_bool is_over; /* likewise */
    struct activity_summary summary;
};

/* Both processes have it in their memory. */
struct watcher {
    struct watched_run runs[SIDE_COUNT];
    char shared_file[PATH_MAX]; /* as activity_shared_file says, or "" */
    pid_t pid;
};

/* Call before the commands start, while no other thread is at work. */
int watcher_start(struct watcher **out, size_t runs, struct error *err);

/* Call once all runs are over. The results can then be read. */
int watcher_finish(struct watcher *watcher, struct error *err);
void watcher_free(struct watcher *watcher);

#endif
