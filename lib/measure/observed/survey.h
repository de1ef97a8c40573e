/* The traces of one side's build and runs, and what follows from them. */
#ifndef MEASURE_OBSERVED_SURVEY_H
#define MEASURE_OBSERVED_SURVEY_H

#include "measure/observed/known.h"
#include "observe/footprint.h"

/* A file outside the worktree that the side's run needs as it was then. */
struct shared_file {
    const char *path;
    const char *copy; /* NULL when only the build needs it */
    struct digest content;
    struct digest stamp;
};

/* It lives as long as the side's lease, and `arena` with it. Its paths lead through no link. */
struct survey {
    struct known *known;
    struct arena *arena;
    const char *commit;
    const char *slot; /* the folder that holds the tree, and is the side's own too */
    const char *tree;
    const char *checkout; /* the user's, or NULL */
    const char *kept; /* the toolchain of output that the build found, or NULL if it was clean */

    struct footprint build;
    struct footprint runs[2]; /* a second shows what is read once the first has left its files */
    size_t run_count;
    struct strlist left;   /* facts on those files */
    struct strlist loaded; /* facts on what the run needs from outside as it was then */

    struct shared_file *shared;
    size_t shared_count;
    struct dictionary shared_paths;
    struct strlist inherited; /* the sources of shared files that other builds made */

    const struct observation *observation; /* NULL until there is one */
};

enum zone {
    ZONE_OWN,
    ZONE_OTHER_SLOT,
    ZONE_BOOKKEEPING, /* git's objects */
    ZONE_OUTSIDE,
};

enum zone survey_zone(const struct survey *survey, const char *path);
/* Whether the side has its own version of the file: in its slot, or as a shared file. */
bool survey_owns(const struct survey *survey, const char *path);
/* `path` from `dir`, by its spelling alone; NULL when it lies elsewhere or `dir` is NULL. */
const char *survey_below(const char *dir, const char *path);

/* The build, then each run; NULL after the last. */
const struct footprint *survey_step(const struct survey *survey, size_t index);
/* Whether any step read or wrote the file. */
bool survey_uses(const struct survey *survey, const char *path);

/* Whether a tool may have taken output from outside the worktree for this commit's, as it was newer
 * than a source which the tool then did not read. */
bool survey_doubts_dates(const struct survey *survey);

/* Call after each traced run. Makes and stores the observation. */
int survey_conclude(struct survey *survey, struct error *err);

#endif
