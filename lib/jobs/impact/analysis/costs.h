/* Absolute costs by category. They describe populations; they are not effects. */
#ifndef JOBS_IMPACT_ANALYSIS_COSTS_H
#define JOBS_IMPACT_ANALYSIS_COSTS_H

#include "jobs/impact/analysis/match.h"
#include "jobs/impact/analysis/spread.h"

enum { COSTS_MOST_CATEGORIES = 48, COSTS_MOST_FIDELITIES = 16 };

/* The rows of one fidelity that agree in the view's factors. */
struct cost_category {
    uint32_t fidelity;
    uint32_t row; /* one of them */
    size_t rows;
    struct spread *cells; /* one for each measure of the costs */
    /* The same for each value of dest_acc, in the configurations that were measured with both. */
    size_t common;
    struct spread *split[ARM_COUNT];
};

struct cost_view {
    enum role role; /* of the first factor, or ROLE_GEOMETRY */
    struct factor_list factors;
    struct cost_category *categories; /* by fidelity, then by levels */
    size_t count;
    size_t left_out; /* categories beyond COSTS_MOST_CATEGORIES a fidelity */
};

struct costs {
    const struct measure **measures; /* those that share the primary's unit, less congestion */
    size_t measure_count;
    const struct factor *fidelity; /* no view pools its levels; or NULL */
    const struct match *dest_acc;  /* when such a column has two values; it splits unless bundled */
    struct cost_view *views;
    size_t view_count;
};

struct costs costs_find(const struct study *study);

#endif
