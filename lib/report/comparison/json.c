#include "report/comparison/json.h"

#include <math.h>
#include <stdlib.h>

#include "report/comparison/explanations.h"
#include "report/comparison/wording.h"
#include "report/draw/escape.h"

enum { SCHEMA_VERSION = 1, MOST_LISTED_POINTS = 100 };

static const double LARGEST_EXACT_INTEGER = 9e15;

json_t *report_json_text(const char *text)
{
    struct arena arena = {0};
    json_t *value = text ? json_string(escape_utf8(&arena, text)) : json_null();
    arena_free(&arena);
    return value;
}

json_t *report_json_texts(const struct strlist *texts)
{
    json_t *array = json_array();
    for (size_t i = 0; i < texts->count; i++)
        json_array_append_new(array, report_json_text(texts->items[i]));
    return array;
}

json_t *report_json_number(double number)
{
    if (!isfinite(number))
        return json_null();
    const bool whole = number == floor(number) && fabs(number) < LARGEST_EXACT_INTEGER;
    return whole ? json_integer((json_int_t)number) : json_real(number);
}

static void set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, report_json_text(text));
}

static void set_number(json_t *object, const char *key, double number)
{
    json_object_set_new(object, key, report_json_number(number));
}

static json_t *add_object(json_t *parent, const char *key)
{
    json_t *child = json_object();
    json_object_set_new(parent, key, child);
    return child;
}

json_t *report_json_new(const char *verdict)
{
    json_t *object = json_object();
    set_number(object, "schema_version", SCHEMA_VERSION);
    if (verdict)
        set_text(object, "verdict", verdict);
    return object;
}

static void set_named_numbers(json_t *parent, const char *key, const struct named_numbers *list)
{
    struct arena arena = {0};
    json_t *object = add_object(parent, key);
    for (size_t i = 0; i < list->count; i++)
        set_number(object, escape_utf8(&arena, list->items[i].name), list->items[i].number);
    arena_free(&arena);
}

static void set_rule(json_t *parent, const struct rule *rule)
{
    json_t *object = add_object(parent, "rule");
    set_number(object, "threshold", rule->threshold);
    set_named_numbers(object, "module_thresholds", &rule->module_thresholds);
    set_named_numbers(object, "metric_thresholds", &rule->metric_thresholds);
    set_named_numbers(object, "floors", &rule->floors);
    json_object_set_new(object, "run_types", report_json_texts(&rule->run_types));
    json_object_set_new(object, "ignore", report_json_texts(&rule->ignore));
    json_t *fail_on = json_array();
    if (rule->fail_on & FAIL_ON_NOISY)
        json_array_append_new(fail_on, json_string("noisy"));
    if (rule->fail_on & FAIL_ON_MISSING)
        json_array_append_new(fail_on, json_string("missing"));
    json_object_set_new(object, "fail_on", fail_on);
}

static void set_side(json_t *parent, const char *key, const struct comparison *comparison,
                     enum side side)
{
    json_t *object = add_object(parent, key);
    const struct subject *subject = &comparison->sides[side];
    const double runs = (double)comparison->record.runs[side].count;
    if (!subject->commit.id) {
        set_text(object, "path", subject->label);
        set_number(object, "files", runs);
        if (subject->simulated)
            json_object_set_new(object, "model", json_true());
        return;
    }
    set_text(object, "commit", subject->commit.id);
    set_text(object, "ref", subject->label);
    set_text(object, "subject", subject->commit.subject);
    set_text(object, "inputs", digest_hex(comparison->record.inputs[side]).text);
    set_number(object, "runs", runs);
}

static void set_experiment(json_t *object, const struct comparison *comparison)
{
    const struct experiment *experiment = comparison->experiment;
    set_text(object, "test", experiment->settings.name);
    set_text(object, "arch", experiment->job.recipe.arch);
    set_text(object, "driver", experiment->job.driver->name);
    set_text(object, "variant", experiment->variant_label);
    set_text(object, "host", experiment->workspace->store.host.name);
    json_object_set_new(object, "inputs_identical", json_boolean(comparison->identical));
    json_t *sweeps = add_object(object, "sweeps");
    set_number(sweeps, "planned", (double)comparison->planned);
    set_number(sweeps, "measured", (double)comparison->measured);
    set_number(sweeps, "reused", (double)comparison->reused);
}

/* What a dry run and a finished comparison both say. */
static json_t *describe(const struct comparison *comparison, const char *verdict)
{
    json_t *object = report_json_new(verdict);
    if (comparison->experiment)
        set_experiment(object, comparison);
    set_side(object, "baseline", comparison, SIDE_BASELINE);
    set_side(object, "current", comparison, SIDE_CURRENT);
    set_rule(object, &comparison->settings->rule);
    struct arena arena = {0};
    struct strlist notes = {0};
    comparison_notes(&notes, &arena, comparison);
    json_object_set_new(object, "notes", report_json_texts(&notes));
    arena_free(&arena);
    return object;
}

