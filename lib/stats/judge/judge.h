/* The status of one point, from its runs. For verdict.c alone. */
#ifndef STATS_JUDGE_JUDGE_H
#define STATS_JUDGE_JUDGE_H

#include "stats/verdict.h"

/* One point's runs on one side. */
struct side_runs {
    struct sample *samples;
    size_t count;
    double *scratch;
};

struct judge {
    const struct pairing *pairing;
    struct procedure procedure;
    size_t unsteady;              /* the caller counts these over all points before it judges any */
    size_t runs_wanted;           /* for the next look at any open point */
    const struct point **earlier; /* the points of procedure.earlier, by focus_index */
    struct side_runs sides[SIDE_COUNT];
};

void judge_init(struct judge *judge, struct arena *arena, const struct pairing *pairing,
                struct procedure procedure);

/* Makes `id` the point that the calls below are about. False when no full run holds it, or the
 * procedure leaves it out. */
bool judge_load(struct judge *judge, struct point_id id);
bool judge_is_unsteady(struct judge *judge, struct limits limits);
/* What its medians alone say. `sign` is -1 for a metric where more is better, else 1. */
enum point_status judge_plain_status(const struct point *point, struct limits limits, double sign);
/* Without `confirm` the plain rule decides, whatever the procedure. */
struct point judge_point(struct judge *judge, struct point_id id, struct limits limits,
                         bool confirm);

#endif
