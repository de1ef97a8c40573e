/* Two sides and the verdict on them: of two commits, or of results that were measured elsewhere. */
#ifndef JOBS_COMPARISON_H
#define JOBS_COMPARISON_H

#include "jobs/experiment.h"
#include "stats/verdict.h"

/* One side, as the user named it. */
struct subject {
    const char *label;    /* the ref or path that was typed, or how the default was found */
    struct commit commit; /* its id is NULL for results read from files */
    const char *remark;   /* more about a default, or NULL */
};

struct comparison {
    struct experiment *experiment; /* NULL for results read from files */
    const struct settings *settings;
    struct subject sides[SIDE_COUNT];

    struct digest key;
    struct record record; /* the runs so far */
    const char *invocation;
    bool refresh;
    bool identical; /* both commits have the same inputs, so nothing runs and there are no points */
    bool stale;     /* the full runs of a noisy driver were not interleaved */
    bool foreign;   /* a side's runs are another host's, so the verdict is not valid */
    size_t reused;
    size_t planned; /* full runs that the cache lacked */
    size_t measured;

    struct pairing *pairing;
    struct verdict verdict;
    struct strlist notes;
    struct arena arena;
};

struct comparison_options {
    bool refresh;       /* use no cached run */
    bool allow_foreign; /* rather than measure a side, show another host's runs of it */
};

/* Checks the two commits and looks in the store; measures nothing. Call comparison_free whatever
 * this or comparison_of_files returns. */
int comparison_plan(struct comparison *out, struct experiment *experiment,
                    const struct subject sides[SIDE_COUNT], struct comparison_options options,
                    struct error *err);

/* The one measuring loop: makes the runs that are lacking, interleaved, confirms suspects, and
 * leaves the verdict. Every finished run is in the store before the next one starts. */
int comparison_measure(struct comparison *comparison, struct error *err);

/* The plain rule on two files, folders or globs. */
int comparison_of_files(struct comparison *out, const struct settings *settings,
                        const char *const where[SIDE_COUNT], struct error *err);

/* Makes the verdict on the runs so far, in place of any earlier one. */
int comparison_judge(struct comparison *comparison, struct procedure procedure, struct error *err);

/* Appends what the reader should know besides the verdict. */
void comparison_notes(struct strlist *out, struct arena *arena,
                      const struct comparison *comparison);

void comparison_free(struct comparison *comparison);

#endif
