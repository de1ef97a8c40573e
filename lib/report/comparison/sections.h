/* The tables of findings that the terminal and Markdown reports share. */
#ifndef REPORT_COMPARISON_SECTIONS_H
#define REPORT_COMPARISON_SECTIONS_H

#include "report/draw/grid.h"
#include "stats/verdict.h"

/* A titled table of findings. */
struct section {
    const char *title; /* "Regressions: 48 points in 12 findings, in model cycles" */
    const char *more;  /* "and 2 more findings", or NULL */
    struct grid grid;
};

struct section_style {
    size_t most;        /* findings in a table of regressions or failures */
    size_t most_others; /* and in any other */
    bool simulated;     /* the cycles are a model's */
    bool list_runs;     /* show every run's value, not just the spread */
};

/* One section for each status that has points, other than unchanged; the gravest first. */
size_t sections_build(struct section **out, struct arena *arena, const struct verdict *verdict,
                      struct section_style style);

#endif
