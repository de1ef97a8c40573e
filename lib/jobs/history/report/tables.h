/* A history's changes and gaps as tables, for a terminal, Markdown and the page. */
#ifndef JOBS_HISTORY_REPORT_TABLES_H
#define JOBS_HISTORY_REPORT_TABLES_H

#include "jobs/history/history.h"
#include "report/comparison/sections.h"

/* Names points by what tells them apart. */
struct namer {
    const struct history *history;
    struct strlist varying; /* columns */
    bool modules;
};

struct namer history_namer(struct arena *arena, const struct history *history);
const char *history_point_name(struct arena *arena, const struct namer *namer, uint32_t series);

/* One section for each kind of change that there is, the gravest first, then one for the gaps. Each
 * has at most `most` rows, the largest change first. */
size_t history_sections(struct section **out, struct arena *arena, const struct namer *namer,
                        size_t most);
/* The largest moves of a regression or a failure. */
struct section history_points(struct arena *arena, const struct namer *namer,
                              const struct change *change, size_t most);

#endif
