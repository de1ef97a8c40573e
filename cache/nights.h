/* What `history --since-last` remembers of a test. Below <home>/nights/v1, in files of
 * cache/sealed.h:
 *
 *     <arch>/<test>/<variant>/<id>    branch <ref>     the B of the last night's range
 *                                     stop <commit>    the last that it could measure
 *                                     verdict <word>   and `report`, its Markdown file
 *                                     seen <commit>    each that had a result on some night
 *                                     body: <series> <commit> <ratio> <excused>\n for each drift
 *
 * There is a file for each line of commits that nights have followed. Nothing in it depends on the
 * host or the clone, so a checkout may move, and repositories may share a test's name. */
#ifndef CACHE_NIGHTS_H
#define CACHE_NIGHTS_H

#include "base/digest.h"
#include "base/observer.h"

#define NIGHTS_KIND "nights"

/* How far a point has moved, without a step, from a commit to the stop. */
struct night_drift {
    struct digest series;
    const char *since;
    double ratio;
    double excused; /* the part of it that the commits' own trailers accept */
};

struct night_end {
    const char *path;
    const char *branch;
    const char *stop;
    const char *verdict;
    const char *report;
    struct strlist seen; /* oldest first */
    struct night_drift *drifts;
    size_t drift_count;
};

struct nights {
    const char *folder;
    struct night_end *ends; /* of every line */
    size_t count;
    struct strlist seen; /* on any of them, sorted */
};

/* `folder` is the test's. A damaged file is removed. */
int nights_load(struct nights *out, struct arena *arena, const char *folder,
                const struct observer *observer, struct error *err);

/* `end` takes the place of `continued` and adds to what it has seen. NULL starts a new line. */
int nights_save(const struct nights *nights, const struct night_end *continued,
                const struct night_end *end, struct error *err);

#endif
