#include "jobs/history/series/changepoint.h"

#include <math.h>
#include <string.h>

#include "jobs/history/series/segment.h"
#include "jobs/history/series/windows.h"
#include "stats/rule.h"

enum { SHORTEST_CREEP_WINDOW = 10 };

static const double STEP_P = 2e-4;
/* Stricter, since every split of the newest values is tried. */
static const double NEWEST_P = 1e-5;
/* A suspected step is at least this many times the usual move from one night to the next. */
static const double SUSPECT_MOVES = 6;
/* On a slope, less than this part of the difference across a boundary is a jump at it. */
static const double GRADUAL_JUMP = 1.0 / 3;

struct finder {
    struct arena *arena;
    struct numbers series;
    struct limits limits;
    size_t *bounds; /* 0, the first index of each later segment, and the series' length */
    size_t bound_count;
};

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* The values on either side of `at`, no further than `start` and `end`. */
static void windows_at(struct windows *out, const struct finder *finder, size_t start, size_t at,
                       size_t end)
{
    double *items = finder->series.items;
    const size_t before = least(at - start, WINDOW);
    windows_make(out, (struct numbers){items + at - before, before},
                 (struct numbers){items + at, least(end - at, WINDOW)}, finder->limits);
}

static void segment(struct finder *finder)
{
    const size_t count = finder->series.count;
    finder->bounds = arena_alloc(finder->arena, count + 2, sizeof *finder->bounds);
    finder->bounds[1] = count;
    finder->bound_count =
        count < CHANGEPOINT_FEWEST_VALUES
            ? 2
            : segment_series(finder->bounds, finder->series, finder->limits.threshold);
}

/* How far apart a boundary's sides are, relatively; infinite when it holds as a step. */
static double strength_of(const struct finder *finder, size_t bound)
{
    const size_t *bounds = finder->bounds + bound;
    struct windows windows;
    windows_at(&windows, finder, bounds[-1], bounds[0], bounds[1]);
    if (windows_p(&windows, finder->limits) <= STEP_P)
        return INFINITY;
    const double change = fabs(windows.after - windows.before);
    return change > 0 ? change / (fabs(windows.after) + fabs(windows.before)) : 0;
}

static void drop_weak_bounds(struct finder *finder)
{
    double *strengths = arena_alloc(finder->arena, finder->bound_count, sizeof *strengths);
    for (size_t i = 1; i + 1 < finder->bound_count; i++)
        strengths[i] = strength_of(finder, i);
    while (finder->bound_count > 2) {
        size_t weakest = 1;
        for (size_t i = 2; i + 1 < finder->bound_count; i++)
            weakest = strengths[i] < strengths[weakest] ? i : weakest;
        if (isinf(strengths[weakest]))
            return;
        const size_t later = --finder->bound_count - weakest;
        memmove(finder->bounds + weakest, finder->bounds + weakest + 1, later * sizeof(size_t));
        memmove(strengths + weakest, strengths + weakest + 1, later * sizeof(double));
        for (size_t i = weakest - 1; i <= weakest; i++)
            if (i && i + 1 < finder->bound_count)
                strengths[i] = strength_of(finder, i);
    }
}

/* The windows at each split among the newest values of the last segment. */
struct newest {
    size_t first; /* the index of the first split */
    struct windows splits[WINDOW];
};

/* Each split moves one value across, so nothing is sorted twice. */
static void find_newest(struct newest *out, const struct finder *finder)
{
    const double *values = finder->series.items;
    const size_t start = finder->bounds[finder->bound_count - 2];
    const size_t end = finder->series.count;
    out->first = end - least(end - start - 1, WINDOW);
    struct windows sorted = {0};
    for (size_t i = out->first - least(out->first - start, WINDOW); i < end; i++)
        windows_insert(&sorted, i >= out->first, values[i]);
    for (size_t at = out->first; at < end; at++) {
        out->splits[at - out->first] = sorted;
        windows_turn(&out->splits[at - out->first], finder->limits);
        if (sorted.counts[0] == WINDOW)
            windows_remove(&sorted, 0, values[at - WINDOW]);
        windows_remove(&sorted, 1, values[at]);
        windows_insert(&sorted, 0, values[at]);
    }
}

