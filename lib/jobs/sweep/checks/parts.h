/* What the files of the checks share. */
#ifndef JOBS_SWEEP_CHECKS_PARTS_H
#define JOBS_SWEEP_CHECKS_PARTS_H

#include "jobs/sweep/checks/validate.h"

/* The rows of one module, under examination. */
struct exam {
    struct validation *validation;
    struct arena *arena;  /* the validation's */
    struct arena scratch; /* freed after this module */
    const struct table *table;
    const struct expectation *expected;
    const char *module; /* NULL when it is the only one */
    enum report_kind kind;
    bool only_timings;
    /* By row, from exam_schema: rows of one shape have values in the same configuration columns.
     * NULL when there is only one. */
    uint32_t *shapes;
};

/* Start from {0}. */
struct rows {
    size_t *items;
    size_t count;
};

void exam_pick(struct exam *exam, struct rows *rows, size_t row);

struct rows exam_marker_rows(struct exam *exam, const char *marker);
bool exam_has_marker(const struct table *table, const char *marker);

struct flaw exam_error(enum check check, const char *cause, const char *next);
/* An error of freshness. */
struct flaw exam_stale(void);
/* An error of plausibility. */
struct flaw exam_implausible(const char *cause, const char *next);
/* Adds `flaw`, with `what` formatted. */
void exam_report(struct exam *exam, struct flaw flaw, const char *fmt, ...) PRINTF_LIKE(3, 4);
/* Likewise, and names the rows after it. Does nothing when there are none. */
void exam_report_rows(struct exam *exam, const struct rows *rows, struct flaw flaw, const char *fmt,
                      ...) PRINTF_LIKE(4, 5);

/* "tile_cnt=8, dest_acc=No": the cells in which rows of `table` differ. */
const char *exam_variant(struct arena *arena, const struct table *table, size_t row);
/* "" when there is no such column. */
const char *exam_cell(const struct exam *exam, size_t row, const char *column);
const char *exam_heading(struct exam *exam, size_t metric);
bool exam_is_counter(const struct table *table, size_t metric);
/* True for INIT, TILE_LOOP and KERNEL. Other zones may come and go with the variant and core. */
bool exam_is_standard_marker(const char *marker);

size_t exam_count_variants(const struct table *table);

void exam_schema(struct exam *exam);
void exam_duplicates(struct exam *exam);
void exam_markers(struct exam *exam);
void exam_definition(struct exam *exam);
/* These two are of a whole report, with all its modules. */
void exam_census(struct exam *exam);
void exam_collection(struct exam *exam);
void exam_plausibility(struct exam *exam);
/* Parts of that: all that concerns the cycles; and of those, KERNEL against TILE_LOOP. */
void exam_timings(struct exam *exam);
void exam_nesting(struct exam *exam);
void exam_completeness(struct exam *exam);

/* The TILE_LOOP rows of a timing report, as the checks of plausibility see them. */
#define MOCK_COUNTS "count the dvalids that each side sets and clears, and check the wait masks"

struct loops {
    struct exam *exam;
    struct rows rows;
    double *tiles;
};

/* Cycles per tile in the Nth loop, or NaN; always so for the metric TABLE_NONE. */
double loops_cost(const struct loops *loops, size_t n, size_t metric);
size_t loops_metric(const struct loops *loops, const char *name);
bool loops_is_operation(const char *column);
bool loops_have_operation(const struct loops *loops);

/* Waits that ran out: once for each tile, and once for the whole loop. `per_tile` says that the
 * number of tiles is known. */
void loops_check_timeouts(const struct loops *loops, size_t metric);
void loops_check_totals(const struct loops *loops, size_t metric, bool per_tile);
/* The run types of a row against each other. */
void loops_check_stages(const struct loops *loops);
/* The rows of a run type against each other. */
void loops_check_variants(const struct loops *loops, size_t metric);

#endif
