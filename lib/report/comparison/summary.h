/* The outcomes of the tests of one invocation, gathered into one verdict. */
#ifndef REPORT_COMPARISON_SUMMARY_H
#define REPORT_COMPARISON_SUMMARY_H

#include <jansson.h>

#include "measure/comparison.h"
#include "report/draw/grid.h"

/* Start from {0}. It keeps nothing of a comparison, which may be freed once added. */
struct summary {
    size_t errors;      /* tests without a verdict */
    size_t regressions; /* tests that fail the gate */
    size_t undecided;   /* tests with undecided points, and no point that regressed or failed */
    size_t strict;      /* those of them that fail the gate */
    size_t dry_runs;
    json_t *tests;
    struct grid grid;
    struct arena arena;
};

/* `report` is the test's Markdown file. */
void summary_add(struct summary *summary, const struct comparison *comparison, const char *report);
void summary_add_dry_run(struct summary *summary, const struct comparison *comparison);
void summary_add_error(struct summary *summary, const struct comparison *comparison,
                       const struct error *err);

/* The overall verdict, then a line for each test. */
void summary_terminal(struct buffer *out, const struct summary *summary, bool colour);
/* A new reference: the overall object, or unless `several` the one test's own. */
json_t *summary_json(const struct summary *summary, bool several);

void summary_free(struct summary *summary);

#endif
