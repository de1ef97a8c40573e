/* The jobs of one invocation: submitting them, watching them, and a second try. For slurm.c alone.
 */
#ifndef MEASURE_SLURM_BATCH_H
#define MEASURE_SLURM_BATCH_H

#include "measure/slurm/files.h"
#include "measure/slurm/queue.h"

/* Start from {.queue, .dir}. */
struct slurm_batch {
    struct slurm_queue queue;
    const char *dir;  /* of the orders, logs and outcomes */
    size_t submitted; /* orders written */
    size_t accepted;  /* jobs that Slurm took */
    bool keep_files;  /* a job was lost, and an error names its log */
};

/* As slurm_run, for one task or more, which it puts in another order. */
int slurm_batch_run(struct slurm_batch *batch, struct slurm_task *tasks, size_t total,
                    struct error *err);

#endif
