/* The history of a line of commits. Commits with the same inputs form a level, and each level is
 * compared with the one before it by the one measuring loop. The trend is chained from the ratios
 * within those pairs, so it never holds a difference between two hosts or two days. */
#ifndef JOBS_HISTORY_RANGE_H
#define JOBS_HISTORY_RANGE_H

#include "cache/nights.h"
#include "jobs/history/history.h"
#include "measure/executor.h"

#define NO_LEVEL SIZE_MAX

/* Neighbouring entries with the same inputs. */
struct level {
    size_t first;
    size_t last;
    struct digest inputs;
    bool broken;
    bool same_code;  /* as the level that it was compared with */
    bool partial;    /* some of the test's paths are absent */
    size_t offered;  /* the level with which it last went to the cluster */
    size_t baseline; /* in a cached history: the level that it is held against, or NO_LEVEL */
};

/* How far a series has moved since its last step. */
struct drift {
    uint32_t series;
    const char *since; /* the commit before its first move; NULL while it has not moved */
    size_t until;      /* the entry of its last move */
    size_t moves;
    double ratio;
    double excused; /* the part of the ratio that the commits' own trailers accept */
};

/* What a pair last said of a series. */
struct finding {
    enum change_kind kind;
    const char *from; /* as in struct change; NULL while no pair has had the series */
    double ratio;
};

/* Set the first four fields, then open it. */
struct range {
    struct experiment *experiment;
    struct executor *executor;
    double refresh_since;            /* as in comparison_options */
    const struct night_end *earlier; /* the night that stopped at the first commit, or NULL */

    struct history *history;
    bool retried;      /* the first baseline */
    bool has_trailers; /* asked once, since asking for each pair starts a process */
    struct level *levels;
    size_t level_count;
    struct drift *drifts; /* by series */
    size_t drift_count;
    struct finding *findings; /* by series, in a cached history */
    size_t finding_count;
    struct drift *suspects; /* drifts that ended past the threshold */
    size_t suspect_count;
    struct key_set carried; /* the series of `earlier`, in its order */
    struct key_set runs;    /* all that were judged */
    struct key_set counted; /* the comparisons whose runs are in history->measured */
};

/* `commits` are oldest first, and the first is only a baseline. Measures nothing. Call range_close
 * and history_free whatever it returns. */
int range_open(struct range *range, struct history *out, const struct strlist *commits,
               struct error *err);
void range_close(struct range *range);

/* Makes a gap of every level with those inputs, which would all fail alike. Returns the first. */
size_t range_mark_broken(struct range *range, struct digest inputs, const struct error *why);

/* Sets the history's `planned`: the full runs that the cache lacks. */
int range_count_planned(struct range *range, struct error *err);

/* Has the cluster measure the pairs of several ranges side by side. Optional. */
int range_submit(struct range *ranges, size_t count, struct error *err);

/* Measures what is lacking. A commit that does not build or run becomes a gap, and its neighbours
 * are compared with each other. The first baseline, which has but one neighbour, is tried twice. */
int range_settle(struct range *range, struct error *err);
/* Puts older commits, oldest first, before the first. Call range_settle again. */
int range_prepend(struct range *range, const struct strlist *commits, struct error *err);
/* Completes the history of a settled range. */
int range_conclude(struct range *range, struct error *err);

/* For creep.c and cached.c. Judges two commits, measuring if need be, and accepts nothing. Call
 * comparison_free whatever it returns. */
int range_compare(struct comparison *out, struct range *range, const struct commit *from, size_t at,
                  struct error *err);
/* Plans that comparison, and adds it to the cluster's work if there is a cluster. */
int range_plan(struct comparison *out, struct range *range, const struct commit *from, size_t at,
               struct error *err);

#endif
