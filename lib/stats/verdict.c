#include "stats/verdict.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "base/utf8.h"
#include "stats/filter.h"
#include "stats/judge/judge.h"
#include "stats/order.h"
#include "stats/unpaired.h"

/* The rule, made ready for one pairing. */
struct scope {
    const struct pairing *pairing;
    const struct rule *rule;
    uint32_t *metrics; /* those that the rule selects */
    size_t metric_count;
    const struct filter **ignores;
    bool *ignore_used;
    /* Limits by metric, for the module and arch that were last asked about. */
    const char *module;
    const char *arch;
    struct limits *limits;
};

static struct scope scope_new(struct arena *arena, const struct pairing *pairing,
                              const struct rule *rule)
{
    const size_t metrics = pairing_metrics(pairing);
    struct scope scope = {.pairing = pairing,
                          .rule = rule,
                          .metrics = arena_alloc(arena, metrics, sizeof *scope.metrics),
                          .limits = arena_alloc(arena, metrics, sizeof *scope.limits),
                          .ignores = arena_alloc(arena, rule->ignore.count, sizeof *scope.ignores),
                          .ignore_used =
                              arena_alloc(arena, rule->ignore.count, sizeof *scope.ignore_used)};
    for (uint32_t metric = 0; metric < metrics; metric++)
        if (rule_selects(&rule->run_types, pairing_metric(pairing, metric)->name))
            scope.metrics[scope.metric_count++] = metric;
    for (uint32_t metric = 0; scope.metric_count && metric < metrics; metric++)
        if (strlist_has(&rule->companions, pairing_metric(pairing, metric)->name))
            scope.metrics[scope.metric_count++] = metric;
    for (size_t i = 0; i < rule->ignore.count; i++)
        scope.ignores[i] = filter_compile(arena, pairing, rule->ignore.items[i]);
    return scope;
}

static void scope_enter_row(struct scope *scope, uint32_t row)
{
    const char *module = pairing_cell(scope->pairing, row, TABLE_MODULE);
    const char *arch = pairing_arch(scope->pairing, row);
    if (text_equal(module, scope->module) && text_equal(arch, scope->arch))
        return;
    scope->arch = arch;
    scope->module = module;
    for (size_t i = 0; i < scope->metric_count; i++) {
        const struct point_id id = {.row = row, .metric = scope->metrics[i]};
        scope->limits[i] = rule_point_limits(scope->rule, scope->pairing, id);
    }
}

static bool scope_ignores(struct scope *scope, struct point_id id)
{
    bool ignored = false;
    for (size_t i = 0; i < scope->rule->ignore.count; i++)
        if (filter_matches(scope->ignores[i], id))
            ignored = scope->ignore_used[i] = true;
    return ignored;
}

static void count_unsteady(struct judge *judge, struct scope *scope)
{
    for (uint32_t row = 0; row < pairing_rows(scope->pairing); row++) {
        scope_enter_row(scope, row);
        for (size_t i = 0; i < scope->metric_count; i++) {
            const struct point_id id = {.row = row, .metric = scope->metrics[i]};
            if (judge_load(judge, id) && !scope_ignores(scope, id))
                judge->unsteady += judge_is_unsteady(judge, scope->limits[i]);
        }
    }
}

/* Returns how many points could have failed the gate. */
static size_t judge_all(struct verdict *verdict, struct judge *judge, struct scope *scope)
{
    size_t gated = 0;
    size_t room = 0;
    for (uint32_t row = 0; row < pairing_rows(scope->pairing); row++) {
        scope_enter_row(scope, row);
        if (verdict->count + scope->metric_count > room) {
            room = 2 * room + scope->metric_count;
            verdict->points = heap_resize(verdict->points, room, sizeof *verdict->points);
        }
        for (size_t i = 0; i < scope->metric_count; i++) {
            const struct point_id id = {.row = row, .metric = scope->metrics[i]};
            if (!judge_load(judge, id))
                continue;
            const bool ignored = scope_ignores(scope, id);
            struct point point = judge_point(judge, id, scope->limits[i], !ignored);
            point.ignored = ignored;
            const bool compared = !isnan(point.worse) && point.status != POINT_FAILED &&
                                  point.status != POINT_INVALID;
            if (ignored && (point.status <= POINT_REGRESSION || point.status == POINT_MISSING))
                point.status = POINT_IGNORED;
            gated += !ignored && (compared || point.status == POINT_FAILED);
            verdict->compared += compared;
            verdict->counts[point.status]++;
            verdict->points[verdict->count++] = point;
        }
    }
    return gated;
}

