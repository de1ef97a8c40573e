#include "jobs/impact/analysis/contrast.h"

#include <math.h>
#include <stdlib.h>

#include "results/keys.h"

enum { MOST_NAMED_LEVELS = 6, MOST_BASELINES_TRIED = 16 };

static struct effect effect_on(const struct match *match, const struct measure *measure)
{
    struct effect effect = {0};
    double *values = heap_alloc(match->pairs, 2 * sizeof *values);
    if (measure_is_compared(measure)) {
        match_speedups(values, match, measure);
        for (uint32_t pair = 0; pair < match->pairs; pair++) {
            if (isnan(values[effect.worst]) || values[pair] < values[effect.worst])
                effect.worst = pair;
            if (isnan(values[effect.best]) || values[pair] > values[effect.best])
                effect.best = pair;
        }
        effect.speedups = spread_of_ratios(values, match->pairs);
    } else if (measure->kind == MEASURE_SIZE) {
        double *before = values + match->pairs;
        match_values(values, match, ARM_TREATMENT, measure);
        match_values(before, match, ARM_BASELINE, measure);
        for (size_t pair = 0; pair < match->pairs; pair++)
            values[pair] -= before[pair];
        effect.growth = spread_of(values, match->pairs);
    }
    free(values);
    return effect;
}

/* Marks the levels of `factor` in those rows, and counts those that were not marked yet. */
static size_t mark_levels(bool *marks, const struct factor *factor, const uint32_t *rows,
                          size_t count)
{
    size_t added = 0;
    for (size_t i = 0; i < count; i++) {
        added += !marks[factor->level_of[rows[i]]];
        marks[factor->level_of[rows[i]]] = true;
    }
    return added;
}

/* The `count` marked levels: "1|4". */
static const char *name_levels(struct arena *arena, const struct factor *factor, const bool *marks,
                               size_t count)
{
    struct strlist labels = {0};
    for (size_t level = 0; count <= MOST_NAMED_LEVELS && level < factor->level_count; level++)
        if (marks[level])
            strlist_push(&labels, arena, factor->levels[level].label);
    return labels.count ? strlist_join(&labels, arena, "|")
                        : arena_printf(arena, "(%zu values)", count);
}

/* The values of `factor` in the matched rows of an arm. */
static const char *levels_in(struct arena *arena, const struct factor *factor,
                             const struct match_arm *arm)
{
    bool *marks = heap_alloc(factor->level_count, sizeof *marks);
    const char *text =
        name_levels(arena, factor, marks, mark_levels(marks, factor, arm->rows, arm->count));
    free(marks);
    return text;
}

/* The values of `other` that either arm has and no pair has, or NULL. */
static const char *levels_unpaired(struct arena *arena, const struct match *match,
                                   const struct factor *other)
{
    const struct factor *factor = match->factor;
    const struct match_arm *paired = &match->arms[ARM_BASELINE];
    bool *marks = heap_alloc(other->level_count, sizeof *marks);
    mark_levels(marks, other, paired->rows, paired->count);
    size_t count = 0;
    for (enum arm arm = 0; arm < ARM_COUNT; arm++) {
        const struct factor_level *level = match->arms[arm].level;
        count += mark_levels(marks, other,
                             factor->rows.items + factor->rows.start[level - factor->levels],
                             level->rows);
    }
    for (size_t i = 0; i < paired->count; i++)
        marks[other->level_of[paired->rows[i]]] = false;
    const char *text = count ? name_levels(arena, other, marks, count) : NULL;
    free(marks);
    return text;
}

static void find_region(struct contrast *contrast, const struct study *study)
{
    const struct match *match = &contrast->match;
    for (size_t i = 0; match->pairs < match->possible && i < study->varying; i++) {
        const struct factor *other = &study->factors[i];
        if (other == match->factor || other->restatement || other->copies ||
            factor_list_has(&match->bundle, other) || factor_list_has(&match->restated, other))
            continue;
        const char *unpaired = levels_unpaired(study->arena, match, other);
        if (!unpaired)
            continue;
        strlist_pushf(&contrast->region, study->arena, "%s=%s", other->name,
                      levels_in(study->arena, other, &match->arms[ARM_BASELINE]));
        strlist_pushf(&contrast->unpaired, study->arena, "%s=%s", other->name, unpaired);
    }
}

