#include "measure/cases.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "measure/worktrees.h"
#include "results/keys.h"

static bool is_whole(const struct run_list *runs, size_t index)
{
    return index < runs->count &&
           table_rows(runs->items[index].table) >= table_rows(runs->items[0].table);
}

/* Runs that an earlier release stored have no marks, but a confirming run of them all has. */
static const struct table *marked_run(const struct run_list *runs)
{
    for (size_t i = 0; i < runs->count; i++)
        if (is_whole(runs, i) &&
            table_find_metric(runs->items[i].table, METRIC_CASE "1") != TABLE_NONE)
            return runs->items[i].table;
    return NULL;
}

struct choice {
    struct arena *arena;
    struct cases cases;
    struct key_set chosen;
};

static void choice_free(struct choice *choice)
{
    key_set_free(&choice->chosen);
}

static struct digest key_of_case(double number)
{
    return digest_of(&number, sizeof number);
}

/* False when the row has no mark. */
static bool add_cases(struct choice *choice, const struct table *marked, size_t row)
{
    bool any = false;
    for (size_t metric = 0; metric < table_metrics(marked); metric++) {
        const struct value value = table_value(marked, row, metric);
        if (value.state != VALUE_NUMBER ||
            !text_starts_with(table_metric(marked, metric)->name, METRIC_CASE))
            continue;
        any = true;
        if (key_set_add(&choice->chosen, key_of_case(value.number)) == choice->cases.count)
            *ARENA_PUSH(choice->arena, choice->cases.numbers, choice->cases.count) = value.number;
    }
    return any;
}

static bool add_side(struct choice *choice, const struct table *marked, const struct table *only)
{
    SCOPED(key_set) wanted = {0};
    SCOPED(key_set) found = {0};
    struct digest *keys = keys_of_rows(only);
    for (size_t row = 0; row < table_rows(only); row++)
        key_set_add(&wanted, keys[row]);
    free(keys);
    keys = keys_of_rows(marked);
    for (size_t row = 0; row < table_rows(marked); row++)
        if (key_set_find(&wanted, keys[row], 0) != KEY_NONE && add_cases(choice, marked, row))
            key_set_add(&found, keys[row]);
    free(keys);
    return found.count == wanted.count;
}

static bool leaves_out_a_row(const struct choice *choice, const struct table *marked)
{
    const size_t first = table_find_metric(marked, METRIC_CASE "1");
    for (size_t row = 0; row < table_rows(marked); row++) {
        const struct value value = table_value(marked, row, first);
        if (value.state != VALUE_NUMBER ||
            key_set_find(&choice->chosen, key_of_case(value.number), 0) == KEY_NONE)
            return true;
    }
    return false;
}

struct cases cases_choose(struct comparison *comparison, const struct focus *points)
{
    SCOPED(choice) choice = {.arena = &comparison->arena};
    const struct table *marked[SIDE_COUNT] = {0};
    bool is_known = comparison->experiment->job.driver->runs_cases && points->count;
    for (enum side side = 0; is_known && side < SIDE_COUNT; side++) {
        struct table *only = pairing_select(points->pairing, side, points->ids, points->count);
        marked[side] = marked_run(&comparison->record.runs[side]);
        is_known = marked[side] && add_side(&choice, marked[side], only);
        table_free(only);
    }
    return is_known && leaves_out_a_row(&choice, marked[SIDE_BASELINE]) &&
                   leaves_out_a_row(&choice, marked[SIDE_CURRENT])
               ? choice.cases
               : (struct cases){0};
}

void cases_set(struct experiment *experiment, struct cases cases)
{
    for (enum side side = 0; side < SIDE_COUNT; side++)
        worktrees_side(experiment, side)->cases = cases;
}

/* One side's runs of one point: sorted, and turned so that more is worse. */
struct costs {
    struct numbers whole;
    struct numbers narrowed;
};

static struct costs costs_of(struct arena *arena, const struct pairing *pairing, struct point_id id,
                             enum side side, const struct run_list *recorded, size_t end)
{
    const double sign = pairing_metric(pairing, id.metric)->higher_is_better ? -1 : 1;
    struct sample *samples = arena_alloc(arena, pairing_runs(pairing, side), sizeof *samples);
    const size_t count = pairing_samples(samples, pairing, id, side);
    struct costs costs = {.whole.items = arena_alloc(arena, count, sizeof(double)),
                          .narrowed.items = arena_alloc(arena, count, sizeof(double))};
    for (size_t i = 0; i < count && samples[i].run < end; i++) {
        struct numbers *kind = is_whole(recorded, samples[i].run) ? &costs.whole : &costs.narrowed;
        if (samples[i].value.state == VALUE_NUMBER)
            kind->items[kind->count++] = sign * samples[i].value.number;
    }
    sample_sort(costs.whole);
    sample_sort(costs.narrowed);
    return costs;
}

/* The narrowed runs must show at least half of the slowdown: by their medians if every whole run
 * shows it, and otherwise at least once. A point over half of the rule is a suspect too. */
