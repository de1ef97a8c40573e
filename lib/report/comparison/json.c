#include "report/comparison/json.h"

#include <math.h>

#include "base/text.h"
#include "report/comparison/causes.h"
#include "report/comparison/certainty.h"
#include "report/comparison/explanations.h"
#include "report/comparison/placement.h"
#include "report/comparison/wording.h"
#include "report/draw/escape.h"
#include "results/pairing/stable_id.h"
#include "results/tensix/chips.h"
#include "stats/counts.h"
#include "stats/outlook.h"
#include "stats/unpaired.h"

enum { MOST_LISTED_POINTS = 100 };

static void set_named_numbers(json_t *parent, const char *key, const struct named_numbers *list)
{
    SCOPED(arena) arena = {0};
    json_t *object = json_set_member(parent, key, json_object());
    for (size_t i = 0; i < list->count; i++)
        if (!list->items[i].metric)
            json_set_number(object, escape_utf8(&arena, list->items[i].name),
                            list->items[i].number);
}

static void set_metric_floors(json_t *parent, const struct named_numbers *floors)
{
    SCOPED(arena) arena = {0};
    json_t *object = json_set_member(parent, "metric_floors", json_object());
    for (size_t i = 0; i < floors->count; i++)
        if (floors->items[i].metric)
            json_set_number(object, escape_utf8(&arena, floors->items[i].metric),
                            floors->items[i].number);
}

static void set_rule(json_t *parent, const struct rule *rule)
{
    json_t *object = json_set_member(parent, "rule", json_object());
    const bool by_row = text_equal(rule->arch, RULE_ARCH_BY_ROW);
    json_set_number(object, "threshold", by_row ? rule->threshold : rule_threshold(rule));
    json_set_text(object, "arch", chips_name(chips_of_label(rule->arch)));
    set_named_numbers(object, "arch_thresholds", &rule->arch_thresholds);
    set_named_numbers(object, "module_thresholds", &rule->module_thresholds);
    set_named_numbers(object, "metric_thresholds", &rule->metric_thresholds);
    set_named_numbers(object, "floors", &rule->floors);
    set_metric_floors(object, &rule->floors);
    json_set_texts(object, "run_types", rule->run_types);
    json_set_texts(object, "ignore", rule->ignore);
    json_t *fail_on = json_array();
    if (rule->fail_on & FAIL_ON_NOISY)
        json_array_append_new(fail_on, json_string("noisy"));
    if (rule->fail_on & FAIL_ON_UNDECIDED)
        json_array_append_new(fail_on, json_string("undecided"));
    if (rule->fail_on & FAIL_ON_MISSING)
        json_array_append_new(fail_on, json_string("missing"));
    json_object_set_new(object, "fail_on", fail_on);
}

static void set_side(json_t *parent, const char *key, const struct comparison *comparison,
                     enum side side)
{
    json_t *object = json_set_member(parent, key, json_object());
    const struct subject *subject = &comparison->sides[side];
    const double runs = (double)comparison->record.runs[side].count;
    if (!subject->commit.id) {
        json_set_text(object, "path", subject->label);
        json_set_number(object, "files", runs);
        if (subject->simulated)
            json_object_set_new(object, "model", json_true());
        return;
    }
    json_set_text(object, "commit", subject->commit.id);
    json_set_text(object, "ref", subject->label);
    json_set_text(object, "subject", subject->commit.subject);
    json_set_text(object, "inputs", digest_hex(comparison->record.inputs[side]).text);
    json_set_number(object, "runs", runs);
}

