/* The commits that a bisection walks, reduced to those that change the test's inputs. */
#ifndef JOBS_BISECT_ROUTE_H
#define JOBS_BISECT_ROUTE_H

#include "measure/experiment.h"
#include "results/keys.h"

/* One state of the test's inputs, shared by every commit that has it. */
struct version {
    struct commit commit; /* the one commit at which it is built and run */
    const char *trouble;  /* why it is of no use, for some points or all; else NULL */
    const char *log;      /* that tells more, or NULL */
    bool unusable;        /* it is not tried again */
    bool stepped_over;
    double *medians; /* of each point searched on, or NULL until it is measured */
};

/* Start from {.experiment, .arena}. */
struct versions {
    struct experiment *experiment;
    struct arena *arena;
    struct key_set inputs;
    struct version **items;
    size_t count;
};

/* The first commit that is seen with some inputs stands for all that have them. */
int versions_find(struct version **out, struct versions *versions, struct commit commit,
                  struct error *err);
/* A version that has been measured and that `version` is known to build and run like; else itself.
 */
struct version *versions_stand_in(struct versions *versions, struct version *version);
void versions_free(struct versions *versions);

struct stop {
    struct commit commit;
    const char *parent; /* its parent on the route; NULL at the start */
    struct version *version;
};

struct route {
    struct stop *stops; /* oldest first; no two neighbours have one version */
    size_t count;
    size_t commits; /* after the start, whether they change the inputs or not */
};

/* From `from` to its descendant `to`, by first parents wherever those lead back to `from`. */
int route_between(struct route *out, struct versions *versions, const char *from, const char *to,
                  struct error *err);
/* The branch that ends in `tip`, from where it left the history of `trunk`. It is empty when
 * `trunk` holds `tip`. */
int route_of_branch(struct route *out, struct versions *versions, const char *trunk,
                    const char *tip, struct error *err);

#endif
