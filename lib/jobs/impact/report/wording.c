#include "jobs/impact/report/wording.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/fs.h"
#include "base/text.h"
#include "report/comparison/wording.h"

enum { MOST_NAMES = 4 };

const char *impact_times(struct arena *arena, double ratio)
{
    if (isnan(ratio))
        return "";
    if (ratio < 0.1 || ratio >= 100)
        return arena_printf(arena, "%.3gx", ratio);
    return arena_printf(arena, ratio != 1 && fabs(ratio - 1) < 0.02 ? "%.3fx" : "%.2fx", ratio);
}

const char *impact_range(struct arena *arena, const struct spread *ratios)
{
    const char *low = impact_times(arena, ratios->min);
    const char *high = impact_times(arena, ratios->max);
    return text_equal(low, high) ? "" : arena_printf(arena, "%s to %s", low, high);
}

const char *impact_share(struct arena *arena, size_t part, size_t whole)
{
    double percent = round(100 * (double)part / (double)whole);
    if (part > 0 && part < whole)
        percent = fmin(99, fmax(1, percent));
    return arena_printf(arena, "%zu of %zu (%.0f%%)", part, whole, percent);
}

const char *impact_stage(struct arena *arena, const struct stage *stage)
{
    const char *whole = stage->measure->metric->name;
    char *name = arena_strndup(arena, whole, strlen(whole) - strlen("_ISOLATE"));
    for (char *c = name; *c && !text_equal(name, "SFPU"); c++)
        *c = (char)tolower((unsigned char)*c);
    return name;
}

struct strlist impact_factor_names(struct arena *arena, const struct factor_list *factors)
{
    struct strlist names = {0};
    for (size_t i = 0; i < factors->count; i++)
        strlist_push(&names, arena, factors->items[i]->name);
    return names;
}

const char *impact_first_names(struct arena *arena, struct strlist names)
{
    const size_t all = names.count;
    names.count = all < MOST_NAMES ? all : MOST_NAMES;
    const char *text = strlist_join(&names, arena, ", ");
    return names.count < all ? arena_printf(arena, "%s and %zu more", text, all - names.count)
                             : text;
}

const char *impact_title(struct arena *arena, const struct impact *impact)
{
    const struct report_origin *origin = &impact->origin;
    return arena_printf(
        arena, "%s%s%s%s%s%s", origin->test ? origin->test : fs_base_name(impact->source),
        origin->arch ? " on " : "", origin->arch ? origin->arch : "",
        origin->simulated ? " (model)" : "", *impact->marker ? ", " : "", impact->marker);
}

const char *impact_unit(struct arena *arena, const struct impact *impact)
{
    const char *unit = impact->study.primary->metric->unit;
    if (!text_equal(unit, "cycles"))
        return unit;
    return arena_printf(arena, "%scycles%s", impact->origin.simulated ? "model " : "",
                        impact->per_tile     ? " per tile"
                        : impact->normalised ? " per loop"
                                             : "");
}

static double fold_of(const struct study *study, const struct contrast *contrast)
{
    return contrast
               ? spread_fold(contrast_speedups(contrast, study, study->primary)->spread.geomean)
               : 1;
}

/* Among the exact contrasts, or among the bundles; NULL when there is none. */
static const struct contrast *strongest(const struct impact *impact, bool bundled)
{
    const struct study *study = &impact->study;
    const struct parameters *parameters = &impact->evidence.parameters;
    const struct contrast *found = NULL;
    double largest = 0;
    for (size_t i = 0; i < parameters->count; i++) {
        for (size_t j = 0; j < parameters->items[i].count; j++) {
            const struct contrast *contrast = &parameters->items[i].contrasts[j];
            const double fold = fold_of(study, contrast);
            if ((contrast->match.bundle.count > 0) == bundled && !contrast->same_as &&
                fold > largest) {
                found = contrast;
                largest = fold;
            }
        }
    }
    return found;
}

static bool all_pairs_tie(const struct impact *impact)
{
    const struct parameters *parameters = &impact->evidence.parameters;
    for (size_t i = 0; i < parameters->count; i++) {
        for (size_t j = 0; j < parameters->items[i].count; j++) {
            const struct contrast *contrast = &parameters->items[i].contrasts[j];
            if (!contrast->match.bundle.count &&
                contrast_speedups(contrast, &impact->study, impact->study.primary)->lean >
                    LEAN_NEGLIGIBLE)
                return false;
        }
    }
    return true;
}

static const char *effect_phrase(struct arena *arena, const struct study *study,
                                 const struct contrast *contrast)
{
    const struct match *match = &contrast->match;
    const struct spread *speedup = &contrast_speedups(contrast, study, study->primary)->spread;
    return arena_printf(
        arena, "%s=%s is %s as fast as %s on %s (geometric mean of %zu/%zu matched pairs)",
        match->factor->name, match->arms[ARM_TREATMENT].level->label,
        impact_times(arena, speedup->geomean), match->arms[ARM_BASELINE].level->label,
        study->primary->metric->name, speedup->count, match->possible);
}