static void set_experiment(json_t *object, const struct comparison *comparison)
{
    const struct experiment *experiment = comparison->experiment;
    json_set_text(object, "test", experiment->settings.name);
    json_set_text(object, "arch", experiment->job.recipe.arch);
    json_set_text(object, "driver", experiment->job.driver->name);
    if (experiment->job.recipe.meter)
        json_set_text(object, "meter", experiment->job.recipe.meter);
    json_set_text(object, "variant", experiment->variant_label);
    json_set_text(object, "host", experiment->workspace->store.host.name);
    json_object_set_new(object, "inputs_identical",
                        json_boolean(comparison->identical && !comparison->same_code));
    json_object_set_new(object, "same_code", json_boolean(comparison->identical));
    if (experiment->split.count) {
        json_t *shard = json_set_member(object, "shard", json_object());
        json_set_count(shard, "group", experiment->split.group);
        json_set_count(shard, "splits", experiment->split.count);
    }
    json_t *sweeps = json_set_member(object, "sweeps", json_object());
    json_set_count(sweeps, "planned", comparison->planned);
    json_set_count(sweeps, "measured", comparison->measured);
    json_set_count(sweeps, "reused", comparison->reused);
}

static void set_shards(json_t *object, const struct comparison *comparison)
{
    json_set_text(object, "test", comparison->settings->name);
    json_set_text(object, "arch", comparison->settings->arch);
    json_set_count(object, "shards", comparison->shards);
    json_set_texts(object, "hosts", comparison->shard_hosts);
    json_object_set_new(object, "model", json_boolean(wording_in_model_cycles(comparison)));
    json_object_set_new(object, "same_code", json_boolean(comparison->identical));
}

/* What a dry run and a finished comparison both say. */
static json_t *describe(const struct comparison *comparison, const char *verdict)
{
    json_t *object = report_json_new(verdict);
    if (comparison->experiment)
        set_experiment(object, comparison);
    else if (comparison->shards)
        set_shards(object, comparison);
    set_side(object, "baseline", comparison, SIDE_BASELINE);
    set_side(object, "current", comparison, SIDE_CURRENT);
    set_rule(object, &comparison->settings->rule);
    SCOPED(arena) arena = {0};
    struct strlist notes = {0};
    comparison_notes(&notes, &arena, comparison);
    json_set_texts(object, "notes", notes);
    return object;
}

json_t *report_json_dry_run(const struct comparison *comparison)
{
    return describe(comparison, "dry-run");
}

static void set_spread(json_t *parent, const struct pairing *pairing, const struct point *point,
                       enum side side)
{
    const struct dispersion spread = unpaired_spread(pairing, point->id, side);
    json_t *object = json_set_member(
        parent, side == SIDE_BASELINE ? "baseline_spread" : "current_spread", json_object());
    json_set_count(object, "repeats", spread.count);
    json_set_number(object, "min", spread.least);
    json_set_number(object, "max", spread.most);
}

json_t *report_json_point(const struct verdict *verdict, const struct point *point)
{
    static const char *const run_keys[SIDE_COUNT] = {"baseline_runs", "current_runs"};
    const struct pairing *pairing = verdict->pairing;
    const struct metric *metric = pairing_metric(pairing, point->id.metric);
    const double baseline = point->values[SIDE_BASELINE];
    const double percent = 100 * (point->values[SIDE_CURRENT] - baseline) / fabs(baseline);
    SCOPED(arena) arena = {0};
    json_t *object = json_object();
    json_set_text(object, "point_id",
                  stable_id_text(&arena, stable_id_of_point(pairing, point->id)));
    json_set_text(object, "status", verdict_status_field(point->status));
    json_set_text(object, "test_module", pairing_cell(pairing, point->id.row, TABLE_MODULE));
    json_set_text(object, "marker", pairing_cell(pairing, point->id.row, TABLE_MARKER));
    json_set_text(object, "run_type", metric->name);
    json_t *configuration = json_set_member(object, "configuration", json_object());
    for (size_t column = TABLE_FIRST_AXIS; column < pairing_columns(pairing); column++)
        if (*pairing_cell(pairing, point->id.row, column))
            json_set_text(configuration, escape_utf8(&arena, pairing_column_name(pairing, column)),
                          pairing_cell(pairing, point->id.row, column));
    json_set_text(object, "unit", metric->unit);
    json_set_number(object, "baseline", baseline);
    json_set_number(object, "current", point->values[SIDE_CURRENT]);
    json_set_number(object, "delta_pct",
                    point->status == POINT_FAILED ? NAN : rint(percent * 100) / 100);
    const struct interval interval = certainty_percents(pairing, point);
    json_set_number(object, "low_pct", rint(interval.low * 100) / 100);
    json_set_number(object, "high_pct", rint(interval.high * 100) / 100);
    json_object_set_new(object, "decided", json_boolean(verdict_is_decided(point)));
    if (counts_suggest_placement(verdict, point))
        json_object_set_new(object, "possibly_placement", json_true());
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct numbers runs = verdict_runs(&arena, verdict, point, side);
        json_t *array = json_array();
        for (size_t i = 0; i < runs.count; i++)
            json_array_append_new(array, report_json_number(runs.items[i]));
        json_object_set_new(object, run_keys[side], array);
        if (verdict->has_repeats)
            set_spread(object, pairing, point, side);
    }
    if (!verdict_is_decided(point))
        json_object_set_new(object, "bistable", json_boolean(point->bistable));
    return object;
}

