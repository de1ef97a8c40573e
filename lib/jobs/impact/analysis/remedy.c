#include "jobs/impact/analysis/remedy.h"

#include <math.h>
#include <stdlib.h>

/* A stage's gain that is worth knowing of, and an end-to-end cost that the isolates fail to
 * explain. */
#define LATENT_GAIN 1.1
#define LARGE_RESIDUAL 1.15
/* The best pair over the worst, from which it pays to choose case by case. */
#define WIDE_RANGE 1.1

struct adviser {
    const struct evidence *evidence;
    const struct study *study;
    struct remedy *items;
    size_t count;
};

static void give(struct adviser *adviser, struct remedy remedy)
{
    size_t at = adviser->count;
    *ARENA_PUSH(adviser->study->arena, adviser->items, adviser->count) = remedy;
    for (; at > 0; at--) {
        const struct remedy *before = &adviser->items[at - 1];
        const bool by_gain = before->kind == remedy.kind ||
                             (before->kind <= REMEDY_OVERLAP && remedy.kind <= REMEDY_OVERLAP);
        if (by_gain ? before->gain >= remedy.gain : before->kind < remedy.kind)
            break;
        adviser->items[at] = *before;
    }
    adviser->items[at] = remedy;
}

static double share(const struct adviser *adviser, size_t rows)
{
    return (double)rows / (double)adviser->study->rows;
}

static struct remedy about_contrast(const struct adviser *adviser, enum remedy_kind kind,
                                    const struct contrast *contrast, enum arm better)
{
    const struct bottlenecks *bottlenecks = &adviser->evidence->bottlenecks;
    const struct match *match = &contrast->match;
    struct remedy remedy = {
        .kind = kind,
        .contrast = contrast,
        .better = better,
        .by_stage = arena_alloc(adviser->study->arena, bottlenecks->count, sizeof(struct spread))};
    double *speedups = heap_alloc(match->pairs, 2 * sizeof *speedups);
    double *some = speedups + match->pairs;
    match_speedups(speedups, match, adviser->study->primary);
    for (size_t pair = 0; better == ARM_BASELINE && pair < match->pairs; pair++)
        speedups[pair] = 1 / speedups[pair];
    for (uint32_t stage = 0; stage < bottlenecks->count; stage++) {
        size_t count = 0;
        for (size_t pair = 0; pair < match->pairs; pair++)
            if (bottlenecks->stage_of[match->arms[!better].first[pair]] == stage)
                some[count++] = speedups[pair];
        remedy.by_stage[stage] = spread_of(some, count);
    }
    remedy.speedups = spread_of_ratios(speedups, match->pairs);
    remedy.gain =
        log(remedy.speedups.spread.geomean) * share(adviser, remedy.speedups.spread.count);
    free(speedups);
    return remedy;
}

static const struct spread *primary_of(const struct adviser *adviser,
                                       const struct contrast *contrast)
{
    return &contrast_speedups(contrast, adviser->study, adviser->study->primary)->spread;
}

static bool is_exact(const struct adviser *adviser, const struct contrast *contrast)
{
    return !contrast->match.bundle.count && primary_of(adviser, contrast)->count;
}

/* The treatment that gains most and the one that loses most; and one that does both. */
static void advise_choices(struct adviser *adviser, const struct parameter *parameter)
{
    const struct contrast *picks[ARM_COUNT] = {0};
    double folds[ARM_COUNT] = {0};
    const struct contrast *mixed = NULL;
    double widest = WIDE_RANGE;
    for (size_t i = 0; i < parameter->count; i++) {
        const struct contrast *contrast = &parameter->contrasts[i];
        if (!is_exact(adviser, contrast))
            continue;
        const struct spread *speedup = primary_of(adviser, contrast);
        const bool gains = speedup->max >= REMEDY_USEFUL;
        const bool loses = 1 / speedup->min >= REMEDY_USEFUL;
        const enum arm better = gains ? ARM_TREATMENT : ARM_BASELINE;
        if (gains && loses && speedup->max / speedup->min > widest) {
            mixed = contrast;
            widest = speedup->max / speedup->min;
        } else if (gains != loses && gains == (speedup->geomean > 1) &&
                   spread_fold(speedup->geomean) > folds[better]) {
            picks[better] = contrast;
            folds[better] = spread_fold(speedup->geomean);
        }
    }
    for (enum arm arm = 0; arm < ARM_COUNT; arm++)
        if (picks[arm])
            give(adviser, about_contrast(adviser, REMEDY_CHOOSE, picks[arm], arm));
    if (mixed)
        give(adviser, about_contrast(adviser, REMEDY_DEPENDS, mixed, ARM_TREATMENT));
}

static bool is_flat(const struct spread *speedup)
{
    return speedup->max < REMEDY_USEFUL && 1 / speedup->min < REMEDY_USEFUL;
}

static bool is_covered(const struct adviser *adviser, const struct contrast *contrast)
{
    for (size_t i = 0; i < adviser->count; i++)
        if (adviser->items[i].contrast == contrast)
            return true;
    return false;
}

