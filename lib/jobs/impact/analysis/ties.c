/* How the factors of a study depend on each other. */
#include <stdlib.h>

#include "base/text.h"
#include "jobs/impact/analysis/study.h"
#include "results/keys.h"

/* Beyond this a factor is an index or a size, whose levels are not worth a line each. */
enum { MOST_RESTRICTED_LEVELS = 32 };

void factor_list_push(struct factor_list *list, struct arena *arena, const struct factor *factor)
{
    *ARENA_PUSH(arena, list->items, list->count) = factor;
}

bool factor_list_has(const struct factor_list *list, const struct factor *factor)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == factor)
            return true;
    return false;
}

struct digest study_key_without(const struct study *study, size_t row,
                                const struct factor_list *factors)
{
    struct digest key = study->keys[row];
    for (size_t i = 0; i < factors->count; i++)
        key = key_minus(key, factor_level(factors->items[i], row)->key);
    return key;
}

struct digest study_key_of(const struct study *study, size_t row, const struct factor_list *factors)
{
    return key_minus(study->keys[row], study_key_without(study, row, factors));
}

/* The one level of `other` in the rows of a level of `factor`, or STUDY_NONE. */
static uint32_t sole_level(const struct factor *factor, size_t level, const struct factor *other)
{
    const struct groups *rows = &factor->rows;
    const uint32_t first = other->level_of[rows->items[rows->start[level]]];
    for (uint32_t i = rows->start[level]; i < rows->start[level + 1]; i++)
        if (other->level_of[rows->items[i]] != first)
            return STUDY_NONE;
    return first;
}

static bool settles(const struct factor *factor, const struct factor *other)
{
    for (size_t level = 0; level < factor->level_count; level++)
        if (sole_level(factor, level, other) == STUDY_NONE)
            return false;
    return true;
}

/* For two factors that are one-to-one. */
static bool same_texts(const struct factor *a, const struct factor *b)
{
    for (size_t level = 0; level < a->level_count; level++)
        if (!text_equal(a->levels[level].label,
                        factor_level(b, a->rows.items[a->rows.start[level]])->label))
            return false;
    return true;
}

static void tie_factor(struct study *study, struct factor *factor)
{
    for (const struct factor *other = study->factors; other < study->factors + study->varying;
         other++) {
        if (other == factor || !settles(other, factor))
            continue;
        const bool one_to_one = other->level_count == factor->level_count;
        strlist_push(one_to_one ? &factor->tied_to : &factor->fixed_by, study->arena, other->name);
        if (!one_to_one || other > factor)
            continue;
        factor->twin = factor->twin ? factor->twin : other;
        if (factor->copies || other->role != factor->role || !same_texts(factor, other))
            continue;
        factor->copies = other;
        factor->restatement = factor->role == ROLE_INPUT || factor->role == ROLE_OUTPUT;
        factor->restates = factor->restatement ? other : NULL;
    }
}

/* Marks the rows that share their group with another level of `factor`. True if there is one. */
static bool mark_chosen(struct study *study, struct factor *factor, const uint32_t *group_of,
                        size_t groups)
{
    uint32_t *seen = heap_alloc(groups, sizeof *seen);
    for (size_t row = 0; row < study->rows; row++) {
        uint32_t *level = &seen[group_of[row]];
        const uint32_t own = factor->level_of[row] + 1;
        *level = !*level || *level == own ? own : STUDY_NONE;
    }
    bool any = false;
    factor->chosen = arena_alloc(study->arena, study->rows, sizeof *factor->chosen);
    for (size_t row = 0; row < study->rows; row++) {
        factor->chosen[row] = seen[group_of[row]] == STUDY_NONE;
        any = any || factor->chosen[row];
    }
    free(seen);
    return any;
}

/* The harness infers register formats from the formats in L1 and the modes. Where those leave two
 * possibilities, the register format is an axis of its own, as a 2x mode is. */
