/* Where a commit keeps Tenstorrent's LLK harness, and which files a build of it reads. */
#ifndef DRIVERS_LLK_LAYOUT_H
#define DRIVERS_LLK_LAYOUT_H

#include "drivers/driver.h"

#define LLK_IN_METAL "tt_metal/tt-llk"

/* From the harness's root, which is called <llk> below. */
#define LLK_MODULES "tests/python_tests"
#define LLK_HEADERS "tests/hw_specific"
#define LLK_SETUP_SCRIPT "tests/setup_testing_env.sh"

struct llk_layout {
    const char *root;   /* <llk> as a prefix: "tt_metal/tt-llk/" in tt-metal, "" in tt-llk */
    const char *module; /* from LLK_MODULES: "perf_matmul.py" or "quasar/perf_pack_quasar.py" */
};

/* Appends the names of the perf_* modules; none when the commit holds no harness. */
int llk_layout_list(struct strlist *out, struct arena *arena, struct repo *repo, const char *commit,
                    struct error *err);

/* The place of the job's test in the last of `commits` that has it. */
int llk_layout_find(struct llk_layout *out, const struct job *job, const struct strlist *commits,
                    struct error *err);

/* Fills the recipe's definition, inputs, optional paths and overlay. Needs its arch. */
int llk_layout_plan(struct job *job, const struct llk_layout *layout, const struct strlist *commits,
                    struct error *err);

/* Whether the file at `path` from <llk> exists in `commit` and holds `text`. */
int llk_layout_mentions(bool *out, struct repo *repo, const char *commit, const char *root,
                        const char *path, const char *text, struct error *err);

#endif
