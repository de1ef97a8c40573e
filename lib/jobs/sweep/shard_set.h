/* Whether the shards of one test are the whole of it. Each check fails with ERR_INPUT, and `what`
 * is then the error's first part. */
#ifndef JOBS_SWEEP_SHARD_SET_H
#define JOBS_SWEEP_SHARD_SET_H

#include "config/split.h"
#include "results/table.h"

/* Something that all shards must agree on, named as in "differ in their ...". */
struct shard_fact {
    const char *name;
    const char *text;
    bool is_digest; /* it would tell the user nothing */
};

struct shard_member {
    const char *source;
    struct split split;
    const struct shard_fact *facts; /* as many in each member, and in the same order */
    size_t fact_count;
    const struct table *table; /* for shard_set_check_apart; may be NULL */
};

struct shard_set {
    struct shard_member *items; /* at least one */
    size_t count;
    bool may_repeat; /* a group may be there several times, as several runs of it */
};

/* They are of one split, agree in their facts, and no group is missing. */
int shard_set_check_complete(const struct shard_set *set, const char *what, struct error *err);
/* No row is in two groups. When groups were cut differently, that is how a gap shows. */
int shard_set_check_apart(const struct shard_set *set, const char *what, struct error *err);

#endif
