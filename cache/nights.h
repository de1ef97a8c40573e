/* What `history --since-last` remembers of a test. Below <home>/nights/v1, in files of
 * cache/sealed.h:
 *
 *     <arch>/<test>/<variant label>/<clone>    tip <commit>     where the last night was to end
 *                                              stop <commit>    the last that it could measure
 *                                              seen <commit>    each that a night has covered
 *                                              body: <series> <commit> <ratio>\n for each drift
 *
 * Nothing in it depends on the host. Each clone writes its own file and reads them all, so a
 * checkout may move, and repositories may share a test's name. */
#ifndef CACHE_NIGHTS_H
#define CACHE_NIGHTS_H

#include "base/digest.h"
#include "base/observer.h"

/* How far a point has moved, without a step, from a commit to the stop. */
struct night_drift {
    struct digest series;
    const char *since;
    double ratio;
};

struct night_end {
    const char *tip;
    const char *stop;
    struct strlist seen; /* oldest first */
    struct night_drift *drifts;
    size_t drift_count;
};

struct nights {
    const char *path;       /* of this clone's file */
    struct night_end own;   /* its `stop` is NULL before the first night */
    struct night_end *ends; /* of every clone */
    size_t count;
    struct strlist seen; /* by any of them, sorted */
};

/* `folder` is the test's, and `clone` the repository's path. A damaged file is passed over. */
int nights_load(struct nights *out, struct arena *arena, const char *folder, const char *clone,
                const struct observer *observer, struct error *err);

/* `end->seen` is added to what this clone has seen before. */
int nights_save(const struct nights *nights, const struct night_end *end, struct error *err);

#endif
