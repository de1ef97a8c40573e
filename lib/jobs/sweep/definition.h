/* A model test's sweep.yml as the working tree has it, for holding a report against. */
#ifndef JOBS_SWEEP_DEFINITION_H
#define JOBS_SWEEP_DEFINITION_H

#include "config/sweep/sweep.h"
#include "results/table.h"

#define DEFINITION_FILE "sweep.yml"

/* The top of the checkout that holds `path`, or NULL. */
const char *definition_checkout(struct arena *arena, const char *path);
/* The test's file, from there. */
const char *definition_file(struct arena *arena, const char *test);

/* Messages call the file `name`. */
int definition_read(struct sweep *out, struct arena *arena, const char *path, const char *name,
                    struct error *err);
/* That of the test `name` in the working directory's checkout, else the file of that path. */
int definition_find(struct sweep *out, struct arena *arena, const char *name, struct error *err);

/* A new table with a row for each selected variant, and columns for the axes and loop_factor. */
struct table *definition_variants(const struct sweep *sweep, struct arena *arena);

/* A CSV does not say which chip it is from, and a sweep may leave variants out on some. */
const char *definition_likeliest_arch(struct arena *arena, const struct sweep *sweep,
                                      const struct table *report);
/* Whether the report has an axis that the sweep does not. */
bool definition_lacks_axis(const struct sweep *sweep, const struct table *report);

/* Values of one axis, or tuples of tied ones, that are checked but never timed. */
struct untimed {
    const char *axes; /* "a", or "a, b" */
    struct strlist values;
    bool is_unswept; /* the timed test has no such parameter */
};

struct audit {
    const char *file;
    const char *arch;       /* NULL for any */
    const char *functional; /* the file that checks the values; NULL when `file` does */
    struct untimed *items;
    size_t count;
};

/* `name` is as for definition_find. */
int definition_audit(struct audit *out, struct arena *arena, const char *name, const char *arch,
                     struct error *err);

#endif
