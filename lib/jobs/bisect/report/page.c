/* The data of web/main.js. */
#include <math.h>

#include "jobs/bisect/report/report.h"
#include "report/comparison/point_names.h"
#include "report/comparison/wording.h"
#include "report/draw/html.h"
#include "report/draw/json.h"

/* Besides the worst point of each culprit. */
enum { MOST_CHARTS = 40 };

/* NULL when the point is not among them. */
static const struct reading *find_reading(struct readings readings, struct point_id id)
{
    for (size_t i = 0; i < readings.count; i++)
        if (readings.items[i].id.row == id.row && readings.items[i].id.metric == id.metric)
            return &readings.items[i];
    return NULL;
}

static json_t *steps_of(struct arena *arena, const struct bisection *bisection, struct point_id id)
{
    json_t *steps = json_array();
    for (size_t i = 0; i < bisection->culprits.count; i++) {
        const struct culprit *culprit = &bisection->culprits.items[i];
        const struct reading *found = find_reading(culprit->readings, id);
        if (!found)
            continue;
        struct reading reading = *found;
        const struct verdict verdict =
            bisect_as_verdict(arena, bisection, (struct readings){&reading, 1});
        const double *values = verdict.points[0].values;
        const char *name = culprit->candidate_count == 1
                               ? arena_printf(arena, "%.7s", culprit->commit.id)
                               : arena_printf(arena, "one of %zu", culprit->candidate_count);
        const char *label = arena_printf(
            arena, "%s: %s", name, wording_point_change(arena, verdict.pairing, verdict.points));
        json_array_append_new(steps, json_pack("{ss ss ss so so}", "commit", culprit->commit.id,
                                               "parent", culprit->parent, "label", label, "before",
                                               report_json_number(values[0]), "after",
                                               report_json_number(values[1])));
    }
    return steps;
}

static json_t *chart_of(const struct bisection *bisection, const struct point_names *names,
                        size_t index)
{
    const struct point_id id = bisection->regressed.items[index].id;
    const struct metric *metric = pairing_metric(names->pairing, id.metric);
    json_t *values = json_array();
    for (size_t i = 0; i < bisection->searched_count; i++) {
        const double *medians = bisection->searched[i].stop->version->medians;
        json_array_append_new(values, report_json_number(medians ? medians[index] : NAN));
    }
    return json_pack("{so so so so so}", "name", html_text(point_names_get(names, id)), "metric",
                     html_text(metric->name), "unit", html_text(metric->unit), "values", values,
                     "steps", steps_of(names->arena, bisection, id));
}

static json_t *charts_of(struct arena *arena, const struct bisection *bisection)
{
    json_t *charts = json_array();
    if (!bisection->regressed.count)
        return charts;
    const struct point_names names = point_names_of(arena, bisection->ends.pairing);
    for (size_t i = 0; i < bisection->regressed.count; i++) {
        bool shown = i < MOST_CHARTS;
        for (size_t j = 0; !shown && j < bisection->culprits.count; j++)
            shown = find_reading((struct readings){bisection->culprits.items[j].readings.items, 1},
                                 bisection->regressed.items[i].id);
        if (shown)
            json_array_append_new(charts, chart_of(bisection, &names, i));
    }
    return charts;
}

static json_t *commits_of(const struct bisection *bisection)
{
    json_t *commits = json_array();
    for (size_t i = 0; i < bisection->searched_count; i++) {
        const struct stop *stop = bisection->searched[i].stop;
        json_array_append_new(
            commits,
            json_pack("{ss so so sb so}", "id", stop->commit.id, "subject",
                      html_text(stop->commit.subject), "author", html_text(stop->commit.author),
                      "onBranch", bisection->searched[i].on_branch, "trouble",
                      html_text(stop->version->stepped_over ? stop->version->trouble : NULL)));
    }
    return commits;
}

struct outline_page bisect_page(const struct bisection *bisection, const struct outline *outline)
{
    struct arena *arena = outline->arena;
    json_t *data = outline_page_data(outline);
    json_object_set_new(data, "commits", commits_of(bisection));
    json_object_set_new(data, "charts", charts_of(arena, bisection));
    json_object_set_new(data, "simulated",
                        json_boolean(bisection->experiment->job.driver->simulated));
    return (struct outline_page){"lib/jobs/bisect/report/web/", data};
}
