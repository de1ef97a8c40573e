#include "stats/pace.h"

#include <math.h>

#include "base/dictionary.h"
#include "base/text.h"
#include "results/unit.h"

/* A harness that falls just short of its time starts again, with 1.4 times as many iterations. */
static const double MOST_CALIBRATION_JUMP = 2.5;
/* Of a command's time: with less in its benchmarks there is a refusal, and a note. */
static const double LEAST_SHARE = 0.2;
static const double FAIR_SHARE = 0.75;

struct pace {
    const char *command; /* the marker of its row; NULL when the pace is not known */
    double checksum;
    size_t row;
};

static struct pace pace_of(const struct table *run)
{
    const size_t metric = table_find_metric(run, METRIC_ITERATIONS_CHECKSUM);
    for (size_t row = 0; metric != TABLE_NONE && row < table_rows(run); row++)
        if (table_value(run, row, metric).state == VALUE_NUMBER)
            return (struct pace){table_cell(run, row, TABLE_MARKER),
                                 table_value(run, row, metric).number, row};
    return (struct pace){0};
}

static double benchmarks(struct pace pace)
{
    return floor(pace.checksum / PACE_BENCHMARK);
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
                benchmarks(other) == benchmarks(pace))
                return true;
        }
    return false;
}

/* The name of the run's command, if this is the first of its `runs`. Otherwise NULL. */
static const char *new_command(const struct run_set *runs, const struct table *run)
{
    const char *command = pace_of(run).command;
    return command && first_run_of(runs, command) == run ? command : NULL;
}

static bool command_varies(const struct run_set sides[SIDE_COUNT], const char *command)
{
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct table *first = first_run_of(&sides[side], command);
        if (first && differs_from(sides, first))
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

/* Whether the verdict is on the time or count of that run's whole command, and on none of its
 * benchmarks' own. */
static bool decides(const struct verdict *verdict, const struct table *run)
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

bool pace_varies(const struct run_set sides[SIDE_COUNT])
{
    for (size_t i = 0; i < sides[SIDE_CURRENT].full; i++) {
        const char *command = new_command(&sides[SIDE_CURRENT], sides[SIDE_CURRENT].tables[i]);
        if (command && command_varies(sides, command))
            return true;
    }
    return false;
}

/* The median share of the command's time that its benchmarks took. NaN when it is not known. */
static double share_of(const struct run_set *runs, const char *command)
{
    SCOPED(arena) arena = {0};
    struct numbers shares = {0};
    for (size_t i = 0; i < runs->full; i++) {
        const struct pace pace = pace_of(runs->tables[i]);
        const size_t metric = table_find_metric(runs->tables[i], METRIC_BENCHMARKS_SHARE);
        if (metric == TABLE_NONE || !text_equal(pace.command, command))
            continue;
        const struct value share = table_value(runs->tables[i], pace.row, metric);
        if (share.state == VALUE_NUMBER && share.number > 0)
            *ARENA_PUSH(&arena, shares.items, shares.count) = share.number;
    }
    if (!shares.count)
        return NAN;
    sample_sort(shares);
    return sample_median(shares);
}

/* A slowdown reads smaller by all else that the command does. Go gives no CPU times, so a whole
 * command is its only way to the meter `cpu`, which must not pass it for that. */
static int check_share(struct strlist *notes, struct arena *arena, const struct verdict *verdict,
                       double share, const char *command, struct error *err)
{
    if (!(share < FAIR_SHARE) || verdict->fails || verdict->counts[POINT_OPEN])
        return 0;
    const char *cause =
        arena_printf(arena, "its benchmarks take %.2g%% of its time, which can hide their slowdown",
                     100 * share);
    const char *hint =
        arena_printf(arena,
                     "give -benchtime=NUMBERx about %.0f times as many iterations, or build with "
                     "'go test -c' and run that program, since 'go test' links in every run; if "
                     "the rest is under b.StopTimer, measure it without --time",
                     ceil(FAIR_SHARE / (1 - FAIR_SHARE) / share));
    if (verdict->at_once && share < LEAST_SHARE)
        return error_set(err, ERR_INPUT, cause, hint, "cannot measure '%s' as a whole command",
                         command);
    strlist_add(notes, arena,
                arena_printf(arena, "'%s' is measured as a whole command, and %s; %s", command,
                             cause, hint));
    return 0;
}

int pace_check(struct strlist *notes, struct arena *arena, const struct verdict *verdict,
               const struct run_set sides[SIDE_COUNT], struct error *err)
{
    for (size_t i = 0; i < sides[SIDE_CURRENT].full; i++) {
        const struct table *run = sides[SIDE_CURRENT].tables[i];
        const char *command = new_command(&sides[SIDE_CURRENT], run);
        if (!command || !decides(verdict, run))
            continue;
        if (command_varies(sides, command))
            return error_set(err, ERR_INPUT,
                             "its harness ran other numbers of iterations from run to run, so "
                             "slower code need not take longer",
                             "measure it without --time, or fix the iterations, as with Go's "
                             "-benchtime=NUMBERx or Google Benchmark's Iterations()",
                             "cannot measure '%s' as a whole command", command);
        const struct table *before = first_run_of(&sides[SIDE_BASELINE], command);
        if (before && benchmarks(pace_of(before)) != benchmarks(pace_of(run)))
            strlist_add(
                notes, arena,
                arena_printf(arena,
                             "the sides of '%s' ran different numbers of benchmarks, so the whole "
                             "command's figures are of different work; measure it without --time",
                             command));
        if (check_share(notes, arena, verdict, share_of(&sides[SIDE_BASELINE], command), command,
                        err) < 0)
            return ERR_INPUT;
    }
    return 0;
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
