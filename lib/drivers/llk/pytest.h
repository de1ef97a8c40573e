/* The two pytest phases of the LLK harness: the producer compiles every kernel of a module, and the
 * consumer runs them on the card. */
#ifndef DRIVERS_LLK_PYTEST_H
#define DRIVERS_LLK_PYTEST_H

#include "drivers/llk/layout.h"

/* The module that llk_plugin.py becomes. */
#define LLK_PLUGIN "sweepdiff_llk"

#define LLK_DESELECTED_HINT \
    "check -k, and that the tests carry the perf marker; SFPU sweeps need '-- --mode perf'"

/* The commands, less whatever names a worktree. */
struct llk_pytest {
    struct llk_layout layout;
    struct strlist producer;
    struct strlist consumer;
    struct strlist env;
};

/* When a build ran, in seconds since 1970. */
struct llk_span {
    double start;
    double end;
};

/* Refuses arguments that would spoil a sweep, and fills the recipe's variant. */
int llk_pytest_plan(struct llk_pytest *out, struct job *job, const struct llk_layout *layout,
                    const struct strlist *commits, struct error *err);

/* The folder that the side's kernels are meant to be built in. */
const char *llk_pytest_build_folder(const struct driver_side *side);

/* ERR_BUILD when pytest fails. */
int llk_pytest_produce(const struct llk_pytest *pytest, const struct job *job,
                       struct driver_side *side, struct error *err);

/* ERR_RUN when pytest fails; `hung` then tells whether the card did. Unless `built` is NULL, a test
 * fails when it opens a kernel that was written at any other time. */
int llk_pytest_consume(bool *hung, const struct llk_pytest *pytest, const struct job *job,
                       struct driver_side *side, const struct llk_span *built, struct error *err);

#endif
