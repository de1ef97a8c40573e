/* The shards of one or more tests, and one comparison of each whole test. */
#ifndef JOBS_MERGE_MERGE_H
#define JOBS_MERGE_MERGE_H

#include "jobs/merge/shard.h"

struct merged_test {
    const char *name;
    struct shard *shards; /* all of them, by group */
    size_t count;
};

struct merge {
    struct shard *shards;
    size_t shard_count;
    struct merged_test *tests; /* by name */
    size_t test_count;
    struct arena arena;
};

/* Appends the shard files at any depth of a folder. */
int merge_find(struct strlist *out, struct arena *arena, const char *dir, struct error *err);

/* Each of `places` is a shard's file or a folder with some. Fails unless they make up every test
 * that any of them was to compare. Call merge_free whatever this returns. */
int merge_open(struct merge *out, const struct strlist *places, struct error *err);
void merge_free(struct merge *merge);

#endif