static void set_counts(json_t *parent, const struct verdict *verdict)
{
    json_t *counts = json_set_member(parent, "counts", json_object());
    json_set_count(counts, "compared", verdict->compared);
    json_set_count(counts, "regressions", verdict->counts[POINT_REGRESSION]);
    json_set_count(counts, "improvements", verdict->counts[POINT_IMPROVEMENT]);
    static const enum point_status others[] = {POINT_NOISY,    POINT_NEW,      POINT_MISSING,
                                               POINT_FAILED,   POINT_INVALID,  POINT_IGNORED,
                                               POINT_ACCEPTED, POINT_PLACEMENT};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        json_set_count(counts, verdict_status_name(others[i]), verdict->counts[others[i]]);
    json_set_count(counts, "undecided", verdict_undecided(verdict));
}

/* Appends those with a status in the mask, as long as the list has room. */
static void list_points(json_t *list, const struct verdict *verdict, unsigned statuses)
{
    size_t left = 0;
    for (enum point_status status = 0; status < POINT_STATUS_COUNT; status++)
        left += statuses >> status & 1 ? verdict->counts[status] : 0;
    for (const struct point *point = verdict->points;
         left && json_array_size(list) < MOST_LISTED_POINTS; point++) {
        if (statuses >> point->status & 1) {
            json_array_append_new(list, report_json_point(verdict, point));
            left--;
        }
    }
}

json_t *report_json_comparison(const struct comparison *comparison, const char *report)
{
    const struct verdict *verdict = &comparison->verdict;
    json_t *object = describe(comparison, wording_verdict(comparison));
    if (comparison->foreign)
        json_set_text(object, "error",
                      "the runs are from another host, so the verdict is not valid");
    if (comparison->experiment)
        json_object_set_new(object, "interleaved", json_boolean(!comparison->stale));
    set_counts(object, verdict);
    json_object_set_new(object, "conclusive",
                        json_boolean(!comparison->foreign && !verdict_undecided(verdict)));
    json_set_number(object, "sensitivity_pct",
                    rint(outlook_sensitivity(verdict).worst * 1e4) / 100);
    list_points(json_set_member(object, "points", json_array()), verdict,
                ~(1U << POINT_UNDECIDED | 1U << POINT_UNCHANGED));
    json_t *unchanged = json_set_member(object, "unchanged", json_array());
    list_points(unchanged, verdict, 1U << POINT_UNDECIDED);
    list_points(unchanged, verdict, 1U << POINT_UNCHANGED);
    if (comparison->experiment) {
        json_object_set_new(object, "explanations", explanations_json(comparison));
        if (comparison->placed_count)
            json_object_set_new(object, "placement", placement_json(comparison));
        json_object_set_new(object, "causes", causes_json(&comparison->causes));
    }
    json_set_text(object, "report", report);
    return object;
}

json_t *report_json_error(const struct error *err)
{
    SCOPED(arena) arena = {0};
    json_t *object = report_json_new("error");
    json_set_text(object, "error",
                  arena_printf(&arena, "%s%s%s", err->what, err->cause[0] ? ": " : "", err->cause));
    if (err->hint[0])
        json_set_text(object, "hint", err->hint);
    if (err->log[0])
        json_set_text(object, "log", err->log);
    return object;
}
