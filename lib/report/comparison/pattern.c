#include "report/comparison/pattern.h"

#include <math.h>

#include "base/text.h"
#include "report/comparison/facets.h"
#include "report/comparison/findings.h"
#include "report/comparison/wording.h"
#include "results/unit.h"

#define END_TO_END "L1_TO_L1"

enum { MOST_METRICS = 5 /* with a line of their own, and named in a list */ };

/* The gravest first. Only those with a title can make a pattern. */
static const struct kind {
    enum point_status status;
    const char *verb;
    const char *title;
} kinds[] = {
    {POINT_FAILED, "newly failed", NULL},
    {POINT_REGRESSION, "regressed", "What the regressions share"},
    {POINT_ACCEPTED, "accepted as slower", "What the accepted slowdowns share"},
    {POINT_PLACEMENT, "slower by placement", NULL},
    {POINT_NOISY, "noisy", NULL},
    {POINT_UNDECIDED, "undecided", NULL},
    {POINT_IMPROVEMENT, "improved", "What the improvements share"},
    {POINT_IGNORED, "ignored", NULL},
    {POINT_INVALID, "invalid", NULL},
    {POINT_MISSING, "missing", NULL},
    {POINT_NEW, "new", NULL},
};

/* What happened to the points of one metric. */
struct outcome {
    const struct metric *metric;
    size_t points;
    size_t counts[POINT_STATUS_COUNT];
    const struct point *largest[POINT_STATUS_COUNT]; /* NULL without two numbers */
};

struct pattern {
    struct arena *arena;
    const struct comparison *comparison;
    struct outcome *outcomes; /* by metric */
    size_t metrics;
    const struct kind *kind; /* NULL when there is no pattern; then so is the rest */
    const struct facets *facets;
    struct facet_terms terms;
};

static const struct kind *gravest_kind(const struct verdict *verdict)
{
    for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++)
        if (kind->title && verdict->counts[kind->status])
            return verdict->counts[kind->status] > 1 ? kind : NULL;
    return NULL;
}

bool pattern_leads(const struct verdict *verdict)
{
    return verdict->count > FINDINGS_FEW_POINTS && gravest_kind(verdict);
}

enum point_status pattern_status(const struct verdict *verdict)
{
    const struct kind *kind = gravest_kind(verdict);
    return kind ? kind->status : POINT_UNCHANGED;
}

static struct outcome *count_outcomes(struct arena *arena, const struct verdict *verdict)
{
    const size_t metrics = pairing_metrics(verdict->pairing);
    struct outcome *outcomes = arena_alloc(arena, metrics, sizeof *outcomes);
    for (size_t metric = 0; metric < metrics; metric++)
        outcomes[metric].metric = pairing_metric(verdict->pairing, metric);
    for (size_t i = 0; i < verdict->count; i++) {
        const struct point *point = &verdict->points[i];
        struct outcome *outcome = &outcomes[point->id.metric];
        const struct point **largest = &outcome->largest[point->status];
        outcome->points++;
        outcome->counts[point->status]++;
        if (!isnan(point->worse) && (!*largest || fabs(point->worse) > fabs((*largest)->worse)))
            *largest = point;
    }
    return outcomes;
}

/* "a, b or c". */
static const char *list_of(struct arena *arena, struct strlist items, const char *conjunction)
{
    const char *last = items.items[--items.count];
    return items.count ? arena_printf(arena, "%s %s %s", strlist_join(&items, arena, ", "),
                                      conjunction, last)
                       : last;
}

/* "marker = TILE_LOOP and fidelity = LoFi or HiFi2", less what `known` says and the metric, which
 * has lines of its own. NULL when that leaves nothing. */
static const char *terms_text(const struct pattern *pattern, struct facet_terms terms,
                              struct facet_terms known)
{
    struct strlist parts = {0};
    for (const struct facet_term *term = terms.items; term && term < terms.items + terms.count;
         term++) {
        bool is_said = term->facet == pattern->facets->columns;
        for (size_t i = 0; i < known.count; i++)
            is_said = is_said || (known.items[i].facet == term->facet &&
                                  known.items[i].values.count == term->values.count);
        if (!is_said)
            strlist_pushf(&parts, pattern->arena, "%s = %s",
                          facets_name(pattern->facets, term->facet),
                          list_of(pattern->arena, term->values, "or"));
    }
    return parts.count ? strlist_join(&parts, pattern->arena, " and ") : NULL;
}

static const char *largest_change(struct arena *arena, const struct outcome *outcome,
                                  enum point_status status)
{
    const double *values = outcome->largest[status]->values;
    return arena_printf(arena, "%s%s", outcome->counts[status] > 1 ? "up to " : "",
                        wording_change(arena, values[0], values[1], outcome->metric->unit));
}

/* "132 of 432 points regressed, up to +12.00%, only at fidelity = LoFi; 3 undecided". */
static const char *outcome_text(const struct pattern *pattern, const struct outcome *outcome,
                                const char *only)
{
    struct arena *arena = pattern->arena;
    const char *of_all =
        arena_printf(arena, " of %zu point%s", outcome->points, text_plural(outcome->points));
    struct buffer text = {0};
    for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        if (!outcome->counts[kind->status])
            continue;
        const bool first = !text.size;
        buffer_printf(&text, "%s%zu%s %s", first ? "" : "; ", outcome->counts[kind->status],
                      first ? of_all : "", kind->verb);
        if (kind->title && outcome->largest[kind->status])
            buffer_printf(&text, ", %s", largest_change(arena, outcome, kind->status));
        if (kind == pattern->kind && only)
            buffer_printf(&text, ", only at %s", only);
    }
    if (!text.size) {
        const struct point *largest = outcome->largest[POINT_UNCHANGED];
        buffer_printf(&text, "%zu%s within the rule", outcome->points, of_all);
        if (largest && largest->worse != 0)
            buffer_printf(&text, ", %s", largest_change(arena, outcome, POINT_UNCHANGED));
    }
    return buffer_finish(&text, arena);
}

