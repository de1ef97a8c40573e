#include "stats/counts.h"

#include <math.h>

#include "base/text.h"
#include "results/unit.h"

static const double MOST_PLACEMENT_EFFECT = 0.02;
static const double EQUAL_COUNTS = 0.0005;
static const double MOST_REPEATING_SPREAD = 1e-4;

static bool is_count(const struct verdict *verdict, const struct point *point)
{
    return text_equal(pairing_metric(verdict->pairing, point->id.metric)->unit, UNIT_INSTRUCTIONS);
}

double counts_spread(const struct verdict *verdict)
{
    double widest = 0;
    for (size_t i = 0; i < verdict->count; i++) {
        const struct point *point = &verdict->points[i];
        for (enum side side = 0; is_count(verdict, point) && side < SIDE_COUNT; side++) {
            SCOPED(arena) arena = {0};
            const struct numbers runs = verdict_runs(&arena, verdict, point, side);
            sample_sort(runs);
            if (runs.count && point->values[side] > 0)
                widest = fmax(widest, (sample_max(runs) - sample_min(runs)) / point->values[side]);
        }
    }
    return widest;
}

bool counts_repeat(const struct verdict *verdict)
{
    return counts_spread(verdict) <= MOST_REPEATING_SPREAD;
}

bool counts_repeat_in(const struct table *first, const struct table *second)
{
    if (table_rows(first) != table_rows(second) || table_metrics(first) != table_metrics(second))
        return false;
    for (size_t i = 0; i < table_metrics(first); i++) {
        if (!text_equal(table_metric(first, i)->unit, UNIT_INSTRUCTIONS))
            continue;
        for (size_t row = 0; row < table_rows(first); row++) {
            const struct value a = table_value(first, row, i);
            const struct value b = table_value(second, row, i);
            if (a.state == VALUE_NUMBER && b.state == VALUE_NUMBER &&
                fabs(a.number - b.number) > MOST_REPEATING_SPREAD * fabs(a.number))
                return false;
        }
    }
    return true;
}

bool counts_have_reported(const struct verdict *verdict)
{
    for (size_t i = 0; i < verdict->count; i++)
        if (text_starts_with(pairing_metric(verdict->pairing, verdict->points[i].id.metric)->name,
                             METRIC_REPORTED))
            return true;
    return false;
}

static bool has_counts(const struct pairing *pairing)
{
    for (size_t i = 0; i < pairing_metrics(pairing); i++)
        if (text_equal(pairing_metric(pairing, i)->unit, UNIT_INSTRUCTIONS))
            return true;
    return false;
}

/* A row may have no count of its own, as when only the whole command has one. Then all others must
 * be equal. */
static bool has_equal_counts(const struct verdict *verdict, uint32_t row)
{
    size_t found[2] = {0};
    size_t moved[2] = {0};
    for (size_t i = 0; i < verdict->count; i++) {
        const struct point *point = &verdict->points[i];
        const bool is_own = point->id.row == row;
        found[is_own] += is_count(verdict, point);
        moved[is_own] += is_count(verdict, point) && !(fabs(point->worse) < EQUAL_COUNTS);
    }
    return found[true] ? !moved[true] : found[false] && !moved[false];
}

bool counts_suggest_placement(const struct verdict *verdict, const struct point *point)
{
    const struct metric *metric = pairing_metric(verdict->pairing, point->id.metric);
    const bool is_over_rule = point->status == POINT_REGRESSION || point->status == POINT_NOISY ||
                              point->status == POINT_ACCEPTED || point->status == POINT_IMPROVEMENT;
    return is_over_rule && fabs(point->worse) < MOST_PLACEMENT_EFFECT &&
           unit_follows_time(metric->unit) && !text_equal(metric->name, METRIC_BLOCKED_TIME) &&
           has_counts(verdict->pairing) && has_equal_counts(verdict, point->id.row);
}
