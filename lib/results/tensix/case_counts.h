/* What became of the pytest cases of one run of an LLK module. */
#ifndef RESULTS_TENSIX_CASE_COUNTS_H
#define RESULTS_TENSIX_CASE_COUNTS_H

#include <stddef.h>

/* {0} is unknown. Cases that are left over never ran, or their rows were lost. */
struct case_counts {
    size_t selected;
    size_t skipped;
    size_t reported; /* the report has all their rows */
    size_t silent;   /* they passed, and gave no row */
    size_t shared;   /* not cases, but rows that several of them gave */
};

#endif
