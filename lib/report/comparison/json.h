/* The objects that --json prints. docs/reference/reports.md lists their fields. Each call gives a
 * new reference. */
#ifndef REPORT_COMPARISON_JSON_H
#define REPORT_COMPARISON_JSON_H

#include "measure/comparison.h"
#include "report/draw/json.h"

/* `report` is the path of the Markdown file, or NULL. */
json_t *report_json_comparison(const struct comparison *comparison, const char *report);
json_t *report_json_dry_run(const struct comparison *comparison);
json_t *report_json_error(const struct error *err);

/* A point's names, configuration, medians, change and runs. */
json_t *report_json_point(const struct verdict *verdict, const struct point *point);

#endif
