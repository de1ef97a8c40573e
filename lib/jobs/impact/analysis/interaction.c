#include "jobs/impact/analysis/interaction.h"

#include <math.h>
#include <stdlib.h>

#include "results/keys.h"

/* When more than this share of like pairs go the other way, their mean is scatter. */
#define MOST_CONTRARY 0.25

/* The level of the modifier that a pair has in both arms, or STUDY_NONE. */
static uint32_t level_of_pair(const struct match *match, const struct factor *modifier, size_t pair)
{
    const uint32_t level = modifier->level_of[match->arms[ARM_BASELINE].first[pair]];
    return level == modifier->level_of[match->arms[ARM_TREATMENT].first[pair]] ? level : STUDY_NONE;
}

/* The levels with the least and greatest mean of `logs`. The strength is 0 without two levels. */
static struct interaction find_extremes(const struct contrast *contrast,
                                        const struct factor *modifier, const double *logs)
{
    double means[INTERACTION_MOST_LEVELS] = {0};
    size_t counts[INTERACTION_MOST_LEVELS] = {0};
    for (size_t pair = 0; pair < contrast->match.pairs; pair++) {
        const uint32_t level = level_of_pair(&contrast->match, modifier, pair);
        if (level != STUDY_NONE && !isnan(logs[pair])) {
            means[level] += logs[pair];
            counts[level]++;
        }
    }
    struct interaction found = {.contrast = contrast, .modifier = modifier};
    size_t seen = 0;
    for (uint32_t level = 0; level < modifier->level_count; level++) {
        if (!counts[level])
            continue;
        means[level] /= (double)counts[level];
        found.low = !seen || means[level] < means[found.low] ? level : found.low;
        found.high = !seen || means[level] > means[found.high] ? level : found.high;
        seen++;
    }
    found.strength = seen > 1 ? exp(means[found.high] - means[found.low]) : 0;
    return found;
}

/* Means by level are group averages, which an unbalanced sweep can set apart by itself. So the
 * strength is taken again from pairs of pairs that differ only in the modifier, if there are any.
 */
static void confirm(struct interaction *found, const struct study *study, const double *logs)
{
    const struct match *match = &found->contrast->match;
    const uint32_t *rows = match->arms[ARM_BASELINE].first;
    struct factor_list dropped = {0};
    for (size_t i = 0; i < study->varying; i++)
        if (&study->factors[i] == found->modifier || &study->factors[i] == study->product ||
            study->factors[i].restatement)
            factor_list_push(&dropped, study->arena, &study->factors[i]);

    SCOPED(key_set) keys = {0};
    double *low_logs = heap_alloc(match->pairs, sizeof *low_logs);
    for (size_t pair = 0; pair < match->pairs; pair++)
        if (level_of_pair(match, found->modifier, pair) == found->low && !isnan(logs[pair]))
            low_logs[key_set_add(&keys, study_key_without(study, rows[pair], &dropped))] =
                logs[pair];
    double sum = 0;
    size_t contrary = 0;
    for (size_t pair = 0; pair < match->pairs; pair++) {
        if (level_of_pair(match, found->modifier, pair) != found->high || isnan(logs[pair]))
            continue;
        const uint32_t like =
            key_set_find(&keys, study_key_without(study, rows[pair], &dropped), found->matched);
        if (like != KEY_NONE) {
            sum += logs[pair] - low_logs[like];
            contrary += logs[pair] - low_logs[like] < -SPREAD_TIE;
            found->matched++;
        }
    }
    if (found->matched)
        found->strength = (double)contrary > MOST_CONTRARY * (double)found->matched
                              ? 1
                              : exp(sum / (double)found->matched);
    free(low_logs);
}

/* Keeps in `best`, for each factor, the contrast that it changes most. */
static void try_contrast(struct interaction *best, const struct study *study,
                         const struct contrast *contrast)
{
    const struct match *match = &contrast->match;
    double *logs = heap_alloc(match->pairs, sizeof *logs);
    match_speedups(logs, match, study->primary);
    for (size_t pair = 0; pair < match->pairs; pair++)
        logs[pair] = log(logs[pair]);
    for (size_t i = 0; i < study->varying; i++) {
        const struct factor *modifier = &study->factors[i];
        if ((modifier->twin && modifier->twin != study->product) || modifier->restatement ||
            modifier == study->product || modifier->level_count > INTERACTION_MOST_LEVELS)
            continue;
        struct interaction found = find_extremes(contrast, modifier, logs);
        if (found.strength >= INTERACTION_MATERIAL)
            confirm(&found, study, logs);
        if (found.strength > best[i].strength)
            best[i] = found;
    }
    free(logs);
}

static void fill_cells(struct interaction *found, const struct study *study)
{
    const struct parameter *parameter = found->parameter;
    const size_t levels = found->modifier->level_count;
    found->cells = arena_alloc(study->arena, parameter->count * levels, sizeof *found->cells);
    for (size_t i = 0; i < parameter->count; i++) {
        const struct match *match = &parameter->contrasts[i].match;
        double *speedups = heap_alloc(match->pairs, 2 * sizeof *speedups);
        double *cell = speedups + match->pairs;
        match_speedups(speedups, match, study->primary);
        for (uint32_t level = 0; level < levels; level++) {
            size_t count = 0;
            for (size_t pair = 0; !match->bundle.count && pair < match->pairs; pair++)
                if (level_of_pair(match, found->modifier, pair) == level)
                    cell[count++] = speedups[pair];
            found->cells[i * levels + level] = spread_of(cell, count);
        }
        free(speedups);
    }
}

static bool has_mirror(const struct interactions *all, const struct interaction *found)
{
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].modifier == found->parameter->factor &&
            all->items[i].parameter->factor == found->modifier)
            return true;
    return false;
}

static int by_strength(const void *a, const void *b)
{
    const struct interaction *x = a;
    const struct interaction *y = b;
    if (!x->matched != !y->matched)
        return x->matched ? -1 : 1;
    if (spread_ratio(x->strength, y->strength) != 1)
        return x->strength > y->strength ? -1 : 1;
    if (x->parameter != y->parameter)
        return x->parameter < y->parameter ? -1 : 1;
    return (x->modifier > y->modifier) - (x->modifier < y->modifier);
}

struct interactions interactions_find(const struct study *study,
                                      const struct parameters *parameters)
{
    struct interactions all = {0};
    for (size_t i = 0; i < parameters->count; i++) {
        const struct parameter *parameter = &parameters->items[i];
        struct interaction *best = arena_alloc(study->arena, study->varying, sizeof *best);
        for (size_t j = 0; j < parameter->count; j++)
            if (!parameter->contrasts[j].match.bundle.count)
                try_contrast(best, study, &parameter->contrasts[j]);
        for (size_t j = 0; j < study->varying; j++) {
            best[j].parameter = parameter;
            all.checked += best[j].strength > 0;
            if (best[j].strength < INTERACTION_MATERIAL || has_mirror(&all, &best[j]))
                continue;
            fill_cells(&best[j], study);
            *ARENA_PUSH(study->arena, all.items, all.count) = best[j];
        }
    }
    if (all.items)
        qsort(all.items, all.count, sizeof *all.items, by_strength);
    return all;
}
