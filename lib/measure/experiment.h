/* One test with everything resolved but the commits: its driver's recipe, its variant, and the two
 * worktrees in which it is built and run. */
#ifndef MEASURE_EXPERIMENT_H
#define MEASURE_EXPERIMENT_H

#include "cache/pool.h"
#include "config/split.h"
#include "measure/catalog.h"
#include "measure/observed/survey.h"

/* A leased worktree with a commit built in it. */
struct built_worktree {
    struct worktree *tree; /* NULL while there is none */
    struct driver_side driver_side;
    struct survey survey; /* its `known` is NULL unless the side was traced */
    struct arena arena;
};

struct experiment {
    struct workspace *workspace;
    struct settings settings;
    struct job job;
    struct digest variant; /* the recipe's, and what is common to all drivers */
    struct split split;
    const char *variant_label; /* "runtime" or "sol", and a short digest when narrowed */
    struct strlist overlay;
    struct digest overlay_digest;
    double max_age;
    struct digest work; /* the variant, but for how results are read where the driver tells */
    struct known known;
    bool traces;            /* its next builds are traced */
    bool cannot_trace;      /* that was tried, and a note has said why not */
    bool needs_fresh_dates; /* its build goes by the dates of files outside the worktree */
    struct built_worktree worktrees[SIDE_COUNT];
    bool swapped; /* the baseline is in the second worktree */
};

/* Lives in the workspace's arena. Checks out and runs nothing, but for the test's `fingerprint`. */
int experiment_open(struct experiment **out, struct workspace *workspace,
                    const struct catalog_entry *test, const struct strlist *commits,
                    struct error *err);

/* Its part that fits the numbers of runs to the recipe, where the settings leave them open. */
void experiment_set_runs(struct experiment *experiment);

/* The input digest at `commit`; ERR_NOT_FOUND when the test does not exist there. */
int experiment_inputs(struct inputs *out, struct arena *arena, const struct experiment *experiment,
                      const char *commit, struct error *err);

/* ERR_INPUT when a link in the test's paths leads out of them, to something that differs between
 * the two commits. No worktree would hold it, and the change would pass unmeasured. */
int experiment_check_links(const struct experiment *experiment, const char *from, const char *to,
                           struct error *err);

struct run_key experiment_key(const struct experiment *experiment, struct digest inputs);

#endif
