/* The one verdict: what happened to each point of a pairing, and whether the gate fails. */
#ifndef STATS_VERDICT_H
#define STATS_VERDICT_H

#include "results/pairing/pairing.h"
#include "stats/rule.h"
#include "stats/sample.h"

enum point_status {
    POINT_FAILED, /* it gave a number at the baseline, and now gives an error or NaN */
    POINT_REGRESSION,
    POINT_ACCEPTED,  /* a regression that was declared intended */
    POINT_PLACEMENT, /* a regression that goes away when the code sits elsewhere */
    POINT_OPEN,      /* it needs more runs */
    POINT_NOISY,     /* over the rule by its medians, but its runs do not bear that out */
    POINT_UNDECIDED, /* within the rule by its medians, but its runs do not rule a regression out */
    POINT_IGNORED,   /* it would be a finding, but the rule leaves it out of the gate */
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
    /* Where `worse` may really lie. NaN with one run a side, or a baseline of zero. */
    float low;
    float high;
    /* The runs that it was judged on, by their index in each side's run_set. */
    uint16_t first_run;
    uint16_t end_run;
    uint16_t runs[SIDE_COUNT]; /* how many of them gave it a number */
    uint8_t status;            /* enum point_status */
    bool suspect;              /* an open point that has moved, and does not just lack evidence */
    bool bistable;             /* a noisy point whose runs fall in two clusters */
    bool ignored;              /* the rule leaves it out of the gate, whatever its status */
    bool unsure; /* a finding between files, which their repeats cannot tell from noise */
};

/* {0} is the plain rule on the medians of all runs. */
struct procedure {
    bool paired; /* both sides have as many full runs, and any others follow them in pairs */
    /* A point is measured until it is decided, with at most this many runs a side. */
    unsigned max_runs;
    bool weighs_repeats; /* for files: as stats/unpaired.h says */
    bool is_over;        /* no more runs will come */
    bool exact;          /* runs that repeat exactly need no confirming */
    bool counts;         /* that holds for the metrics in UNIT_INSTRUCTIONS */
    /* The two runs of a pair shared their noise, so the current side's value is the baseline's
     * median, changed by as much as the pairs say. */
    bool at_once;
    /* The full runs were not made in pairs. They can pass a point; others start again. */
    bool stale;
    bool doubts_all;   /* with `stale`: so does every point, however its full runs look */
    bool doubts_gains; /* with `stale`: so does every improvement */
    /* A hint of where to look will do, so only an unsteady suspect gets more runs. */
    bool is_hint;

    /* The record is from a release up to 0.2.0; see stats/judge/version1.h. */
    bool version1;
    bool
        delayed; /* its confirming runs came long after the full ones, so a suspect started again */
    bool passes_are_unsure; /* it passed points on stale runs that cannot be relied on */

    const bool *wanted; /* by focus_index: the only points to judge; NULL for all */
    /* The verdict on fewer of these runs, or NULL. It saves work, and changes no result. */
    const struct verdict *earlier;
};

struct verdict {
    const struct pairing *pairing;
    struct point *points; /* worst first */
    size_t count;
    size_t counts[POINT_STATUS_COUNT];
    size_t compared;  /* points with a number on both sides */
    size_t unsteady;  /* points whose full runs differ by enough to make a false suspect */
    size_t unsure;    /* findings that are `unsure` */
    bool has_repeats; /* stats/unpaired.h has given some points an interval */
    bool fails;
    bool at_once; /* as in its procedure */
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

/* The noisy points, the unsure ones and the other undecided ones. */
size_t verdict_undecided(const struct verdict *verdict);
bool verdict_is_decided(const struct point *point);

/* The numbers that a point was judged on, in run order. */
struct numbers verdict_runs(struct arena *arena, const struct verdict *verdict,
                            const struct point *point, enum side side);

/* "regression", "unchanged", ... as the reports spell it. */
const char *verdict_status_name(enum point_status status);
/* The same for JSON and CSV, which say in a field of their own whether a point is decided. */
const char *verdict_status_field(enum point_status status);

#endif
