/* Comparisons made on a Slurm cluster. A job takes some pairs of commits and measures both sides of
 * each on its own node; the records come back through the shared home folder, and are judged here.
 *
 * Plan the comparisons, slurm_add each, slurm_run, then slurm_collect each. */
#ifndef MEASURE_SLURM_SLURM_H
#define MEASURE_SLURM_SLURM_H

#include "measure/comparison.h"

struct slurm_options {
    const char *partition; /* these three go to sbatch unless NULL */
    const char *constraint;
    const char *gres;
    size_t max_jobs; /* that one slurm_run submits, retries aside */
    bool refresh;    /* no earlier invocation's outcome is used */
    /* With these a worker opens the same experiments: the command's name and its arguments, and the
     * commits in which tests were looked for. */
    struct strlist command_line;
    struct strlist commits;
};

struct slurm;

/* Starts nothing, and lives in the workspace's arena. */
struct slurm *slurm_open(struct workspace *workspace, const struct slurm_options *options);
/* Removes the jobs' files, unless one was lost. `slurm` may be NULL. */
void slurm_close(struct slurm *slurm);

/* Replaces the comparison's runs with those that a node has made for it. If there are none, and it
 * has not failed in this invocation, it waits for slurm_run. */
int slurm_add(struct slurm *slurm, struct comparison *comparison, struct error *err);
size_t slurm_waiting(const struct slurm *slurm);

/* Returns when each waiting pair has an outcome. What a lost job left undone is submitted once
 * more, and then fails with ERR_IO. A failed build or run is tried once on another node, if Slurm
 * takes that job. No job outlives a failure of this call, or Ctrl-C. */
int slurm_run(struct slurm *slurm, struct error *err);

/* 0, or how the comparison failed in this invocation, with its `failed` set. */
int slurm_failure(struct slurm *slurm, struct comparison *comparison, struct error *err);

/* As comparison_measure, but it only judges. */
int slurm_collect(struct slurm *slurm, struct comparison *comparison, struct error *err);

#endif
