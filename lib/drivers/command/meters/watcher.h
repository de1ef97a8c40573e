/* Samples the activity of one run or two from a process of its own. The scheduler may share time by
 * session, and sweepdiff's can be crowded while each run has one to itself. */
#ifndef DRIVERS_COMMAND_METERS_WATCHER_H
#define DRIVERS_COMMAND_METERS_WATCHER_H

#include <limits.h>
#include <stdatomic.h>

#include "drivers/command/meters/activity.h"
#include "results/pairing/pairing.h"

struct watched_run {
    _Atomic pid_t root;  /* for a process's `ancestor` */
    atomic_bool is_over; /* the caller's to set */
    struct activity_summary summary;
};

/* Both processes have it in their memory. */
struct watcher {
    struct watched_run runs[SIDE_COUNT];
    char shared_file[PATH_MAX]; /* as activity_shared_file says, or "" */
    size_t count;               /* of `runs` */
    pid_t parent;
    pid_t pid;
};

/* The watcher is this program, executed anew. So main calls this first, and it does not return in a
 * watcher. */
void watcher_enter(char **argv);

/* Call before the commands start. */
int watcher_start(struct watcher **out, size_t runs, struct error *err);

/* Call once all runs are over. The results can then be read. */
int watcher_finish(struct watcher *watcher, struct error *err);
void watcher_free(struct watcher *watcher);

#endif
