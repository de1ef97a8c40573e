/* The kinds of project that are recognised. */
#ifndef DRIVERS_COMMAND_DETECT_KINDS_H
#define DRIVERS_COMMAND_DETECT_KINDS_H

#include "drivers/driver.h"

/* One look at one commit. After a failure every question has an empty answer. */
struct project {
    struct arena *arena;
    struct repo *repo;
    const char *commit;
    struct strlist files; /* those that hold the kind's sign */
    int rc;
    struct error *err;
};

/* `globs` are from the top of the repository, with spaces between. `pattern` is a POSIX extended
 * expression, for one line. */
struct strlist project_find(struct project *project, const char *globs, const char *pattern);
bool project_says(struct project *project, const char *globs, const char *pattern);
bool project_has(struct project *project, const char *path);
/* "" when there is no such file. */
const char *project_text(struct project *project, const char *path);

struct project_kind {
    struct found_test test;
    const char *manifest; /* a file that it has at its top; may be NULL */
    const char *globs;    /* the files in which `sign` shows a benchmark */
    const char *sign;
    bool last_resort; /* it counts only when no kind before it does */
    /* Fits the commands to the project, or gives false if it is not of this kind after all. May be
     * NULL. */
    bool (*fit)(struct found_test *test, struct project *project);
};

/* Ends with an entry without a name. */
extern const struct project_kind project_kinds[];

#endif