static bool is_end_to_end(const struct outcome *outcome)
{
    return text_starts_with(outcome->metric->name, END_TO_END);
}

/* Adds nothing for results that do not come from a kernel sweep. */
static void add_end_to_end(struct grid *facts, const struct pattern *pattern)
{
    const size_t before = facts->row_count;
    bool has_stages = false;
    for (size_t metric = 0; metric < pattern->metrics; metric++) {
        const struct outcome *outcome = &pattern->outcomes[metric];
        has_stages = has_stages || text_ends_with(outcome->metric->name, "_ISOLATE") ||
                     text_starts_with(outcome->metric->name, "L1_");
        if (!is_end_to_end(outcome) || !outcome->points)
            continue;
        const char *only = NULL;
        const size_t hits = pattern->kind ? outcome->counts[pattern->kind->status] : 0;
        if (hits > 1 && hits < pattern->comparison->verdict.counts[pattern->kind->status])
            only = terms_text(
                pattern,
                facets_common(pattern->arena, pattern->facets, pattern->kind->status, metric),
                pattern->terms);
        wording_add_fact(
            facts, outcome->metric->name,
            arena_printf(pattern->arena, "end to end, %s", outcome_text(pattern, outcome, only)));
    }
    if (has_stages && facts->row_count == before)
        wording_add_fact(facts, END_TO_END,
                         rule_selects(&pattern->comparison->settings->rule.run_types, END_TO_END)
                             ? "not measured, so the effect end to end is unknown"
                             : "left out by the rule, so the effect end to end is not judged");
}

static void add_names(struct grid *facts, const char *name, struct strlist metrics)
{
    if (metrics.count > MOST_METRICS) {
        const size_t more = metrics.count - MOST_METRICS + 1;
        metrics.count = MOST_METRICS;
        metrics.items[MOST_METRICS - 1] = arena_printf(facts->arena, "%zu more", more);
    }
    if (metrics.count)
        wording_add_fact(facts, name, list_of(facts->arena, metrics, "and"));
}

static void add_other_metrics(struct grid *facts, const struct pattern *pattern)
{
    struct strlist others = {0};
    struct strlist spared = {0};
    size_t lines = 0;
    for (size_t metric = 0; metric < pattern->metrics; metric++) {
        const struct outcome *outcome = &pattern->outcomes[metric];
        if (is_end_to_end(outcome) || !outcome->points)
            continue;
        if (!outcome->counts[pattern->kind->status])
            strlist_push(&spared, pattern->arena, outcome->metric->name);
        else if (lines++ < MOST_METRICS)
            wording_add_fact(facts, outcome->metric->name, outcome_text(pattern, outcome, NULL));
        else
            strlist_push(&others, pattern->arena, outcome->metric->name);
    }
    add_names(facts, "also in", others);
    add_names(facts, "none in", spared);
}

/* NULL without points. */
static const struct part *find_pattern(struct arena *arena, const struct comparison *comparison)
{
    const struct verdict *verdict = &comparison->verdict;
    if (comparison->pattern || !verdict->count)
        return comparison->pattern;
    struct pattern pattern = {.arena = arena,
                              .comparison = comparison,
                              .outcomes = count_outcomes(arena, verdict),
                              .metrics = pairing_metrics(verdict->pairing),
                              .kind = pattern_leads(verdict) ? gravest_kind(verdict) : NULL};
    struct part *part = arena_alloc(arena, 1, sizeof *part);
    *part = (struct part){.title = pattern.kind ? pattern.kind->title : NULL,
                          .facts = outline_facts(arena)};
    struct grid *facts = &part->facts;
    if (!pattern.kind) {
        add_end_to_end(facts, &pattern);
        return part;
    }
    const struct facets facets = facets_build(arena, verdict);
    pattern.facets = &facets;
    pattern.terms = facets_common(arena, &facets, pattern.kind->status, FACETS_ANY_METRIC);
    const char *only = terms_text(&pattern, pattern.terms, (struct facet_terms){0});
    if (only)
        wording_add_fact(facts, "only at", only);
    add_end_to_end(facts, &pattern);
    add_other_metrics(facts, &pattern);
    facets_free(&facets);
    return part;
}

void pattern_keep(struct comparison *comparison)
{
    comparison->pattern = find_pattern(&comparison->arena, comparison);
}

void pattern_add(struct outline *outline, const struct comparison *comparison)
{
    const struct part *pattern = find_pattern(outline->arena, comparison);
    if (!pattern)
        return;
    struct grid *facts =
        pattern->title ? &outline_add_part(outline, pattern->title)->facts : &outline->facts;
    for (size_t i = 0; i < pattern->facts.row_count; i++) {
        const char *const *cells = pattern->facts.rows[i].cells.items;
        wording_add_fact(facts, cells[0], cells[1]);
    }
}
