#include "measure/explain.h"

#include "base/text.h"
#include "measure/cases.h"
#include "measure/causes.h"
#include "measure/records.h"
#include "measure/worktrees.h"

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

struct digest explain_key(const struct comparison *comparison, struct point_id id)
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

int explain_prepare(struct comparison *comparison, struct error *err)
{
    const char *const commits[SIDE_COUNT] = {comparison->sides[SIDE_BASELINE].commit.id,
                                             comparison->sides[SIDE_CURRENT].commit.id};
    bool failed[SIDE_COUNT];
    worktrees_assign(comparison->experiment, commits[SIDE_BASELINE], commits[SIDE_CURRENT]);
    return worktrees_prepare_both(comparison->experiment, commits, failed, err);
}

static int measure(struct reason *out, struct comparison *comparison, const struct point *point,
                   struct error *err)
{
    struct experiment *experiment = comparison->experiment;
    struct driver_side *sides[SIDE_COUNT];
    struct table *points[SIDE_COUNT];
    int rc = explain_prepare(comparison, err);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        points[side] = pairing_select(comparison->pairing, side, &point->id, 1);
        sides[side] = worktrees_side(experiment, side);
    }
    struct point_id id = point->id;
    cases_set(experiment, cases_choose(comparison, &(struct focus){comparison->pairing, &id, 1}));
    if (rc == 0)
        rc = experiment->job.driver->explain(
            out, &comparison->arena, &experiment->job, sides, points,
            point->values[SIDE_CURRENT] - point->values[SIDE_BASELINE], err);
    cases_set(experiment, (struct cases){0});
    for (enum side side = 0; side < SIDE_COUNT; side++)
        table_free(points[side]);
    return rc;
}

/* ERR_NOT_FOUND when a replay finds none. What is damaged is made again. */
static int explain(struct comparison *comparison, const struct point *point, bool is_same_machine,
                   struct error *err)
{
    const struct store *store = &comparison->experiment->workspace->store;
    const struct digest key = explain_key(comparison, point->id);
    struct arena *arena = &comparison->arena;
    struct reason reason = {0};
    int rc = comparison->options.refresh && is_same_machine
                 ? ERR_NOT_FOUND
                 : records_load_explanation(&reason.stage, &reason.text, comparison, key, err);
    if (is_same_machine && ((rc == ERR_NOT_FOUND && comparison->measured) || rc == ERR_DAMAGED) &&
        (rc = measure(&reason, comparison, point, err)) == 0)
        rc = store_save_explanation(store, key, reason.stage, reason.text, err);
    if (reason.text)
        *ARENA_PUSH(arena, comparison->explanations, comparison->explanation_count) =
            (struct explanation){point, reason.stage, reason.text};
    return rc;
}

void explain_review_runs(struct comparison *comparison)
{
    const struct job *job = &comparison->experiment->job;
    const struct run_list *runs = comparison->record.runs;
    if (job->driver->review && runs[SIDE_BASELINE].count && runs[SIDE_CURRENT].count)
        job->driver->review(&comparison->notes, &comparison->arena, job,
                            (const struct table *[]){runs[SIDE_BASELINE].items[0].table,
                                                     runs[SIDE_CURRENT].items[0].table});
}

/* False after a failure. */
static bool explain_by_counters(struct comparison *comparison, bool is_same_machine)
{
    const struct job *job = &comparison->experiment->job;
    const struct verdict *verdict = &comparison->verdict;
    struct error err;
    int rc = 0;
    /* The plain rule promises exactly so many runs of a card. */
    if (!job->recipe.has_counters || comparison->foreign ||
        (job->test->iterations && !job->driver->simulated))
        return true;
    for (size_t i = 0; rc == 0 && i < verdict->count && i < MOST_CONSIDERED &&
                       comparison->explanation_count < MOST_EXPLAINED;
         i++) {
        const struct point *point = &verdict->points[i];
        if (point->status == POINT_REGRESSION && is_new(verdict, point))
            rc = explain(comparison, point, is_same_machine, &err);
    }
    if (rc == ERR_NOT_FOUND && !(comparison->measured && is_same_machine)) {
        if (!comparison->explanation_count)
            strlist_push(&comparison->notes, &comparison->arena,
                         "these runs are all from the store, which has no explanation for them; "
                         "--refresh makes one");
    } else if (rc < 0) {
        strlist_pushf(&comparison->notes, &comparison->arena,
                      "the verdict stands, but explaining it failed: %s%s%s", err.what,
                      *err.cause ? ": " : "", err.cause);
    }
    return rc == 0;
}

/* One host's profile says nothing of another's runs, but the model is the same on all. */
void explain_regressions(struct comparison *comparison, bool is_remote)
{
    if (comparison->settings->no_explain)
        return;
    const bool is_same_machine = !is_remote || comparison->experiment->job.driver->simulated;
    const bool is_sound = explain_by_counters(comparison, is_same_machine);
    causes_find(comparison, is_sound && comparison->measured && is_same_machine);
}
