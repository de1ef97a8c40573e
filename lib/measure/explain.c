#include "measure/explain.h"

#include "base/text.h"
#include "drivers/model/explain_wording.h"
#include "measure/worktrees.h"
#include "results/per_tile.h"

enum { MOST_EXPLAINED = 3, MOST_CONSIDERED = 1000 };

/* Raise this when the same counts would be explained in other words. */
enum { EXPLANATION_VERSION = 1 };

/* Points of one configuration are one finding, and those with equal numbers have one cause. */
static bool are_alike(const struct pairing *pairing, const struct point *a, const struct point *b)
{
    if (a->values[SIDE_BASELINE] == b->values[SIDE_BASELINE] &&
        a->values[SIDE_CURRENT] == b->values[SIDE_CURRENT])
        return true;
    for (size_t column = TABLE_FIRST_AXIS; column < pairing_columns(pairing); column++)
        if (!text_equal(pairing_cell(pairing, a->id.row, column),
                        pairing_cell(pairing, b->id.row, column)))
            return false;
    return true;
}

/* Whether it is like none of the regressions that are worse. */
static bool is_new(const struct verdict *verdict, const struct point *point)
{
    for (const struct point *worse = verdict->points; worse < point; worse++)
        if (worse->status == POINT_REGRESSION && are_alike(verdict->pairing, worse, point))
            return false;
    return true;
}

/* Without the rule, so that another threshold finds it too. */
static struct digest key_of(const struct comparison *comparison, struct point_id id)
{
    struct digest key = {0};
    digest_add_number(&key, EXPLANATION_VERSION);
    digest_add_text(&key, comparison->settings->name);
    digest_add_digest(&key, comparison->experiment->variant);
    digest_add_text(&key, pairing_metric(comparison->pairing, id.metric)->name);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        digest_add_digest(&key, comparison->record.inputs[side]);
        digest_add_digest(&key, *pairing_row_key(comparison->pairing, id.row, side));
    }
    return key;
}

static double tiles_of(const struct table *point)
{
    return table_find_column(point, "tile_cnt") != TABLE_NONE ? per_tile_count(point, 0) : 1;
}

static int measure(struct explanation *explanation, struct comparison *comparison,
                   struct error *err)
{
    struct experiment *experiment = comparison->experiment;
    const struct subject *sides = comparison->sides;
    const struct point *point = explanation->point;
    struct slowdown slowdown = {.cycles =
                                    point->values[SIDE_CURRENT] - point->values[SIDE_BASELINE]};
    int rc = 0;
    worktrees_assign(experiment, sides[SIDE_BASELINE].commit.id, sides[SIDE_CURRENT].commit.id);
    for (enum side side = 0; rc == 0 && side < SIDE_COUNT; side++) {
        struct table *only = pairing_select(comparison->pairing, side, &point->id, 1);
        slowdown.tiles = tiles_of(only);
        rc = worktrees_prepare(experiment, side, sides[side].commit.id, err);
        if (rc == 0)
            rc = experiment->job.driver->count_stages(slowdown.stages[side], &experiment->job,
                                                      worktrees_side(experiment, side), only, err);
        table_free(only);
    }
    if (rc == 0)
        explanation->text = explain_slowdown(&explanation->stage, &comparison->arena, &slowdown);
    return rc;
}

static int explain(struct comparison *comparison, const struct point *point, struct error *err)
{
    const struct store *store = &comparison->experiment->workspace->store;
    const struct digest key = key_of(comparison, point->id);
    struct arena *arena = &comparison->arena;
    struct explanation explanation = {.point = point};
    int rc =
        comparison->options.refresh
            ? ERR_NOT_FOUND
            : store_load_explanation(&explanation.stage, &explanation.text, arena, store, key, err);
    if (rc == ERR_NOT_FOUND && (rc = measure(&explanation, comparison, err)) == 0)
        rc = store_save_explanation(store, key, explanation.stage, explanation.text, err);
    if (explanation.text)
        *ARENA_PUSH(arena, comparison->explanations, comparison->explanation_count) = explanation;
    return rc;
}

void explain_regressions(struct comparison *comparison)
{
    const struct verdict *verdict = &comparison->verdict;
    struct error err;
    if (!comparison->experiment->job.recipe.has_counters || comparison->foreign)
        return;
    for (size_t i = 0; i < verdict->count && i < MOST_CONSIDERED &&
                       comparison->explanation_count < MOST_EXPLAINED;
         i++) {
        const struct point *point = &verdict->points[i];
        if (point->status != POINT_REGRESSION || !is_new(verdict, point) ||
            explain(comparison, point, &err) == 0)
            continue;
        strlist_pushf(&comparison->notes, &comparison->arena,
                      "the verdict stands, but explaining it failed: %s%s%s", err.what,
                      *err.cause ? ": " : "", err.cause);
        return;
    }
}
