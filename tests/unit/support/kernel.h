/* Builds and measures kernels through the model driver, without a repository. */
#ifndef SUPPORT_KERNEL_H
#define SUPPORT_KERNEL_H

#include "drivers/model/model.h"

enum { KERNEL_SWEEPS = 4, KERNEL_ARCHS = 3 };

/* The bundled sweeps, and the chips that they run on. */
extern const char *const kernel_sweeps[KERNEL_SWEEPS];
extern const char *const kernel_archs[KERNEL_ARCHS];

/* A worktree with one model test. All benches start with one `home`, so that a kernel is compiled
 * once: $SWEEPDIFF_TEST_BUILDS, through which test programs share it too, or else a new folder. */
struct kernel_bench {
    struct settings test;
    const char *tree;
    const char *home;
    struct job job;
    struct driver_side side;
};

/* The test "perf_x", in a new tree. `source` may leave out its #include. */
struct kernel_bench *kernel_bench_new(const char *sweep_yml, const char *source);
/* A copy of the bundled sweeps, set to measure `test`. */
struct kernel_bench *kernel_bench_bundled(const char *test);

/* A kernel whose entry points run these statements inside TILE_LOOP, after `globals`. */
const char *kernel_source(const char *globals, const char *unpack, const char *math,
                          const char *pack);

int kernel_bench_plan(struct kernel_bench *bench);
/* Plans and builds. Call driver_model.leave afterwards. Errors go to test_error. */
int kernel_bench_build(struct kernel_bench *bench);
/* Plans, builds, runs and leaves. The table lives until the test program ends. */
int kernel_bench_run(struct table **out, struct kernel_bench *bench);
/* As above, and must succeed. */
struct table *kernel_bench_table(struct kernel_bench *bench);

/* The value in the one row that has `marker` and every "column=cell" of `where`, a list with
 * commas. -1 when it is absent. */
double kernel_value(const struct table *table, const char *marker, const char *metric,
                    const char *where);

/* Every cell and value, for comparing two tables. */
const char *kernel_table_text(const struct table *table);

#endif
