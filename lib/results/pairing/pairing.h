/* The runs of two sides, lined up by point.
 *
 * Rows match when their module, marker and configuration are equal, whatever the order of rows and
 * columns. Where, within a module, just one side has further columns, they are left out of the
 * match (with a note) if rows stay unique without them. The pairing borrows its tables. */
#ifndef RESULTS_PAIRING_PAIRING_H
#define RESULTS_PAIRING_PAIRING_H

#include "base/digest.h"
#include "results/table.h"

enum side { SIDE_BASELINE, SIDE_CURRENT, SIDE_COUNT };

static inline const char *side_name(enum side side)
{
    return side == SIDE_BASELINE ? "baseline" : "current";
}

/* The first `full` tables say which points the side has; each may cover only some of them, as the
 * files of a folder do. The rest are confirming runs: they add samples, but never a point. */
struct run_set {
    const struct table *const *tables;
    size_t count;
    size_t full;
};

struct sample {
    struct value value; /* never absent */
    size_t run;         /* the table's index in its run_set */
};

struct point_id {
    uint32_t row;
    uint32_t metric;
};

struct pairing;

/* `aliases` holds "old=new" renames of a module, marker, column or metric. Fails with ERR_INPUT
 * when the sides cannot be compared, as when one metric has units of two kinds. */
int pairing_build(struct pairing **out, const struct run_set sides[SIDE_COUNT],
                  const struct strlist *aliases, struct error *err);
void pairing_free(struct pairing *pairing);

/* What a reader should know: the tables' notes, each once, and columns left out of the match. */
const struct strlist *pairing_notes(const struct pairing *pairing);

/* Rows are those of either side. Their numbers, and those of the metrics, depend only on the full
 * tables. Columns are TABLE_MODULE, TABLE_MARKER, then the configuration sorted by name. Carried
 * metrics are left out. */
size_t pairing_rows(const struct pairing *pairing);
size_t pairing_columns(const struct pairing *pairing);
size_t pairing_metrics(const struct pairing *pairing);
const char *pairing_column_name(const struct pairing *pairing, size_t column);
const struct metric *pairing_metric(const struct pairing *pairing, size_t metric);
/* The current side's cell where it has one, else the baseline's, else "". */
const char *pairing_cell(const struct pairing *pairing, size_t row, size_t column);
/* Those of all its columns, and quicker than one by one. */
void pairing_cells(const char **out, const struct pairing *pairing, size_t row);
/* Its cell in the column "arch", or "". */
const char *pairing_arch(const struct pairing *pairing, size_t row);

/* What names the row on that side, in any pairing with these aliases; NULL if the side lacks it. */
const struct digest *pairing_row_key(const struct pairing *pairing, size_t row, enum side side);

/* Fills `out`, which has room for pairing_runs of that side, in run order. Returns how many. */
size_t pairing_samples(struct sample *out, const struct pairing *pairing, struct point_id point,
                       enum side side);
/* Likewise, the number of each run that has one and the spread of its repeats, which count at
 * least 1. */
size_t pairing_spreads(struct dispersion *spreads, double *numbers, const struct pairing *pairing,
                       struct point_id point, enum side side);
/* False when no point can have two numbers on one side, in two runs or as repeats within one. */
bool pairing_has_repeats(const struct pairing *pairing);
size_t pairing_runs(const struct pairing *pairing, enum side side);
size_t pairing_full_runs(const struct pairing *pairing, enum side side);

/* A new table of just these points, in the names and columns that `side` itself uses. */
struct table *pairing_select(const struct pairing *pairing, enum side side,
                             const struct point_id *points, size_t count);

#endif
