/* The files that one command touched, with all the processes that it started. */
#ifndef OBSERVE_FOOTPRINT_H
#define OBSERVE_FOOTPRINT_H

#include "base/dictionary.h"
#include "base/process.h"
#include "observe/journal.h"

struct touch {
    const char *path; /* absolute, and through no link */
    enum found found; /* at first */
    unsigned actions; /* a bit for each */
    bool born;        /* the command made it, and read nothing that was there before */
    bool sought;      /* it was looked at before any writing */
};

/* Start from {.arena}. /proc, /sys and devices such as /dev/null are left out. */
struct footprint {
    struct arena *arena;
    struct touch *touches; /* in the order of their first use */
    size_t count;
    struct dictionary paths;
    const char *doubt;     /* why it may be incomplete, as in "it `doubt`"; or NULL */
    const char *disturbed; /* likewise, why the command must be run again untraced */
    const char *refused;   /* why the command ran untraced, or NULL */
    bool alters_kernel;    /* by a module, a setting or a device, which outlasts the command */
    bool succeeded;
    bool overran; /* it reached its timeout, or flooded */
    struct timespec start;
    int journal;
};

/* Call around the process_run of `process`, which is then traced. */
void footprint_begin(struct footprint *footprint, struct process *process);
void footprint_end(struct footprint *footprint, const struct process_result *result);

/* NULL when the path was not touched. */
const struct touch *footprint_find(const struct footprint *footprint, const char *path);
/* Whether the command wrote the whole file, or moved a folder that holds it into place. */
bool footprint_made(const struct footprint *footprint, const char *path);
/* Whether anyone has changed the file since the command started. */
bool footprint_is_newer(const struct footprint *footprint, const char *path);

/* These take NULL too. */
static inline bool touch_has(const struct touch *touch, enum journal_action action)
{
    return touch && touch->actions >> action & 1;
}

static inline bool touch_reads(const struct touch *touch)
{
    return touch_has(touch, ACTION_READ) || touch_has(touch, ACTION_LOAD) ||
           touch_has(touch, ACTION_TAKE);
}

static inline bool touch_looks(const struct touch *touch)
{
    return touch && touch->actions & ((1U << ACTION_AMEND) - 1);
}

static inline bool touch_writes(const struct touch *touch)
{
    return touch && touch->actions >> ACTION_AMEND;
}

#endif
