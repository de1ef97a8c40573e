#include <math.h>

#include "jobs/impact/report/report.h"
#include "jobs/impact/report/wording.h"
#include "report/draw/escape.h"
#include "report/draw/json.h"

enum { MOST_VALUES = 100 };

/* A borrowed reference to a new object. */
static json_t *add_item(json_t *array)
{
    json_t *item = json_object();
    json_array_append_new(array, item);
    return item;
}

/* "geomean_speedup", "median_speedup" and so on; nulls for an empty one. */
static void set_spread(json_t *object, struct arena *arena, const char *noun,
                       const struct spread *spread, bool with_geomean)
{
    const struct {
        const char *name;
        double value;
    } figures[] = {{"geomean", spread->geomean},   {"median", spread->median},
                   {"min", spread->min},           {"q1", spread->lower_quartile},
                   {"q3", spread->upper_quartile}, {"max", spread->max}};
    for (size_t i = !with_geomean; i < COUNT_OF(figures); i++)
        json_set_number(object, arena_printf(arena, "%s_%s", figures[i].name, noun),
                        spread->count ? figures[i].value : NAN);
}

static const char *outcome(enum lean lean, const char *above, const char *below)
{
    const char *const names[] = {
        [LEAN_UNKNOWN] = "unknown", [LEAN_EQUAL] = "equal", [LEAN_NEGLIGIBLE] = "negligible",
        [LEAN_ABOVE] = above,       [LEAN_BELOW] = below,   [LEAN_MIXED] = "mixed"};
    return names[lean];
}

static json_t *add_contrast(json_t *array, struct arena *arena, const struct contrast *contrast)
{
    const struct match *match = &contrast->match;
    json_t *item = add_item(array);
    json_set_text(item, "parameter", match->factor->name);
    json_set_text(item, "baseline", match->arms[ARM_BASELINE].level->text);
    json_set_text(item, "treatment", match->arms[ARM_TREATMENT].level->text);
    json_set_texts(item, "bundled_with", impact_factor_names(arena, &match->bundle));
    return item;
}

static json_t *lines_of_pair(const struct study *study, const struct match *match, uint32_t pair)
{
    if (match->pooled)
        return json_null();
    return json_pack("[II]",
                     (json_int_t)table_line(study->table, match->arms[ARM_BASELINE].first[pair]),
                     (json_int_t)table_line(study->table, match->arms[ARM_TREATMENT].first[pair]));
}

static void add_effect(json_t *array, struct arena *arena, const struct study *study,
                       const struct contrast *contrast, size_t measure)
{
    const struct match *match = &contrast->match;
    const struct effect *effect = &contrast->effects[measure];
    const struct ratios *speedups = &effect->speedups;
    json_t *item = add_contrast(array, arena, contrast);
    json_set_text(item, "metric", study->measures[measure].metric->name);
    json_set_count(item, "pairs", speedups->spread.count);
    json_set_count(item, "possible", match->possible);
    set_spread(item, arena, "speedup", &speedups->spread, true);
    json_set_count(item, "wins", speedups->above);
    json_set_count(item, "ties", speedups->ties);
    json_set_count(item, "losses", speedups->below);
    json_set_count(item, "equal", speedups->equal);
    json_set_text(item, "outcome", outcome(speedups->lean, "faster", "slower"));
    json_set_texts(item, "restated", impact_factor_names(arena, &match->restated));
    json_set_texts(item, "region", contrast->region);
    json_object_set_new(item, "pooled", json_boolean(match->pooled));
    json_set_text(item, "same_pairs_as",
                  contrast->same_as ? contrast->same_as->match.factor->name : NULL);
    json_object_set_new(item, "worst_lines", lines_of_pair(study, match, effect->worst));
    json_object_set_new(item, "best_lines", lines_of_pair(study, match, effect->best));
}

static void add_findings_of(json_t *object, struct arena *arena, const struct study *study,
                            const struct contrast *contrast)
{
    for (size_t i = 0; i < study->measure_count; i++) {
        const struct effect *effect = &contrast->effects[i];
        if (effect->speedups.spread.count)
            add_effect(json_object_get(object, "effects"), arena, study, contrast, i);
        if (!effect->growth.count || contrast->same_as)
            continue;
        json_t *item = add_contrast(json_object_get(object, "code_size"), arena, contrast);
        json_set_text(item, "metric", study->measures[i].metric->name);
        json_set_count(item, "pairs", effect->growth.count);
        json_set_count(item, "possible", contrast->match.possible);
        set_spread(item, arena, "bytes", &effect->growth, false);
    }
    if (contrast->match.bundle.count && !contrast->same_as) {
        json_t *item = add_contrast(json_object_get(object, "bundles"), arena, contrast);
        json_set_texts(item, "changes", contrast->changes);
        json_set_texts(item, "missing_combinations", contrast->wanted);
        json_set_count(item, "missing_count", contrast->wanted_count);
        json_set_text(item, "inseparable",
                      contrast->inseparable ? impact_product(arena, study) : NULL);
    }
}