/* The largest gain of a stage among the contrasts that leave the whole as it is. */
static bool advise_headroom(struct adviser *adviser, const struct parameter *parameter)
{
    const struct bottlenecks *bottlenecks = &adviser->evidence->bottlenecks;
    struct remedy best = {0};
    double largest = LATENT_GAIN;
    for (size_t i = 0; adviser->study->primary->kind == MEASURE_COST && i < parameter->count; i++) {
        const struct contrast *contrast = &parameter->contrasts[i];
        if (!is_exact(adviser, contrast) || is_covered(adviser, contrast) ||
            spread_fold(primary_of(adviser, contrast)->geomean) >= REMEDY_USEFUL)
            continue;
        for (size_t j = 0; j < bottlenecks->count; j++) {
            const struct stage *stage = &bottlenecks->stages[j];
            const double local =
                contrast_speedups(contrast, adviser->study, stage->measure)->spread.geomean;
            if (spread_fold(local) > largest) {
                largest = spread_fold(local);
                best = (struct remedy){.contrast = contrast, .stage = stage, .better = local > 1};
            }
        }
    }
    if (!best.contrast)
        return false;
    struct remedy remedy = about_contrast(adviser, REMEDY_HEADROOM, best.contrast, best.better);
    remedy.stage = best.stage;
    remedy.gain = log(largest);
    give(adviser, remedy);
    return true;
}

/* One request does for a parameter and the columns that are bundled with it. */
static bool is_requested(const struct adviser *adviser, const struct contrast *contrast)
{
    const struct factor *factor = contrast->match.factor;
    for (size_t i = 0; i < adviser->count; i++) {
        if (adviser->items[i].kind != REMEDY_SEPARATE)
            continue;
        const struct contrast *earlier = adviser->items[i].contrast;
        if (earlier->inseparable || contrast->inseparable
                ? earlier->inseparable == contrast->inseparable
                : earlier->match.factor == factor ||
                      factor_list_has(&earlier->match.bundle, factor))
            return true;
    }
    return false;
}

static void advise_parameter(struct adviser *adviser, const struct parameter *parameter)
{
    advise_choices(adviser, parameter);
    bool flat = !advise_headroom(adviser, parameter) &&
                parameter->count + 1 == parameter->factor->level_count;
    for (size_t i = 0; i < parameter->count; i++) {
        const struct contrast *contrast = &parameter->contrasts[i];
        flat = flat && is_exact(adviser, contrast) && is_flat(primary_of(adviser, contrast));
        if (contrast->match.bundle.count && !is_requested(adviser, contrast))
            give(adviser, (struct remedy){.kind = REMEDY_SEPARATE,
                                          .parameter = parameter,
                                          .contrast = contrast});
    }
    if (flat)
        give(adviser, (struct remedy){.kind = REMEDY_IGNORE, .parameter = parameter});
}

static void advise_stages(struct adviser *adviser)
{
    const struct bottlenecks *bottlenecks = &adviser->evidence->bottlenecks;
    if (!bottlenecks->complete) {
        if (study_measure(adviser->study, "L1_TO_L1") || bottlenecks->count)
            give(adviser, (struct remedy){.kind = REMEDY_ISOLATE});
        return;
    }
    for (size_t i = 0; i < bottlenecks->count; i++) {
        const struct stage *stage = &bottlenecks->stages[i];
        if (stage->rows)
            give(adviser,
                 (struct remedy){.kind = REMEDY_OPTIMISE,
                                 .stage = stage,
                                 .gain = log(stage->lead.geomean) * share(adviser, stage->rows)});
        else if (!stage->near)
            give(adviser, (struct remedy){.kind = REMEDY_LEAVE, .stage = stage});
    }
    const struct spread *residual = &bottlenecks->residual;
    if (residual->geomean >= LARGE_RESIDUAL)
        give(adviser,
             (struct remedy){.kind = REMEDY_OVERLAP,
                             .gain = log(residual->geomean) * share(adviser, residual->count)});
}

static bool is_left_alone(const struct adviser *adviser, const struct measure *isolate)
{
    for (size_t i = 0; i < adviser->count; i++)
        if (adviser->items[i].kind == REMEDY_LEAVE && adviser->items[i].stage->measure == isolate)
            return true;
    return false;
}

size_t remedies_find(struct remedy **out, const struct evidence *evidence)
{
    struct adviser adviser = {.evidence = evidence, .study = evidence->study};
    for (size_t i = 0; i < evidence->parameters.count; i++)
        advise_parameter(&adviser, &evidence->parameters.items[i]);
    advise_stages(&adviser);
    for (size_t i = 0; i < evidence->congestion_count; i++) {
        const struct congestion *congestion = &evidence->congestion[i];
        if (congestion->ratios.spread.geomean >= REMEDY_USEFUL &&
            !is_left_alone(&adviser, congestion->isolate))
            give(&adviser, (struct remedy){.kind = REMEDY_CONGESTION,
                                           .congestion = congestion,
                                           .gain = log(congestion->ratios.spread.geomean)});
    }
    if (!evidence->study->varying)
        give(&adviser, (struct remedy){.kind = REMEDY_VARY});
    *out = adviser.items;
    return adviser.count;
}
