#include "jobs/impact/analysis/costs.h"

#include <stdlib.h>

#include "base/text.h"
#include "results/keys.h"

struct builder {
    const struct study *study;
    struct costs *costs;
    uint8_t *arm_of; /* by row: its arm in an exact pair of dest_acc, or ARM_COUNT */
    double *scratch;
};

/* Of the rows in that arm, or of all for ARM_COUNT. */
static struct spread *summarise(const struct builder *builder, const uint32_t *rows, size_t count,
                                enum arm arm)
{
    const struct costs *costs = builder->costs;
    struct spread *cells = arena_alloc(builder->study->arena, costs->measure_count, sizeof *cells);
    for (size_t measure = 0; measure < costs->measure_count; measure++) {
        size_t taken = 0;
        for (size_t i = 0; i < count; i++)
            if (arm == ARM_COUNT || builder->arm_of[rows[i]] == arm)
                builder->scratch[taken++] = costs->measures[measure]->values[rows[i]];
        cells[measure] = spread_of(builder->scratch, taken);
    }
    return cells;
}

static void add_category(struct cost_view *view, const struct builder *builder,
                         const uint32_t *rows, size_t count)
{
    const struct factor *fidelity = builder->costs->fidelity;
    struct cost_category category = {
        .fidelity = fidelity ? fidelity->level_of[rows[0]] : 0, .row = rows[0], .rows = count};
    if (view->count >= COSTS_MOST_CATEGORIES &&
        view->categories[view->count - COSTS_MOST_CATEGORIES].fidelity == category.fidelity) {
        view->left_out++;
        return;
    }
    category.cells = summarise(builder, rows, count, ARM_COUNT);
    const bool splits = view->role == ROLE_INPUT || view->role == ROLE_OUTPUT;
    for (size_t i = 0; splits && i < count; i++)
        category.common += builder->arm_of[rows[i]] != ARM_COUNT;
    for (enum arm arm = 0; category.common && arm < ARM_COUNT; arm++)
        category.split[arm] = summarise(builder, rows, count, arm);
    *ARENA_PUSH(builder->study->arena, view->categories, view->count) = category;
}

struct group {
    const uint32_t *rows;
    size_t count;
};

static int by_levels(const void *a, const void *b, void *context)
{
    const struct factor_list *factors = context;
    for (size_t i = 0; i < factors->count; i++) {
        const uint32_t x = factors->items[i]->level_of[((const struct group *)a)->rows[0]];
        const uint32_t y = factors->items[i]->level_of[((const struct group *)b)->rows[0]];
        if (x != y)
            return x < y ? -1 : 1;
    }
    return 0;
}

static void add_view(const struct builder *builder, enum role role, struct factor_list factors)
{
    const struct study *study = builder->study;
    struct factor_list key = {0};
    if (builder->costs->fidelity)
        factor_list_push(&key, study->arena, builder->costs->fidelity);
    for (size_t i = 0; i < factors.count; i++)
        factor_list_push(&key, study->arena, factors.items[i]);
    SCOPED(key_set) seen = {0};
    uint32_t *group_of = heap_alloc(study->rows, sizeof *group_of);
    for (size_t row = 0; row < study->rows; row++)
        group_of[row] = key_set_add(&seen, study_key_of(study, row, &key));
    struct groups rows = groups_gather(group_of, study->rows, seen.count);
    struct group *groups = heap_alloc(seen.count, sizeof *groups);
    for (size_t i = 0; i < seen.count; i++)
        groups[i] = (struct group){rows.items + rows.start[i], rows.start[i + 1] - rows.start[i]};
    qsort_r(groups, seen.count, sizeof *groups, by_levels, &key);

    struct cost_view view = {.role = role, .factors = factors};
    for (size_t i = 0; i < seen.count; i++)
        add_category(&view, builder, groups[i].rows, groups[i].count);
    *ARENA_PUSH(study->arena, builder->costs->views, builder->costs->view_count) = view;
    free(groups);
    groups_free(&rows);
    free(group_of);
}

/* The composite view that a factor belongs to, or ROLE_OTHER for one of its own. */
static enum role view_of(const struct costs *costs, const struct factor *factor)
{
    switch (factor->role) {
    case ROLE_INPUT:
    case ROLE_REGISTER:
    case ROLE_PATH:
        return ROLE_INPUT;
    case ROLE_OUTPUT:
        return ROLE_OUTPUT;
    case ROLE_DEST_ACC:
    case ROLE_GEOMETRY:
        return ROLE_GEOMETRY;
    default:
        return costs->dest_acc && factor_list_has(&costs->dest_acc->bundle, factor) ? ROLE_GEOMETRY
                                                                                    : ROLE_OTHER;
    }
}

static void add_views(const struct builder *builder)
{
    static const enum role composites[] = {ROLE_INPUT, ROLE_OUTPUT, ROLE_GEOMETRY};
    const struct study *study = builder->study;
    const struct costs *costs = builder->costs;
    for (size_t i = 0; i < COUNT_OF(composites); i++) {
        struct factor_list factors = {0};
        for (size_t j = 0; j < study->varying; j++)
            if (view_of(costs, &study->factors[j]) == composites[i] && !study->factors[j].copies)
                factor_list_push(&factors, study->arena, &study->factors[j]);
        if (factors.count)
            add_view(builder, composites[i], factors);
    }
    for (size_t i = 0; i < study->varying; i++) {
        const struct factor *factor = &study->factors[i];
        if (view_of(costs, factor) != ROLE_OTHER || factor == costs->fidelity ||
            factor->restatement)
            continue;
        struct factor_list alone = {0};
        factor_list_push(&alone, study->arena, factor);
        add_view(builder, ROLE_OTHER, alone);
    }
    if (!costs->view_count)
        add_view(builder, ROLE_OTHER, (struct factor_list){0});
}

static void pair_dest_acc(const struct builder *builder)
{
    const struct study *study = builder->study;
    for (size_t row = 0; row < study->rows; row++)
        builder->arm_of[row] = ARM_COUNT;
    const struct factor *factor = study_role(study, ROLE_DEST_ACC);
    if (!factor || factor->level_count != ARM_COUNT)
        return;
    struct match *match = arena_alloc(study->arena, 1, sizeof *match);
    *match = match_levels(study, factor, ARM_BASELINE, ARM_TREATMENT);
    builder->costs->dest_acc = match;
    for (enum arm arm = 0; !match->bundle.count && arm < ARM_COUNT; arm++)
        for (size_t i = 0; i < match->arms[arm].count; i++)
            builder->arm_of[match->arms[arm].rows[i]] = (uint8_t)arm;
}

struct costs costs_find(const struct study *study)
{
    struct costs costs = {.fidelity = study_role(study, ROLE_FIDELITY)};
    if (costs.fidelity && costs.fidelity->level_count > COSTS_MOST_FIDELITIES)
        costs.fidelity = NULL;
    for (size_t i = 0; i < study->measure_count; i++) {
        const struct measure *measure = &study->measures[i];
        if (measure == study->primary ||
            (measure->kind <= MEASURE_STAGE && measure->missing + measure->unusable < study->rows &&
             text_equal(measure->metric->unit, study->primary->metric->unit)))
            *ARENA_PUSH(study->arena, costs.measures, costs.measure_count) = measure;
    }
    const struct builder builder = {.study = study,
                                    .costs = &costs,
                                    .arm_of = heap_alloc(study->rows, sizeof(uint8_t)),
                                    .scratch = heap_alloc(study->rows, sizeof(double))};
    pair_dest_acc(&builder);
    add_views(&builder);
    free(builder.scratch);
    free(builder.arm_of);
    return costs;
}
