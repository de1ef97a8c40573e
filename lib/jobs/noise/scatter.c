#include "jobs/noise/scatter.h"

#include <math.h>
#include <stdlib.h>

#include "stats/filter.h"
#include "stats/rule.h"

/* With fewer runs a side, chance alone often puts one side wholly beyond the other. */
enum { LEAST_RUNS_FOR_SIDES = 4 };

static void find_swing(struct scatter *scatter, struct numbers sorted, size_t group,
                       bool higher_is_better)
{
    group = group < sorted.count ? group : sorted.count;
    const double low = sample_median((struct numbers){sorted.items, group});
    const double high = sample_median((struct numbers){sorted.items + sorted.count - group, group});
    const bool starts_at_zero = higher_is_better ? low < 0 && high >= 0 : low <= 0 && high > 0;
    scatter->swing = high - low;
    if (scatter->swing > 0)
        scatter->relative_swing =
            starts_at_zero ? INFINITY : scatter->swing / fabs(higher_is_better ? high : low);
}

static void find_shape(struct scatter *scatter, const struct numbers sides[SIDE_COUNT],
                       double threshold)
{
    const struct numbers a = sides[SIDE_BASELINE];
    const struct numbers b = sides[SIDE_CURRENT];
    scatter->bistable = sample_is_bistable(a, b, threshold / 2);
    scatter->by_side = a.count >= LEAST_RUNS_FOR_SIDES &&
                       (sample_max(a) < sample_min(b) || sample_max(b) < sample_min(a));
}

/* What the two runs of a pair that ran at once have in common does not reach the verdict, so each
 * pair is scaled to the level of a typical one. */
static void level_pairs(struct numbers sides[SIDE_COUNT], double level)
{
    double *a = sides[SIDE_BASELINE].items;
    double *b = sides[SIDE_CURRENT].items;
    for (size_t i = 0; sides[0].count == sides[1].count && i < sides[0].count; i++) {
        const double scale = a[i] * b[i] > 0 && level > 0 ? level / sqrt(a[i] * b[i]) : 1;
        a[i] *= scale;
        b[i] *= scale;
    }
}

/* False when no run gave a number. */
static bool measure_point(struct scatter *out, const struct verdict *verdict,
                          const struct point *point, const struct rule *rule, size_t group)
{
    const struct pairing *pairing = verdict->pairing;
    const size_t runs = pairing_runs(pairing, SIDE_BASELINE) + pairing_runs(pairing, SIDE_CURRENT);
    struct arena arena = {0};
    struct numbers sides[SIDE_COUNT];
    struct numbers all = {.items = arena_alloc(&arena, runs, sizeof *all.items)};
    for (enum side side = 0; side < SIDE_COUNT; side++)
        sides[side] = verdict_runs(&arena, verdict, point, side);
    if (verdict->at_once)
        level_pairs(sides, point->values[SIDE_BASELINE]);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        sample_sort(sides[side]);
        for (size_t i = 0; i < sides[side].count; i++)
            all.items[all.count++] = sides[side].items[i];
    }
    if (all.count) {
        const struct metric *metric = pairing_metric(pairing, point->id.metric);
        const struct limits limits = rule_point_limits(rule, pairing, point->id);
        sample_sort(all);
        *out = (struct scatter){.point = point,
                                .median = sample_median(all),
                                .least = sample_min(all),
                                .most = sample_max(all),
                                .flaky = all.count < runs};
        out->spread = out->most > out->least ? (out->most - out->least) / fabs(out->median) : 0;
        out->unstable = out->flaky || rule_is_unsteady(sample_min(all), sample_max(all), limits);
        find_swing(out, all, group, metric->higher_is_better);
        if (out->unstable && !out->flaky)
            find_shape(out, sides, limits.threshold);
    }
    arena_free(&arena);
    return all.count > 0;
}

static int by_spread(const void *left, const void *right)
{
    const struct scatter *a = left;
    const struct scatter *b = right;
    if (a->flaky != b->flaky)
        return b->flaky - a->flaky;
    if (a->spread != b->spread)
        return a->spread < b->spread ? 1 : -1;
    return (a->point > b->point) - (a->point < b->point);
}

struct scatters scatter_measure(struct arena *arena, const struct verdict *verdict,
                                const struct rule *rule, size_t group)
{
    const struct filter **ignores = arena_alloc(arena, rule->ignore.count, sizeof *ignores);
    for (size_t i = 0; i < rule->ignore.count; i++)
        ignores[i] = filter_compile(arena, verdict->pairing, rule->ignore.items[i]);

    struct scatters scatters = {.pairing = verdict->pairing,
                                .items =
                                    arena_alloc(arena, verdict->count, sizeof(struct scatter))};
    for (size_t i = 0; i < verdict->count; i++) {
        const struct point *point = &verdict->points[i];
        bool ignored = false;
        for (size_t j = 0; j < rule->ignore.count; j++)
            ignored = ignored || filter_matches(ignores[j], point->id);
        if (!ignored && measure_point(&scatters.items[scatters.count], verdict, point, rule, group))
            scatters.unstable += scatters.items[scatters.count++].unstable;
    }
    qsort(scatters.items, scatters.count, sizeof *scatters.items, by_spread);
    return scatters;
}
