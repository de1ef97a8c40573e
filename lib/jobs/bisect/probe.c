#include "jobs/bisect/probe.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/process.h"
#include "stats/median.h"

static double full_median(const struct pairing *pairing, size_t index, enum side side)
{
    const struct point_id id = {.row = (uint32_t)(index / pairing_metrics(pairing)),
                                .metric = (uint32_t)(index % pairing_metrics(pairing))};
    return median_of_point(pairing, id, side).value;
}

static double *take_medians(struct bisection *bisection, const struct pairing *pairing,
                            enum side side)
{
    struct arena *arena = &bisection->arena;
    const struct focus focus = readings_focus(arena, bisection->regressed, bisection->ends.pairing);
    double *medians = arena_alloc(arena, focus.count + 1, sizeof *medians);
    size_t *found = focus_find(&focus, pairing);
    for (size_t i = 0; i < focus.count; i++)
        medians[i] = found[i] == FOCUS_ABSENT ? NAN : full_median(pairing, found[i], side);
    free(found);
    return medians;
}

void probe_account(struct bisection *bisection, const struct comparison *comparison,
                   struct version *const versions[SIDE_COUNT])
{
    bisection->measured += comparison->measured;
    if (comparison->pairing && !comparison->record.version1)
        bisection->is_version1 = false;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct run_list *runs = &comparison->record.runs[side];
        for (size_t i = 0; i < runs->count; i++)
            key_set_add(&bisection->runs,
                        digest_of(runs->items[i].name, strlen(runs->items[i].name)));
        if (comparison->pairing && !versions[side]->medians)
            versions[side]->medians = take_medians(bisection, comparison->pairing, side);
    }
}

static void step_over(struct bisection *bisection, struct version *version, const char *trouble)
{
    if (!version->trouble)
        version->trouble = trouble;
    if (!version->stepped_over)
        observer_note(bisection->experiment->job.observer, "stepping over %.12s: %s",
                      version->commit.id, version->trouble);
    version->stepped_over = true;
}

/* Returns 0 when the failure is one commit's, and the search can do without that commit. */
static int forgive(struct bisection *bisection, const struct comparison *comparison,
                   struct probe probe, int rc, const struct error *err)
{
    if (process_interrupted() || (rc != ERR_BUILD && rc != ERR_RUN && rc != ERR_INPUT))
        return rc;
    struct arena *arena = &bisection->arena;
    const char *trouble = rc == ERR_BUILD ? "it does not build"
                                          : arena_printf(arena, "%s%s%s", err->what,
                                                         *err->cause ? ": " : "", err->cause);
    const bool both_ran = !comparison->failed[SIDE_BASELINE] && !comparison->failed[SIDE_CURRENT];
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct version *version = probe.versions[side];
        if (comparison->failed[side] && !probe.optional[side])
            return rc;
        if (comparison->failed[side]) {
            version->unusable = true;
            version->log = *err->log ? arena_strdup(arena, err->log) : NULL;
        }
        /* Results that cannot be paired, as when a unit changed, may serve another comparison. */
        if (comparison->failed[side] || (both_ran && probe.optional[side] && !comparison->pairing))
            step_over(bisection, version, trouble);
    }
    return 0;
}

static int measure(struct bisection *bisection, struct readings readings, struct probe probe,
                   struct error *err)
{
    struct subject sides[SIDE_COUNT];
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct commit commit = probe.versions[side]->commit;
        sides[side] = (struct subject){.label = commit.id, .commit = commit};
    }
    const struct focus focus = readings_focus(&bisection->arena, readings, bisection->ends.pairing);
    const struct comparison_options options = {
        .focus = &focus, .trust = probe.trust, .refresh_since = bisection->refresh_since};
    struct comparison comparison;
    int rc = comparison_plan(&comparison, bisection->experiment, sides, options, err);
    if (rc == 0) {
        rc = comparison_measure(&comparison, err);
        probe_account(bisection, &comparison, probe.versions);
        for (size_t i = 0; rc == 0 && comparison.identical && i < readings.count; i++)
            readings.items[i].shift = SHIFT_NONE;
        if (rc == 0 && !comparison.identical)
            readings_take(readings, &focus, &comparison.verdict);
        else if (rc < 0)
            rc = forgive(bisection, &comparison, probe, rc, err);
    }
    comparison_free(&comparison);
    return rc;
}

int probe_compare(struct bisection *bisection, struct readings readings, struct probe probe,
                  struct error *err)
{
    for (enum side side = 0; side < SIDE_COUNT; side++)
        probe.versions[side] = versions_stand_in(&bisection->versions, probe.versions[side]);
    const bool same = probe.versions[SIDE_BASELINE] == probe.versions[SIDE_CURRENT];
    for (size_t i = 0; i < readings.count; i++) {
        readings.items[i].shift = same ? SHIFT_NONE : SHIFT_UNKNOWN;
        readings.items[i].to = readings.items[i].from;
        readings.items[i].low = readings.items[i].high = 0;
        readings.items[i].undecided = false;
    }
    bool usable = true;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (probe.versions[side]->unusable) {
            step_over(bisection, probe.versions[side], NULL);
            usable = false;
        }
    }
    if (same || !usable)
        return 0;

    const int rc = measure(bisection, readings, probe, err);
    for (enum side side = 0; rc == 0 && side < SIDE_COUNT; side++) {
        const double *medians = probe.versions[side]->medians;
        for (size_t i = 0; medians && probe.optional[side] && i < bisection->regressed.count; i++)
            if (isnan(medians[i]))
                step_over(bisection, probe.versions[side],
                          "it gives no number for a point that regressed");
    }
    return rc;
}
