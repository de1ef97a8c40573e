/* The readings of jobs/bisect/search.h. */
#include <math.h>
#include <stdlib.h>

#include "jobs/bisect/search.h"

double reading_worse(const struct reading *reading)
{
    return reading->to == reading->from ? 0 : (reading->to - reading->from) / fabs(reading->from);
}

/* A ratio holds when the whole machine's speed has changed; a zero has none. */
double reading_apply(const struct reading *reading, double level)
{
    if (reading->from * reading->to > 0 && reading->from * level > 0)
        return level * reading->to / reading->from;
    return level + reading->to - reading->from;
}

bool reading_moved(const struct reading *reading)
{
    return reading->shift == SHIFT_WORSE || reading->shift == SHIFT_BETTER;
}

bool reading_differs(const struct reading *reading)
{
    return reading->shift != SHIFT_UNKNOWN && reading->to != reading->from &&
           (reading->low > 0 || reading->high < 0);
}

static void take_point(struct reading *reading, const struct pairing *pairing,
                       const struct point *point)
{
    if (point->status == POINT_FAILED || isnan(point->worse))
        return;
    const double sign = pairing_metric(pairing, point->id.metric)->higher_is_better ? -1 : 1;
    reading->from = sign * point->values[SIDE_BASELINE];
    reading->to = sign * point->values[SIDE_CURRENT];
    reading->low = point->low;
    reading->high = point->high;
    reading->undecided = !verdict_is_decided(point);
    reading->runs = point->runs[SIDE_CURRENT];
    reading->shift = point->status == POINT_REGRESSION    ? SHIFT_WORSE
                     : point->status == POINT_IMPROVEMENT ? SHIFT_BETTER
                                                          : SHIFT_NONE;
}

struct readings readings_of_regressions(struct arena *arena, const struct verdict *verdict,
                                        const struct rule *rule)
{
    const struct pairing *pairing = verdict->pairing;
    struct readings readings = {0};
    for (size_t i = 0; i < verdict->count; i++) {
        const struct point *point = &verdict->points[i];
        if (point->status != POINT_REGRESSION)
            continue;
        struct reading *reading = ARENA_PUSH(arena, readings.items, readings.count);
        *reading = (struct reading){.id = point->id,
                                    .limits = rule_point_limits(rule, pairing, point->id)};
        take_point(reading, pairing, point);
    }
    return readings;
}

struct readings readings_copy(struct arena *arena, struct readings readings)
{
    struct readings copy = {arena_alloc(arena, readings.count, sizeof *copy.items), readings.count};
    for (size_t i = 0; i < readings.count; i++)
        copy.items[i] = readings.items[i];
    return copy;
}

struct readings readings_that_got_worse(struct arena *arena, struct readings readings)
{
    struct readings worse = {0};
    for (size_t i = 0; i < readings.count; i++)
        if (readings.items[i].shift == SHIFT_WORSE)
            *ARENA_PUSH(arena, worse.items, worse.count) = readings.items[i];
    return worse;
}

static int by_change(const void *left, const void *right)
{
    const struct reading *a = left;
    const struct reading *b = right;
    if (reading_worse(a) != reading_worse(b))
        return reading_worse(a) < reading_worse(b) ? 1 : -1;
    if (a->id.row != b->id.row)
        return a->id.row < b->id.row ? -1 : 1;
    return (a->id.metric > b->id.metric) - (a->id.metric < b->id.metric);
}

void readings_sort_worst_first(struct readings readings)
{
    if (readings.count)
        qsort(readings.items, readings.count, sizeof *readings.items, by_change);
}

struct focus readings_focus(struct arena *arena, struct readings readings,
                            const struct pairing *ends)
{
    struct focus focus = {ends, arena_alloc(arena, readings.count, sizeof *focus.ids),
                          readings.count};
    for (size_t i = 0; i < readings.count; i++)
        focus.ids[i] = readings.items[i].id;
    return focus;
}

void readings_take(struct readings readings, const struct focus *focus,
                   const struct verdict *verdict)
{
    const struct pairing *pairing = verdict->pairing;
    const struct point **points =
        heap_alloc(pairing_rows(pairing) * pairing_metrics(pairing), sizeof *points);
    for (size_t i = 0; i < verdict->count; i++)
        points[focus_index(pairing, verdict->points[i].id)] = &verdict->points[i];
    size_t *found = focus_find(focus, pairing);
    for (size_t i = 0; i < readings.count; i++)
        if (found[i] != FOCUS_ABSENT && points[found[i]])
            take_point(&readings.items[i], pairing, points[found[i]]);
    free(found);
    free(points);
}
