/* What the regressions did with the code at other offsets, and whose loops are the same code. */
#ifndef REPORT_COMPARISON_PLACEMENT_H
#define REPORT_COMPARISON_PLACEMENT_H

#include <jansson.h>

#include "measure/comparison.h"
#include "report/draw/grid.h"

#define PLACEMENT_TITLE "The code, and where it sits"

/* A row for each of the worst few points: its name, and what was found. May have no rows. */
struct grid placement_facts(struct arena *arena, const struct comparison *comparison);

/* A new array. */
json_t *placement_json(const struct comparison *comparison);

#endif
