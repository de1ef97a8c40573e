#include "jobs/history/report/wording.h"

#include <math.h>

#include "base/text.h"
#include "report/comparison/certainty.h"
#include "report/comparison/wording.h"
#include "report/draw/outline.h"

const struct history_kind history_kinds[CHANGE_KIND_COUNT] = {
    [CHANGE_FAILED] = {TONE_BAD, "new failure", "Newly failing", "Newly failing"},
    [CHANGE_REGRESSION] = {TONE_BAD, "regression", "Regressions",
                           "Creep (over the threshold only in sum)"},
    [CHANGE_SUSPECTED] = {TONE_DOUBT, "suspected regression",
                          "Suspected (worse, but not confirmed)",
                          "Suspected creep (not confirmed)"},
    [CHANGE_UNDECIDED] = {TONE_DOUBT, NULL, "Undecided (a regression is not ruled out)",
                          "Undecided creep (a regression is not ruled out)"},
    [CHANGE_ACCEPTED] = {TONE_PLAIN, "accepted slowdown", "Accepted (intended slowdowns)",
                         "Accepted creep"},
    [CHANGE_IMPROVEMENT] = {TONE_GOOD, "improvement", "Improvements", "Gradual improvements"},
    [CHANGE_SUSPECTED_BETTER] = {TONE_DOUBT, NULL, "Suspected improvements (not confirmed)",
                                 "Suspected gradual improvements (not confirmed)"},
    [CHANGE_VANISHED] = {TONE_DOUBT, NULL, "Vanished", "Vanished"},
    [CHANGE_APPEARED] = {TONE_PLAIN, NULL, "Appeared", "Appeared"},
};

const char *history_verdict(const struct history *histories, size_t count)
{
    bool fails = false;
    for (size_t i = 0; i < count; i++) {
        if (histories[i].no_verdict)
            return "error";
        fails = fails || histories[i].fails;
    }
    return fails ? "regression" : "pass";
}

static bool has_regression(const struct history *history)
{
    for (size_t i = 0; i < history->change_count; i++)
        if (history->changes[i].kind <= CHANGE_REGRESSION)
            return true;
    return false;
}

const char *history_banner(enum tone *tone, const struct history *histories, size_t count)
{
    const char *verdict = history_verdict(histories, count);
    const bool passes = text_equal(verdict, "pass");
    if (text_equal(verdict, "error")) {
        *tone = TONE_DOUBT;
        return "NO VERDICT";
    }
    bool is_unsure = false;
    bool is_incomplete = false;
    bool regressed = false;
    for (size_t i = 0; i < count; i++) {
        is_unsure = is_unsure || histories[i].undecided;
        is_incomplete = is_incomplete || history_is_incomplete(&histories[i]);
        regressed = regressed || has_regression(&histories[i]);
    }
    *tone = !passes ? TONE_BAD : is_unsure || is_incomplete ? TONE_DOUBT : TONE_GOOD;
    if ((is_unsure || is_incomplete) && !regressed)
        return is_unsure ? "UNDECIDED" : "INCOMPLETE";
    return passes ? "PASS" : "REGRESSION";
}

const char *history_title(struct arena *arena, const struct history *history)
{
    return history->experiment
               ? wording_title(arena, &(struct comparison){.experiment = history->experiment})
               : history->label;
}

static const char *counted(struct arena *arena, size_t count, const char *noun)
{
    return arena_printf(arena, "%zu %s%s", count, noun, text_plural(count));
}

/* A range's first commit is only its baseline. */
static const char *extent(struct arena *arena, const struct history *history)
{
    return history->experiment ? counted(arena, history->entry_count - 1, "commit")
                               : counted(arena, history->entry_count, "night");
}

static const char *unjudged_start(struct arena *arena, const struct history *history)
{
    size_t first = 0;
    while (first < history->entry_count && history->entries[first].gap)
        first++;
    return history->experiment && first && first < history->entry_count
               ? arena_printf(arena, "; %.12s had no baseline and was not judged",
                              history->entries[first].commit.id)
               : "";
}

/* What is not ruled out, and what would settle it. */
static const char *doubt(struct arena *arena, const struct history *history)
{
    double most = 0;
    for (size_t i = 0; i < history->change_count; i++) {
        const struct change *change = &history->changes[i];
        for (size_t j = 0; history_kind_is_undecided(change->kind) && j < change->count; j++)
            most = fmax(most, change->moves[j].has_interval ? change->moves[j].high : INFINITY);
    }
    const bool has_bound = isfinite(most) && most > rule_threshold(&history->settings->rule);
    return arena_printf(arena, "; a slowdown%s is not ruled out; %s",
                        has_bound ? arena_printf(arena, " of up to %.1f%%", 100 * most) : "",
                        history->experiment
                            ? "more runs may settle it (--max-iterations, --max-time, --refresh)"
                            : "more nights may settle it");
}

