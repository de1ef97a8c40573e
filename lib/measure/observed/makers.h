/* The last few builds of a test that left files outside their worktrees. They are stored, since the
 * next invocation's builds may both find nothing to do. */
#ifndef MEASURE_OBSERVED_MAKERS_H
#define MEASURE_OBSERVED_MAKERS_H

#include "measure/observed/survey.h"

struct made_file {
    const char *path;
    struct digest content;
    const char *origin; /* the file of the slot that it is a copy of, or NULL */
};

struct maker {
    const char *commit;
    struct strlist read; /* of its worktree, from the top */
    struct made_file *files;
    size_t count;
};

/* In the survey's arena. */
struct makers {
    struct maker *items; /* oldest first */
    size_t count;
    struct dictionary paths;
};

void makers_load(struct makers *out, const struct survey *survey);
/* Stores them with the survey's side, which has made `paths`. */
int makers_add(struct makers *makers, const struct survey *survey, const struct strlist *paths,
               struct error *err);

bool makers_know(const struct makers *makers, const char *path);
/* One that left this content there, the survey's own commit if it did; or NULL. */
const struct maker *makers_find(const struct makers *makers, const struct survey *survey,
                                const char *path, struct digest content);

/* A file by which the survey's side should have made its own version of what `touch` read, or NULL
 * if the maker's will do. */
const char *makers_skipped_work(const struct maker *maker, const struct survey *survey,
                                const struct touch *touch);

#endif
