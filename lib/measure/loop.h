/* The one measuring loop: which side runs when, and for how long it goes on. */
#ifndef MEASURE_LOOP_H
#define MEASURE_LOOP_H

#include "measure/comparison.h"

/* What the loop asks of a machine and a store. measure/runs.c has the real ones; the benchmark of
 * error rates simulates them. */
struct runner {
    /* Makes ready each side that has fewer than `target` runs. */
    int (*prepare)(struct comparison *comparison, size_t target, struct error *err);
    /* Appends a run to the side's: a full one, or with `only` a confirming one. */
    int (*add_run)(struct comparison *comparison, enum side side, const struct table *only,
                   struct error *err);
    int (*save_record)(struct comparison *comparison, struct error *err);
    /* In place of add_run for a recipe that is `at_once`: gives each side its run number `pair`. */
    int (*add_pair)(struct comparison *comparison, size_t pair, enum side first,
                    const struct table *const only[SIDE_COUNT], struct error *err);
    /* Tried first for a confirming pair that neither side has begun. It may make that pair and some
     * after it from just the cases of the `open` points, or none. May be NULL. */
    int (*add_narrowed)(struct comparison *comparison, size_t pair, const struct focus *open,
                        const struct table *const only[SIDE_COUNT], struct error *err);
};

/* Makes the runs that a planned comparison lacks, and leaves its verdict. */
int loop_measure(struct comparison *comparison, const struct runner *runner, struct error *err);

#endif