static bool selects_any(const struct pairing *pairing, const char *pattern)
{
    const struct strlist alone = {.items = &pattern, .count = 1};
    for (size_t metric = 0; metric < pairing_metrics(pairing); metric++)
        if (rule_selects(&alone, pairing_metric(pairing, metric)->name))
            return true;
    return false;
}

static void note_unused(struct verdict *verdict, const struct scope *scope)
{
    const struct rule *rule = scope->rule;
    const char *chip_note = rule_chip_note(&verdict->arena, rule);
    if (chip_note)
        strlist_push(&verdict->notes, &verdict->arena, chip_note);
    for (size_t i = 0; i < rule->run_types.count; i++)
        if (!selects_any(scope->pairing, rule->run_types.items[i]))
            strlist_pushf(&verdict->notes, &verdict->arena, "no result has the run type '%s'",
                          rule->run_types.items[i]);
    for (size_t i = 0; i < rule->ignore.count; i++)
        if (!scope->ignore_used[i])
            strlist_pushf(&verdict->notes, &verdict->arena,
                          "the ignore filter '%s' matches no point", rule->ignore.items[i]);
}

static void note_blurred(struct verdict *verdict, const struct rule *rule)
{
    size_t blurred = 0;
    for (size_t i = 0; i < verdict->counts[POINT_FAILED] + verdict->counts[POINT_REGRESSION]; i++) {
        const struct point *point = &verdict->points[i];
        const struct metric *metric = pairing_metric(verdict->pairing, point->id.metric);
        blurred += point->status == POINT_REGRESSION &&
                   judge_plain_status(point, rule_point_limits(rule, verdict->pairing, point->id),
                                      metric->higher_is_better ? -1 : 1) != POINT_REGRESSION;
    }
    if (blurred)
        strlist_pushf(&verdict->notes, &verdict->arena,
                      "the medians of %zu regression%s are within the rule, since the machine's "
                      "speed changed between runs; pair by pair, the slowdown is over it",
                      blurred, text_plural(blurred));
}

static const char *describe_first(struct verdict *verdict, enum point_status status)
{
    const struct pairing *pairing = verdict->pairing;
    for (size_t i = 0; i < verdict->count; i++) {
        const struct point_id id = verdict->points[i].id;
        if (verdict->points[i].status != status)
            continue;
        struct buffer text = {0};
        buffer_printf(&text, " (such as %s", pairing_metric(pairing, id.metric)->name);
        for (size_t column = 0; column < pairing_columns(pairing); column++)
            if (*pairing_cell(pairing, id.row, column))
                buffer_printf(&text, " %s=%s", pairing_column_name(pairing, column),
                              pairing_cell(pairing, id.row, column));
        const char *whole = buffer_finish(&text, &verdict->arena);
        return arena_printf(&verdict->arena, "%.*s)", UTF8_CUT(whole, 700));
    }
    return "";
}

static bool have_all_vanished(const struct verdict *verdict)
{
    for (const struct point *point = verdict->points; point < verdict->points + verdict->count;
         point++)
        if (point->status == POINT_INVALID &&
            !(point->values[SIDE_CURRENT] == 0 && point->values[SIDE_BASELINE] > 0))
            return false;
    return true;
}

static int explain_no_verdict(struct verdict *verdict, const struct scope *scope, struct error *err)
{
    struct arena *arena = &verdict->arena;
    if (!scope->metric_count) {
        struct strlist names = {0};
        for (size_t metric = 0; metric < pairing_metrics(scope->pairing); metric++)
            strlist_push(&names, arena, pairing_metric(scope->pairing, metric)->name);
        return error_set(
            err, ERR_INPUT,
            arena_printf(arena, "the results have %s", strlist_join(&names, arena, ", ")),
            "name one of those, or leave out --run-types", "no result has the run type '%s'",
            strlist_join(&scope->rule->run_types, arena, "' or '"));
    }
    if (verdict->compared || verdict->counts[POINT_IGNORED])
        return error_set(err, ERR_INPUT, "'ignore' leaves out every point that both sides have",
                         "narrow the filter", "no point is left to judge");
    if (verdict->counts[POINT_INVALID] && have_all_vanished(verdict))
        return error_set(err, ERR_INPUT,
                         arena_printf(arena, "every time that they share fell to zero%s",
                                      describe_first(verdict, POINT_INVALID)),
                         "check that the current side still does the work, and that its times are "
                         "printed with enough digits",
                         "the two sides have no valid point in common");
    if (verdict->counts[POINT_INVALID])
        return error_set(err, ERR_INPUT,
                         arena_printf(arena,
                                      "the baseline failed or gave no usable number for all "
                                      "that they share%s",
                                      describe_first(verdict, POINT_INVALID)),
                         "pick a baseline at which the benchmark works; if hyperfine saw an exit "
                         "code that is expected, give --lenient",
                         "the two sides have no valid point in common");
    return error_set(
        err, ERR_INPUT,
        arena_printf(arena, "the baseline alone has %zu%s, and the current side alone %zu%s",
                     verdict->counts[POINT_MISSING], describe_first(verdict, POINT_MISSING),
                     verdict->counts[POINT_NEW], describe_first(verdict, POINT_NEW)),
        "check that both ran the same sweep; if something was renamed, join the names with "
        "'aliases' or --alias OLD=NEW",
        "the two sides have no point in common");
}

