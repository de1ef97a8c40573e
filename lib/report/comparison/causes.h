/* The causes of a slowdown, as every report shows them. */
#ifndef REPORT_COMPARISON_CAUSES_H
#define REPORT_COMPARISON_CAUSES_H

#include "measure/comparison.h"
#include "report/draw/outline.h"

/* A line for each of the largest, under that name: "hash at lib/lz4.c:712 (changed), 85% of the
 * slowdown". */
void causes_add_facts(struct grid *facts, const char *name, const struct causes *causes);
/* A new array of objects with `function`, `file`, `line` and `share_pct`, among others. */
json_t *causes_json(const struct causes *causes);

/* Adds a part, if the comparison was profiled. */
void causes_add_part(struct outline *outline, const struct comparison *comparison);
/* For web/causes.js: a new reference, which is null unless it was profiled. */
json_t *causes_page_data(const struct comparison *comparison);
/* Appends one side's profiles as folded stacks, in costs for equal work. */
void causes_put_folded(struct buffer *out, const struct comparison *comparison, enum side side);

#endif
