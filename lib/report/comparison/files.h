/* The folder of one comparison's reports. */
#ifndef REPORT_COMPARISON_FILES_H
#define REPORT_COMPARISON_FILES_H

#include <jansson.h>

#include "measure/comparison.h"

/* <home>/reports/<arch>/<test>/<baseline>_vs_<current>_<variant>. */
const char *report_default_dir(struct arena *arena, const struct comparison *comparison);

/* The Markdown report in `dir`. */
const char *report_main_file(struct arena *arena, const char *dir);

/* Where one of several tests goes in `dir`. */
const char *report_test_dir(struct arena *arena, const char *dir, const char *test);

/* Removes an earlier comparison's reports from `dir`, those of each of its tests too, and nothing
 * else. */
int report_clear(const char *dir, struct error *err);
/* Makes `dir`, and fails if it cannot be written to. */
int report_check_dir(const char *dir, struct error *err);

/* The verdict file of several tests together. */
int report_write_summary(const char *dir, json_t *summary, struct error *err);

/* Replaces them. The verdict file is removed first and written last, so whoever sees it sees the
 * rest complete. Comparisons that share a folder take turns. */
int report_write(const char *dir, struct comparison *comparison, struct error *err);

#endif