const char *history_headline(struct arena *arena, const struct history *history)
{
    if (history->no_verdict)
        return history->no_verdict;
    if (history->last_verdict)
        return arena_printf(arena, "no new commits; the last night's verdict was '%s'",
                            history->last_verdict);
    if (history->entry_count == 1)
        return "no new commits";
    size_t counts[CHANGE_KIND_COUNT] = {0};
    const size_t gaps = history_gaps(history);
    for (size_t i = 0; i < history->change_count; i++)
        counts[history->changes[i].kind]++;

    struct strlist parts = {0};
    const bool regressed = has_regression(history);
    const char *undecided =
        arena_printf(arena, "%s undecided", counted(arena, history->undecided, "point"));
    const char *none = history_is_incomplete(history) ? "no stored regression" : "no regression";
    if (!regressed)
        strlist_push(&parts, arena, history->undecided ? undecided : none);
    for (enum change_kind kind = 0; kind < CHANGE_KIND_COUNT; kind++)
        if (counts[kind] && history_kinds[kind].noun)
            strlist_push(&parts, arena, counted(arena, counts[kind], history_kinds[kind].noun));
    if (regressed && history->undecided)
        strlist_push(&parts, arena, undecided);
    if (counts[CHANGE_VANISHED] && history->settings->rule.fail_on & FAIL_ON_MISSING)
        strlist_push(&parts, arena, "vanished points (--fail-on missing)");
    if (gaps)
        strlist_push(&parts, arena, counted(arena, gaps, "gap"));
    const char *remark = "";
    const struct history_entry *newest = &history->entries[history->entry_count - 1];
    if (newest->gap && !newest->starts_line)
        remark = "; the newest has no result";
    else if (history->experiment && history->distinct == 1)
        remark = "; the inputs never changed, so nothing was run";
    return arena_printf(arena, "%s in %s%s%s%s", strlist_join(&parts, arena, ", "),
                        extent(arena, history),
                        history->undecided && !regressed ? doubt(arena, history) : "",
                        unjudged_start(arena, history), remark);
}

const char *history_short_id(struct arena *arena, const struct history *history, const char *id)
{
    return history->experiment ? arena_printf(arena, "%.12s", id) : id;
}

const char *history_move_text(struct arena *arena, const struct history *history,
                              enum change_kind kind, const struct move *move)
{
    if (kind == CHANGE_FAILED)
        return "failed";
    if (kind == CHANGE_APPEARED || kind == CHANGE_VANISHED)
        return kind == CHANGE_APPEARED ? "new" : "gone";
    return wording_change(arena, move->before, move->after,
                          history->metrics[history->series[move->series].metric].unit);
}

struct interval history_move_percents(const struct history *history, const struct move *move)
{
    return move->has_interval
               ? certainty_signed(&history->metrics[history->series[move->series].metric],
                                  move->low, move->high)
               : (struct interval){NAN, NAN};
}

struct grid history_facts(struct arena *arena, const struct history *history, bool planned)
{
    struct grid grid = outline_facts(arena);
    const struct experiment *experiment = history->experiment;
    const char *first = history_short_id(arena, history, history->entries[0].commit.id);
    const char *last =
        history_short_id(arena, history, history->entries[history->entry_count - 1].commit.id);
    wording_add_fact(&grid, experiment ? "range" : "nights",
                     experiment ? arena_printf(arena, "%s..%s: %s, %s", first, last,
                                               extent(arena, history),
                                               counted(arena, history->distinct, "distinct input"))
                                : arena_printf(arena, "%s to %s", first, last));
    if (history->last_report)
        wording_add_fact(&grid, "last night", history->last_report);
    if (history->distinct < 2)
        return grid;
    wording_add_fact(&grid, "rule", wording_rule(arena, &history->settings->rule));
    if (planned) {
        wording_add_fact(
            &grid, "runs",
            arena_printf(arena, "%zu to measure, and more to settle a step", history->planned));
        return grid;
    }
    if (history->same_code)
        wording_add_fact(
            &grid, "same code",
            arena_printf(arena, "%s, not timed", counted(arena, history->same_code, "commit")));
    wording_add_fact(&grid, "points", arena_printf(arena, "%zu", history->series_count));
    if (experiment)
        wording_add_fact(
            &grid, "runs",
            arena_printf(arena, "%zu measured, %zu reused", history->measured, history->reused));
    if (history->has_model_files)
        wording_add_model(&grid);
    else
        wording_add_machine(&grid, experiment, strlist_join(&history->hosts, arena, ", "));
    return grid;
}
