/* Validation of reports, with all that can be found about them: the provenance beside a file, and
 * the sweep's definition in the working tree. */
#ifndef JOBS_SWEEP_REVIEW_H
#define JOBS_SWEEP_REVIEW_H

#include "config/sweep.h"
#include "jobs/comparison.h"
#include "results/validate.h"

/* Appends `where`, or for a folder the CSV files below it. */
int sweep_review_list(struct strlist *out, struct arena *arena, const char *where,
                      struct error *err);

/* `definition` is a sweep.yml, or NULL to look in the repository that holds the report, else in
 * that of the working directory. A file that is no report at all is an error, not a flaw. */
int sweep_review_file(struct validation *out, struct arena *arena, const char *path,
                      const char *definition, struct error *err);

/* Adds a note for each error in the current side's numbers. The verdict stays as it is. */
void sweep_review_comparison(struct comparison *comparison);

/* The definition of the model test `name`, or the file of that path. */
int sweep_review_definition(struct sweep *out, struct arena *arena, const char *name,
                            struct error *err);

#endif
