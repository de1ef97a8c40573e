/* The one verdict: what happened to each point of a pairing, and whether the gate fails. */
#ifndef STATS_VERDICT_H
#define STATS_VERDICT_H

#include "results/pairing/pairing.h"
#include "stats/rule.h"
#include "stats/sample.h"

enum point_status {
    POINT_FAILED, /* it gave a number at the baseline, and now gives an error or NaN */
    POINT_REGRESSION,
    POINT_ACCEPTED, /* a regression that was declared intended */
    POINT_OPEN,     /* a suspect that needs more runs */
    POINT_NOISY,    /* worse by its medians, but its runs do not bear that out */
    POINT_IGNORED,  /* it would be a finding, but the rule leaves it out of the gate */
    POINT_UNCHANGED,
    POINT_IMPROVEMENT,
    POINT_NEW,
    POINT_MISSING,
    POINT_INVALID, /* no usable number, and none at the baseline either */
    POINT_STATUS_COUNT
};

struct point {
    struct point_id id;
    double values[SIDE_COUNT]; /* medians; NaN for a side without a number */
    /* Worse as a fraction of the baseline, whatever the metric's direction. Infinite for a change
     * from zero, and NaN without two numbers. */
    double worse;
    /* The runs that it was judged on, by their index in each side's run_set. */
    uint16_t first_run;
    uint16_t end_run;
    uint16_t runs[SIDE_COUNT]; /* how many of them gave it a number */
    uint8_t status;            /* enum point_status */
    bool bistable;             /* a noisy point whose runs fall in two clusters */
};

/* {0} is the plain rule on the medians of all runs. */
struct procedure {
    /* Suspects are confirmed, with at most this many runs a side. Both sides then have the same
     * number of full runs, and confirming runs follow them in pairs. */
    unsigned max_runs;
    /* The full runs were not interleaved, so suspects are judged on confirming runs alone. */
    bool stale;
    /* They were, but well before the confirming runs, so a suspect that needs those starts again.
     */
    bool delayed;
    bool doubts_all;    /* with `stale`: every point is a suspect, however its full runs look */
    bool doubts_gains;  /* with `stale`: so is every improvement */
    const bool *wanted; /* by focus_index: the only points to judge; NULL for all */
};

struct verdict {
    const struct pairing *pairing;
    struct point *points; /* worst first */
    size_t count;
    size_t counts[POINT_STATUS_COUNT];
    size_t compared; /* points with a number on both sides */
    bool fails;
    /* While points are open: the runs that each side needs, full ones included, for the next look.
     */
    size_t runs_wanted;
    struct strlist notes; /* parts of the rule that matched nothing */
    struct arena arena;
};

/* Fails with ERR_INPUT when the sides have no point in common. The verdict borrows `pairing`. */
int verdict_judge(struct verdict *out, const struct pairing *pairing, const struct rule *rule,
                  struct procedure procedure, struct error *err);
/* Counts, sorts and decides again, after the caller has changed some statuses. */
void verdict_conclude(struct verdict *verdict, const struct rule *rule);
void verdict_free(struct verdict *verdict);

/* The numbers that a point was judged on, in run order. */
struct numbers verdict_runs(struct arena *arena, const struct verdict *verdict,
                            const struct point *point, enum side side);

/* "regression", "unchanged", ... as the reports spell it. */
const char *verdict_status_name(enum point_status status);

#endif
