/* What to do about a report, computed from its pairs and bottlenecks, and ranked. */
#ifndef JOBS_IMPACT_ANALYSIS_REMEDY_H
#define JOBS_IMPACT_ANALYSIS_REMEDY_H

#include "jobs/impact/analysis/bottleneck.h"
#include "jobs/impact/analysis/contrast.h"

/* A speedup worth acting on. */
#define REMEDY_USEFUL 1.02

enum remedy_kind {
    /* These promise a gain, and rank among themselves by it. */
    REMEDY_CHOOSE,   /* one arm of `contrast` is faster, and in no pair usefully slower */
    REMEDY_OPTIMISE, /* `stage` limits some rows */
    REMEDY_OVERLAP,  /* the end-to-end cost is well above the largest isolate */
    /* The rest rank in this order. */
    REMEDY_DEPENDS,    /* each arm of `contrast` wins somewhere */
    REMEDY_CONGESTION, /* `congestion` slows a stage */
    REMEDY_HEADROOM,   /* `contrast` speeds up `stage`, but not the whole */
    REMEDY_LEAVE,      /* `stage` is never on or near the critical path */
    REMEDY_IGNORE,     /* no exact pair of `parameter` shows a useful effect */
    REMEDY_SEPARATE,   /* `contrast` is a bundle */
    REMEDY_ISOLATE,    /* there are too few isolates to find a bottleneck */
    REMEDY_VARY,       /* nothing varies */
};

struct remedy {
    enum remedy_kind kind;
    double gain; /* the logarithm of a speedup, times the share of the rows that it is for */
    const struct parameter *parameter;
    const struct contrast *contrast;
    enum arm better;         /* the arm of the contrast to prefer */
    struct ratios speedups;  /* on the primary measure, from the other arm to that one */
    struct spread *by_stage; /* the same, by the stage that limits the other arm */
    const struct stage *stage;
    const struct congestion *congestion;
};

struct evidence {
    const struct study *study;
    struct parameters parameters;
    struct bottlenecks bottlenecks;
    struct congestion *congestion;
    size_t congestion_count;
};

/* Gives their number, the most valuable first. */
size_t remedies_find(struct remedy **out, const struct evidence *evidence);

#endif
