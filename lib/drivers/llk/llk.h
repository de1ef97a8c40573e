/* The driver for Tenstorrent's LLK perf tests, in tt-metal or tt-llk, on a real card. */
#ifndef DRIVERS_LLK_LLK_H
#define DRIVERS_LLK_LLK_H

#include "drivers/driver.h"

extern const struct driver driver_llk;

/* What a module defines, by pytest's own account. That needs no card, and compiles nothing. */

/* Has the job's builds do nothing, so that a prepared side serves only the two calls below. */
void llk_plan_listing(struct job *job);

struct llk_listing {
    const char *file;
    size_t selected;
    size_t variants;     /* those of them that are not skipped */
    size_t distinct;     /* at least so many of those differ in their columns */
    struct strlist axes; /* the columns that its parameters become */
    struct strlist run_types;
};

int llk_list(struct llk_listing *out, struct arena *arena, const struct job *job,
             struct driver_side *side, struct error *err);

/* The values of one parameter of a functional test that the perf module never has. */
struct llk_gap {
    const char *axis;
    struct strlist values;
    bool is_swept; /* the perf module has that parameter, with other values */
};

struct llk_audit {
    const char *functional; /* its file */
    struct llk_gap *gaps;
    size_t count;
};

/* `functional` names a module; NULL means test_<x> for perf_<x>. */
int llk_audit(struct llk_audit *out, struct arena *arena, const struct job *job,
              struct driver_side *side, const char *functional, struct error *err);

#endif
