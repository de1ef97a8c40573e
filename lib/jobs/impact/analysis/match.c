#include "jobs/impact/analysis/match.h"

#include <math.h>
#include <stdlib.h>

#include "jobs/impact/analysis/spread.h"
#include "results/keys.h"

/* All rows of the two levels, and what is left out of their keys so far. */
struct search {
    const struct study *study;
    const uint32_t *rows[ARM_COUNT];
    size_t counts[ARM_COUNT];
    struct factor_list dropped;
};

/* How the values of another factor in one arm stand to those in the other. */
enum overlap { OVERLAP_SAME, OVERLAP_WITHIN, OVERLAP_PARTLY, OVERLAP_NONE };

static bool is_inferred(const struct search *search, const struct factor *factor)
{
    for (enum arm arm = 0; arm < ARM_COUNT; arm++)
        for (size_t i = 0; i < search->counts[arm]; i++)
            if (factor->chosen[search->rows[arm][i]])
                return false;
    return true;
}

static bool restates(const struct search *search, const struct factor *other,
                     const struct factor *parameter)
{
    if (other->restatement && (!other->restates || other->restates == parameter))
        return true;
    /* Of two spellings of one thing, either may be asked about. */
    if (parameter->restates && strlist_has(&parameter->tied_to, other->name) &&
        (other == parameter->restates || other->restates == parameter->restates))
        return true;
    return parameter->role == ROLE_INPUT && other->chosen && is_inferred(search, other);
}

static struct search search_start(const struct study *study, const struct factor *factor,
                                  uint32_t baseline, uint32_t treatment)
{
    const struct groups *rows = &factor->rows;
    struct search search = {
        .study = study,
        .rows = {rows->items + rows->start[baseline], rows->items + rows->start[treatment]},
        .counts = {factor->levels[baseline].rows, factor->levels[treatment].rows}};
    factor_list_push(&search.dropped, study->arena, factor);
    for (size_t i = 0; i < study->varying; i++)
        if (&study->factors[i] != factor && restates(&search, &study->factors[i], factor))
            factor_list_push(&search.dropped, study->arena, &study->factors[i]);
    return search;
}

static struct digest key_at(const struct search *search, enum arm arm, size_t index)
{
    return study_key_without(search->study, search->rows[arm][index], &search->dropped);
}

static bool has_pair(const struct search *search)
{
    const enum arm small = search->counts[ARM_TREATMENT] < search->counts[ARM_BASELINE];
    const enum arm large = !small;
    SCOPED(key_set) keys = {0};
    for (size_t i = 0; i < search->counts[small]; i++)
        key_set_add(&keys, key_at(search, small, i));
    bool found = false;
    for (size_t i = 0; i < search->counts[large] && !found; i++)
        found = key_set_find(&keys, key_at(search, large, i), i) != KEY_NONE;
    return found;
}

bool match_is_possible(const struct study *study, const struct factor *factor, uint32_t baseline,
                       uint32_t treatment)
{
    const struct search search = search_start(study, factor, baseline, treatment);
    return has_pair(&search);
}

static enum overlap overlap_of(const struct search *search, const struct factor *factor)
{
    enum { BASELINE = 1 << ARM_BASELINE, TREATMENT = 1 << ARM_TREATMENT, BOTH };
    uint8_t *arms = heap_alloc(factor->level_count, sizeof *arms);
    for (enum arm arm = 0; arm < ARM_COUNT; arm++)
        for (size_t i = 0; i < search->counts[arm]; i++)
            arms[factor->level_of[search->rows[arm][i]]] |= (uint8_t)(1U << arm);
    bool seen[BOTH + 1] = {0};
    for (size_t level = 0; level < factor->level_count; level++)
        seen[arms[level]] = true;
    free(arms);
    if (!seen[BOTH])
        return OVERLAP_NONE;
    if (seen[BASELINE] && seen[TREATMENT])
        return OVERLAP_PARTLY;
    return seen[BASELINE] || seen[TREATMENT] ? OVERLAP_WITHIN : OVERLAP_SAME;
}

