/* Where the effect of a parameter on the primary measure depends on another factor. */
#ifndef JOBS_IMPACT_ANALYSIS_INTERACTION_H
#define JOBS_IMPACT_ANALYSIS_INTERACTION_H

#include "jobs/impact/analysis/contrast.h"

/* An effect that changes by this ratio between two values of a factor depends on it. */
#define INTERACTION_MATERIAL 1.05

enum { INTERACTION_MOST_LEVELS = 16 };

struct interaction {
    const struct parameter *parameter;
    const struct factor *modifier;
    const struct contrast *contrast; /* the one that changes most, */
    uint32_t low;                    /* between these levels of the modifier, */
    uint32_t high;
    double strength; /* by this ratio */
    /* The pairs at `low` with a like pair at `high`, from which the strength is taken. With none,
     * the modifier moves with other columns, and may not be the cause. */
    size_t matched;
    /* Speedups by contrast, then by level of the modifier. A bundle's cells are empty. */
    struct spread *cells;
};

struct interactions {
    struct interaction *items; /* strongest first; of A by B and B by A, only one */
    size_t count;
    size_t checked; /* combinations of a parameter and a modifier that could be compared */
};

struct interactions interactions_find(const struct study *study,
                                      const struct parameters *parameters);

#endif
