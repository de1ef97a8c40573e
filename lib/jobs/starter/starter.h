/* The bundled kernels, sweeps and configuration, written out for `init`, `new` and `demo`. */
#ifndef JOBS_STARTER_STARTER_H
#define JOBS_STARTER_STARTER_H

#include "drivers/driver.h"

/* The test that each demo's commit slows down. */
#define DEMO_TEST "perf_eltwise_binary"
#define DEMO_HOST_TEST "words"

enum demo { DEMO_MODEL, DEMO_HOST };

/* Paths from the root. */
struct starter_files {
    struct strlist written;
    struct strlist kept; /* these existed, and were left as they were */
};

int starter_write(struct starter_files *out, struct arena *arena, const char *root,
                  struct error *err);

/* Writes a configuration that defines `tests`. It is an error if there is one already. */
int starter_write_detected(struct starter_files *out, struct arena *arena, const char *root,
                           const struct found_tests *tests, struct error *err);

/* The names of the bundled sweeps, sorted. */
struct strlist starter_sweep_names(struct arena *arena);

/* A new sweep that starts as a copy of a bundled one. */
struct starter_sweep {
    const char *name;
    const char *origin;
};

int starter_check_sweep(const struct starter_sweep *sweep, struct arena *arena, struct error *err);
/* Writes a checked sweep and what the kernel library lacks, or nothing when a file of the sweep
 * exists. `kept` holds only those files of the library that differ from the bundled ones. */
int starter_write_sweep(struct starter_files *out, struct arena *arena, const char *root,
                        const struct starter_sweep *sweep, struct error *err);

/* A new repository in the temporary folder: the starter files or a small program on "main", and a
 * slowdown on the branch that is checked out. */
int starter_make_demo(const char **dir, struct arena *arena, enum demo demo, struct error *err);

#endif