/* Whether there is a pair when the factors marked in `loose` are left out too. */
static bool has_pair_without(const struct search *search, const bool *loose)
{
    SCOPED(arena) arena = {0};
    struct search wider = *search;
    wider.dropped = (struct factor_list){0};
    for (size_t i = 0; i < search->study->varying; i++)
        if (loose[i] || factor_list_has(&search->dropped, &search->study->factors[i]))
            factor_list_push(&wider.dropped, &arena, &search->study->factors[i]);
    return has_pair(&wider);
}

/* Puts back into the key each factor of that overlap which leaves a pair; all at once if it can. */
static void tighten(bool *loose, const struct search *search, const enum overlap *overlaps,
                    enum overlap wanted)
{
    const size_t count = search->study->varying;
    size_t tried = 0;
    for (size_t i = 0; i < count; i++) {
        tried += overlaps[i] == wanted;
        loose[i] = loose[i] && overlaps[i] != wanted;
    }
    if (!tried || has_pair_without(search, loose))
        return;
    for (size_t i = 0; i < count; i++)
        loose[i] = loose[i] || overlaps[i] == wanted;
    for (size_t i = 0; i < count; i++) {
        if (overlaps[i] != wanted)
            continue;
        loose[i] = false;
        loose[i] = !has_pair_without(search, loose);
    }
}

/* Whether the key could as well hold one of the loose factors in place of `kept`. So it is with
 * the rows and columns of a grid of fixed size: neither is more to blame than the other. */
static bool is_interchangeable(bool *loose, const struct search *search,
                               const enum overlap *overlaps, size_t kept)
{
    bool found = false;
    loose[kept] = true;
    for (size_t i = 0; i < search->study->varying && !found; i++) {
        if (i == kept || !loose[i] || overlaps[i] != OVERLAP_PARTLY)
            continue;
        loose[i] = false;
        found = has_pair_without(search, loose);
        loose[i] = true;
    }
    loose[kept] = false;
    return found;
}

/* The factors that must leave the key for a pair to exist. One that merely has fewer values in an
 * arm stays in it, so that only the common values are compared. */
static struct factor_list find_bundle(const struct search *search)
{
    const struct study *study = search->study;
    enum overlap *overlaps = heap_alloc(study->varying, sizeof *overlaps);
    bool *loose = heap_alloc(study->varying, sizeof *loose);
    for (size_t i = 0; i < study->varying; i++) {
        loose[i] = !factor_list_has(&search->dropped, &study->factors[i]);
        overlaps[i] = loose[i] ? overlap_of(search, &study->factors[i]) : OVERLAP_NONE;
    }
    for (enum overlap overlap = OVERLAP_SAME; overlap < OVERLAP_NONE; overlap++)
        tighten(loose, search, overlaps, overlap);
    struct factor_list bundle = {0};
    for (size_t i = 0; i < study->varying; i++)
        if (loose[i] ||
            (overlaps[i] == OVERLAP_PARTLY && is_interchangeable(loose, search, overlaps, i)))
            factor_list_push(&bundle, study->arena, &study->factors[i]);
    free(loose);
    free(overlaps);
    return bundle;
}

static void fill_arm(struct match *match, const struct search *search, enum arm which,
                     const uint32_t *key_of, const uint32_t *pair_of_key)
{
    struct arena *arena = search->study->arena;
    struct match_arm *arm = &match->arms[which];
    for (size_t i = 0; i < search->counts[which]; i++)
        arm->count += pair_of_key[key_of[i]] > 0;
    arm->rows = arena_alloc(arena, arm->count, sizeof *arm->rows);
    arm->pair_of = arena_alloc(arena, arm->count, sizeof *arm->pair_of);
    arm->first = arena_alloc(arena, match->pairs, sizeof *arm->first);
    for (size_t i = search->counts[which], at = arm->count; i-- > 0;) {
        if (!pair_of_key[key_of[i]])
            continue;
        arm->pair_of[--at] = pair_of_key[key_of[i]] - 1;
        arm->first[arm->pair_of[at]] = arm->rows[at] = search->rows[which][i];
    }
    match->pooled = match->pooled || arm->count > match->pairs;
}