/* The penalty hides a step with few values after it. */
static void split_newest(struct finder *finder, struct newest *newest)
{
    const size_t end = finder->series.count;
    double lowest = NEWEST_P;
    size_t split = 0;
    for (size_t at = newest->first; at + SEGMENT_SHORTEST <= end; at++) {
        const double p = windows_p(&newest->splits[at - newest->first], finder->limits);
        if (p < lowest) {
            lowest = p;
            split = at;
        }
    }
    if (split) {
        finder->bounds[finder->bound_count - 1] = split;
        finder->bounds[finder->bound_count++] = end;
        find_newest(newest, finder);
    }
}

/* The median move between neighbours, over the `count` values that end before `end`. */
static double usual_move(const struct finder *finder, size_t end, size_t count)
{
    double items[WINDOW];
    const struct numbers moves = {items, count - 1};
    for (size_t i = 0; i < moves.count; i++)
        items[i] = fabs(finder->series.items[end - 1 - i] - finder->series.items[end - 2 - i]);
    sample_sort(moves);
    return moves.count ? sample_median(moves) : 0;
}

static void add_shift(struct changepoints *out, const struct finder *finder,
                      struct changepoint shift, const struct windows *windows)
{
    shift.before = windows->before;
    shift.after = windows->after;
    *ARENA_PUSH(finder->arena, out->items, out->count) = shift;
}

/* Every value since the split lies clear of those before it, of which one may be an outlier. */
static void find_suspect(struct changepoints *out, const struct finder *finder,
                         const struct newest *newest)
{
    const size_t end = finder->series.count;
    const struct limits half = {.threshold = finder->limits.threshold / 2};
    double widest_gap = 0;
    size_t split = 0;
    for (size_t at = newest->first; at < end; at++) {
        const struct windows *windows = &newest->splits[at - newest->first];
        const size_t count = windows->counts[0];
        const double highest = windows->items[0][count - 1 - (count == WINDOW)];
        const double gap = windows->items[1][0] - highest;
        if (windows->over && rule_exceeds(highest, windows->items[1][0], half) &&
            gap > widest_gap &&
            fabs(windows->after - windows->before) >
                SUSPECT_MOVES * usual_move(finder, at, count)) {
            widest_gap = gap;
            split = at;
        }
    }
    if (split)
        add_shift(
            out, finder,
            (struct changepoint){.kind = CHANGEPOINT_SUSPECTED, .from = split - 1, .at = split},
            &newest->splits[split - newest->first]);
}

/* A machine's slow drift passes a rank test, so the two ends must not overlap at all. */
static void find_creep(struct changepoints *out, const struct finder *finder, size_t start,
                       size_t end)
{
    if (end - start < (size_t)2 * SHORTEST_CREEP_WINDOW)
        return;
    const size_t part = least((end - start) / 4, WINDOW);
    const size_t count = part < SHORTEST_CREEP_WINDOW ? SHORTEST_CREEP_WINDOW : part;
    double *items = finder->series.items;
    struct windows windows;
    windows_make(&windows, (struct numbers){items + start, count},
                 (struct numbers){items + end - count, count}, finder->limits);
    if (windows.over && !windows_pairs_against(&windows, finder->limits))
        add_shift(out, finder,
                  (struct changepoint){.kind = CHANGEPOINT_CREEP, .from = start, .at = end - 1},
                  &windows);
}

