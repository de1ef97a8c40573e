/* What the parameters of one report do to its cost. */
#ifndef JOBS_IMPACT_IMPACT_H
#define JOBS_IMPACT_IMPACT_H

#include "base/buffer.h"
#include "jobs/impact/analysis/costs.h"
#include "jobs/impact/analysis/interaction.h"
#include "jobs/impact/analysis/remedy.h"
#include "jobs/sweep/review.h"

struct impact_request {
    const char *path;
    const char *marker;        /* NULL for TILE_LOOP, or else the only one */
    struct strlist parameters; /* "COLUMN" or "COLUMN=BASELINE"; none for all that vary */
    struct strlist restates;   /* "COLUMN" or "COLUMN=PARAMETER" */
    struct strlist metrics;    /* as for read_options */
    const char *definition;    /* as for sweep_review_file */
    const char *out_dir;       /* NULL for a folder under the home folder */
};

/* It points into itself, and so must stay where it is. */
struct impact {
    struct arena arena;
    const char *source;
    struct report_origin origin;
    const char *marker;
    size_t source_rows;
    size_t marker_rows;
    bool per_tile;        /* cycles are per tile, */
    bool normalised;      /* and it was we who divided them */
    struct buffer csv;    /* the marker's rows, with the source's numbers */
    const char *csv_path; /* neither of these two is the source, even through a link */
    const char *page_path;
    struct strlist notes;

    struct study study;
    struct evidence evidence;
    struct interactions interactions;
    struct costs costs;
    struct remedy *remedies;
    size_t remedy_count;
};

/* Writes nothing. Call impact_free whatever it returns. */
int impact_analyse(struct impact *out, const struct impact_request *request, struct error *err);
void impact_free(struct impact *impact);

#endif
