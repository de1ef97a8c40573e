#include "report/comparison/wording.h"

#include <math.h>
#include <string.h>

#include "base/text.h"
#include "report/comparison/certainty.h"
#include "report/draw/outline.h"
#include "results/tensix/chips.h"
#include "results/unit.h"

const char *wording_verdict(const struct comparison *comparison)
{
    if (comparison->foreign)
        return "error";
    return comparison->verdict.fails ? "regression" : "pass";
}

const char *wording_banner(enum tone *tone, const struct comparison *comparison)
{
    if (comparison->foreign) {
        *tone = TONE_DOUBT;
        return "NOT VALID";
    }
    const bool is_unsure = verdict_undecided(&comparison->verdict) > 0;
    *tone = comparison->verdict.fails ? TONE_BAD : is_unsure ? TONE_DOUBT : TONE_GOOD;
    const size_t *counts = comparison->verdict.counts;
    if (is_unsure && !counts[POINT_REGRESSION] && !counts[POINT_FAILED])
        return "UNDECIDED";
    return comparison->verdict.fails ? "REGRESSION" : "PASS";
}

static const char *test_on_arch(struct arena *arena, const char *test, const char *arch)
{
    return text_equal(arch, CHIP_NONE) ? test : arena_printf(arena, "%s on %s", test, arch);
}

const char *wording_title(struct arena *arena, const struct comparison *comparison)
{
    const struct settings *test =
        comparison->experiment ? comparison->experiment->job.test : comparison->settings;
    if (comparison->shards)
        return arena_printf(arena, "%s (%s%zu shard%s)",
                            test_on_arch(arena, test->name, test->arch),
                            wording_in_model_cycles(comparison) ? "model, " : "",
                            comparison->shards, text_plural(comparison->shards));
    if (!comparison->experiment)
        return NULL;
    const struct job *job = &comparison->experiment->job;
    struct strlist remarks = {0};
    if (job->driver->simulated)
        strlist_push(&remarks, arena, "model");
    if (job->recipe.counts || job->recipe.at_once)
        strlist_push(&remarks, arena, job->recipe.meter);
    if (test->speed_of_light)
        strlist_push(&remarks, arena, "speed of light");
    if (test->filter)
        strlist_pushf(&remarks, arena, "-k %s", test->filter);
    const struct split *split = &comparison->experiment->split;
    if (split->count)
        strlist_pushf(&remarks, arena, "shard %u of %u", split->group, split->count);
    const char *title = test_on_arch(arena, test->name, job->recipe.arch);
    return remarks.count
               ? arena_printf(arena, "%s (%s)", title, strlist_join(&remarks, arena, ", "))
               : title;
}

