/* A history in words and tables, for a terminal, Markdown and the page. */
#ifndef REPORT_HISTORY_WORDING_H
#define REPORT_HISTORY_WORDING_H

#include "jobs/history.h"
#include "report/sections.h"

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
const char *history_move_text(struct arena *arena, enum change_kind kind, const struct move *move);
enum tone history_tone(enum change_kind kind);

/* Names points by what tells them apart. */
struct namer {
    const struct history *history;
    struct strlist varying; /* columns */
    bool modules;
};

struct namer history_namer(struct arena *arena, const struct history *history);
const char *history_point_name(struct arena *arena, const struct namer *namer, uint32_t series);

struct grid history_facts(struct arena *arena, const struct history *history, bool planned);
/* One section for each kind of change that there is, the gravest first, then one for the gaps. Each
 * has at most `most` rows, the largest change first. */
size_t history_sections(struct section **out, struct arena *arena, const struct namer *namer,
                        size_t most);
/* The largest moves of a regression or a failure. */
struct section history_points(struct arena *arena, const struct namer *namer,
                              const struct change *change, size_t most);

#endif