static void join(struct match *match, const struct search *search)
{
    const size_t most = search->counts[ARM_BASELINE] + search->counts[ARM_TREATMENT];
    uint32_t *key_of = heap_alloc(most, sizeof *key_of);
    uint32_t *pair_of_key = heap_alloc(most, sizeof *pair_of_key); /* from 1 */
    uint32_t *treated = key_of + search->counts[ARM_BASELINE];
    SCOPED(key_set) keys = {0};
    key_set_reserve(&keys, most);
    for (size_t i = 0; i < search->counts[ARM_BASELINE]; i++)
        key_of[i] = key_set_add(&keys, key_at(search, ARM_BASELINE, i));
    const size_t baseline_keys = keys.count;
    for (size_t i = 0; i < search->counts[ARM_TREATMENT]; i++) {
        treated[i] = key_set_add(&keys, key_at(search, ARM_TREATMENT, i));
        if (treated[i] < baseline_keys && !pair_of_key[treated[i]])
            pair_of_key[treated[i]] = (uint32_t)++match->pairs;
    }
    match->possible = keys.count;
    if (match->pairs) {
        fill_arm(match, search, ARM_BASELINE, key_of, pair_of_key);
        fill_arm(match, search, ARM_TREATMENT, treated, pair_of_key);
    }
    free(pair_of_key);
    free(key_of);
}

static bool differs_in_a_pair(const struct match *match, const struct factor *factor)
{
    for (enum arm which = 0; which < ARM_COUNT; which++) {
        const struct match_arm *arm = &match->arms[which];
        const uint32_t *partners = match->arms[!which].first;
        for (size_t i = 0; i < arm->count; i++)
            if (factor->level_of[arm->rows[i]] != factor->level_of[partners[arm->pair_of[i]]])
                return true;
    }
    return false;
}

struct match match_levels(const struct study *study, const struct factor *factor, uint32_t baseline,
                          uint32_t treatment)
{
    struct match match = {
        .factor = factor,
        .arms = {{.level = &factor->levels[baseline]}, {.level = &factor->levels[treatment]}}};
    struct search search = search_start(study, factor, baseline, treatment);
    const size_t restatements_end = search.dropped.count;
    join(&match, &search);
    if (!match.pairs) {
        match.bundle = find_bundle(&search);
        for (size_t i = 0; i < match.bundle.count; i++)
            factor_list_push(&search.dropped, study->arena, match.bundle.items[i]);
        join(&match, &search);
    }
    for (size_t i = 1; i < restatements_end; i++)
        if (differs_in_a_pair(&match, search.dropped.items[i]))
            factor_list_push(&match.restated, study->arena, search.dropped.items[i]);
    return match;
}

void match_values(double *out, const struct match *match, enum arm arm,
                  const struct measure *measure)
{
    const struct match_arm *side = &match->arms[arm];
    for (size_t pair = 0; pair < match->pairs; pair++)
        out[pair] = measure->values[side->first[pair]];
    if (side->count == match->pairs)
        return;
    /* Relative to the first row, so that equal values pool to exactly that value. */
    double *logs = heap_alloc(match->pairs, sizeof *logs);
    uint32_t *counts = heap_alloc(match->pairs, sizeof *counts);
    for (size_t i = 0; i < side->count; i++) {
        logs[side->pair_of[i]] += log(measure->values[side->rows[i]] / out[side->pair_of[i]]);
        counts[side->pair_of[i]]++;
    }
    for (size_t pair = 0; pair < match->pairs; pair++)
        out[pair] *= exp(logs[pair] / counts[pair]);
    free(counts);
    free(logs);
}

void match_speedups(double *out, const struct match *match, const struct measure *measure)
{
    const enum arm above = measure->metric->higher_is_better ? ARM_TREATMENT : ARM_BASELINE;
    double *below = heap_alloc(match->pairs, sizeof *below);
    match_values(out, match, above, measure);
    match_values(below, match, !above, measure);
    for (size_t pair = 0; pair < match->pairs; pair++)
        out[pair] = spread_ratio(out[pair], below[pair]);
    free(below);
}
