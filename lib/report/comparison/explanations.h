/* A comparison's explanations, as every report shows them. */
#ifndef REPORT_COMPARISON_EXPLANATIONS_H
#define REPORT_COMPARISON_EXPLANATIONS_H

#include <jansson.h>

#include "measure/comparison.h"
#include "report/draw/grid.h"

const char *explanations_title(const struct comparison *comparison);

/* A row for each different reason: the change and name of its worst point, and the reason. */
struct grid explanations_facts(struct arena *arena, const struct comparison *comparison);

/* A new array: each point as report_json_point gives it, with `stage` and `explanation`. */
json_t *explanations_json(const struct comparison *comparison);

#endif
