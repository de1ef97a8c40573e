/* What passes between a submitter and its workers. Below <home>/slurm/v1, in files of
 * cache/sealed.h:
 *
 *     batches/<id>/<job>.order, .log    what one job is to do, and its output
 *     batches/<id>/<pair>               how a pair came out in that invocation
 *     pairs/<pair>                      the same for later invocations, unless it failed
 *
 * <pair> is a digest of the comparison and of the nodes asked for, but of no host. */
#ifndef MEASURE_SLURM_FILES_H
#define MEASURE_SLURM_FILES_H

#include "measure/slurm/slurm.h"

struct slurm_task {
    struct digest pair;
    struct digest recipe; /* slurm_recipe, as the submitter saw it */
    enum trust trust;
    const char *test;
    const char *commits[SIDE_COUNT];
};

struct slurm_order {
    const char *batch; /* the invocation's folder */
    struct strlist command_line;
    struct strlist commits;
    struct slurm_task *tasks;
    size_t count;
};

int slurm_order_write(const struct slurm_order *order, const char *path, struct error *err);
int slurm_order_read(struct slurm_order *out, struct arena *arena, const char *path,
                     struct error *err);

struct slurm_outcome {
    int code;             /* 0, or the failure that `err` describes */
    enum side side;       /* the one at fault */
    struct digest record; /* the comparison's key on the node */
    size_t measured;
    bool same_code; /* then there is no record */
    char node[128];
    struct error err;
};

int slurm_outcome_write(const struct slurm_outcome *outcome, const char *path, struct error *err);
/* ERR_NOT_FOUND when there is none, or it is damaged. */
int slurm_outcome_read(struct slurm_outcome *out, const char *path, struct error *err);

const char *slurm_folder(struct arena *arena, const struct home *home, const char *name);

/* All that a planned comparison depends on and that must be the same on every node. A compiler's
 * version need not be, since both sides of a pair get the same one. */
struct digest slurm_recipe(const struct comparison *comparison);
/* The <pair> of its files. */
struct digest slurm_pair(const struct comparison *comparison, const struct slurm_options *options);

#endif
