/* Comparisons made on a Slurm cluster. A job takes some pairs of commits and measures both sides of
 * each on one node; the records come back through the shared home folder, and are judged here.
 *
 * A job that a full quota refuses is submitted when there is room.
 * What a lost job left undone is submitted once more, and then fails with ERR_IO. A failed build or
 * run is tried once on another node, if Slurm takes that job. No job outlives a failure of `run`,
 * or Ctrl-C. Closing removes the jobs' files, unless one was lost. */
#ifndef MEASURE_SLURM_SLURM_H
#define MEASURE_SLURM_SLURM_H

#include "measure/executor.h"

struct slurm_options {
    const char *partition; /* these three go to sbatch unless NULL */
    const char *constraint;
    const char *gres;
    size_t max_jobs; /* that one `run` submits, retries aside */
    bool refresh;    /* no earlier invocation's outcome is used */
    /* With these a worker opens the same experiments: the command's name and its arguments, and the
     * commits in which tests were looked for. */
    struct strlist command_line;
    struct strlist commits;
};

/* Starts nothing, and lives in the workspace's arena. */
struct executor *slurm_open(struct workspace *workspace, const struct slurm_options *options);

#endif
