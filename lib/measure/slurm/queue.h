/* Slurm's own programs, for batch.c. All jobs of one invocation bear one name, so that a job
 * can be cancelled even if Ctrl-C came before sbatch gave its id. */
#ifndef MEASURE_SLURM_QUEUE_H
#define MEASURE_SLURM_QUEUE_H

#include "measure/slurm/slurm.h"

struct slurm_queue {
    const struct slurm_options *options;
    struct workspace *workspace;
    const char *name;
    struct strlist clusters; /* those that took a job; "" is the default one */
    struct strlist notes;    /* for the reports */
    unsigned vain_tries;     /* refusals in a row by a quota that no job of the user's fills */
};

/* Has this program run `order` in our working directory, on a node that is not `avoided`, which may
 * be NULL. The id is as sbatch gives it, "<number>[;<cluster>]". It is NULL when a quota of
 * submitted jobs is full for now. */
int slurm_queue_submit(const char **id, struct arena *arena, struct slurm_queue *queue,
                       const char *order, const char *log, const char *avoided, struct error *err);

/* Appends the ids of the jobs that have not ended. `reason` is why one waits, or NULL. */
int slurm_queue_list(struct strlist *ids, const char **reason, struct arena *arena,
                     const struct slurm_queue *queue, struct error *err);

/* Tells the observer, and adds to `notes`, if our jobs are in a partition that overrules their
 * request for a whole node. */
void slurm_queue_note_sharing(struct slurm_queue *queue);

/* Works after Ctrl-C too. The observer hears of a failure. */
void slurm_queue_cancel(const struct slurm_queue *queue);

#endif
