/* What a running command's processes are doing, by samples of /proc. The kernel's own accounts
 * would not do: they are kept for each thread, and go with it. */
#ifndef DRIVERS_COMMAND_METERS_ACTIVITY_H
#define DRIVERS_COMMAND_METERS_ACTIVITY_H

#include <sys/types.h>

#include "base/dictionary.h"

/* What the samples of one run came to. All are seconds of CPU time but the first. */
struct activity_summary {
    double blocked_seconds; /* in which no thread ran or waited for a processor */
    double cpu_seconds;     /* that the samples saw */
    double span_seconds;    /* what those would take with all processors, and no other load */
    double busiest_seconds; /* of one process, at most */
    double helper_seconds;  /* of that process's threads other than the first, at least */
    bool was_starved;       /* samples came so late that a sleep may have been missed */
};

struct member {
    pid_t pid;
    double cpu_seconds;
};

/* Start from {0}. */
struct activity {
    pid_t root; /* an ancestor of all the processes; 0 until there is one */
    struct activity_summary summary;

    size_t file_surveys;
    struct dictionary written; /* the files that one of those found open for overwriting */
    size_t *sightings;         /* for each of them, how many did */

    struct arena arena;
    struct arena listing_arena;
    struct strlist listing; /* of /proc, when it was last read */
    struct member *members; /* the command's processes that may still be alive */
    size_t member_count;
    size_t processors;
    size_t at_work;        /* the threads that the last survey to find any found at work */
    double longest_thread; /* the most CPU time that one of such threads had */
    size_t busy_processes; /* those that the last survey to find any found to have worked */
    char working[64];      /* the stat file of the thread that was last found at work */
    double started_at;
    double sampled_at;
    double surveyed_at;
    double files_surveyed_at;
    double late_seconds;   /* between samples that were too far apart to tell */
    double unseen_seconds; /* in which the busiest process may have worked on */
    bool saw_busiest;      /* the last survey did */
    bool was_blocked;
};

#define ACTIVITY_PERIOD_SECONDS 0.002

/* Call before the command starts. */
void activity_start(struct activity *activity);

/* Call at about that period, from one thread. */
void activity_sample(struct activity *activity);
/* Call once the command is over. */
struct activity_summary activity_finish(struct activity *activity);
void activity_free(struct activity *activity);

/* A file that both kept open for overwriting for much of the time, or NULL. */
const char *activity_shared_file(const struct activity *a, const struct activity *b);

#endif
