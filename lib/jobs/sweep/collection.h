/* What pytest collects from an LLK module of the working tree. It runs on a snapshot in a pooled
 * worktree, so the checkout stays as it is. Each call gives ERR_NOT_FOUND when the checkout has no
 * LLK test of that name. */
#ifndef JOBS_SWEEP_COLLECTION_H
#define JOBS_SWEEP_COLLECTION_H

#include "base/observer.h"
#include "jobs/sweep/checks/validate.h"
#include "jobs/sweep/definition.h"

struct collection_request {
    const char *root; /* of the checkout */
    const char *test;
    const char *arch; /* NULL for the one that a sweep would choose */
    const struct observer *observer;
};

int collection_list(struct collection *out, struct arena *arena, struct collection_request request,
                    struct error *err);

/* Holds the module against its functional test, which is test_<x> for perf_<x> if that is NULL. */
int collection_audit(struct audit *out, struct arena *arena, struct collection_request request,
                     const char *functional, struct error *err);

#endif
