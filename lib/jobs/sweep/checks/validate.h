/* The six checks that tell whether a report's numbers can be trusted. They read nothing but the
 * table and what the caller knows of it. */
#ifndef JOBS_SWEEP_CHECKS_VALIDATE_H
#define JOBS_SWEEP_CHECKS_VALIDATE_H

#include "results/table.h"
#include "results/tensix/case_counts.h"

enum check {
    CHECK_SCHEMA,
    CHECK_ROW_COUNT,
    CHECK_DUPLICATES,
    CHECK_PLAUSIBILITY,
    CHECK_FRESHNESS,
    CHECK_COMPLETENESS,
    CHECK_COUNT
};

enum severity { SEVERITY_WARNING, SEVERITY_ERROR };

enum report_kind {
    REPORT_OTHER, /* a benchmark's results, with no run types */
    REPORT_TIMING,
    REPORT_COUNTERS,     /* <RUN_TYPE>_<name>_pct */
    REPORT_RAW_COUNTERS, /* a .counters.csv */
};

/* Each text is a lower-case phrase without a final stop. */
struct flaw {
    enum check check;
    enum severity severity;
    const char *module; /* NULL unless the report has several */
    const char *what;   /* names the rows */
    const char *cause;
    const char *next;
    size_t *lines; /* of every row concerned, where the table knows them */
    size_t line_count;
};

/* What an LLK module defines now. */
struct collection {
    const char *file;
    size_t selected;     /* pytest cases */
    size_t variants;     /* those of them that are not skipped */
    size_t distinct;     /* at least so many of those differ in their columns */
    struct strlist axes; /* the columns that its parameters become */
    struct strlist run_types;
};

/* What is known of a report of one module besides its rows. {0} is nothing. */
struct expectation {
    const struct table *variants;        /* a row for each, with a column for each axis; or NULL */
    const char *definition;              /* the file that they come from; else why there are none */
    struct strlist run_types;            /* those requested */
    size_t rows;                         /* how many the run wrote, or 0 */
    const struct collection *collection; /* in the place of `variants`; or NULL */
    struct case_counts census;           /* of the run */
    bool narrowed;                       /* the run was to have only some of the variants */
    bool is_current;                     /* the test's inputs are as they were at the run */
    bool untouched;                      /* the file is known to be as the run wrote it */
    bool no_file;                        /* there is none to look lines up in */
};

struct validation {
    const char *source;
    enum report_kind kind;
    size_t rows;
    struct flaw *flaws;
    size_t flaw_count;
    const char *limits[CHECK_COUNT]; /* what a check had to leave out, and why; or NULL */
};

/* Repeated keys are found only in a table that was read with them. */
struct validation validate_table(struct arena *arena, const struct table *table,
                                 const struct expectation *expected);
/* Just the flaws that `validate_table` finds in the plausibility of cycles. */
struct validation validate_timings(struct arena *arena, const struct table *table);

void validate_add(struct validation *validation, struct arena *arena, struct flaw flaw);
/* Of one check, or of all for CHECK_COUNT. */
size_t validate_count(const struct validation *validation, enum check check,
                      enum severity severity);

/* "row-count", "error", "timing". */
const char *validate_check_name(enum check check);
const char *validate_severity_name(enum severity severity);
const char *validate_kind_name(enum report_kind kind);
/* The whole flaw in one line. */
const char *validate_message(struct arena *arena, const struct flaw *flaw);

/* The run types, or other compared metrics, of which the table has columns; sorted. */
struct strlist validate_run_types(struct arena *arena, const struct table *table);

#endif
