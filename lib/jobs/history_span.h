/* Which commits a history covers: those of --range, or those since the last finished night. */
#ifndef JOBS_HISTORY_SPAN_H
#define JOBS_HISTORY_SPAN_H

#include "jobs/history_range.h"

struct span {
    const char *from; /* the A of "A..B" as typed, or NULL without a range */
    const char *to;   /* its B, or "HEAD" */
    struct commit tip;
};

/* `text` may be NULL. Only B is resolved: a later night does not need A, which may be gone. */
int span_parse(struct span *out, struct workspace *workspace, const char *text, struct error *err);

/* Appends A, then the first-parent line of B after it. `may_be_empty` allows B to be A. */
int span_commits(struct strlist *out, const struct span *span, struct workspace *workspace,
                 bool may_be_empty, struct error *err);

/* One night of one test. */
struct vigil {
    struct nights nights;
    struct strlist commits; /* just the tip when nothing is new */
    const struct night_end *earlier;
    bool idle; /* an earlier night has been to this tip */
};

/* Starts from the newest commit on the tip's line that any night has covered, else from A. */
int span_since_last(struct vigil *out, const struct span *span, struct experiment *experiment,
                    struct error *err);

/* Records a night whose reports are written. */
int span_finish_night(const struct vigil *vigil, const struct range *range, struct error *err);

#endif
