#include "stats/pace.h"

#include <math.h>

#include "base/dictionary.h"
#include "base/text.h"
#include "results/unit.h"

/* A harness that falls just short of its time starts again, with 1.4 times as many iterations. */
static const double MOST_CALIBRATION_JUMP = 2.5;

struct pace {
    const char *command; /* the marker of its row; NULL when the pace is not known */
    double checksum;
};

static struct pace pace_of(const struct table *run)
{
    const size_t metric = table_find_metric(run, METRIC_ITERATIONS_CHECKSUM);
    for (size_t row = 0; metric != TABLE_NONE && row < table_rows(run); row++)
        if (table_value(run, row, metric).state == VALUE_NUMBER)
            return (struct pace){table_cell(run, row, TABLE_MARKER),
                                 table_value(run, row, metric).number};
    return (struct pace){0};
}

/* The first of these runs of `command`, or NULL. */
static const struct table *first_run_of(const struct run_set *runs, const char *command)
{
    for (size_t i = 0; i < runs->full; i++)
        if (text_equal(pace_of(runs->tables[i]).command, command))
            return runs->tables[i];
    return NULL;
}

static bool differs_from(const struct run_set sides[SIDE_COUNT], const struct table *run)
{
    const struct pace pace = pace_of(run);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < sides[side].full; i++) {
            const struct pace other = pace_of(sides[side].tables[i]);
            if (text_equal(other.command, pace.command) && other.checksum != pace.checksum &&
                floor(other.checksum / PACE_BENCHMARK) == floor(pace.checksum / PACE_BENCHMARK))
                return true;
        }
    return false;
}

const char *pace_varying_command(const struct run_set sides[SIDE_COUNT], size_t index)
{
    const struct table *run = sides[SIDE_CURRENT].tables[index];
    const char *command = pace_of(run).command;
    if (!command || first_run_of(&sides[SIDE_CURRENT], command) != run)
        return NULL;
    const struct table *before = first_run_of(&sides[SIDE_BASELINE], command);
    return differs_from(sides, run) || (before && differs_from(sides, before)) ? command : NULL;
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

bool pace_decides(const struct verdict *verdict, const struct table *run)
{
    SCOPED(arena) arena = {0};
    struct dictionary markers = {0};
    for (size_t row = 0; row < table_rows(run); row++)
        dictionary_add(&markers, &arena, table_cell(run, row, TABLE_MARKER));
    const char *command = pace_of(run).command;
    bool has_whole = false;
    for (const struct point *point = verdict->points; point < verdict->points + verdict->count;
         point++) {
        const char *marker = pairing_cell(verdict->pairing, point->id.row, TABLE_MARKER);
        if (point->ignored || !shows_speed(verdict, point) || !dictionary_has(&markers, marker))
            continue;
        if (!text_equal(marker, command))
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