const char *wording_headline(struct arena *arena, const struct comparison *comparison)
{
    if (comparison->same_code)
        return "same code: the run reads the same at both commits, so nothing was timed";
    if (comparison->identical)
        return "the inputs are identical at both commits, so nothing was run";
    const struct verdict *verdict = &comparison->verdict;
    const size_t *counts = verdict->counts;
    const unsigned fail_on = comparison->settings->rule.fail_on;
    struct strlist parts = {0};
    if (comparison->foreign)
        strlist_push(&parts, arena, "the runs are from another host");
    if (counts[POINT_FAILED])
        strlist_pushf(&parts, arena, "%zu point%s newly failed", counts[POINT_FAILED],
                      text_plural(counts[POINT_FAILED]));
    if (counts[POINT_REGRESSION])
        strlist_pushf(&parts, arena, "%zu of %zu point%s regressed", counts[POINT_REGRESSION],
                      verdict->compared, text_plural(verdict->compared));
    const size_t unsure = certainty_unsure_regressions(verdict);
    if (unsure)
        strlist_pushf(&parts, arena, "undecided: the repeats cannot tell %s from noise",
                      unsure == counts[POINT_REGRESSION]
                          ? "that"
                          : arena_printf(arena, "%zu of them", unsure));
    if (fail_on & FAIL_ON_NOISY && counts[POINT_NOISY])
        strlist_pushf(&parts, arena, "%zu noisy (--fail-on noisy)", counts[POINT_NOISY]);
    if (fail_on & FAIL_ON_MISSING && counts[POINT_MISSING])
        strlist_pushf(&parts, arena, "%zu missing (--fail-on missing)", counts[POINT_MISSING]);
    if (counts[POINT_ACCEPTED])
        strlist_pushf(&parts, arena, "%zu of %zu accepted as slower", counts[POINT_ACCEPTED],
                      verdict->compared);
    if (counts[POINT_PLACEMENT])
        strlist_pushf(&parts, arena, "%zu of %zu slower only by code placement",
                      counts[POINT_PLACEMENT], verdict->compared);
    const size_t undecided = verdict_undecided(verdict) - unsure;
    if (undecided && (counts[POINT_REGRESSION] || counts[POINT_FAILED]))
        strlist_pushf(&parts, arena, "%zu %sundecided", undecided, unsure ? "more " : "");
    else if (undecided)
        strlist_push(&parts, arena, certainty_doubt(arena, comparison));
    else if (!verdict->fails && !counts[POINT_ACCEPTED] && !counts[POINT_PLACEMENT])
        strlist_pushf(&parts, arena, "no regression in %zu point%s", verdict->compared,
                      text_plural(verdict->compared));
    return strlist_join(&parts, arena, "; ");
}

const char *wording_counts(struct arena *arena, const struct verdict *verdict)
{
    struct strlist parts = {0};
    strlist_pushf(&parts, arena, "%zu compared", verdict->compared);
    for (enum point_status status = 0; status < POINT_STATUS_COUNT; status++) {
        const size_t count = verdict->counts[status];
        const bool noun = status == POINT_REGRESSION || status == POINT_IMPROVEMENT;
        if (noun || (count && status != POINT_UNCHANGED))
            strlist_pushf(&parts, arena, "%zu %s%s%s", count,
                          status == POINT_UNDECIDED && verdict->counts[POINT_NOISY] ? "more " : "",
                          verdict_status_name(status), noun ? text_plural(count) : "");
    }
    return strlist_join(&parts, arena, ", ");
}

const char *wording_side(struct arena *arena, const struct comparison *comparison, enum side side)
{
    const struct subject *subject = &comparison->sides[side];
    const struct commit *commit = &subject->commit;
    const size_t files = comparison->record.runs[side].count;
    if (!commit->id && files == 1)
        return subject->simulated ? arena_printf(arena, "%s (model)", subject->label)
                                  : subject->label;
    if (!commit->id)
        return arena_printf(arena, "%s (%s%zu files)", subject->label,
                            subject->simulated ? "model, " : "", files);
    if (text_starts_with(commit->id, subject->label))
        return arena_printf(arena, "%.12s %s", commit->id, commit->subject);
    return arena_printf(arena, "%.12s %s (%s)", commit->id, commit->subject, subject->label);
}

const char *wording_percent(struct arena *arena, double fraction)
{
    return arena_printf(arena, "%.10g%%", fraction * 100);
}

const char *wording_number(struct arena *arena, double number)
{
    if (isnan(number))
        return "";
    if (fabs(number) < 1000 || fabs(number) >= 1e15)
        return arena_printf(arena, "%.4g", number);
    /* The median of an even number of whole counts may end in a half. */
    return arena_printf(arena, fmod(fabs(number), 1) == 0.5 ? "%.1f" : "%.0f", number);
}

const char *wording_amount(struct arena *arena, double amount, const char *base_unit)
{
    double scale = 1;
    const char *unit = unit_for_display(&scale, base_unit, amount);
    return arena_printf(arena, "%s%s%s", wording_number(arena, amount / scale), *unit ? " " : "",
                        unit);
}

const char *wording_change(struct arena *arena, double baseline, double current,
                           const char *base_unit)
{
    const double change = current - baseline;
    if (isnan(change))
        return "";
    if (baseline == 0)
        return arena_printf(arena, "%s%s", change >= 0 ? "+" : "",
                            wording_amount(arena, change, base_unit));
    return arena_printf(arena, "%+.2f%%", 100 * change / fabs(baseline));
}

