/* The file in which one shard's comparison travels to a merge: a file of cache/sealed.h, which
 * only the release that wrote it reads. Its body is
 *
 *     a JSON object, NUL, a line for each point, NUL, each run in the form of results/codec.h
 */
#ifndef JOBS_MERGE_SHARD_H
#define JOBS_MERGE_SHARD_H

#include "jobs/sweep/shard_set.h"
#include "measure/comparison.h"

/* What a shard's own reports say of themselves; NULL for a comparison of the whole test. */
const char *shard_note(struct arena *arena, const struct comparison *comparison);

enum shard_outcome {
    SHARD_MEASURED, /* with a verdict, or without a point in common */
    SHARD_FLAWED,   /* likewise, but the current side's numbers fail their checks */
    SHARD_NEW,      /* of a test that the baseline cannot run */
};

/* Into `dir`. `tests` are all that its command was to compare. */
int shard_save(const char *dir, struct comparison *comparison, const struct strlist *tests,
               enum shard_outcome outcome, struct error *err);

struct shard {
    struct shard_member member;
    struct settings settings; /* the name, arch, rule, aliases, iterations, and all acceptances */
    struct strlist tests;
    struct subject sides[SIDE_COUNT];
    struct record record; /* the inputs, `full` and each run's table */
    const char *host;
    bool identical;
    bool same_code;
    bool is_new;
    bool is_flawed;
    bool at_once;
    bool times_the_host;
    struct strlist notes;
    struct point *points; /* their ids are those of a pairing of its runs */
    size_t point_count;
};

/* Call shard_free whatever this returns. */
int shard_load(struct shard *out, struct arena *arena, const char *path, struct error *err);
void shard_free(struct shard *shard);

#endif
