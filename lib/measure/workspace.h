/* What every job that measures commits works in: the user's repository, the cache and the store. */
#ifndef MEASURE_WORKSPACE_H
#define MEASURE_WORKSPACE_H

#include "cache/store.h"
#include "config/config.h"
#include "repo/repo.h"

struct workspace {
    struct arena arena;
    struct home home;
    struct store store;
    struct repo *repo;
    const struct observer *observer;
};

/* Opens the repository that holds `dir`. Call workspace_close whatever it returns. */
int workspace_open(struct workspace *out, const char *dir, const struct observer *observer,
                   struct error *err);
void workspace_close(struct workspace *workspace);

/* Keeps the reports in `dir` from counting as edits, unless `commit` has files of its own there. */
int workspace_overlook(struct workspace *workspace, const char *dir, const char *commit,
                       struct error *err);

struct config_choice {
    const char *file; /* --config */
    const char *ref;  /* --config-from */
};

/* With no choice, the file at the top of the working tree if there is one, or HEAD's in a bare
 * repository. */
int workspace_read_config(struct config *out, struct workspace *workspace,
                          struct config_choice choice, struct error *err);

/* Whether .sweepdiff.yml has the test at `to`, but not at `from`. */
bool workspace_adds_test(struct workspace *workspace, const char *from, const char *to,
                         const char *name);

/* Whether .sweepdiff.yml differs between two commits. */
int workspace_config_differs(bool *out, struct workspace *workspace, const char *a, const char *b,
                             struct error *err);

#endif
