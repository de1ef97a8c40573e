/* Steps in a long series that has one value a night. docs/guide/history.md gives the method. */
#ifndef JOBS_HISTORY_SERIES_CHANGEPOINT_H
#define JOBS_HISTORY_SERIES_CHANGEPOINT_H

#include "stats/rule.h"
#include "stats/sample.h"

enum changepoint_kind {
    CHANGEPOINT_STEP,
    CHANGEPOINT_SUSPECTED, /* a large step with too few values after it to be confirmed */
    CHANGEPOINT_CREEP,     /* the two ends of a stretch without a step differ */
};

struct changepoint {
    enum changepoint_kind kind;
    size_t from;   /* the last value before a step, or the first of a creep */
    size_t at;     /* the first value after a step, or the last of a creep */
    double before; /* medians */
    double after;
};

struct changepoints {
    struct changepoint *items;
    size_t count;
};

/* No shorter series can have a confirmed step. */
enum { CHANGEPOINT_FEWEST_VALUES = 15 };

/* The shifts in either direction, the steps first and in order. The values must be finite. */
struct changepoints changepoint_find(struct arena *arena, struct numbers series,
                                     struct limits limits);

#endif
