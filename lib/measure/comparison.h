/* Two sides and the verdict on them: of two commits, or of results that were measured elsewhere. */
#ifndef MEASURE_COMPARISON_H
#define MEASURE_COMPARISON_H

#include "cause/diagnosis.h"
#include "measure/experiment.h"
#include "stats/focus.h"
#include "stats/verdict.h"

/* One side, as the user named it. */
struct subject {
    const char *label;    /* the ref or path that was typed, or how the default was found */
    struct commit commit; /* its id is NULL for results read from files */
    const char *remark;   /* more about a default, or NULL */
    bool simulated;       /* its files hold the model's cycles */
};

/* How far full runs are believed when they were not made in pairs. Those of a driver that times the
 * host give hints at most. */
enum trust {
    TRUST_A_PASS,    /* a point fails only on fresh runs */
    TRUST_ALL,       /* for a hint of where to look; only unsteady suspects get fresh runs */
    TRUST_NONE,      /* every point is judged on fresh runs */
    TRUST_NO_CHANGE, /* a point fails or improves only on fresh runs */
};

struct comparison_options {
    bool refresh;       /* use no cached run */
    bool allow_foreign; /* rather than measure a side, show another host's runs of it */
    /* When not 0: as `refresh`, but runs made from this time on are used. */
    double refresh_since;
    /* Measure both sides afresh though their inputs are equal, and keep no record. */
    bool against_itself;
    /* Judge and confirm these points alone. It must outlive the comparison. The test's paths are
     * taken to have been checked by the comparison that the points come from. */
    const struct focus *focus;
    enum trust trust;
};

/* Why a point regressed. */
struct explanation {
    const struct point *point;
    const char *stage; /* as in struct reason */
    const char *text;
};

struct profiled_point {
    const struct point *point;
    struct diagnosis diagnosis;
    bool is_known; /* it has its diagnosis */
};

/* What has been seen of confirming runs that have only some of a test's cases. */
enum narrowing { NARROWING_WORKS, NARROWING_HIDES, NARROWING_FAILS };

struct comparison {
    struct experiment *experiment; /* NULL for results read from files */
    const struct settings *settings;
    struct subject sides[SIDE_COUNT];
    size_t shards; /* that it was merged from, and then it has no experiment either; or 0 */
    struct strlist shard_hosts;

    struct digest key;
    struct record record; /* the runs so far */
    const char *invocation;
    struct comparison_options options;
    bool identical; /* the sides cannot differ, so nothing is timed and there are no points */
    bool same_code; /* that was observed, for their inputs are not the same */
    bool stale;     /* the full runs of a noisy driver were not interleaved */
    bool foreign;   /* a side's runs are another host's, so the verdict is not valid */
    size_t reused;
    size_t planned; /* full runs that the cache lacked */
    size_t measured;
    bool failed[SIDE_COUNT]; /* the error came from checking out, building or running that side */
    enum narrowing narrowing;
    bool paces_differ;     /* as pace_varies says */
    bool needs_whole_runs; /* to decide a point: see cases_doubt_passes */

    struct pairing *pairing;
    const bool *wanted; /* the focus, by focus_index in `pairing` */
    struct verdict verdict;
    struct explanation *explanations; /* of the worst findings, from measure/explain.h */
    size_t explanation_count;
    struct placed_point *placed; /* from measure/placement.h, worst first */
    size_t placed_count;
    bool placement_checked;
    const struct part *pattern;      /* kept by the reports, or NULL */
    struct profiled_point *profiled; /* from measure/causes.h */
    size_t profiled_count;
    struct causes causes; /* of all those points, each with an equal say in the shares */
    struct strlist notes;
    struct arena arena;
};

/* Checks the two commits and looks in the store; measures nothing. Call comparison_free whatever
 * this returns. */
int comparison_plan(struct comparison *out, struct experiment *experiment,
                    const struct subject sides[SIDE_COUNT], struct comparison_options options,
                    struct error *err);

/* Runs the loop of measure/loop.h in the experiment's worktrees, and leaves the verdict. Every
 * finished run is in the store before the next one starts. */
int comparison_measure(struct comparison *comparison, struct error *err);

/* What the store keeps a side's runs under. */
struct run_key comparison_run_key(const struct comparison *comparison, enum side side);

/* How long the runs of both sides took, from index `first` up to `end`. */
double comparison_seconds(const struct record *record, size_t first, size_t end);

/* Makes the verdict on the runs so far, in place of any earlier one, which is the only one that
 * `procedure.earlier` may be. */
int comparison_judge(struct comparison *comparison, struct procedure procedure, struct error *err);

/* Whether `rc`, from measuring or judging it, says that both sides ran but cannot be compared: they
 * have no point in common, or without a pairing, their numbers mean different things. */
bool comparison_is_unjudged(const struct comparison *comparison, int rc);

/* Whether the blocked time of a harness that waits on both sides is undecided. */
bool comparison_doubts_waiting(const struct comparison *comparison);

/* Appends what the reader should know besides the verdict. */
void comparison_notes(struct strlist *out, struct arena *arena,
                      const struct comparison *comparison);

void comparison_free(struct comparison *comparison);

#endif