const char *wording_point_change(struct arena *arena, const struct pairing *pairing,
                                 const struct point *point)
{
    return wording_change(arena, point->values[SIDE_BASELINE], point->values[SIDE_CURRENT],
                          pairing_metric(pairing, point->id.metric)->unit);
}

static void add_thresholds(struct strlist *parts, struct arena *arena,
                           const struct named_numbers *thresholds)
{
    for (size_t i = 0; i < thresholds->count; i++)
        strlist_pushf(parts, arena, "%s for %s",
                      wording_percent(arena, thresholds->items[i].number),
                      thresholds->items[i].name);
}

/* The threshold that holds unless there is an exception, and those of the chips that are one. */
static const char *usual_threshold(struct strlist *exceptions, struct arena *arena,
                                   const struct rule *rule)
{
    const char *percent = wording_percent(arena, rule_threshold(rule));
    const char *chip = chips_name(chips_of_label(rule->arch));
    if (!rule->arch_thresholds.count)
        return percent;
    if (chip)
        return arena_printf(arena, "%s on %s", percent, chip);
    if (rule_lacks_chip(rule))
        return arena_printf(arena, "%s on an unknown chip", percent);
    add_thresholds(exceptions, arena, &rule->arch_thresholds);
    return arena_printf(arena, "%s%s", wording_percent(arena, rule->threshold),
                        text_equal(rule->arch, CHIP_NONE) ? " without a chip" : "");
}

const char *wording_rule(struct arena *arena, const struct rule *rule)
{
    struct buffer text = {0};
    struct strlist exceptions = {0};
    buffer_printf(&text, "a median worse by more than %s",
                  usual_threshold(&exceptions, arena, rule));
    add_thresholds(&exceptions, arena, &rule->module_thresholds);
    add_thresholds(&exceptions, arena, &rule->metric_thresholds);
    if (exceptions.count)
        buffer_printf(&text, " (%s)", strlist_join(&exceptions, arena, ", "));

    struct strlist floors = {0};
    for (size_t i = 0; i < rule->floors.count; i++) {
        const struct named_number *floor = &rule->floors.items[i];
        const char *amount = wording_amount(arena, floor->number, floor->name);
        if (floor->metric)
            strlist_pushf(&floors, arena, "%s for %s", amount, floor->metric);
        else if (floor->number > 0)
            strlist_push(&floors, arena, amount);
    }
    if (floors.count)
        buffer_printf(&text, " and by more than %s", strlist_join(&floors, arena, " or "));
    if (rule->run_types.count)
        buffer_printf(&text, "; only %s", strlist_join(&rule->run_types, arena, ", "));
    if (rule->ignore.count)
        buffer_printf(&text, "; ignoring %s", strlist_join(&rule->ignore, arena, " and "));
    if (rule->fail_on & FAIL_ON_NOISY)
        buffer_puts(&text, "; noisy points fail");
    if (rule->fail_on & FAIL_ON_UNDECIDED)
        buffer_puts(&text, "; undecided points fail");
    if (rule->fail_on & FAIL_ON_MISSING)
        buffer_puts(&text, "; missing points fail");
    return buffer_finish(&text, arena);
}

static const char *planned_runs(struct arena *arena, const struct comparison *comparison)
{
    const struct settings *settings = comparison->settings;
    const struct record *record = &comparison->record;
    if (record->finished)
        return arena_printf(arena, "0 to measure: this comparison's %zu runs are cached",
                            comparison->reused);
    const bool confirms = !settings->iterations && settings->max_iterations > record->full;
    return arena_printf(
        arena, "%zu a side%s; %zu cached, %zu to measure", record->full,
        confirms
            ? arena_printf(arena, ", and up to %u to decide a point%s", settings->max_iterations,
                           settings_has_spare_runs(settings) ? " if time allows" : "")
            : "",
        comparison->reused, comparison->planned);
}

