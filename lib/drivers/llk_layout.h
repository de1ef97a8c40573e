/* Where a commit keeps Tenstorrent's LLK harness and its test modules. */
#ifndef DRIVERS_LLK_LAYOUT_H
#define DRIVERS_LLK_LAYOUT_H

#include "repo/repo.h"

/* From the harness's root, which is called <llk> below. */
#define LLK_MODULES "tests/python_tests"

struct llk_layout {
    const char *root;   /* <llk> as a prefix: "tt_metal/tt-llk/" in tt-metal, "" in tt-llk */
    const char *module; /* from LLK_MODULES: "perf_matmul.py" or "quasar/perf_pack_quasar.py" */
};

/* Appends the names of the perf_* modules; none when the commit holds no harness. */
int llk_layout_list(struct strlist *out, struct arena *arena, struct repo *repo, const char *commit,
                    struct error *err);

/* The place of the module `test` in the last of `commits` that has it. */
int llk_layout_find(struct llk_layout *out, struct arena *arena, struct repo *repo,
                    const struct strlist *commits, const char *test, struct error *err);

#endif
