/* The histories of one invocation as JSON, as a page, and as a folder of reports. */
#ifndef JOBS_HISTORY_REPORT_FILES_H
#define JOBS_HISTORY_REPORT_FILES_H

#include <jansson.h>

#include "jobs/history/history.h"

/* New references; docs/guide/history.md lists the fields. `report` is the Markdown file, or
 * NULL. */
json_t *history_json(const struct history *histories, size_t count, const char *report);
json_t *history_json_dry_run(const struct history *histories, size_t count);

int history_page_write(const char *path, const struct history *histories, size_t count,
                       struct error *err);

/* <home>/reports/history/<first>_to_<last>_<digest of the tests>, for histories of commits. */
const char *history_default_dir(struct arena *arena, const struct history *histories, size_t count);
/* The Markdown report in `dir`. */
const char *history_main_file(struct arena *arena, const char *dir);

/* Whether `dir` holds a complete set of reports. */
bool history_is_written(struct arena *arena, const char *dir);
/* Removes an earlier history's reports from `dir`, and nothing else. */
int history_clear(const char *dir, struct error *err);
/* The verdict file is written last, so whoever sees it sees the rest complete. */
int history_write(const char *dir, const struct history *histories, size_t count,
                  struct error *err);

#endif
