#include "report/comparison/page.h"

#include <stdlib.h>

#include "base/text.h"
#include "report/comparison/causes.h"
#include "report/comparison/certainty.h"
#include "report/comparison/explanations.h"
#include "report/comparison/facets.h"
#include "report/comparison/findings.h"
#include "report/comparison/pattern.h"
#include "report/comparison/placement.h"
#include "report/comparison/wording.h"
#include "report/draw/html.h"
#include "report/draw/json.h"

enum { MOST_POINTS = 200000, MOST_WITH_RUNS = 2000 /* of each status */ };

/* The points that the page holds, in its order: by status, and the largest change first. */
struct selection {
    struct arena *arena;
    const struct verdict *verdict;
    const struct point **points;
    size_t count;
    json_t *statuses; /* the name, total and number held of each stretch of `points` */
    json_t *runs;     /* by index in `points` */
};

/* The most points of one status that keeps the sum in bounds, so a flood hides no other status. */
static size_t status_quota(const struct verdict *verdict)
{
    size_t quota = 0;
    for (size_t step = MOST_POINTS; step;) {
        size_t sum = 0;
        for (enum point_status status = 0; status < POINT_STATUS_COUNT; status++)
            sum += verdict->counts[status] < quota + step ? verdict->counts[status] : quota + step;
        if (sum <= MOST_POINTS && quota < MOST_POINTS)
            quota += step;
        else
            step /= 2;
    }
    return quota;
}

static void add_runs(struct selection *selection, const struct point *point)
{
    json_t *sides = json_array();
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct numbers runs = verdict_runs(selection->arena, selection->verdict, point, side);
        json_array_append_new(sides, html_numbers(runs.items, runs.count));
    }
    json_object_set_new(selection->runs, arena_printf(selection->arena, "%zu", selection->count),
                        sides);
}

/* Too many findings are cut to the largest; too many unchanged points are thinned evenly. */
static void select_status(struct selection *selection, enum point_status status, size_t quota)
{
    const struct verdict *verdict = selection->verdict;
    const size_t total = verdict->counts[status];
    const size_t held = total < quota ? total : quota;
    const bool thinned = status == POINT_UNCHANGED && held < total;
    if (!total)
        return;
    for (size_t i = 0, seen = 0, taken = 0; i < verdict->count && taken < held; i++) {
        const struct point *point =
            &verdict->points[status == POINT_IMPROVEMENT ? verdict->count - 1 - i : i];
        if (point->status != status)
            continue;
        const uint64_t rank = seen++;
        if (thinned && rank * (held - 1) < (uint64_t)taken * (total - 1))
            continue;
        if (taken++ < MOST_WITH_RUNS)
            add_runs(selection, point);
        selection->points[selection->count++] = point;
    }
    json_array_append_new(selection->statuses,
                          json_pack("{ss,sI,sI}", "name", verdict_status_name(status), "total",
                                    (json_int_t)total, "held", (json_int_t)held));
}

static struct selection select_points(struct arena *arena, const struct verdict *verdict)
{
    const size_t room = verdict->count < MOST_POINTS ? verdict->count : MOST_POINTS;
    struct selection selection = {.arena = arena,
                                  .verdict = verdict,
                                  .points = arena_alloc(arena, room, sizeof(struct point *)),
                                  .statuses = json_array(),
                                  .runs = json_object()};
    const size_t quota = status_quota(verdict);
    for (enum point_status status = 0; status < POINT_STATUS_COUNT; status++)
        if (status != POINT_UNCHANGED)
            select_status(&selection, status, quota);
    select_status(&selection, POINT_UNCHANGED, quota);
    return selection;
}

/* The finding of each point held, up to the unchanged ones. */
static json_t *findings_of(const struct selection *selection, double *scratch)
{
    const struct verdict *verdict = selection->verdict;
    uint32_t *numbers = findings_number_points(verdict);
    size_t count = 0;
    for (; count < selection->count && selection->points[count]->status != POINT_UNCHANGED; count++)
        scratch[count] = numbers[selection->points[count] - verdict->points];
    free(numbers);
    return html_numbers(scratch, count);
}

/* A facet's values, less those that no point held has, and the code of each of `ids`. */
static json_t *facet_column(const struct facets *facets, size_t facet, const struct point_id *ids,
                            size_t count, double *scratch)
{
    const struct strlist *all = &facets->values[facet];
    size_t *places = heap_alloc(all->count, sizeof *places); /* from 1 */
    json_t *values = json_array();
    for (size_t i = 0; i < count; i++) {
        const uint32_t code = facets_code(facets, ids[i], facet);
        if (!places[code]) {
            json_array_append_new(values, html_text(all->items[code]));
            places[code] = json_array_size(values);
        }
        scratch[i] = (double)places[code] - 1;
    }
    free(places);
    return json_pack("{so,so,so}", "name", html_text(facets_name(facets, facet)), "values", values,
                     "codes", html_numbers(scratch, json_array_size(values) > 1 ? count : 0));
}

/* A row's cells are written once, however many metrics it has. */
static void set_rows(json_t *data, const struct selection *selection, const struct facets *facets,
                     double *scratch)
{
    size_t *places = heap_alloc(pairing_rows(selection->verdict->pairing), sizeof *places);
    struct point_id *rows = heap_alloc(selection->count, sizeof *rows);
    size_t count = 0;
    for (size_t i = 0; i < selection->count; i++) {
        const struct point_id id = selection->points[i]->id;
        if (!places[id.row]) {
            rows[count++] = id;
            places[id.row] = count;
        }
        scratch[i] = (double)places[id.row] - 1;
    }
    json_object_set_new(data, "row", html_numbers(scratch, selection->count));
    json_t *columns = json_array();
    for (size_t column = 0; column < facets->columns; column++)
        json_array_append_new(columns, facet_column(facets, column, rows, count, scratch));
    json_object_set_new(data, "columns", columns);
    free(rows);
    free(places);
}