static bool is_shown(struct costs before, struct costs after, struct limits limits)
{
    if (!before.whole.count || !after.whole.count)
        return true;
    const double from = sample_median(before.whole);
    const double to = sample_median(after.whole);
    const bool is_clear = rule_exceeds(sample_max(before.whole), sample_min(after.whole), limits);
    if (!rule_exceeds(from, to, limits))
        limits = (struct limits){limits.threshold / 2, limits.floor / 2};
    if (!rule_exceeds(from, to, limits))
        return true;
    if (!before.narrowed.count || !after.narrowed.count)
        return false;
    const double low = is_clear ? sample_median(before.narrowed) : sample_min(before.narrowed);
    const double high = is_clear ? sample_median(after.narrowed) : sample_max(after.narrowed);
    return rule_exceeds(low, high, limits) && high - low >= (to - from) / 2;
}

static bool is_untried_or_shown(struct costs before, struct costs after, struct limits limits)
{
    return !before.narrowed.count || !after.narrowed.count || is_shown(before, after, limits);
}

static bool holds_for_all(bool (*holds)(struct costs, struct costs, struct limits),
                          const struct comparison *comparison, const struct focus *points,
                          const struct run_list more[SIDE_COUNT])
{
    SCOPED(arena) arena = {0};
    const struct run_list *runs = comparison->record.runs;
    struct run_set sets[SIDE_COUNT];
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const size_t own = runs[side].count;
        const size_t count = own + more[side].count;
        const struct table **tables = arena_alloc(&arena, count, sizeof *tables);
        for (size_t i = 0; i < count; i++)
            tables[i] = i < own ? runs[side].items[i].table : more[side].items[i - own].table;
        sets[side] = (struct run_set){tables, count, comparison->record.full};
    }
    /* It has the same full runs, and so numbers the points alike. */
    struct pairing *pairing = NULL;
    if (pairing_build(&pairing, sets, &comparison->settings->aliases, ERROR_IGNORED) < 0)
        return false;
    bool shown = true;
    for (const struct point_id *id = points->ids; shown && id < points->ids + points->count; id++) {
        SCOPED(arena) scratch = {0};
        shown =
            holds(costs_of(&scratch, pairing, *id, SIDE_BASELINE, &runs[SIDE_BASELINE], SIZE_MAX),
                  costs_of(&scratch, pairing, *id, SIDE_CURRENT, &runs[SIDE_CURRENT], SIZE_MAX),
                  rule_point_limits(&comparison->settings->rule, pairing, *id));
    }
    pairing_free(pairing);
    return shown;
}

/* Narrowed runs that differ among themselves show a second state which needs no other case. */
static bool may_hide(struct costs before, struct costs after, struct limits limits)
{
    return before.whole.count && after.whole.count && before.narrowed.count &&
           after.narrowed.count &&
           rule_exceeds(sample_max(before.whole), sample_max(after.whole), limits) &&
           !rule_exceeds(fmin(sample_min(before.narrowed), sample_min(after.narrowed)),
                         fmax(sample_max(before.narrowed), sample_max(after.narrowed)), limits);
}

void cases_doubt_passes(struct comparison *comparison)
{
    const struct run_list *runs = comparison->record.runs;
    const struct rule *rule = &comparison->settings->rule;
    struct verdict *verdict = &comparison->verdict;
    if (!marked_run(&runs[SIDE_CURRENT]))
        return;
    for (struct point *point = verdict->points; point < verdict->points + verdict->count; point++) {
        if (point->status != POINT_UNCHANGED || point->end_run <= comparison->record.full)
            continue;
        SCOPED(arena) arena = {0};
        struct costs costs[SIDE_COUNT];
        for (enum side side = 0; side < SIDE_COUNT; side++)
            costs[side] =
                costs_of(&arena, verdict->pairing, point->id, side, &runs[side], point->end_run);
        if (!may_hide(costs[SIDE_BASELINE], costs[SIDE_CURRENT],
                      rule_point_limits(rule, verdict->pairing, point->id)))
            continue;
        point->status = POINT_UNDECIDED;
        const double from = sample_max(costs[SIDE_BASELINE].whole);
        const double rise = sample_max(costs[SIDE_CURRENT].whole) - from;
        point->high = from == 0 ? NAN : (float)(rise / fabs(from));
        comparison->needs_whole_runs = true;
        strlist_add(&comparison->notes, &comparison->arena,
                    "a point is undecided because it was slower in a whole run, but never when its "
                    "case ran without the others");
    }
    verdict_conclude(verdict, rule);
}

bool cases_show_slowdowns(const struct comparison *comparison, const struct focus *points,
                          const struct run_list more[SIDE_COUNT])
{
    return holds_for_all(is_shown, comparison, points, more);
}

void cases_guard_filter(struct comparison *comparison, const struct focus *points)
{
    const struct run_list none[SIDE_COUNT] = {0};
    const bool hides = !holds_for_all(is_untried_or_shown, comparison, points, none);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        worktrees_side(comparison->experiment, side)->unfiltered = hides;
}