/* A column that only repeats another of the bundle adds nothing to its description. */
static bool is_implied(const struct match *match, const struct factor *factor)
{
    return factor_list_has(&match->bundle, factor->restates) ||
           factor_list_has(&match->bundle, factor->copies);
}

/* What one arm has of the bundle, under the other arm's value of the parameter. */
static void find_wanted(struct contrast *contrast, const struct study *study, enum arm from)
{
    const struct match *match = &contrast->match;
    const struct match_arm *arm = &match->arms[from];
    SCOPED(key_set) seen = {0};
    for (size_t i = 0; i < arm->count; i++) {
        const size_t known = seen.count;
        key_set_add(&seen, study_key_of(study, arm->rows[i], &match->bundle));
        if (seen.count == known || seen.count > CONTRAST_MOST_WANTED / ARM_COUNT)
            continue;
        struct strlist cells = {0};
        strlist_pushf(&cells, study->arena, "%s=%s", match->factor->name,
                      match->arms[!from].level->label);
        for (size_t j = 0; j < match->bundle.count; j++) {
            const struct factor *linked = match->bundle.items[j];
            if (!is_implied(match, linked))
                strlist_pushf(&cells, study->arena, "%s=%s", linked->name,
                              factor_level(linked, arm->rows[i])->label);
        }
        strlist_push(&contrast->wanted, study->arena, strlist_join(&cells, study->arena, ", "));
    }
    contrast->wanted_count += seen.count;
}

static void describe_bundle(struct contrast *contrast, const struct study *study)
{
    const struct match *match = &contrast->match;
    for (size_t i = 0; i < match->bundle.count; i++) {
        const struct factor *linked = match->bundle.items[i];
        if (!is_implied(match, linked))
            strlist_pushf(&contrast->changes, study->arena, "%s %s -> %s", linked->name,
                          levels_in(study->arena, linked, &match->arms[ARM_BASELINE]),
                          levels_in(study->arena, linked, &match->arms[ARM_TREATMENT]));
    }
    contrast->inseparable =
        study->product && !study->product->restatement &&
        (match->factor == study->product || factor_list_has(&study->dimensions, match->factor));
    if (contrast->inseparable)
        return;
    find_wanted(contrast, study, ARM_TREATMENT);
    find_wanted(contrast, study, ARM_BASELINE);
}

/* Tells a set of pairs from another, whatever their order and whichever arm is the baseline. */
static struct digest identity_of(const struct match *match)
{
    struct digest identity = {0};
    for (enum arm which = 0; which < ARM_COUNT; which++) {
        const struct match_arm *arm = &match->arms[which];
        for (size_t i = 0; i < arm->count; i++) {
            const uint32_t rows[] = {arm->rows[i], match->arms[!which].first[arm->pair_of[i]]};
            identity = key_minus(identity, digest_of(rows, sizeof rows));
        }
    }
    return identity;
}

static const struct contrast *find_same(const struct parameters *parameters,
                                        const struct contrast *contrast)
{
    for (size_t i = 0; i < parameters->count; i++) {
        const struct parameter *earlier = &parameters->items[i];
        for (size_t j = 0; earlier->factor != contrast->match.factor && j < earlier->count; j++)
            if (digest_equal(earlier->contrasts[j].identity, contrast->identity))
                return &earlier->contrasts[j];
    }
    return NULL;
}

static void add_contrast(struct parameter *parameter, const struct parameters *parameters,
                         const struct study *study, uint32_t level)
{
    struct contrast contrast = {
        .match = match_levels(study, parameter->factor, parameter->baseline, level),
        .effects = arena_alloc(study->arena, study->measure_count, sizeof(struct effect))};
    for (size_t i = 0; i < study->measure_count; i++)
        contrast.effects[i] = effect_on(&contrast.match, &study->measures[i]);
    find_region(&contrast, study);
    if (contrast.match.bundle.count) {
        describe_bundle(&contrast, study);
        contrast.identity = identity_of(&contrast.match);
        contrast.same_as = find_same(parameters, &contrast);
    }
    *ARENA_PUSH(study->arena, parameter->contrasts, parameter->count) = contrast;
}

