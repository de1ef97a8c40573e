#include "stats/judge.h"

#include <math.h>

#include "stats/confirm.h"
#include "stats/focus.h"
#include "stats/median.h"

enum { RUNS_PER_LOOK = 2 };

void judge_init(struct judge *judge, struct arena *arena, const struct pairing *pairing,
                struct procedure procedure)
{
    *judge = (struct judge){.pairing = pairing, .procedure = procedure};
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const size_t runs = pairing_runs(pairing, side);
        judge->sides[side].samples = arena_alloc(arena, runs, sizeof(struct sample));
        judge->sides[side].scratch = arena_alloc(arena, runs, sizeof(double));
    }
}

static bool is_held(const struct judge *judge, enum side side)
{
    const struct side_runs *runs = &judge->sides[side];
    return runs->count && runs->samples[0].run < pairing_full_runs(judge->pairing, side);
}

bool judge_load(struct judge *judge, struct point_id id)
{
    if (judge->procedure.wanted && !judge->procedure.wanted[focus_index(judge->pairing, id)])
        return false;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct side_runs *runs = &judge->sides[side];
        runs->count = pairing_samples(runs->samples, judge->pairing, id, side);
    }
    return is_held(judge, SIDE_BASELINE) || is_held(judge, SIDE_CURRENT);
}

/* The numbers of the runs from `first` up to `end`, times `sign`, sorted. Valid until the next call
 * for that side. */
static struct numbers window(const struct side_runs *runs, size_t first, size_t end, double sign)
{
    struct numbers numbers = {.items = runs->scratch};
    for (size_t i = 0; i < runs->count; i++) {
        const struct sample *sample = &runs->samples[i];
        if (sample->run >= first && sample->run < end && sample->value.state == VALUE_NUMBER)
            numbers.items[numbers.count++] = sign * sample->value.number;
    }
    sample_sort(numbers);
    return numbers;
}

static bool fails_before(const struct side_runs *runs, size_t end)
{
    for (size_t i = 0; i < runs->count && runs->samples[i].run < end; i++)
        if (runs->samples[i].value.state == VALUE_FAILED)
            return true;
    return false;
}

bool judge_is_unsteady(struct judge *judge, struct limits limits)
{
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct numbers full =
            window(&judge->sides[side], 0, pairing_full_runs(judge->pairing, side), 1);
        if (full.count && confirm_is_unsteady(full, limits))
            return true;
    }
    return false;
}

/* `sign` turns the metric's values into ones where more is worse. */
static void take_medians(struct point *point, struct judge *judge, size_t first, size_t end,
                         double sign)
{
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct side_runs *runs = &judge->sides[side];
        const struct median median = median_of_samples(runs->samples, runs->count, first, end);
        point->values[side] = is_held(judge, side) ? median.value : NAN;
        point->runs[side] = (uint16_t)median.numbers;
    }
    const double change = point->values[SIDE_CURRENT] - point->values[SIDE_BASELINE];
    point->worse = change == 0 ? 0 : sign * change / fabs(point->values[SIDE_BASELINE]);
    point->first_run = (uint16_t)first;
    point->end_run = (uint16_t)(end < UINT16_MAX ? end : UINT16_MAX);
}

/* POINT_UNCHANGED when there are two numbers to compare. */
static enum point_status presence(const struct point *point, const struct judge *judge)
{
    const bool had_number = !isnan(point->values[SIDE_BASELINE]);
    const bool has_number = !isnan(point->values[SIDE_CURRENT]);
    if (!is_held(judge, SIDE_CURRENT))
        return POINT_MISSING;
    if (!had_number)
        return has_number && !is_held(judge, SIDE_BASELINE) ? POINT_NEW : POINT_INVALID;
    if (!has_number || (fails_before(&judge->sides[SIDE_CURRENT], point->end_run) &&
                        !fails_before(&judge->sides[SIDE_BASELINE], point->end_run)))
        return POINT_FAILED;
    return POINT_UNCHANGED;
}

