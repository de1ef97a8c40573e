#include "stats/judge/judge.h"

#include <math.h>

#include "base/text.h"
#include "results/unit.h"
#include "stats/focus.h"
#include "stats/judge/look.h"
#include "stats/judge/version1.h"
#include "stats/median.h"

enum { VERSION1_RUNS_PER_LOOK = 2 };

void judge_init(struct judge *judge, struct arena *arena, const struct pairing *pairing,
                struct procedure procedure)
{
    *judge = (struct judge){.pairing = pairing, .procedure = procedure};
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const size_t runs = pairing_runs(pairing, side);
        judge->sides[side].samples = arena_alloc(arena, runs, sizeof(struct sample));
        judge->sides[side].scratch = arena_alloc(arena, runs, sizeof(double));
    }
    const struct verdict *earlier = procedure.earlier;
    if (!earlier)
        return;
    judge->unsteady = earlier->unsteady;
    judge->earlier = arena_alloc(arena, pairing_rows(pairing) * pairing_metrics(pairing),
                                 sizeof *judge->earlier);
    for (size_t i = 0; i < earlier->count; i++)
        judge->earlier[focus_index(pairing, earlier->points[i].id)] = &earlier->points[i];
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
        if (full.count && rule_is_unsteady(sample_min(full), sample_max(full), limits))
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

/* No work takes no time: a duration that falls to zero was not measured. Waiting can end. */
static bool has_vanished(const struct point *point, const struct judge *judge)
{
    if (point->values[SIDE_CURRENT] != 0 || point->values[SIDE_BASELINE] == 0)
        return false;
    const struct metric *metric = pairing_metric(judge->pairing, point->id.metric);
    return text_equal(metric->unit, "ns") && !metric->higher_is_better &&
           !text_equal(metric->name, METRIC_BLOCKED_TIME);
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
    return has_vanished(point, judge) ? POINT_INVALID : POINT_UNCHANGED;
}

enum point_status judge_plain_status(const struct point *point, struct limits limits, double sign)
{
    const double from = sign * point->values[SIDE_BASELINE];
    const double to = sign * point->values[SIDE_CURRENT];
    if (rule_exceeds(from, to, limits))
        return POINT_REGRESSION;
    return rule_exceeds(-from, -to, limits) ? POINT_IMPROVEMENT : POINT_UNCHANGED;
}

/* The pairs, among the runs that the point was last judged on, in which both gave a number. */
static void take_pairs(struct pairs *out, const struct judge *judge, const struct point *point,
                       double sign)
{
    const struct side_runs *current = &judge->sides[SIDE_CURRENT];
    const struct side_runs *baseline = &judge->sides[SIDE_BASELINE];
    out->count = 0;
    for (size_t i = 0, j = 0; i < baseline->count && j < current->count;) {
        const struct sample *a = &baseline->samples[i];
        const struct sample *b = &current->samples[j];
        i += a->run <= b->run;
        j += b->run <= a->run;
        if (a->run != b->run || a->run < point->first_run || a->run >= point->end_run ||
            a->value.state != VALUE_NUMBER || b->value.state != VALUE_NUMBER ||
            out->count == PAIRS_MOST)
            continue;
        out->costs[SIDE_BASELINE][out->count] = sign * a->value.number;
        out->costs[SIDE_CURRENT][out->count] = sign * b->value.number;
        out->first[out->count++] =
            judge->procedure.max_runs ? pairs_first_side(a->run) : SIDE_BASELINE;
    }
}

static bool repeats_exactly(const struct pairs *pairs)
{
    for (size_t i = 1; i < pairs->count; i++)
        if (pairs->costs[SIDE_BASELINE][i] != pairs->costs[SIDE_BASELINE][0] ||
            pairs->costs[SIDE_CURRENT][i] != pairs->costs[SIDE_CURRENT][0])
            return false;
    return pairs->count > 0;
}

/* One point being judged. */
struct trial {
    struct judge *judge;
    struct point point;
    double sign; /* turns the metric's values into ones where more is worse */
    struct pairs pairs;
    struct look look;
};

static bool is_count(const struct trial *trial)
{
    const struct judge *judge = trial->judge;
    return judge->procedure.counts &&
           text_equal(pairing_metric(judge->pairing, trial->point.id.metric)->unit,
                      UNIT_INSTRUCTIONS);
}