static void add_contrasts(json_t *object, struct arena *arena, const struct impact *impact)
{
    json_set_member(object, "effects", json_array());
    json_set_member(object, "bundles", json_array());
    json_set_member(object, "code_size", json_array());
    const struct parameters *parameters = &impact->evidence.parameters;
    for (size_t i = 0; i < parameters->count; i++)
        for (size_t j = 0; j < parameters->items[i].count; j++)
            add_findings_of(object, arena, &impact->study, &parameters->items[i].contrasts[j]);
}

static void add_factor(json_t *columns, const struct factor *factor)
{
    json_t *item = add_item(columns);
    json_set_text(item, "name", factor->name);
    json_set_text(item, "class", "configuration");
    json_set_count(item, "missing", factor->empty);
    json_set_count(item, "distinct", factor->level_count);
    json_t *values = json_set_member(item, "values", json_array());
    for (size_t i = 0; i < factor->level_count && i < MOST_VALUES; i++) {
        json_t *value = add_item(values);
        json_set_text(value, "value", factor->levels[i].text);
        json_set_text(value, "label", factor->levels[i].label);
        json_set_count(value, "rows", factor->levels[i].rows);
    }
    json_set_texts(item, "tied_to", factor->tied_to);
    json_set_texts(item, "fixed_by", factor->fixed_by);
    json_object_set_new(item, "restatement", json_boolean(factor->restatement));
    json_set_text(item, "restates", factor->restates ? factor->restates->name : NULL);
}

static void add_audit(json_t *object, struct arena *arena, const struct impact *impact)
{
    static const char *const classes[] = {[MEASURE_COST] = "cost",
                                          [MEASURE_STAGE] = "stage",
                                          [MEASURE_CONGESTION] = "congestion",
                                          [MEASURE_SIZE] = "code-size",
                                          [MEASURE_CARRIED] = "carried"};
    const struct study *study = &impact->study;
    json_t *rows = json_set_member(object, "rows", json_object());
    json_set_count(rows, "source", impact->source_rows);
    json_set_count(rows, "filtered", impact->marker_rows);
    json_set_count(rows, "configurations", study->rows);
    json_set_count(rows, "repeated", study->repeated);
    json_set_count(rows, "most_repeats", study->most_repeats);

    struct strlist constant = {0};
    json_t *columns = json_set_member(object, "columns", json_array());
    for (size_t i = 0; i < study->factor_count; i++) {
        add_factor(columns, &study->factors[i]);
        if (i >= study->varying)
            strlist_push(&constant, arena, study->factors[i].name);
    }
    json_set_texts(object, "constant", constant);
    for (size_t i = *impact->marker ? 0 : 1; i <= study->metadata.count; i++) {
        json_t *item = add_item(columns);
        json_set_text(item, "name", i ? study->metadata.items[i - 1] : "marker");
        json_set_text(item, "class", "metadata");
    }
    for (size_t i = 0; i < study->measure_count; i++) {
        json_t *item = add_item(columns);
        json_set_text(item, "name", study->measures[i].metric->name);
        json_set_text(item, "class", classes[study->measures[i].kind]);
        json_set_count(item, "missing", study->measures[i].missing + study->measures[i].unusable);
    }
    json_t *restrictions = json_set_member(object, "restrictions", json_array());
    for (size_t i = 0; i < study->restriction_count; i++) {
        json_t *item = add_item(restrictions);
        json_set_text(item, "column", study->restrictions[i].factor->name);
        json_set_text(item, "value", study->restrictions[i].level->text);
        json_set_count(item, "rows", study->restrictions[i].level->rows);
        json_set_texts(item, "only_with", study->restrictions[i].only_with);
    }
}

static void add_bottlenecks(json_t *object, struct arena *arena, const struct bottlenecks *found)
{
    json_t *overall = json_set_member(object, "bottlenecks", json_object());
    for (size_t i = 0; found->complete && i < found->count; i++)
        json_set_count(overall, escape_utf8(arena, found->stages[i].measure->metric->name),
                       found->stages[i].rows);
    json_t *model = json_set_member(object, "bottleneck_model", json_object());
    json_set_count(model, "complete", found->complete);
    json_set_count(model, "tied", found->tied);
    set_spread(model, arena, "residual", &found->residual, true);
    json_t *levels = json_set_member(model, "by_fidelity", json_array());
    for (size_t level = 0; found->fidelity && level < found->fidelity->level_count; level++) {
        if (!found->complete_by_fidelity[level])
            continue;
        json_t *item = add_item(levels);
        json_set_text(item, "column", found->fidelity->name);
        json_set_text(item, "value", found->fidelity->levels[level].text);
        json_set_count(item, "complete", found->complete_by_fidelity[level]);
        json_t *counts = json_set_member(item, "bottlenecks", json_object());
        for (size_t i = 0; i < found->count; i++)
            json_set_count(counts, escape_utf8(arena, found->stages[i].measure->metric->name),
                           found->stages[i].by_fidelity[level]);
    }
}