static enum point_status plain_status(const struct point *point, struct limits limits, double sign)
{
    const double from = sign * point->values[SIDE_BASELINE];
    const double to = sign * point->values[SIDE_CURRENT];
    if (confirm_exceeds(from, to, limits))
        return POINT_REGRESSION;
    return confirm_exceeds(-from, -to, limits) ? POINT_IMPROVEMENT : POINT_UNCHANGED;
}

/* One look at the runs from `first` up to `end`, in the direction that their medians moved. */
static void look(struct point *point, struct judge *judge, size_t first, size_t end,
                 struct limits limits, double sign)
{
    take_medians(point, judge, first, end, sign);
    point->status = (uint8_t)presence(point, judge);
    if (point->status != POINT_UNCHANGED)
        return;

    const bool worse = point->worse > 0;
    const double direction = worse ? sign : -sign;
    const struct numbers baseline = window(&judge->sides[SIDE_BASELINE], first, end, direction);
    const struct numbers current = window(&judge->sides[SIDE_CURRENT], first, end, direction);
    const bool last = end - first >= judge->procedure.max_runs;
    switch (confirm_rise(baseline, current, limits, judge->unsteady, last)) {
    case RISE_OPEN:
        point->status = POINT_OPEN;
        break;
    case RISE_CONFIRMED:
        point->status = worse ? POINT_REGRESSION : POINT_IMPROVEMENT;
        break;
    case RISE_NOISY:
        point->status = worse ? POINT_NOISY : POINT_UNCHANGED;
        point->bistable = worse && sample_is_bistable(baseline, current, limits.threshold / 2);
        break;
    case RISE_NONE:
        break;
    }
}

/* Whether the full runs must be left out of the point's judgement. */
static bool starts_again(const struct procedure *procedure, enum point_status status)
{
    if (status == POINT_OPEN)
        return procedure->stale || procedure->delayed;
    if (status == POINT_IMPROVEMENT && procedure->doubts_gains)
        return procedure->stale;
    if (status == POINT_UNCHANGED || status == POINT_IMPROVEMENT)
        return procedure->stale && procedure->doubts_all;
    return procedure->stale && (status == POINT_REGRESSION || status == POINT_NOISY);
}

/* Each look sees only the runs that existed when it was first taken, so runs made for other points
 * never reopen a decision. */
static void confirm_point(struct point *point, struct judge *judge, struct limits limits,
                          double sign)
{
    const size_t full = pairing_full_runs(judge->pairing, SIDE_CURRENT);
    look(point, judge, 0, full, limits, sign);

    size_t first = 0;
    size_t end = full;
    const struct procedure *procedure = &judge->procedure;
    if (starts_again(procedure, point->status)) {
        point->status = POINT_OPEN;
        first = full;
    }
    while (point->status == POINT_OPEN) {
        end += end == first ? full : RUNS_PER_LOOK;
        if (end > first + procedure->max_runs)
            end = first + procedure->max_runs;
        if (end > pairing_runs(judge->pairing, SIDE_BASELINE) ||
            end > pairing_runs(judge->pairing, SIDE_CURRENT)) {
            judge->runs_wanted = end > judge->runs_wanted ? end : judge->runs_wanted;
            return;
        }
        look(point, judge, first, end, limits, sign);
    }
}

struct point judge_point(struct judge *judge, struct point_id id, struct limits limits,
                         bool confirm)
{
    const double sign = pairing_metric(judge->pairing, id.metric)->higher_is_better ? -1 : 1;
    const bool confirming = judge->procedure.max_runs > 0;
    struct point point = {.id = id};
    if (confirming && confirm) {
        confirm_point(&point, judge, limits, sign);
        return point;
    }
    take_medians(&point, judge, 0,
                 confirming ? pairing_full_runs(judge->pairing, SIDE_CURRENT) : SIZE_MAX, sign);
    point.status = (uint8_t)presence(&point, judge);
    if (point.status == POINT_UNCHANGED)
        point.status = (uint8_t)plain_status(&point, limits, sign);
    return point;
}
