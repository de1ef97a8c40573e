/* A job's work on its node. */
#ifndef MEASURE_SLURM_WORKER_H
#define MEASURE_SLURM_WORKER_H

#include "measure/slurm/files.h"

/* Gives the workspace the node's name, and a new folder on the node for its worktrees. The caller
 * removes `*scratch`. */
int slurm_worker_move_in(const char **scratch, struct workspace *workspace, struct error *err);

/* Measures one pair and leaves its outcome, also where a commit is at fault. A failure of this call
 * is the node's, and leaves none. */
int slurm_worker_do(const struct slurm_order *order, const struct slurm_task *task,
                    struct experiment *experiment, double refresh_since, struct error *err);

#endif
