/* scatter_advise. A point passes under either the threshold or its metric's floor, so lowering one
 * raises the other. The pair is chosen that lets the gate see the smallest slowdowns on average. */
#include <math.h>

#include "base/text.h"
#include "jobs/noise/scatter.h"
#include "results/unit.h"

/* A threshold goes on fitting when a benchmark's size changes, so a floor must do this much better
 * to take its place. */
static const double FLOOR_ADVANTAGE = 1.1;
/* Less than the rule's own allowance for rounding. */
static const double SLACK = 1 - 1e-14;

enum { STEPS_IN_WHOLE = 1000, FLOOR_DIGITS = 3, MOST_TRIALS = 200 };

struct entry {
    const struct scatter *scatter;
    const struct metric *metric;
    const char *module;
    size_t floor; /* its metric's */
    bool has_own; /* a threshold for its module or metric applies, not the general one */
};

struct metric_floor {
    const struct metric *metric;
    bool possible;
    double least; /* not 0 for one that has no threshold, and must not get any */
    double floor;
};

struct adviser {
    struct entry *entries;
    size_t count;
    struct metric_floor *floors;
    size_t floor_count;
};

static double round_threshold(double threshold)
{
    return ceil(threshold * SLACK * STEPS_IN_WHOLE) / STEPS_IN_WHOLE;
}

static double round_floor(double floor)
{
    const double step = pow(10, ceil(log10(floor)) - FLOOR_DIGITS);
    return fmax(floor, ceil(floor * SLACK / step) * step);
}

static bool has_threshold(struct rule rule, const struct entry *entry)
{
    rule.threshold = NAN;
    rule.arch_thresholds = (struct named_numbers){0};
    return !isnan(rule_limits(&rule, entry->module, entry->metric->name, "").threshold);
}

static bool needs_floor(const struct entry *entry, double threshold)
{
    const double swing = entry->scatter->relative_swing;
    return isinf(swing) || (!entry->has_own && swing * SLACK > threshold);
}

/* Sets the least floors that go with `threshold`, and returns the sum over all points of the
 * smallest change that the gate then sees. Infinite when no floors will do. */
static double try_threshold(struct adviser *adviser, double threshold)
{
    for (size_t i = 0; i < adviser->floor_count; i++)
        adviser->floors[i].floor = adviser->floors[i].least;
    for (size_t i = 0; i < adviser->count; i++) {
        const struct entry *entry = &adviser->entries[i];
        struct metric_floor *own = &adviser->floors[entry->floor];
        if (own->least == 0 && !needs_floor(entry, threshold))
            continue;
        if (!own->possible)
            return INFINITY;
        own->floor = fmax(own->floor, entry->scatter->swing);
    }
    double sum = 0;
    for (size_t i = 0; i < adviser->count; i++) {
        const struct entry *entry = &adviser->entries[i];
        if (entry->scatter->median != 0)
            sum +=
                fmax(threshold, adviser->floors[entry->floor].floor / fabs(entry->scatter->median));
    }
    return sum;
}

/* The thresholds worth trying, in rising order. */
static struct numbers list_trials(struct arena *arena, const struct adviser *adviser)
{
    struct numbers all = {arena_alloc(arena, adviser->count + 1, sizeof(double)), 1};
    for (size_t i = 0; i < adviser->count; i++)
        if (isfinite(adviser->entries[i].scatter->relative_swing))
            all.items[all.count++] = round_threshold(adviser->entries[i].scatter->relative_swing);
    sample_sort(all);
    size_t distinct = 1;
    for (size_t i = 1; i < all.count; i++)
        if (all.items[i] > all.items[distinct - 1])
            all.items[distinct++] = all.items[i];

    all.count = distinct < MOST_TRIALS ? distinct : MOST_TRIALS;
    for (size_t i = 1; i < all.count; i++)
        all.items[i] = all.items[i * (distinct - 1) / (all.count - 1)];
    return all;
}

static void choose_floors(struct adviser *adviser, struct arena *arena)
{
    const struct numbers trials = list_trials(arena, adviser);
    double least = INFINITY;
    size_t chosen = 0;
    for (size_t i = 0; i < trials.count; i++) {
        const double cost = try_threshold(adviser, trials.items[i]);
        least = fmin(least, cost);
        chosen = cost <= least * FLOOR_ADVANTAGE ? i : chosen;
    }
    try_threshold(adviser, trials.items[chosen]);
    for (size_t i = 0; i < adviser->floor_count; i++)
        if (adviser->floors[i].floor > 0)
            adviser->floors[i].floor = round_floor(adviser->floors[i].floor);
}

/* For the points that `only` has a threshold for, or with NULL for those that have none. */
static double least_threshold(const struct adviser *adviser, const struct rule *only)
{
    double threshold = 0;
    for (size_t i = 0; i < adviser->count; i++) {
        const struct entry *entry = &adviser->entries[i];
        if (entry->scatter->swing * SLACK > adviser->floors[entry->floor].floor &&
            (only ? has_threshold(*only, entry) : !entry->has_own))
            threshold = fmax(threshold, entry->scatter->relative_swing);
    }
    return round_threshold(threshold);
}

