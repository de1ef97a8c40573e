#include "stats/pace.h"

#include <math.h>

#include "base/text.h"
#include "results/unit.h"

/* A harness that falls just short of its time starts again, with 1.4 times as many iterations. */
static const double MOST_CALIBRATION_JUMP = 2.5;

/* 0 when it is not known. */
static double checksum_of(const struct table *table)
{
    const size_t metric = table_find_metric(table, METRIC_ITERATIONS_CHECKSUM);
    for (size_t row = 0; metric != TABLE_NONE && row < table_rows(table); row++)
        if (table_value(table, row, metric).state == VALUE_NUMBER)
            return table_value(table, row, metric).number;
    return 0;
}

static bool differs_from(const struct run_set *runs, double checksum)
{
    for (size_t i = 0; i < runs->full; i++) {
        const double own = checksum_of(runs->tables[i]);
        if (own != checksum && floor(own / PACE_BENCHMARK) == floor(checksum / PACE_BENCHMARK))
            return true;
    }
    return false;
}

bool pace_differs(const struct run_set sides[SIDE_COUNT])
{
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const double first = sides[side].full ? checksum_of(sides[side].tables[0]) : 0;
        if (differs_from(&sides[SIDE_BASELINE], first) || differs_from(&sides[SIDE_CURRENT], first))
            return true;
    }
    return false;
}

static bool is_blocked_time(const struct verdict *verdict, const struct point *point)
{
    return text_equal(pairing_metric(verdict->pairing, point->id.metric)->name,
                      METRIC_BLOCKED_TIME);
}

static bool shows_speed(const struct verdict *verdict, const struct point *point)
{
    const char *unit = pairing_metric(verdict->pairing, point->id.metric)->unit;
    return (unit_follows_time(unit) || text_equal(unit, "cycles") ||
            text_equal(unit, UNIT_INSTRUCTIONS)) &&
           !is_blocked_time(verdict, point);
}

bool pace_decides(const struct verdict *verdict, const char *command)
{
    bool has_whole = false;
    for (const struct point *point = verdict->points; point < verdict->points + verdict->count;
         point++) {
        if (point->ignored || !shows_speed(verdict, point))
            continue;
        if (!text_equal(pairing_cell(verdict->pairing, point->id.row, TABLE_MARKER), command))
            return false;
        has_whole = true;
    }
    return has_whole;
}

/* The point of blocked time if the baseline waits, or else NULL. */
static struct point *find_waiting(const struct verdict *verdict, const struct rule *rule)
{
    for (size_t i = 0; i < verdict->count; i++) {
        struct point *point = &verdict->points[i];
        if (is_blocked_time(verdict, point) &&
            point->values[SIDE_BASELINE] >
                rule_point_limits(rule, verdict->pairing, point->id).floor)
            return point;
    }
    return NULL;
}

void pace_doubt_waiting(struct verdict *verdict, const struct rule *rule)
{
    struct point *waiting = find_waiting(verdict, rule);
    if (!waiting || waiting->status != POINT_REGRESSION)
        return;
    double speed_up = 1;
    for (const struct point *point = verdict->points; point < verdict->points + verdict->count;
         point++)
        if (shows_speed(verdict, point) && point->worse > -1)
            speed_up = fmax(speed_up, 1 / (1 + point->worse));
    if (1 + waiting->worse > speed_up * MOST_CALIBRATION_JUMP)
        return;
    waiting->status = POINT_NOISY;
    verdict_conclude(verdict, rule);
}

bool pace_has_firm_regression(const struct verdict *verdict)
{
    for (size_t i = 0; i < verdict->count; i++)
        if (verdict->points[i].status == POINT_REGRESSION &&
            !is_blocked_time(verdict, &verdict->points[i]))
            return true;
    return false;
}

bool pace_hides_waiting(const struct verdict *verdict, const struct rule *rule)
{
    const struct point *waiting = find_waiting(verdict, rule);
    return waiting && !verdict_is_decided(waiting);
}