static json_t *metrics_of(const struct comparison *comparison)
{
    const struct pairing *pairing = comparison->verdict.pairing;
    json_t *metrics = json_array();
    for (size_t i = 0; i < pairing_metrics(pairing); i++) {
        const struct metric *metric = pairing_metric(pairing, i);
        const bool modelled =
            wording_in_model_cycles(comparison) && text_equal(metric->unit, "cycles");
        json_array_append_new(metrics,
                              json_pack("{so,so,sb}", "name", html_text(metric->name), "unit",
                                        html_text(modelled ? "model cycles" : metric->unit),
                                        "higherIsBetter", metric->higher_is_better));
    }
    return metrics;
}

/* The script's ComparisonData. */
static json_t *points_of(struct arena *arena, const struct comparison *comparison)
{
    const struct rule *rule = &comparison->settings->rule;
    const bool one_threshold =
        !rule->module_thresholds.count && !rule->metric_thresholds.count &&
        !(rule->arch_thresholds.count && text_equal(rule->arch, RULE_ARCH_BY_ROW));
    const struct facets facets = facets_build(arena, &comparison->verdict);
    const struct selection selection = select_points(arena, &comparison->verdict);
    const enum point_status status = pattern_status(&comparison->verdict);
    double *scratch = arena_alloc(arena, selection.count, sizeof *scratch);
    json_t *data = json_pack(
        "{so,so,si,so,ss,so,so,so}", "statuses", selection.statuses, "runs", selection.runs,
        "mostWithRuns", MOST_WITH_RUNS, "metrics", metrics_of(comparison), "metricLabel",
        facets_name(&facets, facets.columns), "shares",
        status == POINT_UNCHANGED ? json_null() : facets_shares(&facets, status), "threshold",
        one_threshold ? report_json_number(rule_threshold(rule) * 100) : json_null(), "finding",
        findings_of(&selection, scratch));
    set_rows(data, &selection, &facets, scratch);
    for (size_t i = 0; i < selection.count; i++)
        scratch[i] = selection.points[i]->id.metric;
    json_object_set_new(data, "metric", html_numbers(scratch, selection.count));
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < selection.count; i++)
            scratch[i] = selection.points[i]->values[side];
        json_object_set_new(data, side_name(side), html_numbers(scratch, selection.count));
    }
    for (size_t high = 0; high < 2; high++) {
        size_t count = 0; /* those without an interval at the end are left out */
        for (size_t i = 0; i < selection.count; i++) {
            const struct interval interval =
                certainty_percents(comparison->pairing, selection.points[i]);
            scratch[i] = (float)(high ? interval.high : interval.low);
            count = interval.high > interval.low ? i + 1 : count;
        }
        json_object_set_new(data, high ? "high" : "low", html_numbers(scratch, count));
    }
    const size_t flagged = comparison->verdict.unsure ? selection.count : 0;
    for (size_t i = 0; i < flagged; i++)
        scratch[i] = selection.points[i]->unsure;
    json_object_set_new(data, "unsure", html_numbers(scratch, flagged));
    facets_free(&facets);
    return data;
}

/* The page's facts, and its pattern. */
static void set_summary(json_t *data, struct arena *arena, const struct comparison *comparison)
{
    struct outline outline = outline_new(arena);
    outline.facts = wording_facts(arena, comparison, false);
    pattern_add(&outline, comparison);
    wording_add_source(&outline.facts, comparison);
    json_object_set_new(data, "facts", html_facts(&outline.facts));
    if (outline.part_count)
        json_object_set_new(data, "pattern",
                            json_pack("{ss,so}", "title", outline.parts->title, "facts",
                                      html_facts(&outline.parts->facts)));
}

int html_comparison_write(const char *path, const struct comparison *comparison, struct error *err)
{
    SCOPED(arena) arena = {0};
    enum tone tone = TONE_PLAIN;
    const char *word = wording_banner(&tone, comparison);
    const char *headline = wording_headline(&arena, comparison);
    const char *title = wording_title(&arena, comparison);
    title = title ? title : "performance comparison";
    struct strlist notes = {0};
    comparison_notes(&notes, &arena, comparison);

    json_t *data = json_pack(
        "{s{so,ss,so,so},so,so}", "verdict", "tone", html_tone(tone), "word", word, "title",
        html_text(title), "headline", html_text(headline), "notes", html_texts(&notes), "points",
        comparison->verdict.count ? points_of(&arena, comparison) : json_null());
    set_summary(data, &arena, comparison);
    json_object_set_new(data, "causes", causes_page_data(comparison));
    const struct grid reasons = explanations_facts(&arena, comparison);
    json_object_set_new(data, "why",
                        json_pack("{ss,so}", "title", explanations_title(comparison), "reasons",
                                  html_facts(&reasons)));
    const struct grid placed = placement_facts(&arena, comparison);
    json_object_set_new(
        data, "placement",
        json_pack("{ss,so}", "title", PLACEMENT_TITLE, "reasons", html_facts(&placed)));
    return html_write(path, arena_printf(&arena, "%s: %s: %s", word, title, headline),
                      "lib/report/comparison/web/", data, err);
}
