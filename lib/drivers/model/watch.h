/* Shows the model's state while a sweep runs, and changes none of its numbers. */
#ifndef DRIVERS_MODEL_WATCH_H
#define DRIVERS_MODEL_WATCH_H

#include "device/counters/tracks.h"
#include "device/watch.h"
#include "drivers/driver.h"

struct model_view {
    const char *point; /* the run type and the variant */
    cycle_t cycle;
    struct core_view cores[MAX_CORES];
    unsigned core_count;
    const struct tracks *hardware; /* its last sample is of this cycle */
};

/* A watched sweep runs on the caller's thread alone. */
struct model_watcher {
    /* A look at each run every so many cycles and at its end; 0 for a few looks a second. */
    cycle_t every;
    void (*show)(void *context, const struct model_view *view);
    void *context;
    double shown_at; /* starts at 0 */
};

/* Call it after the driver's plan. `watcher` must outlive the job's runs. */
void model_watch_plan(struct job *job, struct model_watcher *watcher);

/* As machine_run, for a job that is watched. */
int model_watch_run(struct machine *machine, const struct machine_limits *limits,
                    const struct job *job, const char *point, struct error *err);

#endif
