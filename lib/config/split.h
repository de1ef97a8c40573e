/* One shard of a test, as pytest-split's arguments choose it: --splits N --group K. */
#ifndef CONFIG_SPLIT_H
#define CONFIG_SPLIT_H

#include "base/digest.h"

/* What a shard leaves among its reports, for jobs/merge. */
#define SPLIT_FILE "regression_report.shard"

struct split {
    unsigned count; /* 0 for the whole test */
    unsigned group; /* from 1 */
    /* Equal for the shards of one split: of the other arguments, and of `durations`. */
    struct digest shared;
    /* Of the file that balances the groups, when that is outside the checkout; else {0}. */
    struct digest durations;
};

/* `added` is PYTEST_ADDOPTS, which pytest reads before `args`, or NULL. */
struct split split_of(const struct strlist *args, const char *added);

#endif