static void find_inferred_registers(struct study *study)
{
    const struct factor *input = study_role(study, ROLE_INPUT);
    if (!input || !study_role(study, ROLE_REGISTER))
        return;
    struct factor_list causes = {0};
    for (size_t i = 0; i < study->varying; i++)
        if (study->factors[i].role <= ROLE_PATH && study->factors[i].role != ROLE_FIDELITY)
            factor_list_push(&causes, study->arena, &study->factors[i]);
    SCOPED(key_set) groups = {0};
    uint32_t *group_of = heap_alloc(study->rows, sizeof *group_of);
    for (size_t row = 0; row < study->rows; row++)
        group_of[row] = key_set_add(&groups, study_key_of(study, row, &causes));
    for (struct factor *factor = study->factors; factor < study->factors + study->varying; factor++)
        if (factor->role == ROLE_REGISTER && !mark_chosen(study, factor, group_of, groups.count)) {
            factor->restatement = true;
            factor->restates = input;
        }
    free(group_of);
}

static void find_restrictions(struct study *study, const struct factor *factor)
{
    for (size_t level = 0; level < factor->level_count; level++) {
        struct restriction found = {.factor = factor, .level = &factor->levels[level]};
        for (size_t i = 0; i < study->varying; i++) {
            const struct factor *other = &study->factors[i];
            if (other == factor || other->restatement || other->copies)
                continue;
            const uint32_t sole = sole_level(factor, level, other);
            if (sole != STUDY_NONE)
                strlist_pushf(&found.only_with, study->arena, "%s=%s", other->name,
                              other->levels[sole].label);
        }
        if (found.only_with.count)
            *ARENA_PUSH(study->arena, study->restrictions, study->restriction_count) = found;
    }
}

static void find_product(struct study *study)
{
    const struct factor *tiles = NULL;
    struct factor_list dimensions = {0};
    for (size_t i = 0; i < study->factor_count; i++) {
        const struct factor *factor = &study->factors[i];
        if (i < study->varying && text_equal(factor->name, "tile_cnt"))
            tiles = factor;
        if (text_ends_with(factor->name, "t_dim") || text_ends_with(factor->name, "_dimm"))
            factor_list_push(&dimensions, study->arena, factor);
    }
    if (!tiles || dimensions.count < 2)
        return;
    for (size_t row = 0; row < study->rows; row++) {
        double product = 1;
        for (size_t i = 0; i < dimensions.count; i++)
            product *= factor_level(dimensions.items[i], row)->number;
        if (product != factor_level(tiles, row)->number)
            return;
    }
    study->product = tiles;
    study->dimensions = dimensions;
}

void study_find_ties(struct study *study)
{
    for (size_t i = 0; i < study->varying; i++)
        tie_factor(study, &study->factors[i]);
    find_inferred_registers(study);
    find_product(study);
    for (size_t i = 0; i < study->varying; i++) {
        const struct factor *factor = &study->factors[i];
        if (!factor->twin && !factor->restatement && factor->level_count <= MOST_RESTRICTED_LEVELS)
            find_restrictions(study, factor);
    }
}

/* Two rows that differ only in restatements, if there are any. */
static bool find_alike(size_t alike[2], const struct study *study)
{
    struct factor_list dropped = {0};
    for (size_t i = 0; i < study->varying; i++)
        if (study->factors[i].restatement)
            factor_list_push(&dropped, study->arena, &study->factors[i]);
    SCOPED(key_set) seen = {0};
    bool found = false;
    for (size_t row = 0; row < study->rows && !found; row++) {
        alike[0] = key_set_add(&seen, study_key_without(study, row, &dropped));
        alike[1] = row;
        found = alike[0] != row;
    }
    return found;
}

int study_restate(struct study *study, const char *column, const char *parameter, struct error *err)
{
    struct factor *factor = NULL;
    struct factor *restated = NULL;
    int rc = study_find_factor(&factor, study, column, err);
    if (rc == 0 && parameter)
        rc = study_find_factor(&restated, study, parameter, err);
    if (rc < 0)
        return rc;
    if (factor == restated)
        return error_set(err, ERR_INPUT, NULL, "write the restating column, '=' and the parameter",
                         "'%s' cannot restate itself", column);
    /* Named for two parameters, it is a consequence of several. */
    factor->restates = factor->restatement && factor->restates != restated ? NULL : restated;
    factor->restatement = true;
    size_t alike[2];
    if (!find_alike(alike, study))
        return 0;
    error_fill(err, NULL, "leave it in the pairing key: it is a parameter of its own",
               "'%s' is not a restatement", column);
    error_cause(err, "nothing else tells lines %zu and %zu apart",
                table_line(study->table, alike[0]), table_line(study->table, alike[1]));
    return ERR_INPUT;
}