json_t *report_json_dry_run(const struct comparison *comparison)
{
    return describe(comparison, "dry-run");
}

json_t *report_json_point(const struct verdict *verdict, const struct point *point)
{
    static const char *const run_keys[SIDE_COUNT] = {"baseline_runs", "current_runs"};
    const struct pairing *pairing = verdict->pairing;
    const struct metric *metric = pairing_metric(pairing, point->id.metric);
    const double baseline = point->values[SIDE_BASELINE];
    const double percent = 100 * (point->values[SIDE_CURRENT] - baseline) / fabs(baseline);
    struct arena arena = {0};
    json_t *object = json_object();
    set_text(object, "status", verdict_status_name(point->status));
    set_text(object, "test_module", pairing_cell(pairing, point->id.row, TABLE_MODULE));
    set_text(object, "marker", pairing_cell(pairing, point->id.row, TABLE_MARKER));
    set_text(object, "run_type", metric->name);
    json_t *configuration = add_object(object, "configuration");
    for (size_t column = TABLE_FIRST_AXIS; column < pairing_columns(pairing); column++)
        if (*pairing_cell(pairing, point->id.row, column))
            set_text(configuration, escape_utf8(&arena, pairing_column_name(pairing, column)),
                     pairing_cell(pairing, point->id.row, column));
    set_text(object, "unit", metric->unit);
    set_number(object, "baseline", baseline);
    set_number(object, "current", point->values[SIDE_CURRENT]);
    set_number(object, "delta_pct",
               point->status == POINT_FAILED ? NAN : rint(percent * 100) / 100);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const struct numbers runs = verdict_runs(&arena, verdict, point, side);
        json_t *array = json_array();
        for (size_t i = 0; i < runs.count; i++)
            json_array_append_new(array, report_json_number(runs.items[i]));
        json_object_set_new(object, run_keys[side], array);
    }
    if (point->status == POINT_NOISY)
        json_object_set_new(object, "bistable", json_boolean(point->bistable));
    arena_free(&arena);
    return object;
}

static void set_counts(json_t *parent, const struct verdict *verdict)
{
    json_t *counts = add_object(parent, "counts");
    set_number(counts, "compared", (double)verdict->compared);
    set_number(counts, "regressions", (double)verdict->counts[POINT_REGRESSION]);
    set_number(counts, "improvements", (double)verdict->counts[POINT_IMPROVEMENT]);
    static const enum point_status others[] = {POINT_NOISY,   POINT_NEW,     POINT_MISSING,
                                               POINT_FAILED,  POINT_INVALID, POINT_IGNORED,
                                               POINT_ACCEPTED};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        set_number(counts, verdict_status_name(others[i]), (double)verdict->counts[others[i]]);
}

json_t *report_json_comparison(const struct comparison *comparison, const char *report)
{
    const struct verdict *verdict = &comparison->verdict;
    json_t *object = describe(comparison, wording_verdict(comparison));
    if (comparison->foreign)
        set_text(object, "error", "the runs are from another host, so the verdict is not valid");
    if (comparison->experiment)
        json_object_set_new(object, "interleaved", json_boolean(!comparison->stale));
    set_counts(object, verdict);
    json_t *points = json_array();
    for (size_t i = 0; i < verdict->count && json_array_size(points) < MOST_LISTED_POINTS; i++)
        if (verdict->points[i].status != POINT_UNCHANGED)
            json_array_append_new(points, report_json_point(verdict, &verdict->points[i]));
    json_object_set_new(object, "points", points);
    if (comparison->experiment)
        json_object_set_new(object, "explanations", explanations_json(comparison));
    set_text(object, "report", report);
    return object;
}

json_t *report_json_error(const struct error *err)
{
    struct arena arena = {0};
    json_t *object = report_json_new("error");
    set_text(object, "error",
             arena_printf(&arena, "%s%s%s", err->what, err->cause[0] ? ": " : "", err->cause));
    if (err->hint[0])
        set_text(object, "hint", err->hint);
    if (err->log[0])
        set_text(object, "log", err->log);
    arena_free(&arena);
    return object;
}

void report_json_dump(struct buffer *out, json_t *object)
{
    char *text = json_dumps(object, JSON_INDENT(2) | JSON_REAL_PRECISION(15));
    if (!text)
        abort();
    buffer_puts(out, text);
    buffer_putc(out, '\n');
    free(text);
    json_decref(object);
}