static const char *largest_effect(struct arena *arena, const struct impact *impact)
{
    const struct study *study = &impact->study;
    const struct contrast *exact = strongest(impact, false);
    if (exact && all_pairs_tie(impact))
        return arena_printf(arena, "No exact pair differs in %s by more than %s.",
                            study->primary->metric->name, wording_percent(arena, SPREAD_TIE));
    if (exact)
        return arena_printf(arena, "Largest paired effect: %s.",
                            effect_phrase(arena, study, exact));
    if (!study->varying)
        return arena_printf(arena, "One configuration, at %s %s: no effect is estimable.",
                            wording_number(arena, study->primary->values[0]),
                            impact_unit(arena, impact));
    return "No change from a baseline has an exact pair, so no independent effect is reported.";
}

const char *impact_headline(struct arena *arena, const struct impact *impact)
{
    const struct bottlenecks *bottlenecks = &impact->evidence.bottlenecks;
    const struct stage *leader = bottlenecks_leader(bottlenecks);
    if (!leader)
        return largest_effect(arena, impact);
    struct buffer text = {0};
    buffer_printf(&text, "The slowest stage is %s in %s configurations",
                  impact_stage(arena, leader),
                  impact_share(arena, leader->rows, bottlenecks->complete));
    for (size_t i = 0; i < bottlenecks->count; i++)
        if (&bottlenecks->stages[i] != leader && bottlenecks->stages[i].rows)
            buffer_printf(&text, ", %s in %zu", impact_stage(arena, &bottlenecks->stages[i]),
                          bottlenecks->stages[i].rows);
    if (bottlenecks->tied)
        buffer_printf(&text, "; two stages tie in %zu", bottlenecks->tied);
    if (bottlenecks->complete < impact->study.rows)
        buffer_printf(&text, "; %zu more left out for lack of an isolate",
                      impact->study.rows - bottlenecks->complete);
    buffer_putc(&text, '.');
    return buffer_finish(&text, arena);
}

static const char *model_finding(struct arena *arena, const struct bottlenecks *bottlenecks)
{
    if (!bottlenecks->complete)
        return "No bottleneck can be named: that takes the isolates of two or more stages in a "
               "row.";
    if (!bottlenecks->residual.count)
        return "There is no L1_TO_L1, so nothing here is an end-to-end cost.";
    const char *range = impact_range(arena, &bottlenecks->residual);
    return arena_printf(arena, "L1_TO_L1 costs %s the largest isolate (geometric mean%s%s).",
                        impact_times(arena, bottlenecks->residual.geomean), *range ? "; " : "",
                        range);
}

static const char *interaction_finding(struct arena *arena, const struct interaction *interaction)
{
    const struct parameter *parameter = interaction->parameter;
    const struct factor *modifier = interaction->modifier;
    const struct match *match = &interaction->contrast->match;
    const struct spread *cells =
        interaction->cells +
        (size_t)(interaction->contrast - parameter->contrasts) * modifier->level_count;
    return arena_printf(
        arena, "The effect of %s depends on %s: %s is %s as fast as %s at %s, and %s at %s.",
        parameter->factor->name, modifier->name, match->arms[ARM_TREATMENT].level->label,
        impact_times(arena, cells[interaction->low].geomean),
        match->arms[ARM_BASELINE].level->label, modifier->levels[interaction->low].label,
        impact_times(arena, cells[interaction->high].geomean),
        modifier->levels[interaction->high].label);
}

struct strlist impact_findings(struct arena *arena, const struct impact *impact)
{
    const struct bottlenecks *bottlenecks = &impact->evidence.bottlenecks;
    struct strlist findings = {0};
    if (bottlenecks_leader(bottlenecks))
        strlist_push(&findings, arena, largest_effect(arena, impact));
    const struct study *study = &impact->study;
    const struct contrast *bundle = strongest(impact, true);
    if (bundle &&
        fold_of(study, bundle) > fmax(REMEDY_USEFUL, fold_of(study, strongest(impact, false))))
        strlist_pushf(&findings, arena, "The largest change is a bundle: together with %s, %s.",
                      impact_first_names(arena, impact_factor_names(arena, &bundle->match.bundle)),
                      effect_phrase(arena, study, bundle));
    strlist_push(&findings, arena, model_finding(arena, bottlenecks));
    const struct interaction *interaction = impact->interactions.items;
    if (interaction && interaction->matched)
        strlist_push(&findings, arena, interaction_finding(arena, interaction));

    struct strlist bundled = {0};
    const struct parameters *parameters = &impact->evidence.parameters;
    for (size_t i = 0; i < parameters->count; i++)
        if (parameters->items[i].confounded)
            strlist_push(&bundled, arena, parameters->items[i].factor->name);
    if (bundled.count)
        strlist_pushf(&findings, arena,
                      "The independent effect of %s cannot be identified: %s only together with "
                      "other columns.",
                      impact_first_names(arena, bundled),
                      bundled.count > 1 ? "each changes" : "it changes");
    return findings;
}

const char *impact_product(struct arena *arena, const struct study *study)
{
    const struct strlist names = impact_factor_names(arena, &study->dimensions);
    return arena_printf(arena, "%s is %s in every row, so no sweep can change one of them alone",
                        study->product->name, strlist_join(&names, arena, " x "));
}