static void add_entry(struct adviser *adviser, struct advice *advice, struct arena *arena,
                      struct entry entry)
{
    if (entry.scatter->flaky ||
        (isinf(entry.scatter->relative_swing) && !adviser->floors[entry.floor].possible))
        *ARENA_PUSH(arena, advice->hopeless, advice->hopeless_count) = entry.scatter->point->id;
    else
        *ARENA_PUSH(arena, adviser->entries, adviser->count) = entry;
}

/* A unit whose metrics all need the same gets one floor. A metric with its own in `old` keeps one.
 */
static void add_floors(struct rule *rule, struct arena *arena, const struct adviser *adviser,
                       const struct rule *old)
{
    const struct metric_floor *end = adviser->floors + adviser->floor_count;
    for (const struct metric_floor *own = adviser->floors; own < end; own++) {
        if (!own->possible)
            continue;
        const char *unit = own->metric->unit;
        bool is_shared = true;
        for (const struct metric_floor *other = adviser->floors; other < end; other++)
            if (other->possible && other->floor != own->floor &&
                text_equal(other->metric->unit, unit))
                is_shared = false;
        if (isnan(rule_floor(rule, unit)))
            named_numbers_set(&rule->floors, arena, unit, is_shared ? own->floor : 0);
        if ((!is_shared && own->floor > 0) ||
            !isnan(rule_metric_floor(old, unit, own->metric->name)))
            named_numbers_put(&rule->floors, arena,
                              (struct named_number){unit, own->floor, own->metric->name});
    }
}

static void add_reaches(struct advice *advice, struct arena *arena, const struct adviser *adviser)
{
    for (size_t metric = 0; metric < adviser->floor_count; metric++) {
        struct numbers each = {0};
        const struct metric_floor *own = &adviser->floors[metric];
        for (const struct entry *entry = adviser->entries;
             entry < adviser->entries + adviser->count; entry++) {
            if (entry->floor != metric || entry->scatter->median == 0)
                continue;
            const struct limits limits =
                rule_limits(&advice->rule, entry->module, own->metric->name, own->metric->unit);
            *ARENA_PUSH(arena, each.items, each.count) =
                fmax(limits.threshold, limits.floor / fabs(entry->scatter->median));
        }
        sample_sort(each);
        if (each.count)
            *ARENA_PUSH(arena, advice->reaches, advice->reach_count) =
                (struct reach){own->metric, own->floor, sample_median(each), sample_max(each)};
    }
}

struct advice scatter_advise(struct arena *arena, const struct scatters *scatters,
                             const struct rule *rule, bool (*takes_floor)(const char *unit))
{
    struct adviser adviser = {.floor_count = pairing_metrics(scatters->pairing)};
    struct advice advice = {0};
    adviser.floors = arena_alloc(arena, adviser.floor_count, sizeof *adviser.floors);
    for (size_t i = 0; i < scatters->count; i++) {
        const struct point_id id = scatters->items[i].point->id;
        struct entry entry = {.scatter = &scatters->items[i],
                              .metric = pairing_metric(scatters->pairing, id.metric),
                              .module = pairing_cell(scatters->pairing, id.row, TABLE_MODULE)};
        entry.floor = id.metric;
        if (!adviser.floors[id.metric].metric)
            adviser.floors[id.metric] = (struct metric_floor){
                .metric = entry.metric, .possible = takes_floor(entry.metric->unit)};
        const struct limits limits = rule_point_limits(rule, scatters->pairing, id);
        if (limits.threshold == 0 && text_equal(entry.metric->name, METRIC_BLOCKED_TIME))
            adviser.floors[id.metric].least = limits.floor;
        entry.has_own = has_threshold(*rule, &entry);
        add_entry(&adviser, &advice, arena, entry);
    }

    choose_floors(&adviser, arena);
    advice.rule.threshold = least_threshold(&adviser, NULL);
    add_floors(&advice.rule, arena, &adviser, rule);
    for (size_t i = 0; i < rule->module_thresholds.count; i++) {
        const struct rule only = {.module_thresholds = {&rule->module_thresholds.items[i], 1}};
        named_numbers_set(&advice.rule.module_thresholds, arena, only.module_thresholds.items->name,
                          least_threshold(&adviser, &only));
    }
    for (size_t i = 0; i < rule->metric_thresholds.count; i++) {
        const struct rule only = {.metric_thresholds = {&rule->metric_thresholds.items[i], 1}};
        named_numbers_set(&advice.rule.metric_thresholds, arena, only.metric_thresholds.items->name,
                          least_threshold(&adviser, &only));
    }
    add_reaches(&advice, arena, &adviser);
    return advice;
}