/* The exact pairs among a parameter's treatments, of which one at least is a bundle. Both
 * indexes are of its contrasts. */
struct detours {
    bool paired[MOST_BASELINES_TRIED][CONTRAST_MOST_TREATMENTS];
    size_t from, to; /* those with the largest effect; equal when there are none */
};

static uint32_t treatment_of(const struct parameter *parameter, size_t index)
{
    return (uint32_t)(parameter->contrasts[index].match.arms[ARM_TREATMENT].level -
                      parameter->factor->levels);
}

static void find_detours(struct detours *out, const struct parameter *parameter,
                         const struct study *study)
{
    const struct contrast *contrasts = parameter->contrasts;
    double largest = 0;
    for (size_t a = 0; a < parameter->count && a < MOST_BASELINES_TRIED; a++) {
        for (size_t b = a + 1; b < parameter->count; b++) {
            const uint32_t from = treatment_of(parameter, a);
            const uint32_t to = treatment_of(parameter, b);
            if (!(contrasts[a].match.bundle.count || contrasts[b].match.bundle.count) ||
                !match_is_possible(study, parameter->factor, from, to))
                continue;
            out->paired[a][b] = true;
            const struct match match = match_levels(study, parameter->factor, from, to);
            const double fold =
                spread_fold(effect_on(&match, study->primary).speedups.spread.geomean);
            if (fold > largest) {
                largest = fold;
                out->from = a;
                out->to = b;
            }
        }
    }
}

/* Takes the pairs that give a level its first exact effect, and the largest effect of all. */
static void add_secondaries(struct parameters *parameters, const struct study *study)
{
    const size_t place = parameters->count - 1;
    const struct parameter first = parameters->items[place];
    struct detours detours = {0};
    find_detours(&detours, &first, study);
    bool held[CONTRAST_MOST_TREATMENTS] = {0};
    bool any_exact = false;
    for (size_t i = 0; i < first.count; i++) {
        held[i] = !first.contrasts[i].match.bundle.count;
        any_exact = any_exact || held[i];
    }
    for (size_t a = 0; a < first.count && a < MOST_BASELINES_TRIED; a++) {
        struct parameter more = {
            .factor = first.factor, .baseline = treatment_of(&first, a), .secondary = true};
        for (size_t b = a + 1; b < first.count; b++) {
            if (detours.paired[a][b] &&
                (!held[a] || !held[b] || (a == detours.from && b == detours.to))) {
                add_contrast(&more, parameters, study, treatment_of(&first, b));
                held[a] = held[b] = true;
            }
        }
        if (more.count)
            *ARENA_PUSH(study->arena, parameters->items, parameters->count) = more;
    }
    const bool added = parameters->count > place + 1;
    parameters->items[place].held_elsewhere = added;
    parameters->items[place].confounded =
        !any_exact && !added && first.count <= MOST_BASELINES_TRIED;
}

void parameters_add(struct parameters *parameters, const struct study *study,
                    const struct factor *factor, uint32_t baseline)
{
    struct parameter parameter = {.factor = factor, .baseline = baseline};
    for (uint32_t level = 0;
         level < factor->level_count && parameter.count < CONTRAST_MOST_TREATMENTS; level++)
        if (level != baseline)
            add_contrast(&parameter, parameters, study, level);
    *ARENA_PUSH(study->arena, parameters->items, parameters->count) = parameter;
    add_secondaries(parameters, study);
}

void parameters_add_all(struct parameters *parameters, const struct study *study)
{
    for (size_t i = 0; i < study->varying; i++)
        if (!study->factors[i].restatement && study->factors[i].role != ROLE_MODULE)
            parameters_add(parameters, study, &study->factors[i], 0);
}
