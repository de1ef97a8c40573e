/* Which commits made a test slower between a good commit and a bad one. */
#ifndef JOBS_BISECT_BISECTION_H
#define JOBS_BISECT_BISECTION_H

#include "jobs/bisect/route.h"
#include "jobs/bisect/search.h"
#include "measure/comparison.h"

struct culprit {
    /* The commits that it could be, oldest first: one, unless some had to be stepped over. */
    struct commit *candidates;
    size_t candidate_count;
    size_t untried;       /* how many of them the search gave up on without a try */
    struct commit commit; /* the last of them, which was seen to be slow */
    const char *parent;   /* of the first; the step is measured from its inputs */
    const char *merge;    /* that brought it onto the main route, or NULL */
    bool is_merge;        /* and no commit that it merged accounts for the step */
    struct strlist files; /* the test's inputs that changed */
    struct readings readings;
    bool was_profiled;
    struct causes causes;
};

struct culprits {
    struct culprit *items; /* oldest first */
    size_t count;
};

/* Points over a part of a route. */
struct stretch {
    struct commit from;
    struct commit to;
    size_t changes; /* commits in it that change the inputs */
    struct readings readings;
};

/* A commit on the main route, or on a merged branch that was searched. */
struct searched_commit {
    const struct stop *stop;
    bool on_branch;
};

struct bisection {
    struct experiment *experiment;
    struct comparison ends;
    struct versions versions;
    struct route route;
    double refresh_since;
    bool is_version1; /* every comparison so far was recorded by a release up to 0.2.0 */

    struct readings regressed; /* between the ends; a version's medians are in this order */
    struct culprits culprits;
    struct stretch *creeps;
    size_t creep_count;
    struct stretch *doubts; /* steps that the runs neither confirm nor rule out */
    size_t doubt_count;
    struct searched_commit *searched; /* oldest first */
    size_t searched_count;

    size_t measured;     /* runs made now */
    struct key_set runs; /* every run that was used, by the digest of its name */
    struct strlist notes;
    struct arena arena;
};

/* Resolves the two ends. When `good` is not an ancestor of `bad`, their merge-base takes its place,
 * with a remark. */
int bisection_ends(struct subject out[SIDE_COUNT], struct workspace *workspace, const char *good,
                   const char *bad, struct error *err);

/* Finds the route and plans the comparison of the ends; measures nothing. The bisection must stay
 * where it is. Call bisection_free whatever this returns. */
int bisection_plan(struct bisection *out, struct experiment *experiment,
                   const struct subject ends[SIDE_COUNT], bool refresh, struct error *err);

/* Each comparison is in the store as it goes, so a second call on the same ends replays them. */
int bisection_run(struct bisection *bisection, struct error *err);

/* The points that are undecided between the ends or at some step, and those that regressed but of
 * which the search found nothing. */
size_t bisection_undecided(const struct bisection *bisection);
/* Whether there is a culprit, or what --fail-on undecided fails on. */
bool bisection_fails(const struct bisection *bisection);

/* Profiles each culprit against its parent, as measure/causes.h does. A failure is a note. */
void bisection_find_causes(struct bisection *bisection);

/* How many different inputs have runs that were used. */
size_t bisection_commits_measured(const struct bisection *bisection);

void bisection_free(struct bisection *bisection);

#endif
