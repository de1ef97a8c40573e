#include "measure/placement.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/text.h"
#include "base/utf8.h"
#include "measure/cases.h"
#include "measure/explain.h"
#include "measure/worktrees.h"

/* The store keeps it as an explanation, with one of these for a stage. The text is JSON:
 *
 *     {"failure": "...", "<row> <metric>": {"values": [baseline, current, baseline, ...],
 *                                           "same": [thread, ...]}}                            */
#define BEGUN "placement begun"
#define ENDED "placement"

/* Runs are never changed, so their names stand for all that was judged. */
static struct digest placement_key(const struct comparison *comparison)
{
    struct digest key = {0};
    digest_add_text(&key, ENDED);
    digest_add_digest(&key, rule_digest(&comparison->settings->rule));
    digest_add_list(&key, &comparison->settings->aliases);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < comparison->record.runs[side].count; i++)
            digest_add_text(&key, comparison->record.runs[side].items[i].name);
    return key;
}

static const char *name_of(struct arena *arena, struct point_id id)
{
    return arena_printf(arena, "%u %u", id.row, id.metric);
}

static double only_number(const struct pairing *pairing, struct point_id id, enum side side)
{
    struct sample sample;
    return pairing_samples(&sample, pairing, id, side) && sample.value.state == VALUE_NUMBER
               ? sample.value.number
               : NAN;
}

static void compare_loops(json_t *entry, const struct pairing *pairing, struct point_id id)
{
    const char *timed = pairing_metric(pairing, id.metric)->name;
    for (uint32_t metric = 0; metric < pairing_metrics(pairing); metric++) {
        const char *name = pairing_metric(pairing, metric)->name;
        const char *in = text_starts_with(name, METRIC_CODE) ? strstr(name, " in ") : NULL;
        if (!in || !text_starts_with(timed, in + strlen(" in ")))
            continue;
        const char *thread = name + strlen(METRIC_CODE);
        const struct point_id code = {id.row, metric};
        if (only_number(pairing, code, SIDE_BASELINE) == only_number(pairing, code, SIDE_CURRENT))
            json_array_append_new(json_object_get(entry, "same"),
                                  json_stringn(thread, (size_t)(in - thread)));
    }
}

/* Appends one pair of runs to each suspect's entry. Returns how many of them it shows slower. */
static size_t take_pair(json_t *found, const struct focus *suspects, const struct pairing *pair)
{
    SCOPED(arena) arena = {0};
    size_t *places = focus_find(suspects, pair);
    size_t slower = 0;
    for (size_t i = 0; i < suspects->count; i++) {
        json_t *entry = json_object_get(found, name_of(&arena, suspects->ids[i]));
        const struct point_id id = {(uint32_t)(places[i] / pairing_metrics(pair)),
                                    (uint32_t)(places[i] % pairing_metrics(pair))};
        double values[SIDE_COUNT];
        for (enum side side = 0; side < SIDE_COUNT; side++) {
            values[side] = places[i] == FOCUS_ABSENT ? NAN : only_number(pair, id, side);
            json_array_append_new(json_object_get(entry, "values"),
                                  isnan(values[side]) ? json_null() : json_real(values[side]));
        }
        if (isnan(values[SIDE_BASELINE] + values[SIDE_CURRENT]))
            continue;
        compare_loops(entry, pair, id);
        slower += values[SIDE_CURRENT] > values[SIDE_BASELINE];
    }
    free(places);
    return slower;
}

static int measure_at(size_t *slower, json_t *found, struct comparison *comparison,
                      const struct focus *suspects, unsigned offset, struct error *err)
{
    const struct job *job = &comparison->experiment->job;
    struct table *tables[SIDE_COUNT] = {0};
    struct run_set sets[SIDE_COUNT];
    struct pairing *pair = NULL;
    int rc = 0;
    for (enum side side = 0; rc == 0 && side < SIDE_COUNT; side++) {
        observer_step(job->observer, -1, "%s: %zu regression%s with the code at +%u bytes, %s",
                      job->test->name, suspects->count, text_plural(suspects->count), offset,
                      side_name(side));
        rc = job->driver->run_moved(&tables[side], job,
                                    worktrees_side(comparison->experiment, side), offset, err);
        sets[side] = (struct run_set){(const struct table *const *)&tables[side], 1, 1};
    }
    if (rc == 0 && (rc = pairing_build(&pair, sets, &comparison->settings->aliases, err)) == 0) {
        *slower = take_pair(found, suspects, pair);
        pairing_free(pair);
    }
    for (enum side side = 0; side < SIDE_COUNT; side++)
        table_free(tables[side]);
    return rc;
}

static int measure_offsets(json_t *found, struct comparison *comparison,
                           const struct focus *suspects, struct error *err)
{
    const struct record *record = &comparison->record;
    const double allowed = comparison->settings->max_time;
    const double start = clock_steady() - comparison_seconds(record, record->full, SIZE_MAX);
    size_t offsets = comparison->experiment->job.recipe.moves_code ? PLACEMENT_OFFSETS : 1;
    int rc = explain_prepare(comparison, err);
    if (rc < 0)
        return rc;
    cases_set(comparison->experiment, cases_choose(comparison, suspects));
    for (size_t i = 0; rc == 0 && i < offsets; i++) {
        size_t slower = 0;
        rc = allowed >= 0 && clock_steady() - start >= allowed
                 ? error_set(err, ERR_RUN, NULL, NULL, "--max-time has run out")
                 : measure_at(&slower, found, comparison, suspects, placement_offsets[i], err);
        /* No offset can excuse what these runs do not show in the first place. */
        offsets = i == 0 && !slower ? 1 : offsets;
    }
    cases_set(comparison->experiment, (struct cases){0});
    return rc;
}

