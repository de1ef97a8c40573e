/* The tables of findings that the terminal and Markdown reports share. */
#ifndef REPORT_COMPARISON_SECTIONS_H
#define REPORT_COMPARISON_SECTIONS_H

#include "report/draw/outline.h"
#include "stats/verdict.h"

struct section_style {
    size_t most;        /* findings in a table of regressions or failures */
    size_t most_others; /* and in any other */
    bool simulated;     /* the cycles are a model's */
    bool list_runs;     /* show every run's value, not just the spread */
};

/* Adds a part for each status that has points, the gravest first; unchanged points are listed only
 * when all are few. Its title is like "Regressions: 48 points in 12 findings", and its remark, if
 * any, "and 2 more findings".
 */
void sections_add(struct outline *outline, const struct verdict *verdict,
                  struct section_style style);

#endif
