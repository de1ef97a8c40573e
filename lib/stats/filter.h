/* Filters that pick points, such as "marker=INIT,math_fidelity=HiFi*" or "BM_sort*".
 *
 * Every term between commas must hold. "column=glob" looks at a column, or at "run_type" or
 * "module"; an enum's value matches with or without its type, "LoFi" for "MathFidelity.LoFi". Any
 * other term is a glob for the marker, the module or the run type. */
#ifndef STATS_FILTER_H
#define STATS_FILTER_H

#include "results/pairing/pairing.h"

struct filter;

/* The filter is tied to `pairing`, and lives in `arena`. */
const struct filter *filter_compile(struct arena *arena, const struct pairing *pairing,
                                    const char *text);
bool filter_matches(const struct filter *filter, struct point_id point);

/* "LoFi" for "MathFidelity.LoFi". Any other cell is returned whole. */
const char *filter_short_value(const char *cell);

#endif