int verdict_judge(struct verdict *out, const struct pairing *pairing, const struct rule *rule,
                  struct procedure procedure, struct error *err)
{
    struct verdict verdict = {.pairing = pairing, .at_once = procedure.at_once};
    struct scope scope = scope_new(&verdict.arena, pairing, rule);
    struct judge judge;
    judge_init(&judge, &verdict.arena, pairing, procedure);
    if (procedure.max_runs && !procedure.earlier)
        count_unsteady(&judge, &scope);
    if (judge_all(&verdict, &judge, &scope) == 0) {
        const int rc = explain_no_verdict(&verdict, &scope, err);
        verdict_free(&verdict);
        return rc;
    }

    /* Before the points are sorted: in the order of the rows, the tables are read from end to end.
     */
    if (procedure.weighs_repeats)
        unpaired_weigh(&verdict, rule);
    verdict_conclude(&verdict, rule);
    note_unused(&verdict, &scope);
    if (procedure.max_runs)
        note_blurred(&verdict, rule);
    verdict.runs_wanted = judge.runs_wanted;
    verdict.unsteady = judge.unsteady;
    *out = verdict;
    return 0;
}

void verdict_conclude(struct verdict *verdict, const struct rule *rule)
{
    size_t *counts = memset(verdict->counts, 0, sizeof verdict->counts);
    verdict->unsure = 0;
    for (size_t i = 0; i < verdict->count; i++) {
        counts[verdict->points[i].status]++;
        verdict->unsure += verdict->points[i].unsure;
    }
    order_points(&verdict->points, verdict->count);
    verdict->fails = counts[POINT_REGRESSION] || counts[POINT_FAILED] ||
                     (rule->fail_on & FAIL_ON_NOISY && counts[POINT_NOISY]) ||
                     (rule->fail_on & FAIL_ON_UNDECIDED && verdict_undecided(verdict)) ||
                     (rule->fail_on & FAIL_ON_MISSING && counts[POINT_MISSING]);
}

size_t verdict_undecided(const struct verdict *verdict)
{
    return verdict->counts[POINT_NOISY] + verdict->counts[POINT_UNDECIDED] + verdict->unsure;
}

bool verdict_is_decided(const struct point *point)
{
    return point->status != POINT_NOISY && point->status != POINT_UNDECIDED && !point->unsure;
}

void verdict_free(struct verdict *verdict)
{
    free(verdict->points);
    arena_free(&verdict->arena);
    *verdict = (struct verdict){0};
}

struct numbers verdict_runs(struct arena *arena, const struct verdict *verdict,
                            const struct point *point, enum side side)
{
    struct sample *samples = heap_alloc(pairing_runs(verdict->pairing, side), sizeof *samples);
    const size_t count = pairing_samples(samples, verdict->pairing, point->id, side);
    struct numbers runs = {.items = arena_alloc(arena, count, sizeof *runs.items)};
    for (size_t i = 0; i < count; i++)
        if (samples[i].run >= point->first_run && samples[i].run < point->end_run &&
            samples[i].value.state == VALUE_NUMBER)
            runs.items[runs.count++] = samples[i].value.number;
    free(samples);
    return runs;
}

const char *verdict_status_name(enum point_status status)
{
    static const char *const names[POINT_STATUS_COUNT] = {
        [POINT_FAILED] = "failed",
        [POINT_REGRESSION] = "regression",
        [POINT_ACCEPTED] = "accepted",
        [POINT_PLACEMENT] = "placement",
        [POINT_OPEN] = "open",
        [POINT_NOISY] = "noisy",
        [POINT_UNDECIDED] = "undecided",
        [POINT_IGNORED] = "ignored",
        [POINT_UNCHANGED] = "unchanged",
        [POINT_IMPROVEMENT] = "improvement",
        [POINT_NEW] = "new",
        [POINT_MISSING] = "missing",
        [POINT_INVALID] = "invalid",
    };
    return names[status];
}

const char *verdict_status_field(enum point_status status)
{
    return verdict_status_name(status == POINT_UNDECIDED ? POINT_UNCHANGED : status);
}
