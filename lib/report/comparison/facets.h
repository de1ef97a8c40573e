/* What tells a verdict's points apart, with the values as small numbers. The facets are the
 * pairing's columns, then the metric. */
#ifndef REPORT_COMPARISON_FACETS_H
#define REPORT_COMPARISON_FACETS_H

#include <jansson.h>

#include "stats/verdict.h"

struct facets {
    const struct verdict *verdict;
    size_t columns;         /* also the metric's index among the facets */
    struct strlist *values; /* by facet, then code; as the page shows them */
    struct column *cells;   /* by column: each row's code */
};

struct facets facets_build(struct arena *arena, const struct verdict *verdict);
void facets_free(const struct facets *facets);

static inline uint32_t facets_code(const struct facets *facets, struct point_id id, size_t facet)
{
    return facet == facets->columns ? id.metric : column_get(&facets->cells[facet], id.row);
}

/* Where the points of `status` lie among all that were compared: a new reference to
 * web/shares.js's ComparisonShares. */
json_t *facets_shares(const struct facets *facets, enum point_status status);

#endif
