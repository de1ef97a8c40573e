#include <math.h>

#include "jobs/impact/report/report.h"
#include "jobs/impact/report/wording.h"
#include "report/comparison/json.h"
#include "report/draw/escape.h"

enum { MOST_VALUES = 100 };

static void set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, report_json_text(text));
}

static void set_texts(json_t *object, const char *key, struct strlist texts)
{
    json_object_set_new(object, key, report_json_texts(&texts));
}

static void set_count(json_t *object, const char *key, size_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

static void set_number(json_t *object, const char *key, double number)
{
    json_object_set_new(object, key, report_json_number(number));
}

/* These give a borrowed reference to a new member. */
static json_t *add_member(json_t *object, const char *key, json_t *member)
{
    json_object_set_new(object, key, member);
    return member;
}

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
        set_number(object, arena_printf(arena, "%s_%s", figures[i].name, noun),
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
    set_text(item, "parameter", match->factor->name);
    set_text(item, "baseline", match->arms[ARM_BASELINE].level->text);
    set_text(item, "treatment", match->arms[ARM_TREATMENT].level->text);
    set_texts(item, "bundled_with", impact_factor_names(arena, &match->bundle));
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
    set_text(item, "metric", study->measures[measure].metric->name);
    set_count(item, "pairs", speedups->spread.count);
    set_count(item, "possible", match->possible);
    set_spread(item, arena, "speedup", &speedups->spread, true);
    set_count(item, "wins", speedups->above);
    set_count(item, "ties", speedups->ties);
    set_count(item, "losses", speedups->below);
    set_count(item, "equal", speedups->equal);
    set_text(item, "outcome", outcome(speedups->lean, "faster", "slower"));
    set_texts(item, "restated", impact_factor_names(arena, &match->restated));
    set_texts(item, "region", contrast->region);
    json_object_set_new(item, "pooled", json_boolean(match->pooled));
    set_text(item, "same_pairs_as",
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
        set_text(item, "metric", study->measures[i].metric->name);
        set_count(item, "pairs", effect->growth.count);
        set_count(item, "possible", contrast->match.possible);
        set_spread(item, arena, "bytes", &effect->growth, false);
    }
    if (contrast->match.bundle.count && !contrast->same_as) {
        json_t *item = add_contrast(json_object_get(object, "bundles"), arena, contrast);
        set_texts(item, "changes", contrast->changes);
        set_texts(item, "missing_combinations", contrast->wanted);
        set_count(item, "missing_count", contrast->wanted_count);
        set_text(item, "inseparable", contrast->inseparable ? impact_product(arena, study) : NULL);
    }
}

static void add_contrasts(json_t *object, struct arena *arena, const struct impact *impact)
{
    add_member(object, "effects", json_array());
    add_member(object, "bundles", json_array());
    add_member(object, "code_size", json_array());
    const struct parameters *parameters = &impact->evidence.parameters;
    for (size_t i = 0; i < parameters->count; i++)
        for (size_t j = 0; j < parameters->items[i].count; j++)
            add_findings_of(object, arena, &impact->study, &parameters->items[i].contrasts[j]);
}

static void add_factor(json_t *columns, const struct factor *factor)
{
    json_t *item = add_item(columns);
    set_text(item, "name", factor->name);
    set_text(item, "class", "configuration");
    set_count(item, "missing", factor->empty);
    set_count(item, "distinct", factor->level_count);
    json_t *values = add_member(item, "values", json_array());
    for (size_t i = 0; i < factor->level_count && i < MOST_VALUES; i++) {
        json_t *value = add_item(values);
        set_text(value, "value", factor->levels[i].text);
        set_text(value, "label", factor->levels[i].label);
        set_count(value, "rows", factor->levels[i].rows);
    }
    set_texts(item, "tied_to", factor->tied_to);
    set_texts(item, "fixed_by", factor->fixed_by);
    json_object_set_new(item, "restatement", json_boolean(factor->restatement));
    set_text(item, "restates", factor->restates ? factor->restates->name : NULL);
}

static void add_audit(json_t *object, struct arena *arena, const struct impact *impact)
{
    static const char *const classes[] = {[MEASURE_COST] = "cost",
                                          [MEASURE_STAGE] = "stage",
                                          [MEASURE_CONGESTION] = "congestion",
                                          [MEASURE_SIZE] = "code-size",
                                          [MEASURE_CARRIED] = "carried"};
    const struct study *study = &impact->study;
    json_t *rows = add_member(object, "rows", json_object());
    set_count(rows, "source", impact->source_rows);
    set_count(rows, "filtered", impact->marker_rows);
    set_count(rows, "configurations", study->rows);
    set_count(rows, "repeated", study->repeated);
    set_count(rows, "most_repeats", study->most_repeats);

    struct strlist constant = {0};
    json_t *columns = add_member(object, "columns", json_array());
    for (size_t i = 0; i < study->factor_count; i++) {
        add_factor(columns, &study->factors[i]);
        if (i >= study->varying)
            strlist_push(&constant, arena, study->factors[i].name);
    }
    set_texts(object, "constant", constant);
    for (size_t i = *impact->marker ? 0 : 1; i <= study->metadata.count; i++) {
        json_t *item = add_item(columns);
        set_text(item, "name", i ? study->metadata.items[i - 1] : "marker");
        set_text(item, "class", "metadata");
    }
    for (size_t i = 0; i < study->measure_count; i++) {
        json_t *item = add_item(columns);
        set_text(item, "name", study->measures[i].metric->name);
        set_text(item, "class", classes[study->measures[i].kind]);
        set_count(item, "missing", study->measures[i].missing + study->measures[i].unusable);
    }
    json_t *restrictions = add_member(object, "restrictions", json_array());
    for (size_t i = 0; i < study->restriction_count; i++) {
        json_t *item = add_item(restrictions);
        set_text(item, "column", study->restrictions[i].factor->name);
        set_text(item, "value", study->restrictions[i].level->text);
        set_count(item, "rows", study->restrictions[i].level->rows);
        set_texts(item, "only_with", study->restrictions[i].only_with);
    }
}

static void add_bottlenecks(json_t *object, struct arena *arena, const struct bottlenecks *found)
{
    json_t *overall = add_member(object, "bottlenecks", json_object());
    for (size_t i = 0; found->complete && i < found->count; i++)
        set_count(overall, escape_utf8(arena, found->stages[i].measure->metric->name),
                  found->stages[i].rows);
    json_t *model = add_member(object, "bottleneck_model", json_object());
    set_count(model, "complete", found->complete);
    set_count(model, "tied", found->tied);
    set_spread(model, arena, "residual", &found->residual, true);
    json_t *levels = add_member(model, "by_fidelity", json_array());
    for (size_t level = 0; found->fidelity && level < found->fidelity->level_count; level++) {
        if (!found->complete_by_fidelity[level])
            continue;
        json_t *item = add_item(levels);
        set_text(item, "column", found->fidelity->name);
        set_text(item, "value", found->fidelity->levels[level].text);
        set_count(item, "complete", found->complete_by_fidelity[level]);
        json_t *counts = add_member(item, "bottlenecks", json_object());
        for (size_t i = 0; i < found->count; i++)
            set_count(counts, escape_utf8(arena, found->stages[i].measure->metric->name),
                      found->stages[i].by_fidelity[level]);
    }
}

static void add_congestion(json_t *array, struct arena *arena, const struct congestion *congestion)
{
    json_t *item = add_item(array);
    set_text(item, "metric", congestion->measure->metric->name);
    set_text(item, "isolate", congestion->isolate ? congestion->isolate->metric->name : NULL);
    set_count(item, "pairs", congestion->ratios.spread.count);
    set_count(item, "equal", congestion->ratios.equal);
    set_text(item, "outcome", outcome(congestion->ratios.lean, "slower", "faster"));
    set_spread(item, arena, "ratio", &congestion->ratios.spread, true);
    set_spread(item, arena, "cycles", &congestion->added, false);
}

static void add_interaction(json_t *array, const struct interaction *interaction)
{
    const struct parameter *parameter = interaction->parameter;
    const struct factor *modifier = interaction->modifier;
    json_t *item = add_item(array);
    set_text(item, "parameter", parameter->factor->name);
    set_text(item, "baseline", parameter->factor->levels[parameter->baseline].text);
    set_text(item, "treatment", interaction->contrast->match.arms[ARM_TREATMENT].level->text);
    set_text(item, "modifier", modifier->name);
    set_text(item, "weakest_at", modifier->levels[interaction->low].text);
    set_text(item, "strongest_at", modifier->levels[interaction->high].text);
    set_number(item, "strength", interaction->strength);
    set_count(item, "matched", interaction->matched);
    json_t *cells = add_member(item, "cells", json_array());
    for (size_t i = 0; i < parameter->count * modifier->level_count; i++) {
        const struct spread *speedup = &interaction->cells[i];
        if (!speedup->count)
            continue;
        const struct match *match = &parameter->contrasts[i / modifier->level_count].match;
        json_t *cell = add_item(cells);
        set_text(cell, "treatment", match->arms[ARM_TREATMENT].level->text);
        set_text(cell, "at", modifier->levels[i % modifier->level_count].text);
        set_count(cell, "pairs", speedup->count);
        set_number(cell, "geomean_speedup", speedup->geomean);
        set_number(cell, "min_speedup", speedup->min);
        set_number(cell, "max_speedup", speedup->max);
    }
}

static void add_recommendations(json_t *array, struct arena *arena, const struct impact *impact)
{
    struct recommendation *items = NULL;
    const size_t count = impact_recommendations(&items, arena, impact);
    for (size_t i = 0; i < count; i++) {
        json_t *item = add_item(array);
        set_text(item, "kind", items[i].kind);
        set_text(item, "action", items[i].action);
        set_text(item, "evidence", items[i].evidence);
    }
}

json_t *impact_json(const struct impact *impact)
{
    struct arena arena = {0};
    json_t *object = report_json_new(NULL);
    set_text(object, "source", impact->source);
    set_text(object, "marker", impact->marker);
    set_text(object, "test", impact->origin.test);
    set_text(object, "arch", impact->origin.arch);
    json_object_set_new(object, "model", json_boolean(impact->origin.simulated));
    set_text(object, "metric", impact->study.primary->metric->name);
    set_text(object, "unit", impact_unit(&arena, impact));
    set_text(object, "headline", impact_headline(&arena, impact));
    set_texts(object, "absent_axes", impact->origin.absent_axes);
    add_audit(object, &arena, impact);
    add_contrasts(object, &arena, impact);
    add_bottlenecks(object, &arena, &impact->evidence.bottlenecks);
    json_t *array = add_member(object, "congestion", json_array());
    for (size_t i = 0; i < impact->evidence.congestion_count; i++)
        add_congestion(array, &arena, &impact->evidence.congestion[i]);
    array = add_member(object, "interactions", json_array());
    for (size_t i = 0; i < impact->interactions.count; i++)
        add_interaction(array, &impact->interactions.items[i]);
    add_recommendations(add_member(object, "recommendations", json_array()), &arena, impact);
    set_texts(object, "notes", impact->notes);
    set_text(object, "filtered", impact->csv_path);
    set_text(object, "report", impact->page_path);
    arena_free(&arena);
    return object;
}
