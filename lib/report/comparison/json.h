/* The objects that --json prints. docs/reference/reports.md lists their fields. Each call gives a
 * new reference. */
#ifndef REPORT_COMPARISON_JSON_H
#define REPORT_COMPARISON_JSON_H

#include <jansson.h>

#include "measure/comparison.h"

/* An object with `schema_version`, and `verdict` unless that is NULL. */
json_t *report_json_new(const char *verdict);

/* `report` is the path of the Markdown file, or NULL. */
json_t *report_json_comparison(const struct comparison *comparison, const char *report);
json_t *report_json_dry_run(const struct comparison *comparison);
json_t *report_json_error(const struct error *err);

/* A point's names, configuration, medians, change and runs. */
json_t *report_json_point(const struct verdict *verdict, const struct point *point);

/* Any bytes will do; NULL gives null. */
json_t *report_json_text(const char *text);
json_t *report_json_texts(const struct strlist *texts);
/* Null unless the number is finite. */
json_t *report_json_number(double number);

/* Appends the object and a newline, and releases it. */
void report_json_dump(struct buffer *out, json_t *object);

#endif