/* Where a run gave zero there is no ratio, and the medians stand. */
static void take_ratio(struct trial *trial)
{
    struct look *look = &trial->look;
    const struct pairs *pairs = &trial->pairs;
    for (size_t i = 0; i < pairs->count; i++)
        if (pairs->costs[SIDE_BASELINE][i] * pairs->costs[SIDE_CURRENT][i] <= 0)
            return;
    look->to = pairs_estimate(pairs, look->from);
    trial->point.values[SIDE_CURRENT] = trial->sign * look->to;
    trial->point.worse = (look->to - look->from) / fabs(look->from);
}

/* False when there are no two numbers to compare, and the status says why. */
static bool take_runs(struct trial *trial, size_t first, size_t end)
{
    struct point *point = &trial->point;
    take_medians(point, trial->judge, first, end, trial->sign);
    point->status = (uint8_t)presence(point, trial->judge);
    trial->look.from = trial->sign * point->values[SIDE_BASELINE];
    trial->look.to = trial->sign * point->values[SIDE_CURRENT];
    trial->pairs.count = 0;
    if (point->status == POINT_UNCHANGED && trial->judge->procedure.paired)
        take_pairs(&trial->pairs, trial->judge, point, trial->sign);
    if (trial->judge->procedure.at_once && trial->pairs.count && !is_count(trial))
        take_ratio(trial);
    return point->status == POINT_UNCHANGED;
}

/* The model is known to repeat. A program's count must be seen to. */
static bool is_exact(const struct trial *trial)
{
    const struct procedure *procedure = &trial->judge->procedure;
    return (procedure->exact || is_count(trial)) && repeats_exactly(&trial->pairs) &&
           (!procedure->counts || trial->pairs.count > 1);
}

static void take_interval(struct trial *trial)
{
    const struct look *look = &trial->look;
    const struct interval interval =
        is_exact(trial) ? (struct interval){look->to, look->to} : look_interval(look);
    if (!isfinite(interval.high - interval.low) || look->from == 0)
        return;
    trial->point.low = (float)((interval.low - look->from) / fabs(look->from));
    trial->point.high = (float)((interval.high - look->from) / fabs(look->from));
}

static struct numbers judged_window(const struct trial *trial, enum side side, double sign)
{
    return window(&trial->judge->sides[side], trial->point.first_run, trial->point.end_run, sign);
}

/* In the direction that the medians moved. */
static enum point_status decide_as_version1(const struct trial *trial)
{
    const bool worse = trial->point.worse > 0;
    const double direction = worse ? trial->sign : -trial->sign;
    const enum rise rise =
        version1_rise(judged_window(trial, SIDE_BASELINE, direction),
                      judged_window(trial, SIDE_CURRENT, direction), trial->look.limits,
                      trial->judge->unsteady, trial->look.at_cap);
    if (rise == RISE_CONFIRMED)
        return worse ? POINT_REGRESSION : POINT_IMPROVEMENT;
    return rise == RISE_OPEN             ? POINT_OPEN
           : rise == RISE_NOISY && worse ? POINT_NOISY
                                         : POINT_UNCHANGED;
}

/* Such a pass stands, but is marked where the runs do not bear it out. */
static bool is_unsure_version1_pass(const struct trial *trial)
{
    const struct procedure *procedure = &trial->judge->procedure;
    if (!procedure->version1 || trial->point.status != POINT_UNCHANGED || is_exact(trial))
        return false;
    const double high = look_interval(&trial->look).high;
    return (procedure->passes_are_unsure && trial->point.first_run == 0) || !isfinite(high) ||
           rule_exceeds(trial->look.from, high, trial->look.limits);
}

/* Whether the full runs, which alone have been looked at, need no other. */
static bool takes_plain_rule(struct trial *trial)
{
    return is_exact(trial) || (trial->judge->procedure.is_hint &&
                               (!look_is_suspect(&trial->look) ||
                                !judge_is_unsteady(trial->judge, trial->look.limits)));
}

/* One look at the runs from `first` up to `end`. */
static void look_at(struct trial *trial, size_t first, size_t end, bool is_last)
{
    const struct procedure *procedure = &trial->judge->procedure;
    struct point *point = &trial->point;
    trial->look.at_cap = end - first >= procedure->max_runs;
    trial->look.is_last = is_last || trial->look.at_cap;
    if (!take_runs(trial, first, end))
        return;
    const bool is_first = end == pairing_full_runs(trial->judge->pairing, SIDE_CURRENT);
    point->status = (uint8_t)(procedure->version1 ? decide_as_version1(trial)
                              : is_first && takes_plain_rule(trial)
                                  ? judge_plain_status(point, trial->look.limits, trial->sign)
                                  : look_decide(&trial->look));
    point->suspect = point->status == POINT_OPEN && look_is_suspect(&trial->look);
}

