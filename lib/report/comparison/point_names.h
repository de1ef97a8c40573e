/* A point's name on one line, for a chart or a list: "TILE_LOOP L1_TO_L1 tile_cnt=8". A module or a
 * configuration column that is the same in every row is left out. */
#ifndef REPORT_COMPARISON_POINT_NAMES_H
#define REPORT_COMPARISON_POINT_NAMES_H

#include "results/pairing/pairing.h"

struct point_names {
    struct arena *arena;
    const struct pairing *pairing;
    bool *varies; /* by column */
};

struct point_names point_names_of(struct arena *arena, const struct pairing *pairing);
const char *point_names_get(const struct point_names *names, struct point_id id);

#endif
