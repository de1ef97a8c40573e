/* Which commits a history covers: those of --range, or those since the last finished night. */
#ifndef JOBS_HISTORY_SPAN_H
#define JOBS_HISTORY_SPAN_H

#include "jobs/history/range.h"

struct span {
    const char *from; /* the A of "A..B" as typed, or NULL without a range */
    const char *to;   /* its B, or "HEAD" */
    struct commit tip;
};

/* `text` may be NULL. Only B is resolved: a later night does not need A, which may be gone. */
int span_parse(struct span *out, struct workspace *workspace, const char *text, struct error *err);

/* Appends A, or its merge-base with B, then the commits of B's first-parent line that descend from
 * it. `may_be_empty` allows B to be A. */
int span_commits(struct strlist *out, const struct span *span, struct workspace *workspace,
                 bool may_be_empty, struct error *err);

/* One night of one test. */
struct nightly_run {
    struct nights nights;
    const char *branch;
    struct strlist commits;            /* just the tip when nothing is new */
    const struct night_end *earlier;   /* the night that stopped at the first commit, or NULL */
    const struct night_end *continued; /* the one whose place tonight takes, or NULL */
    bool idle;                         /* the tip had a result on an earlier night */
};

/* Starts from the newest commit on the tip's line that had a result on any night, else from A.
 * Nights with different `kinds`, which go into a folder's name, know nothing of each other. */
int span_since_last(struct nightly_run *out, const struct span *span, struct experiment *experiment,
                    const char *kind, struct error *err);

/* Settles and concludes an open range. `tonight` is NULL unless it is a night's. A night whose
 * first baseline is broken goes back to an earlier commit that had a result; without one it has no
 * verdict, and will come again. */
int span_measure(struct range *range, const struct nightly_run *tonight, struct error *err);

/* Records a night whose reports are written. */
int span_finish_night(const struct nightly_run *tonight, const struct range *range,
                      const char *verdict, const char *report, struct error *err);

#endif
