/* A history's changes and gaps as tables, for a terminal, Markdown and the page. */
#ifndef JOBS_HISTORY_REPORT_TABLES_H
#define JOBS_HISTORY_REPORT_TABLES_H

#include "jobs/history/history.h"
#include "report/draw/outline.h"

/* Names points by what tells them apart. */
struct namer {
    const struct history *history;
    struct strlist varying; /* columns */
    bool modules;
};

struct namer history_namer(struct arena *arena, const struct history *history);
const char *history_point_name(struct arena *arena, const struct namer *namer, uint32_t series);

/* Adds a part for each kind of change that there is, the gravest first, then one for the gaps. Each
 * has at most `most` rows, the largest change first. */
void history_add_changes(struct outline *outline, const struct namer *namer, size_t most);
/* Adds a part with the largest moves of a regression or a failure. */
void history_add_points(struct outline *outline, const struct namer *namer,
                        const struct change *change, size_t most);

#endif
