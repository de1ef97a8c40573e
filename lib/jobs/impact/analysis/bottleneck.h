/* Which stage limits each configuration, and what sharing L1 costs a stage. */
#ifndef JOBS_IMPACT_ANALYSIS_BOTTLENECK_H
#define JOBS_IMPACT_ANALYSIS_BOTTLENECK_H

#include "jobs/impact/analysis/spread.h"
#include "jobs/impact/analysis/study.h"

/* A stage within this fraction of the largest is near the critical path. */
#define BOTTLENECK_NEAR 0.1

struct stage {
    const struct measure *measure;
    size_t rows; /* in which it is the one largest isolate */
    size_t near; /* other rows in which it ties, is near, or may be for lack of an isolate */
    size_t *by_fidelity; /* `rows` for each level */
    struct spread lead;  /* in `rows`: its cost over that of the next stage */
};

struct bottlenecks {
    struct stage *stages; /* the isolates with a value; with fewer than two, no row is complete */
    size_t count;
    size_t complete;               /* rows with the isolate of every stage that they use */
    size_t tied;                   /* those of them in which the largest two are equal */
    uint32_t *stage_of;            /* by row; STUDY_NONE when tied or not complete */
    const struct factor *fidelity; /* or NULL */
    size_t *complete_by_fidelity;
    struct spread residual; /* the end-to-end cost over the largest isolate */
};

struct bottlenecks bottlenecks_find(const struct study *study);
/* The stage that limits most rows, or NULL. */
const struct stage *bottlenecks_leader(const struct bottlenecks *bottlenecks);

struct congestion {
    const struct measure *measure; /* L1_CONGESTION[PACK] */
    const struct measure *isolate; /* PACK_ISOLATE, or NULL when the report lacks it */
    struct ratios ratios;          /* the first over the second, row by row */
    struct spread added;           /* the first less the second */
};

size_t congestion_find(struct congestion **out, const struct study *study);

#endif
