/* Validation of reports, with all that can be found about them: the provenance beside a file, and
 * the sweep's definition in the working tree. */
#ifndef JOBS_SWEEP_REVIEW_H
#define JOBS_SWEEP_REVIEW_H

#include "jobs/sweep/checks/validate.h"
#include "measure/comparison.h"

/* Appends `where`, or for a folder the CSV files below it. */
int sweep_review_list(struct strlist *out, struct arena *arena, const char *where,
                      struct error *err);

/* `definition` is a sweep.yml, or NULL to look in the repository that holds the report, else in
 * that of the working directory. A file that is no report at all is an error, not a flaw. */
int sweep_review_file(struct validation *out, struct arena *arena, const char *path,
                      const char *definition, struct error *err);

/* The same for each of `paths`, into `out`. These may also be held against what pytest collects
 * from an LLK module, which takes a while; `definition` may name one. */
int sweep_review_files(struct validation *out, struct arena *arena, const struct strlist *paths,
                       const char *definition, const struct observer *observer, struct error *err);

/* What is known of a report from outside its rows. Any text may be NULL. */
struct report_origin {
    const char *test;
    const char *arch;
    bool simulated;
    const char *definition;     /* the file that lists the test's axes now */
    struct strlist absent_axes; /* those of them that the report lacks */
    struct strlist doubts;      /* the driver's; and that the file is whole, unedited and current */
};

/* For a report that was read from `path` already; `definition` is as above. */
int sweep_review_origin(struct report_origin *out, struct arena *arena, const char *path,
                        struct table *table, const char *definition, struct error *err);

/* Only the model knows what work a kernel did, so its columns tell even of a file that was moved.
 */
bool sweep_review_is_model(const struct table *table);

/* Marks the sides, read from files, that are the model's, and adds what it said of those runs. */
void sweep_review_sources(struct comparison *comparison);

/* Adds a note for each error in the current side's numbers, and tells whether there is one. The
 * verdict stays as it is. */
bool sweep_review_comparison(struct comparison *comparison);

#endif