static const char *finished_runs(struct arena *arena, const struct comparison *comparison)
{
    const struct record *record = &comparison->record;
    const size_t confirming = record->runs[SIDE_CURRENT].count - record->full;
    struct buffer text = {0};
    buffer_printf(&text, "%zu a side", record->full);
    if (comparison->stale)
        buffer_puts(&text, ", not interleaved");
    if (confirming)
        buffer_printf(&text, ", then %zu %s to decide", confirming,
                      comparison->stale ? "fresh interleaved" : "more");
    buffer_printf(&text, "; %zu measured, %zu reused", comparison->measured, comparison->reused);
    if (!comparison->measured && !comparison->experiment->job.recipe.exact)
        buffer_puts(&text, " (--refresh measures again)");
    return buffer_finish(&text, arena);
}

void wording_add_fact(struct grid *grid, const char *name, const char *text)
{
    grid_add_row(grid, TONE_FAINT);
    grid_add_cell(grid, name);
    grid_add_cell(grid, text);
}

bool wording_is_simulated(const struct experiment *experiment)
{
    return experiment && experiment->job.driver->simulated;
}

bool wording_in_model_cycles(const struct comparison *comparison)
{
    return wording_is_simulated(comparison->experiment) ||
           (comparison->sides[SIDE_BASELINE].simulated &&
            comparison->sides[SIDE_CURRENT].simulated);
}

void wording_add_model(struct grid *grid)
{
    wording_add_fact(grid, "device", "sweepdiff's timing model; these are not a card's cycles");
}

void wording_add_source(struct grid *grid, const struct comparison *comparison)
{
    if (wording_in_model_cycles(comparison))
        wording_add_model(grid);
    else
        wording_add_machine(
            grid, comparison->experiment,
            comparison->shards ? strlist_join(&comparison->shard_hosts, grid->arena, ", ") : NULL);
}

void wording_add_machine(struct grid *grid, const struct experiment *experiment, const char *hosts)
{
    if (wording_is_simulated(experiment)) {
        wording_add_model(grid);
        return;
    }
    if (!hosts && experiment) {
        const struct host *host = &experiment->workspace->store.host;
        hosts = arena_printf(grid->arena, "%s (%s)", host->name, host->hardware);
    }
    if (hosts && *hosts)
        wording_add_fact(grid, "host", hosts);
}

struct grid wording_facts(struct arena *arena, const struct comparison *comparison, bool planned)
{
    struct grid grid = outline_facts(arena);
    wording_add_fact(&grid, "baseline", wording_side(arena, comparison, SIDE_BASELINE));
    if (planned && comparison->sides[SIDE_BASELINE].remark)
        wording_add_fact(&grid, "", comparison->sides[SIDE_BASELINE].remark);
    wording_add_fact(&grid, "current", wording_side(arena, comparison, SIDE_CURRENT));
    if (comparison->identical) {
        if (planned)
            wording_add_fact(&grid, "runs",
                             comparison->same_code
                                 ? "0 to measure: both commits run the same code"
                                 : "0 to measure: the inputs are identical at both commits");
        return grid;
    }
    wording_add_fact(&grid, "rule", wording_rule(arena, &comparison->settings->rule));
    if (comparison->experiment)
        wording_add_fact(&grid, "runs",
                         (planned ? planned_runs : finished_runs)(arena, comparison));
    if (!planned)
        wording_add_fact(&grid, "points", wording_counts(arena, &comparison->verdict));
    const char *sensitivity = planned ? NULL : certainty_sensitivity(arena, &comparison->verdict);
    const bool counts = comparison->experiment && comparison->experiment->job.recipe.counts;
    if (counts && text_equal(sensitivity, "any slowdown"))
        sensitivity = "any change of the counts";
    else if (wording_in_model_cycles(comparison) && text_equal(sensitivity, "any slowdown"))
        sensitivity = "any slowdown that the model has a cost for";
    if (sensitivity)
        wording_add_fact(&grid, "can see", sensitivity);
    return grid;
}
