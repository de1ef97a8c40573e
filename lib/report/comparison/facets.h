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

/* "run_type", "math_fidelity". */
const char *facets_name(const struct facets *facets, size_t facet);

/* A facet, and the few of its values that some points have. */
struct facet_term {
    size_t facet;
    struct strlist values;
};

struct facet_terms {
    struct facet_term *items;
    size_t count;
};

#define FACETS_ANY_METRIC SIZE_MAX

/* Conditions that every point of `status` meets, among the points of `metric`. Each rules out some
 * that meet the earlier ones: so of columns that move together, one is named. */
struct facet_terms facets_common(struct arena *arena, const struct facets *facets,
                                 enum point_status status, size_t metric);

/* Where the points of `status` lie among all that were compared: a new reference to
 * web/shares.js's ComparisonShares. */
json_t *facets_shares(const struct facets *facets, enum point_status status);

#endif
