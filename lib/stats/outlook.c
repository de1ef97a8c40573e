#include "stats/outlook.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "results/unit.h"

enum { FEWEST_THAT_CONFIRM = 5 };

/* Those are rough, have limits of their own, and are no measure of a slowdown. */
static bool is_sampled(const struct verdict *verdict, const struct point *point)
{
    const char *name = pairing_metric(verdict->pairing, point->id.metric)->name;
    return verdict->at_once &&
           (text_equal(name, METRIC_BLOCKED_TIME) || text_equal(name, METRIC_PARALLELISM));
}

struct sensitivity outlook_sensitivity(const struct verdict *verdict)
{
    struct numbers reaches = {.items = heap_alloc(verdict->count, sizeof(double))};
    struct sensitivity sensitivity = {NAN, NAN};
    for (const struct point *point = verdict->points; point < verdict->points + verdict->count;
         point++) {
        if (isnan(point->high) || point->ignored || is_sampled(verdict, point))
            continue;
        /* Against the current side, so that a large change does not look like large noise. */
        const double reach =
            (point->high - point->low) / 2 / (point->worse > 0 ? 1 + point->worse : 1);
        reaches.items[reaches.count++] = reach;
        if (reach > sensitivity.worst || isnan(sensitivity.worst))
            sensitivity.worst = reach;
    }
    if (reaches.count)
        sensitivity.typical = sample_select(reaches, reaches.count / 2);
    free(reaches.items);
    return sensitivity;
}

/* An interval narrows with the root of the runs. It must become small beside the rule, and one that
 * is that already must get clear of it. */
static double runs_to_decide(const struct point *point, struct limits limits)
{
    const double runs = point->runs[SIDE_CURRENT];
    if (isnan(point->high))
        return fmax(FEWEST_THAT_CONFIRM, 2 * runs);
    const double allowed =
        fmax(limits.threshold, limits.floor / fabs(point->values[SIDE_BASELINE]));
    const double reach = (point->high - point->low) / 2;
    const double wanted = reach > allowed * 2 / 3 ? allowed * 2 / 3 : fabs(allowed - point->worse);
    return fmax(2 * runs, reach > 0 ? runs * pow(reach / wanted, 2) : 0);
}

struct doubt outlook_doubt(const struct verdict *verdict, const struct rule *rule)
{
    const struct pairing *pairing = verdict->pairing;
    const struct point *end = verdict->points + verdict->count;
    bool doubts_speed = false;
    for (const struct point *point = verdict->points; point < end; point++)
        doubts_speed |= !verdict_is_decided(point) && !is_sampled(verdict, point);
    struct doubt doubt = {.slowdown = NAN};
    double runs = 0;
    for (const struct point *point = verdict->points; point < end; point++) {
        if (verdict_is_decided(point) || (doubts_speed && is_sampled(verdict, point)))
            continue;
        doubt.is_of_waiting |=
            text_equal(pairing_metric(pairing, point->id.metric)->name, METRIC_BLOCKED_TIME);
        doubt.slowdown = fmax(doubt.slowdown, point->high);
        runs = fmax(runs, runs_to_decide(point, rule_point_limits(rule, pairing, point->id)));
    }
    doubt.runs = runs < UINT32_MAX ? (size_t)ceil(runs) : SIZE_MAX;
    return doubt;
}
