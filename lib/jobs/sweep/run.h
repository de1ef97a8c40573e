/* One run of the working tree. It is built and run from a snapshot in a pooled worktree, so that
 * nothing a driver does can reach the checkout, and later edits cannot reach the run. */
#ifndef JOBS_SWEEP_RUN_H
#define JOBS_SWEEP_RUN_H

#include "jobs/sweep/perf_data.h"
#include "measure/experiment.h"

struct sweep_run {
    struct experiment *experiment;
    const char *command;  /* as it was typed */
    const char *head;     /* NULL before the first commit */
    struct strlist edits; /* the test's inputs that differ from it */
    const char *snapshot; /* the commit that is measured: HEAD itself when there are none */
    struct digest inputs;
    bool narrowed;

    struct run result;
    struct case_counts census;
    struct table *raw_counters; /* NULL unless they were asked for, and so is their report */
    const char *counters_report;
    const char *report; /* the raw CSV, once it is published */
    const char *per_tile_report;
    const char *provenance;
};

/* Appends a commit in which to look for tests: HEAD, with the working tree's definitions of them.
 */
int sweep_run_definitions(struct strlist *commits, struct workspace *workspace, struct error *err);

/* Takes the snapshot. Call sweep_run_free whatever this returns. */
int sweep_run_plan(struct sweep_run *out, struct experiment *experiment, const char *command,
                   struct error *err);

/* The producer phase, then the consumer phase under the device lock. */
int sweep_run_measure(struct sweep_run *run, struct error *err);

/* When the folder refuses the reports, they are left in the home folder and the error says so. */
int sweep_run_publish(struct sweep_run *run, struct perf_data *data, struct error *err);

void sweep_run_free(struct sweep_run *run);

#endif