static void add_congestion(json_t *array, struct arena *arena, const struct congestion *congestion)
{
    json_t *item = add_item(array);
    json_set_text(item, "metric", congestion->measure->metric->name);
    json_set_text(item, "isolate", congestion->isolate ? congestion->isolate->metric->name : NULL);
    json_set_count(item, "pairs", congestion->ratios.spread.count);
    json_set_count(item, "equal", congestion->ratios.equal);
    json_set_text(item, "outcome", outcome(congestion->ratios.lean, "slower", "faster"));
    set_spread(item, arena, "ratio", &congestion->ratios.spread, true);
    set_spread(item, arena, "cycles", &congestion->added, false);
}

static void add_interaction(json_t *array, const struct interaction *interaction)
{
    const struct parameter *parameter = interaction->parameter;
    const struct factor *modifier = interaction->modifier;
    json_t *item = add_item(array);
    json_set_text(item, "parameter", parameter->factor->name);
    json_set_text(item, "baseline", parameter->factor->levels[parameter->baseline].text);
    json_set_text(item, "treatment", interaction->contrast->match.arms[ARM_TREATMENT].level->text);
    json_set_text(item, "modifier", modifier->name);
    json_set_text(item, "weakest_at", modifier->levels[interaction->low].text);
    json_set_text(item, "strongest_at", modifier->levels[interaction->high].text);
    json_set_number(item, "strength", interaction->strength);
    json_set_count(item, "matched", interaction->matched);
    json_t *cells = json_set_member(item, "cells", json_array());
    for (size_t i = 0; i < parameter->count * modifier->level_count; i++) {
        const struct spread *speedup = &interaction->cells[i];
        if (!speedup->count)
            continue;
        const struct match *match = &parameter->contrasts[i / modifier->level_count].match;
        json_t *cell = add_item(cells);
        json_set_text(cell, "treatment", match->arms[ARM_TREATMENT].level->text);
        json_set_text(cell, "at", modifier->levels[i % modifier->level_count].text);
        json_set_count(cell, "pairs", speedup->count);
        json_set_number(cell, "geomean_speedup", speedup->geomean);
        json_set_number(cell, "min_speedup", speedup->min);
        json_set_number(cell, "max_speedup", speedup->max);
    }
}

static void add_recommendations(json_t *array, struct arena *arena, const struct impact *impact)
{
    struct recommendation *items = NULL;
    const size_t count = impact_recommendations(&items, arena, impact);
    for (size_t i = 0; i < count; i++) {
        json_t *item = add_item(array);
        json_set_text(item, "kind", items[i].kind);
        json_set_text(item, "action", items[i].action);
        json_set_text(item, "evidence", items[i].evidence);
    }
}

json_t *impact_json(const struct impact *impact)
{
    SCOPED(arena) arena = {0};
    json_t *object = report_json_new(NULL);
    json_set_text(object, "source", impact->source);
    json_set_text(object, "marker", impact->marker);
    json_set_text(object, "test", impact->origin.test);
    json_set_text(object, "arch", impact->origin.arch);
    json_object_set_new(object, "model", json_boolean(impact->origin.simulated));
    json_set_text(object, "metric", impact->study.primary->metric->name);
    json_set_text(object, "unit", impact_unit(&arena, impact));
    json_set_text(object, "headline", impact_headline(&arena, impact));
    json_set_texts(object, "absent_axes", impact->origin.absent_axes);
    add_audit(object, &arena, impact);
    add_contrasts(object, &arena, impact);
    add_bottlenecks(object, &arena, &impact->evidence.bottlenecks);
    json_t *array = json_set_member(object, "congestion", json_array());
    for (size_t i = 0; i < impact->evidence.congestion_count; i++)
        add_congestion(array, &arena, &impact->evidence.congestion[i]);
    array = json_set_member(object, "interactions", json_array());
    for (size_t i = 0; i < impact->interactions.count; i++)
        add_interaction(array, &impact->interactions.items[i]);
    add_recommendations(json_set_member(object, "recommendations", json_array()), &arena, impact);
    json_set_texts(object, "notes", impact->notes);
    json_set_text(object, "filtered", impact->csv_path);
    json_set_text(object, "report", impact->page_path);
    return object;
}
