/* A history in words, for a terminal, Markdown and the page. */
#ifndef JOBS_HISTORY_REPORT_WORDING_H
#define JOBS_HISTORY_REPORT_WORDING_H

#include "jobs/history/history.h"
#include "report/draw/grid.h"
#include "stats/pairs.h"

struct history_kind {
    enum tone tone;
    const char *noun; /* NULL for one that the headline does not count */
    const char *step_title;
    const char *creep_title;
};

extern const struct history_kind history_kinds[CHANGE_KIND_COUNT];

/* "pass", "regression" or "error", over several histories; and the same as a heading. */
const char *history_verdict(const struct history *histories, size_t count);
const char *history_banner(enum tone *tone, const struct history *histories, size_t count);

/* These give plain text, not yet escaped. */
const char *history_title(struct arena *arena, const struct history *history);
/* "2 regressions and 1 improvement in 200 commits". */
const char *history_headline(struct arena *arena, const struct history *history);
/* A commit's short id, or a night's name. */
const char *history_short_id(struct arena *arena, const struct history *history, const char *id);
/* "+12.34%", "failed", "new". */
const char *history_move_text(struct arena *arena, const struct history *history,
                              enum change_kind kind, const struct move *move);

/* Where the change may lie, in percent and signed as that is. NaN for none. */
struct interval history_move_percents(const struct history *history, const struct move *move);

struct grid history_facts(struct arena *arena, const struct history *history, bool planned);

#endif
