/* The phrases that the reports of `impact` share. All are plain text, not yet escaped. */
#ifndef JOBS_IMPACT_REPORT_WORDING_H
#define JOBS_IMPACT_REPORT_WORDING_H

#include "jobs/impact/impact.h"

/* "1.25x"; with a place more when that tells it from 1. "" for NaN. */
const char *impact_times(struct arena *arena, double ratio);
/* "1.1x to 1.4x", or "" when they read alike. */
const char *impact_range(struct arena *arena, const struct spread *ratios);
/* "48 of 64 (75%)". */
const char *impact_share(struct arena *arena, size_t part, size_t whole);
/* "unpack" for UNPACK_ISOLATE. */
const char *impact_stage(struct arena *arena, const struct stage *stage);
struct strlist impact_factor_names(struct arena *arena, const struct factor_list *factors);
/* "a, b, c, d and 3 more". */
const char *impact_first_names(struct arena *arena, struct strlist names);

/* "perf_matmul on wormhole (model), TILE_LOOP". */
const char *impact_title(struct arena *arena, const struct impact *impact);
/* Of the primary measure: "cycles per tile". */
const char *impact_unit(struct arena *arena, const struct impact *impact);
/* The dominant performance model, in a sentence. */
const char *impact_headline(struct arena *arena, const struct impact *impact);
/* The findings that follow from there, a sentence or two each. */
struct strlist impact_findings(struct arena *arena, const struct impact *impact);

/* "tile_cnt is rt_dim x ct_dim in every row, ...", for a study with such a product. */
const char *impact_product(struct arena *arena, const struct study *study);

struct recommendation {
    const char *kind;
    const char *action;
    const char *evidence;
};

/* Gives their number, the most valuable first. */
size_t impact_recommendations(struct recommendation **out, struct arena *arena,
                              const struct impact *impact);

#endif
