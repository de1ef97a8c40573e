/* bisection_find_causes, of jobs/bisect/bisection.h. */
#include "measure/causes.h"

#include <math.h>

#include "jobs/bisect/bisection.h"

/* The culprit's points, as those of the ends but for the size of its own step. */
static struct verdict verdict_of(struct arena *arena, const struct verdict *ends,
                                 struct readings readings)
{
    const struct pairing *pairing = ends->pairing;
    const struct point **by_index =
        arena_alloc(arena, pairing_rows(pairing) * pairing_metrics(pairing), sizeof *by_index);
    for (size_t i = 0; i < ends->count; i++)
        by_index[focus_index(pairing, ends->points[i].id)] = &ends->points[i];
    struct verdict verdict = {.pairing = pairing, .count = readings.count};
    verdict.points = arena_alloc(arena, readings.count, sizeof *verdict.points);
    for (size_t i = 0; i < readings.count; i++) {
        const struct reading *reading = &readings.items[i];
        struct point *point = &verdict.points[i];
        *point = *by_index[focus_index(pairing, reading->id)];
        point->values[SIDE_BASELINE] = fabs(reading->from);
        point->values[SIDE_CURRENT] = fabs(reading->to);
        point->worse = reading_worse(reading);
        point->low = point->high = NAN;
    }
    return verdict;
}

static void find_causes(struct bisection *bisection, struct culprit *culprit)
{
    struct comparison step = {
        .experiment = bisection->experiment,
        .settings = bisection->ends.settings,
        .sides = {{.commit.id = culprit->parent}, {.commit = culprit->commit}},
        .options.refresh_since = bisection->refresh_since,
        .record = bisection->ends.record,
        .pairing = bisection->ends.pairing};
    step.verdict = verdict_of(&step.arena, &bisection->ends.verdict, culprit->readings);
    struct error err;
    int rc = 0;
    for (enum side side = 0; rc == 0 && side < SIDE_COUNT; side++) {
        struct inputs inputs = {0};
        rc = experiment_inputs(&inputs, &step.arena, step.experiment, step.sides[side].commit.id,
                               &err);
        step.record.inputs[side] = inputs.digest;
    }
    if (rc == 0)
        causes_find(&step, bisection->measured > 0);
    else
        causes_note_failure(&step, &err);
    culprit->was_profiled = step.profiled_count > 0;
    for (size_t i = 0; i < step.causes.count; i++)
        causes_add(&culprit->causes, &bisection->arena, &step.causes.items[i], 1);
    for (size_t i = 0; i < step.notes.count; i++)
        strlist_add(&bisection->notes, &bisection->arena,
                    arena_strdup(&bisection->arena, step.notes.items[i]));
    arena_free(&step.arena);
}

void bisection_find_causes(struct bisection *bisection)
{
    for (size_t i = 0; i < bisection->culprits.count; i++)
        find_causes(bisection, &bisection->culprits.items[i]);
}