/* Whether the full runs must be left out of the point's judgement. */
static bool starts_again(const struct procedure *procedure, enum point_status status)
{
    if (status == POINT_OPEN)
        return procedure->stale || procedure->delayed;
    if (!procedure->stale || procedure->is_hint)
        return false;
    if (status == POINT_IMPROVEMENT)
        return procedure->doubts_gains || procedure->doubts_all;
    if (status == POINT_UNCHANGED)
        return procedure->doubts_all;
    return status == POINT_REGRESSION || status == POINT_NOISY || status == POINT_UNDECIDED;
}

/* How many of the runs there are on both sides. A point that only lacked evidence is left out of
 * those that are made once its time is up. */
static size_t runs_held(const struct judge *judge)
{
    size_t held = SIZE_MAX;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct side_runs *runs = &judge->sides[side];
        const size_t own = runs->count ? runs->samples[runs->count - 1].run + 1 : 0;
        held = own < held ? own : held;
    }
    return held;
}

static size_t next_look(const struct judge *judge, size_t first, size_t end)
{
    const size_t taken = end - first;
    const size_t next = taken == 0                  ? first
                        : judge->procedure.version1 ? taken + VERSION1_RUNS_PER_LOOK
                                                    : look_next(taken);
    return first + (next < judge->procedure.max_runs ? next : judge->procedure.max_runs);
}

/* Each look sees only the runs that existed when it was first taken, so runs made for other points
 * never reopen a decision. */
static void confirm_point(struct trial *trial)
{
    struct judge *judge = trial->judge;
    struct point *point = &trial->point;
    const size_t full = pairing_full_runs(judge->pairing, SIDE_CURRENT);
    if (point->status != POINT_OPEN) {
        look_at(trial, 0, full, false);
        if (starts_again(&judge->procedure, point->status)) {
            point->suspect =
                point->status != POINT_OPEN || point->suspect || judge->procedure.doubts_all;
            point->status = POINT_OPEN;
            point->first_run = (uint16_t)full;
        }
    }
    const size_t held = runs_held(judge);
    const bool is_left_out = held < pairing_runs(judge->pairing, SIDE_BASELINE) &&
                             held < pairing_runs(judge->pairing, SIDE_CURRENT);
    while (point->status == POINT_OPEN) {
        const size_t first = point->first_run;
        const size_t end = next_look(judge, first, point->end_run);
        if (end <= held) {
            look_at(trial, first, end, false);
        } else if (!judge->procedure.is_over && !is_left_out) {
            judge->runs_wanted =
                judge->runs_wanted && judge->runs_wanted < end ? judge->runs_wanted : end;
            return;
        } else if (held > first && !judge->procedure.version1) {
            look_at(trial, first, held, true);
        } else if (take_runs(trial, 0, full)) {
            /* No time was left for fresh runs, and the stale ones settle nothing. */
            const bool is_over_rule =
                rule_exceeds(trial->look.from, trial->look.to, trial->look.limits);
            point->status = is_over_rule ? POINT_NOISY : POINT_UNDECIDED;
        }
    }
}

struct point judge_point(struct judge *judge, struct point_id id, struct limits limits,
                         bool confirm)
{
    const struct point *earlier =
        judge->earlier && confirm ? judge->earlier[focus_index(judge->pairing, id)] : NULL;
    if (earlier && earlier->status != POINT_OPEN)
        return *earlier;

    struct trial trial;
    struct point *point = &trial.point;
    trial.judge = judge;
    trial.point = earlier ? *earlier : (struct point){.id = id, .low = NAN, .high = NAN};
    trial.sign = pairing_metric(judge->pairing, id.metric)->higher_is_better ? -1 : 1;
    trial.look = (struct look){.pairs = &trial.pairs,
                               .limits = limits,
                               .unsteady = judge->unsteady,
                               .at_once = judge->procedure.at_once};
    const bool confirming = judge->procedure.max_runs > 0;
    if (confirming && confirm)
        confirm_point(&trial);
    else if (take_runs(&trial, 0,
                       confirming ? pairing_full_runs(judge->pairing, SIDE_CURRENT) : SIZE_MAX))
        point->status = (uint8_t)judge_plain_status(point, limits, trial.sign);
    if (point->status == POINT_OPEN || !trial.pairs.count)
        return *point;

    take_interval(&trial);
    if (confirming && confirm && is_unsure_version1_pass(&trial))
        point->status = POINT_UNDECIDED;
    if (!verdict_is_decided(point))
        point->bistable = sample_is_bistable(judged_window(&trial, SIDE_BASELINE, trial.sign),
                                             judged_window(&trial, SIDE_CURRENT, trial.sign),
                                             limits.threshold / 2);
    return *point;
}
