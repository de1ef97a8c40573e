/* The page's data: the object of --json, and the absolute costs that only the page shows. */
#include "base/fs.h"
#include "base/text.h"
#include "jobs/impact/report/report.h"
#include "jobs/impact/report/wording.h"
#include "report/draw/html.h"
#include "report/draw/json.h"

/* "tall" or "wide", when the view has the rows and columns of a grid; else NULL. */
static const char *shape_of(const struct cost_view *view, size_t row)
{
    double rows = 0;
    double columns = 0;
    for (size_t i = 0; i < view->factors.count; i++) {
        const struct factor *factor = view->factors.items[i];
        if (text_equal(factor->name, "rt_dim") || text_equal(factor->name, "r_dimm"))
            rows = factor_level(factor, row)->number;
        if (text_equal(factor->name, "ct_dim") || text_equal(factor->name, "c_dimm"))
            columns = factor_level(factor, row)->number;
    }
    if (!(rows > 0 && columns > 0))
        return NULL;
    return rows > columns ? "tall" : rows < columns ? "wide" : "square";
}

/* A line for each factor; a register format that equals the input's goes without saying. */
static json_t *category_label(struct arena *arena, const struct cost_view *view, size_t row)
{
    struct strlist lines = {0};
    const char *shape = shape_of(view, row);
    if (shape)
        strlist_push(&lines, arena, shape);
    for (size_t i = 0; i < view->factors.count; i++) {
        const struct factor *factor = view->factors.items[i];
        const char *label = factor_level(factor, row)->label;
        const char *name =
            factor->name + (text_starts_with(factor->name, "formats.") ? sizeof "formats" : 0);
        if (i == 0 && (view->factors.count == 1 || factor->role <= ROLE_OUTPUT))
            strlist_push(&lines, arena, label);
        else if (factor->role != ROLE_REGISTER ||
                 !text_equal(label, factor_level(view->factors.items[0], row)->label) ||
                 view->factors.items[0]->role != ROLE_INPUT)
            strlist_pushf(&lines, arena, "%s=%s", name, label);
    }
    if (!lines.count)
        strlist_push(&lines, arena, "all");
    return html_texts(&lines);
}

static json_t *cells_json(const struct costs *costs, const struct spread *cells)
{
    json_t *array = json_array();
    for (size_t i = 0; cells && i < costs->measure_count; i++) {
        const struct spread *cell = &cells[i];
        json_array_append_new(
            array,
            !cell->count
                ? json_null()
                : json_pack("{sI,sf,sf,sf,sf,sf,sf}", "count", (json_int_t)cell->count, "value",
                            cell->geomean, "min", cell->min, "max", cell->max, "median",
                            cell->median, "q1", cell->lower_quartile, "q3", cell->upper_quartile));
    }
    return array;
}

static json_t *view_json(struct arena *arena, const struct costs *costs,
                         const struct cost_view *view)
{
    json_t *categories = json_array();
    for (size_t i = 0; i < view->count; i++) {
        const struct cost_category *category = &view->categories[i];
        json_array_append_new(categories,
                              json_pack("{so,si,sI,sI,so,s[oo]}", "label",
                                        category_label(arena, view, category->row), "fidelity",
                                        (int)category->fidelity, "rows", (json_int_t)category->rows,
                                        "common", (json_int_t)category->common, "cells",
                                        cells_json(costs, category->cells), "split",
                                        cells_json(costs, category->split[ARM_BASELINE]),
                                        cells_json(costs, category->split[ARM_TREATMENT])));
    }
    const struct strlist columns = impact_factor_names(arena, &view->factors);
    const char *topic = view->role == ROLE_INPUT      ? "input"
                        : view->role == ROLE_OUTPUT   ? "output"
                        : view->role == ROLE_GEOMETRY ? "geometry"
                                                      : "other";
    return json_pack("{ss,so,so,sI}", "topic", topic, "columns", html_texts(&columns), "categories",
                     categories, "leftOut", (json_int_t)view->left_out);
}

static json_t *factor_json(const struct factor *factor)
{
    json_t *labels = json_array();
    for (size_t i = 0; i < factor->level_count; i++)
        json_array_append_new(labels, html_text(factor->levels[i].label));
    return json_pack("{so,so}", "name", html_text(factor->name), "labels", labels);
}

static json_t *costs_json(struct arena *arena, const struct costs *costs)
{
    json_t *metrics = json_array();
    for (size_t i = 0; i < costs->measure_count; i++)
        json_array_append_new(metrics, report_json_text(costs->measures[i]->metric->name));
    json_t *views = json_array();
    for (size_t i = 0; i < costs->view_count; i++)
        json_array_append_new(views, view_json(arena, costs, &costs->views[i]));
    json_t *dest_acc = costs->dest_acc ? factor_json(costs->dest_acc->factor) : json_null();
    if (costs->dest_acc) {
        const struct strlist bundle = impact_factor_names(arena, &costs->dest_acc->bundle);
        json_object_set_new(dest_acc, "bundle", html_texts(&bundle));
    }
    return json_pack("{so,so,so,so}", "metrics", metrics, "views", views, "fidelity",
                     costs->fidelity ? factor_json(costs->fidelity) : json_null(), "destAcc",
                     dest_acc);
}

int impact_write(const struct impact *impact, struct error *err)
{
    int rc = fs_write(impact->csv_path, impact->csv.data, impact->csv.size, 0, err);
    if (rc < 0)
        return rc;
    SCOPED(arena) arena = {0};
    const char *title = impact_title(&arena, impact);
    const struct strlist findings = impact_findings(&arena, impact);
    const struct metric *primary = impact->study.primary->metric;
    json_t *data = json_pack(
        "{so,so,so,so,so,sb,sb,so,sI,sf,sf}", "impact", impact_json(impact), "title",
        html_text(title), "findings", html_texts(&findings), "costs",
        costs_json(&arena, &impact->costs), "baseUnit", html_text(primary->unit), "higherIsBetter",
        primary->higher_is_better, "normalised", impact->normalised, "definition",
        html_text(impact->origin.definition), "checked", (json_int_t)impact->interactions.checked,
        "tie", SPREAD_TIE, "material", INTERACTION_MATERIAL);
    rc = html_write(impact->page_path,
                    arena_printf(&arena, "%s: %s", title, impact_headline(&arena, impact)),
                    "lib/jobs/impact/report/web/", data, err);
    return rc;
}