/* The mark that it has begun lets an interrupted command go on from here. */
static int measure(json_t *found, struct comparison *comparison, struct error *err)
{
    struct arena *arena = &comparison->arena;
    const struct store *store = &comparison->experiment->workspace->store;
    const struct verdict *verdict = &comparison->verdict;
    struct focus suspects = {.pairing = comparison->pairing};
    for (const struct point *point = verdict->points; point < verdict->points + verdict->count;
         point++) {
        if (point->status != POINT_REGRESSION)
            continue;
        *ARENA_PUSH(arena, suspects.ids, suspects.count) = point->id;
        json_object_set_new(found, name_of(arena, point->id),
                            json_pack("{s[],s[]}", "values", "same"));
    }
    int rc = store_save_explanation(store, placement_key(comparison), BEGUN, "{}", err);
    if (rc == 0)
        rc = measure_offsets(found, comparison, &suspects, err);
    if (rc == ERR_INTERRUPTED)
        return rc;
    if (rc < 0)
        json_object_set_new(found, "failure",
                            json_of_text(arena_printf(arena, "%s%s%s", err->what,
                                                      *err->cause ? ": " : "", err->cause),
                                         utf8_repair));
    char *text = json_dumps(found, JSON_COMPACT);
    if (store_save_explanation(store, placement_key(comparison), ENDED, text, err) < 0)
        strlist_pushf(&comparison->notes, arena, "the runs at other offsets are not stored: %s",
                      err->what);
    free(text);
    return 0;
}

static struct placed_point read_entry(struct arena *arena, const json_t *entry)
{
    const json_t *same = json_object_get(entry, "same");
    struct placed_point placed = {0};
    for (size_t i = 0; i < (size_t)PLACEMENT_OFFSETS * SIDE_COUNT; i++) {
        const json_t *value = json_array_get(json_object_get(entry, "values"), i);
        placed.runs.values[i / SIDE_COUNT][i % SIDE_COUNT] =
            json_is_number(value) ? json_number_value(value) : NAN;
    }
    for (size_t i = 0; i < json_array_size(same); i++)
        if (json_is_string(json_array_get(same, i)))
            strlist_push(&placed.same_loops, arena,
                         arena_strdup(arena, json_string_value(json_array_get(same, i))));
    return placed;
}

/* Cached runs that the point was not judged on count too, since they may be its only whole ones. */
static bool is_placement(const struct comparison *comparison, struct point point,
                         const struct placed_runs *runs)
{
    SCOPED(arena) arena = {0};
    const struct verdict *verdict = &comparison->verdict;
    point.first_run = 0;
    return !pairing_metric(verdict->pairing, point.id.metric)->higher_is_better &&
           placement_explains(
               runs, verdict_runs(&arena, verdict, &point, SIDE_BASELINE),
               verdict_runs(&arena, verdict, &point, SIDE_CURRENT),
               rule_point_limits(&comparison->settings->rule, verdict->pairing, point.id));
}

/* Returns how many regressions have no entry. */
static size_t apply(struct comparison *comparison, const json_t *found)
{
    struct arena *arena = &comparison->arena;
    struct verdict *verdict = &comparison->verdict;
    size_t unchecked = 0;
    for (struct point *point = verdict->points; point < verdict->points + verdict->count; point++) {
        if (point->status != POINT_REGRESSION)
            continue;
        const json_t *entry = json_object_get(found, name_of(arena, point->id));
        const struct placed_point placed = read_entry(arena, entry);
        unchecked += !entry;
        if (is_placement(comparison, *point, &placed.runs))
            point->status = POINT_PLACEMENT;
    }
    verdict_conclude(verdict, &comparison->settings->rule);
    for (struct point *point = verdict->points; point < verdict->points + verdict->count; point++) {
        if (point->status != POINT_REGRESSION && point->status != POINT_PLACEMENT)
            continue;
        struct placed_point placed =
            read_entry(arena, json_object_get(found, name_of(arena, point->id)));
        placed.point = point;
        if (placed.same_loops.count || !isnan(placed.runs.values[0][SIDE_CURRENT]))
            *ARENA_PUSH(arena, comparison->placed, comparison->placed_count) = placed;
    }
    return unchecked;
}

int placement_check(struct comparison *comparison, bool is_remote, struct error *err)
{
    const struct job *job = &comparison->experiment->job;
    if (!job->driver->run_moved || !comparison->verdict.counts[POINT_REGRESSION] ||
        job->test->iterations || comparison->foreign ||
        (job->test->no_explain && !job->recipe.moves_code))
        return 0;
    comparison->placement_checked = true;
    const char *stage = NULL;
    const char *text = "{}";
    int rc = store_load_explanation(&stage, &text, &comparison->arena,
                                    &comparison->experiment->workspace->store,
                                    placement_key(comparison), err);
    const bool is_due =
        !is_remote && !text_equal(stage, ENDED) && (comparison->measured || rc != ERR_NOT_FOUND);
    json_t *found = is_due ? json_object() : json_loads(text, 0, NULL);
    rc = is_due ? measure(found, comparison, err) : 0;
    const size_t unchecked = rc == 0 ? apply(comparison, found) : 0;
    const char *failure = json_string_value(json_object_get(found, "failure"));
    if (failure)
        strlist_pushf(&comparison->notes, &comparison->arena,
                      "the regressions stand, but checking them for an effect of placement "
                      "failed: %s; --refresh tries again",
                      failure);
    else if (unchecked && job->recipe.moves_code)
        strlist_pushf(&comparison->notes, &comparison->arena,
                      "the store has no runs at other offsets for %zu regression%s, which may be "
                      "an effect of placement; --refresh makes them",
                      unchecked, text_plural(unchecked));
    json_decref(found);
    return rc;
}
