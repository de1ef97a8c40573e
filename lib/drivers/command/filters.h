/* Has a known harness measure only some of its benchmarks, through its own filter. The harness is
 * told from the command and from its earlier results, so a filter is a guess: the caller checks
 * what came of it. */
#ifndef DRIVERS_COMMAND_FILTERS_H
#define DRIVERS_COMMAND_FILTERS_H

#include "config/settings.h"

/* Catch2 reads no variable of its own, so a command has to pass this one on. */
#define FILTER_CATCH2_VARIABLE "SWEEPDIFF_TEST_CASES"

/* {0} filters nothing. */
struct filter {
    struct strlist args; /* after the test's own */
    struct strlist env;  /* "NAME=value" */
};

/* False when no filter is known that selects the rows of `only`. */
bool filter_choose(struct filter *out, struct arena *arena, const struct settings *test,
                   const struct table *only);

/* Whether `result` has every row of `only`. */
bool filter_kept_all(const struct table *result, const struct table *only);

#endif
