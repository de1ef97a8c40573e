#include "jobs/noise/report/report.h"

#include <math.h>

#include "base/text.h"
#include "report/comparison/json.h"
#include "report/comparison/point_names.h"
#include "report/comparison/wording.h"

enum { MOST_LISTED_POINTS = 100 };

static const char *pattern_of(const struct scatter *scatter)
{
    if (scatter->flaky)
        return "flaky";
    if (scatter->by_side)
        return "by worktree";
    return scatter->bistable ? "bistable" : "scattered";
}

static const char *spread_text(struct arena *arena, double spread)
{
    return isinf(spread) ? "from 0" : arena_printf(arena, "%.2f%%", 100 * spread);
}

static void add_unstable(struct outline *outline, const struct noise *noise, size_t most)
{
    struct arena *arena = outline->arena;
    const struct scatters *scatters = &noise->scatters;
    const struct point_names names = point_names_of(arena, scatters->pairing);
    struct part *part = outline_add_part(outline, "Unstable points");
    struct grid *table = &part->table;
    static const struct grid_column columns[] = {{"spread", true},   {"least", true},
                                                 {"median", true},   {"most", true},
                                                 {"pattern", false}, {"point", false}};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        grid_add_column(table, columns[i].title, columns[i].numeric);
    for (size_t i = 0; i < scatters->count && table->row_count < most; i++) {
        const struct scatter *scatter = &scatters->items[i];
        if (!scatter->unstable)
            continue;
        const char *unit = pairing_metric(scatters->pairing, scatter->point->id.metric)->unit;
        grid_add_row(table, TONE_DOUBT);
        grid_add_cell(table, spread_text(arena, scatter->spread));
        grid_add_cell(table, wording_amount(arena, scatter->least, unit));
        grid_add_cell(table, wording_amount(arena, scatter->median, unit));
        grid_add_cell(table, wording_amount(arena, scatter->most, unit));
        grid_add_cell(table, pattern_of(scatter));
        grid_add_cell(table, point_names_get(&names, scatter->point->id));
    }
    if (scatters->unstable > most)
        part->remark = arena_printf(arena, "and %zu more", scatters->unstable - most);
}

static void add_reaches(struct outline *outline, const struct advice *advice)
{
    struct arena *arena = outline->arena;
    if (!advice->reach_count)
        return;
    struct grid *table =
        &outline_add_part(outline, "That rule still catches a slowdown of more than")->table;
    grid_add_column(table, "at a typical point", true);
    grid_add_column(table, "at the worst", true);
    grid_add_column(table, "floor", true);
    grid_add_column(table, "metric", false);
    for (size_t i = 0; i < advice->reach_count; i++) {
        const struct reach *reach = &advice->reaches[i];
        grid_add_row(table, TONE_PLAIN);
        grid_add_cell(table, spread_text(arena, reach->typical));
        grid_add_cell(table, spread_text(arena, reach->worst));
        grid_add_cell(table, reach->floor > 0
                                 ? wording_amount(arena, reach->floor, reach->metric->unit)
                                 : "");
        grid_add_cell(table, reach->metric->name);
    }
}

static const char *headline(struct arena *arena, const struct scatters *scatters)
{
    if (scatters->unstable)
        return arena_printf(arena, "%zu of %zu point%s %s unstable", scatters->unstable,
                            scatters->count, text_plural(scatters->count),
                            scatters->unstable == 1 ? "is" : "are");
    const double widest = scatters->count ? scatters->items[0].spread : 0;
    return arena_printf(
        arena, "no unstable point in %zu; %s", scatters->count,
        widest > 0 ? arena_printf(arena, "the widest spread is %s", spread_text(arena, widest))
                   : "every run gave the same numbers");
}

struct outline noise_outline(struct arena *arena, const struct noise *noise, size_t most)
{
    const struct comparison *comparison = &noise->comparison;
    const bool unstable = noise->scatters.unstable > 0;
    struct outline outline = outline_new(arena);
    outline.word = unstable ? "NOISY" : "STEADY";
    outline.tone = unstable ? TONE_DOUBT : TONE_GOOD;
    outline.title = wording_title(arena, comparison);
    outline.headline = headline(arena, &noise->scatters);
    if (unstable)
        add_unstable(&outline, noise, most);

