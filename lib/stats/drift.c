#include "stats/drift.h"

#include <math.h>

#include "stats/rule.h"

/* For each metric, the fraction by which more than half of its points got better; else 0. */
static double *common_gains(struct arena *arena, const struct verdict *verdict)
{
    const size_t metrics = pairing_metrics(verdict->pairing);
    struct numbers *changes = arena_alloc(arena, metrics, sizeof *changes);
    double *gains = arena_alloc(arena, metrics, sizeof *gains);
    for (size_t i = 0; i < verdict->count; i++) {
        struct numbers *own = &changes[verdict->points[i].id.metric];
        if (isfinite(verdict->points[i].worse))
            *ARENA_PUSH(arena, own->items, own->count) = verdict->points[i].worse;
    }
    for (size_t metric = 0; metric < metrics; metric++) {
        if (!changes[metric].count)
            continue;
        sample_sort(changes[metric]);
        gains[metric] = fmax(0, -changes[metric].items[changes[metric].count / 2]);
    }
    return gains;
}

static bool lags(const struct point *point, double gain, const struct pairing *pairing,
                 const struct rule *rule)
{
    const struct metric *metric = pairing_metric(pairing, point->id.metric);
    const double sign = metric->higher_is_better ? -1 : 1;
    const double baseline = point->values[SIDE_BASELINE];
    return rule_exceeds(sign * baseline - gain * fabs(baseline), sign * point->values[SIDE_CURRENT],
                        rule_point_limits(rule, pairing, point->id));
}

bool drift_may_hide_regression(const struct verdict *verdict, const struct rule *rule)
{
    struct arena arena = {0};
    const double *gains = common_gains(&arena, verdict);
    bool found = false;
    for (size_t i = 0; !found && i < verdict->count; i++) {
        const struct point *point = &verdict->points[i];
        const double gain = gains[point->id.metric];
        found = (point->status == POINT_UNCHANGED || point->status == POINT_IMPROVEMENT) &&
                gain > 0 && lags(point, gain, verdict->pairing, rule);
    }
    arena_free(&arena);
    return found;
}
