/* A meter is one way of measuring a command: it starts the command in its own manner, and makes
 * metrics of how that went. meters.c lists them. docs/guide/meters.md says what each can see. */
#ifndef DRIVERS_COMMAND_METERS_METER_H
#define DRIVERS_COMMAND_METERS_METER_H

#include "base/process.h"
#include "drivers/driver.h"

/* One execution of one side's command under one meter. */
struct meter_run {
    const struct meter *meter;
    const struct job *job;
    struct driver_side *side;
    const struct table *only; /* as for a driver's run; only `time` alone passes it on */
    const struct table *open; /* the same under any meter, for a harness's filter */
    /* The driver's part. It calls the meter's `wrap`, and leaves `result`, `printed` and `table`,
     * which has the harness's results or no rows. Two may be called at once, from two threads. */
    int (*execute)(struct meter_run *run, struct error *err);

    struct process_result result;
    struct buffer printed; /* what the table was read from */
    struct table *table;
    double iterations;       /* as iterations_checksum says, in a full run with own figures */
    double benchmarks_share; /* of its time, where that is known and it is timed as a whole */
    bool is_filtered;        /* it was not the whole command, so that has no figures */
    void *planned;           /* what the meter's `plan` left, for all runs of the job */
    void *state;             /* the meter's own, for this run */
};

struct meter {
    const char *name;
    bool exact;               /* it counts, so equal inputs should give equal numbers on any day */
    bool at_once;             /* its `measure` wants both sides */
    const char *failure_hint; /* for a command that fails under it; may be NULL */

    /* Refuses a machine on which it cannot work, and adds to the recipe's variant. May be NULL. */
    int (*plan)(void **planned, struct job *job, struct error *err);
    /* Changes the process that is about to be started. */
    int (*wrap)(struct process *process, struct meter_run *run, struct error *err);
    /* Executes one run or two. NULL to have them executed one after the other. */
    int (*measure)(struct meter_run *runs, size_t count, struct error *err);
    /* Leaves the meter's metrics in the table of a run that was executed. */
    int (*collect)(struct meter_run *run, struct error *err);
};

extern const struct meter meter_instructions;
extern const struct meter meter_time;
extern const struct meter meter_cpu;

/* Whether the command's output is read, which under `time` it need not be. */
static inline bool meter_reads_harness(const struct settings *test)
{
    return !test->time || test->read.parse || test->read.jq || test->read.metrics.count;
}

bool meter_is_chosen(const struct meter *meter, const struct settings *test);

/* Whether all the metrics that the test names are the meters' own, so that it needs no harness. */
bool meter_names_only_own(const struct settings *test);

/* Throws away what `execute` left. */
void meter_discard(struct meter_run *run);

/* Sets a metric in the row that stands for the whole command, and adds that row if need be. */
void meter_put(struct meter_run *run, struct metric metric, double number);

#endif