    struct part *part = outline_add_part(
        &outline,
        arena_printf(arena,
                     "The tightest rule that passes any %zu of these runs against any other %zu",
                     noise->group, noise->group));
    part->remark = "Put it in " CONFIG_FILE_NAME
                   ", in place of the same keys; leave some room for a worse day.";
    part->code = noise_config(arena, noise);
    add_reaches(&outline, &noise->advice);
    wording_add_fact(&outline.facts, "commit", wording_side(arena, comparison, SIDE_CURRENT));
    wording_add_fact(&outline.facts, "rule now", wording_rule(arena, &comparison->settings->rule));
    wording_add_fact(
        &outline.facts, "runs",
        arena_printf(arena, "%zu in each of two worktrees, %s", comparison->record.full,
                     comparison->experiment->job.recipe.at_once ? "at once" : "interleaved"));
    comparison_notes(&outline.notes, arena, comparison);
    return outline;
}

static json_t *unstable_json(const struct noise *noise)
{
    json_t *points = json_array();
    for (size_t i = 0; i < noise->scatters.count && json_array_size(points) < MOST_LISTED_POINTS;
         i++) {
        const struct scatter *scatter = &noise->scatters.items[i];
        if (!scatter->unstable)
            continue;
        json_t *point = report_json_point(&noise->comparison.verdict, scatter->point);
        json_object_del(point, "status");
        json_set_number(point, "spread_pct", rint(scatter->spread * 1e4) / 100);
        json_object_set_new(point, "pattern", json_string(pattern_of(scatter)));
        json_array_append_new(points, point);
    }
    return points;
}

/* For each unit, the one floor that would pass all of its metrics. */
static json_t *floors_json(const struct named_numbers *floors)
{
    json_t *object = json_object();
    for (size_t i = 0; i < floors->count; i++) {
        const char *unit = floors->items[i].name;
        json_set_number(
            object, unit,
            fmax(floors->items[i].number, json_number_value(json_object_get(object, unit))));
    }
    return object;
}

static json_t *suggestion_json(struct arena *arena, const struct noise *noise)
{
    const struct advice *advice = &noise->advice;
    json_t *object = json_object();
    json_set_number(object, "threshold", advice->rule.threshold);
    json_object_set_new(object, "floors", floors_json(&advice->rule.floors));
    json_set_text(object, "config", noise_config(arena, noise));
    json_t *metrics = json_set_member(object, "metrics", json_array());
    double worst = NAN;
    for (size_t i = 0; i < advice->reach_count; i++) {
        const struct reach *reach = &advice->reaches[i];
        json_t *metric = json_object();
        json_set_text(metric, "run_type", reach->metric->name);
        json_set_text(metric, "unit", reach->metric->unit);
        json_set_number(metric, "floor", reach->floor);
        json_set_number(metric, "catches_pct", rint(reach->worst * 1e4) / 100);
        json_array_append_new(metrics, metric);
        worst = fmax(worst, reach->worst);
    }
    json_set_number(object, "catches_pct", rint(worst * 1e4) / 100);
    return object;
}

json_t *noise_json(const struct noise *noise, const char *report)
{
    struct arena arena = {0};
    const struct scatters *scatters = &noise->scatters;
    json_t *object = report_json_dry_run(&noise->comparison);
    json_object_set_new(object, "verdict", json_string(scatters->unstable ? "noisy" : "steady"));
    json_object_set(object, "commit",
                    json_object_get(json_object_get(object, "current"), "commit"));
    json_object_del(object, "baseline");
    json_object_del(object, "current");
    json_object_del(object, "inputs_identical");
    json_object_del(object, "same_code");
    json_object_set_new(object, "counts",
                        json_pack("{sI sI}", "compared", (json_int_t)scatters->count, "unstable",
                                  (json_int_t)scatters->unstable));
    json_object_set_new(object, "unstable", unstable_json(noise));

    json_object_set_new(object, "suggestion", suggestion_json(&arena, noise));
    json_set_text(object, "report", report);
    arena_free(&arena);
    return object;
}