/* Where a robust straight line through the values from `start` to `end` passes `place`. */
static double line_at(const struct finder *finder, size_t start, size_t end, double place)
{
    const double *values = finder->series.items;
    double items[WINDOW * WINDOW / 2];
    struct numbers slopes = {items, 0};
    for (size_t i = start; i < end; i++)
        for (size_t j = i + 1; j < end; j++)
            items[slopes.count++] = (values[j] - values[i]) / (double)(j - i);
    sample_sort(slopes);
    const double slope = slopes.count ? sample_median(slopes) : 0;
    const struct numbers levels = {items, end - start};
    for (size_t i = start; i < end; i++)
        items[i - start] = values[i] + slope * (place - (double)i);
    sample_sort(levels);
    return sample_median(levels);
}

/* The sides of a boundary on a slope differ too, but their lines nearly meet. */
static bool is_gradual(const struct finder *finder, size_t bound, const struct windows *windows)
{
    const size_t at = finder->bounds[bound];
    const double place = (double)at - 0.5;
    const double sign = windows->after < windows->before ? -1 : 1;
    const double before = sign * line_at(finder, at - windows->counts[0], at, place);
    const double after = sign * line_at(finder, at, at + windows->counts[1], place);
    return !rule_exceeds(before, after, finder->limits) &&
           after - before < GRADUAL_JUMP * fabs(windows->after - windows->before);
}

/* Adds the steps. Neighbouring boundaries on one slope become one creep in `slopes`. */
static void sort_bounds(struct changepoints *steps, struct changepoints *slopes,
                        const struct finder *finder)
{
    const size_t *bounds = finder->bounds;
    for (size_t i = 1; i + 1 < finder->bound_count; i++) {
        struct windows windows;
        windows_at(&windows, finder, bounds[i - 1], bounds[i], bounds[i + 1]);
        if (!windows.over)
            continue;
        struct changepoint *last = slopes->count ? &slopes->items[slopes->count - 1] : NULL;
        if (!is_gradual(finder, i, &windows)) {
            add_shift(steps, finder,
                      (struct changepoint){
                          .kind = CHANGEPOINT_STEP, .from = bounds[i] - 1, .at = bounds[i]},
                      &windows);
        } else if (last && last->at + 1 == bounds[i] &&
                   (last->after < last->before) == (windows.after < windows.before)) {
            last->at = bounds[i + 1] - 1;
            last->after = windows.after;
        } else {
            add_shift(slopes, finder,
                      (struct changepoint){.kind = CHANGEPOINT_CREEP,
                                           .from = bounds[i - 1],
                                           .at = bounds[i + 1] - 1},
                      &windows);
        }
    }
}

static bool lies_on(const struct changepoints *slopes, size_t index)
{
    for (size_t i = 0; i < slopes->count; i++)
        if (slopes->items[i].from <= index && index <= slopes->items[i].at)
            return true;
    return false;
}

static bool stays_within(struct numbers series, struct limits limits)
{
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t i = 0; i < series.count; i++) {
        low = series.items[i] < low ? series.items[i] : low;
        high = series.items[i] > high ? series.items[i] : high;
    }
    return !rule_exceeds(low, high, limits) && !rule_exceeds(-high, -low, limits);
}

struct changepoints changepoint_find(struct arena *arena, struct numbers series,
                                     struct limits limits)
{
    struct changepoints shifts = {0};
    if (series.count < 2 || stays_within(series, limits))
        return shifts;
    struct finder finder = {.arena = arena, .series = series, .limits = limits};
    segment(&finder);
    drop_weak_bounds(&finder);
    struct newest newest;
    find_newest(&newest, &finder);
    split_newest(&finder, &newest);

    struct changepoints slopes = {0};
    sort_bounds(&shifts, &slopes, &finder);
    find_suspect(&shifts, &finder, &newest);
    for (size_t i = 0; i < slopes.count; i++)
        *ARENA_PUSH(arena, shifts.items, shifts.count) = slopes.items[i];
    for (size_t i = 1; i < finder.bound_count; i++)
        if (!lies_on(&slopes, finder.bounds[i - 1]))
            find_creep(&shifts, &finder, finder.bounds[i - 1], finder.bounds[i]);
    return shifts;
}
