/* What a running command's processes are doing, by samples of /proc. The kernel's own accounts
 * would not do: they are kept for each thread, and go with it. */
#ifndef DRIVERS_COMMAND_METERS_ACTIVITY_H
#define DRIVERS_COMMAND_METERS_ACTIVITY_H

#include <stdatomic.h>
#include <sys/types.h>

#include "base/dictionary.h"

/* Start from {0}. */
struct activity {
    _Atomic pid_t root; /* an ancestor of all the processes; 0 until there is one */

    double blocked_seconds;    /* in which no thread ran or waited for a processor */
    size_t surveys;            /* samples that looked at every thread, and found one at work */
    size_t parallel;           /* those that found several */
    struct dictionary written; /* the files that a survey found open for overwriting */
    size_t *sightings;         /* for each of those, how many did */

    struct arena arena;
    struct arena listing_arena;
    struct strlist listing; /* of /proc, when it was last read */
    struct strlist members; /* the command's processes that may still be alive */
    char working[64];       /* the stat file of the thread that was last found at work */
    double seconds;         /* from the first sample to the last */
    double late_seconds;    /* of those, between samples that were too far apart to tell */
    double sampled_at;
    double surveyed_at;
    bool was_blocked;
};

#define ACTIVITY_PERIOD_SECONDS 0.002

/* Call before the command starts. */
void activity_start(struct activity *activity);

/* Call at about that period, from one thread. */
void activity_sample(struct activity *activity);
void activity_free(struct activity *activity);

/* Whether samples came so late that a sleep may have been missed. */
bool activity_was_starved(const struct activity *activity);

/* Whether several threads were at work for much of the time. */
bool activity_is_parallel(const struct activity *activity);

/* A file that both kept open for overwriting for much of the time, or NULL. */
const char *activity_shared_file(const struct activity *a, const struct activity *b);

#endif
