#include "measure/reuse.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "measure/observed/sides.h"
#include "stats/counts.h"
#include "stats/drift.h"
#include "stats/pairs.h"

/* Under the plain rule the order within a pair does not count. */
static bool is_pair(const struct run *baseline, const struct run *current, size_t index,
                    bool in_order)
{
    const bool swapped = pairs_first_side(index) == SIDE_BASELINE ? current->time < baseline->time
                                                                  : baseline->time < current->time;
    return text_equal(baseline->invocation, current->invocation) && !(in_order && swapped);
}

static bool were_paired(const struct record *record, bool in_order)
{
    for (size_t i = 0; i < record->full; i++)
        if (!is_pair(&record->runs[SIDE_BASELINE].items[i], &record->runs[SIDE_CURRENT].items[i], i,
                     in_order))
            return false;
    return true;
}

/* Moves a side's run `from` down to `to`. Those between keep their order. */
static void keep_run(struct run_list *runs, size_t from, size_t to)
{
    const struct run kept = runs->items[from];
    memmove(&runs->items[to + 1], &runs->items[to], (from - to) * sizeof kept);
    runs->items[to] = kept;
}

/* Whether the newest of `runs` began pair `kept`, and was interrupted before its partner. Runs from
 * before the kept pairs have been moved behind them, and began none. */
static bool ends_in_half_pair(const struct run_list *runs, size_t kept)
{
    if (kept && runs->items[runs->count - 1].time < runs->items[kept - 1].time)
        return false;
    size_t unpaired = 0;
    for (size_t i = kept; i < runs->count; i++)
        unpaired += text_equal(runs->items[i].invocation, runs->items[runs->count - 1].invocation);
    return unpaired == 1;
}

/* A focus is judged on runs of its few points, which cost less than full ones. */
bool reuse_needs_pairs(const struct comparison *comparison)
{
    const struct recipe *recipe = &comparison->experiment->job.recipe;
    return !comparison->foreign &&
           (recipe->at_once || (recipe->times_the_host && !comparison->settings->iterations &&
                                !comparison->options.focus));
}

static bool is_checkable_count(const struct comparison *comparison, const struct run *run)
{
    const struct recipe *recipe = &comparison->experiment->job.recipe;
    return recipe->exact && recipe->counts && *run->toolchain &&
           !text_equal(run->toolchain, RUN_UNTRACED);
}

bool reuse_is_timeless(const struct comparison *comparison, const struct run *run)
{
    return comparison->settings->max_age < 0 && is_checkable_count(comparison, run) &&
           run_is_since(run, comparison->options.refresh_since);
}

/* The key of an exact run covers the model and its compiler, or the instruction set and Valgrind's
 * version. Counts also follow the toolchain. */
static bool holds_here(const struct comparison *comparison, const struct run *run)
{
    const struct experiment *experiment = comparison->experiment;
    const struct recipe *recipe = &experiment->job.recipe;
    return store_is_from_here(&experiment->workspace->store, run) ||
           (recipe->exact && (!recipe->counts || is_checkable_count(comparison, run)));
}

static bool refuse_machine(struct comparison *comparison)
{
    strlist_add(&comparison->notes, &comparison->arena,
                "cached runs are not used: another machine of this name may have made them");
    return false;
}

bool reuse_can_use(struct comparison *comparison, const struct run *run)
{
    return holds_here(comparison, run) ? sides_can_reuse(comparison, run)
                                       : refuse_machine(comparison);
}

/* Releases up to 0.2.0 named no machine, and a CI job may have got their runs from any. */
bool reuse_can_extend(struct comparison *comparison, const struct run *run)
{
    return *run->machine || comparison->experiment->job.recipe.exact || !host_is_ci_job()
               ? reuse_can_use(comparison, run)
               : refuse_machine(comparison);
}

bool reuse_has_enough(const struct comparison *comparison)
{
    const struct record *record = &comparison->record;
    return record->runs[SIDE_BASELINE].count == record->full &&
           record->runs[SIDE_CURRENT].count == record->full &&
           (!reuse_needs_pairs(comparison) || were_paired(record, true));
}

static bool can_borrow(void *context, const struct run *run)
{
    struct comparison *comparison = context;
    const double since =
        fmax(clock_wall() - comparison->experiment->max_age, comparison->options.refresh_since);
    return holds_here(comparison, run) &&
           (reuse_is_timeless(comparison, run) || run_is_since(run, since)) &&
           sides_can_reuse(comparison, run);
}

void reuse_note_source(struct comparison *comparison, enum side side, const struct run *run)
{
    const struct experiment *experiment = comparison->experiment;
    const bool counts = experiment->job.recipe.counts;
    if (!store_is_from_here(&experiment->workspace->store, run))
        strlist_pushf(&comparison->notes, &comparison->arena,
                      "the %s of %.12s are from '%s', which has the same %s",
                      counts ? "counts" : "runs", comparison->sides[side].commit.id, run->host.name,
                      counts ? "toolchain and instruction set" : "model and compiler");
}

int reuse_borrow(struct comparison *comparison, enum side side, struct error *err)
{
    const struct experiment *experiment = comparison->experiment;
    struct run_list *runs = &comparison->record.runs[side];
    if (runs->count == comparison->record.full)
        return 0;
    const struct run_key key = comparison_run_key(comparison, side);
    struct run_list found = {0};
    const int rc =
        store_find_foreign_runs(&found, &comparison->arena, &experiment->workspace->store, &key,
                                comparison->record.full, can_borrow, comparison, err);
    if (!found.count)
        return rc;
    run_list_clear(runs);
    *runs = found;
    reuse_note_source(comparison, side, &found.items[0]);
    return rc;
}

void reuse_keep_usable(struct comparison *comparison)
{
    if (!reuse_needs_pairs(comparison))
        return;
    struct run_list *runs = comparison->record.runs;
    size_t kept = 0;
    for (size_t i = 0, next = 0; i < runs[SIDE_BASELINE].count; i++) {
        size_t j = next;
        const struct run *baseline = &runs[SIDE_BASELINE].items[i];
        while (j < runs[SIDE_CURRENT].count &&
               !text_equal(baseline->invocation, runs[SIDE_CURRENT].items[j].invocation))
            j++;
        if (j == runs[SIDE_CURRENT].count)
            continue;
        if (!is_pair(baseline, &runs[SIDE_CURRENT].items[j], kept, true))
            break;
        keep_run(&runs[SIDE_BASELINE], i, kept);
        keep_run(&runs[SIDE_CURRENT], j, kept++);
        next = j + 1;
    }
    /* One pair with a pause in it cannot pass a point against two others, so it is completed. */
    const enum side first = pairs_first_side(kept);
    const bool resumes = !comparison->experiment->job.recipe.at_once &&
                         comparison->record.full > 2 && ends_in_half_pair(&runs[first], kept);
    if (resumes) {
        keep_run(&runs[first], runs[first].count - 1, kept);
        comparison->invocation = runs[first].items[kept].invocation;
    }
    for (enum side side = 0; side < SIDE_COUNT; side++)
        while (runs[side].count > kept + (resumes && side == first))
            table_free(runs[side].items[--runs[side].count].table);
}

/* Such a record's confirming runs began with the side that an odd or even count of full runs gave.
 */
static void add_version1(struct procedure *procedure, const struct comparison *comparison)
{
    const struct record *record = &comparison->record;
    const struct recipe *recipe = &comparison->experiment->job.recipe;
    const struct run_list *first = &record->runs[record->full % SIDE_COUNT];
    procedure->version1 = true;
    procedure->delayed = comparison->stale || (!recipe->exact && first->count > record->full &&
                                               !text_equal(first->items[0].invocation,
                                                           first->items[record->full].invocation));
    procedure->passes_are_unsure =
        comparison->stale && recipe->times_the_host && !procedure->is_hint;
}

struct procedure comparison_procedure(struct comparison *comparison)
{
    const struct record *record = &comparison->record;
    const struct settings *settings = comparison->settings;
    const struct recipe *recipe = &comparison->experiment->job.recipe;
    const enum trust trust = comparison->options.trust;
    const bool in_order = recipe->times_the_host && !settings->iterations && !record->version1;
    comparison->stale = !recipe->exact && !were_paired(record, in_order);
    struct procedure procedure = {.paired = true,
                                  .exact = recipe->exact,
                                  .counts = recipe->counts,
                                  .at_once = recipe->at_once && !comparison->foreign};
    if (settings->iterations || comparison->foreign)
        return procedure;

    procedure.max_runs = settings->max_iterations;
    procedure.is_over = record->finished;
    procedure.stale = comparison->stale;
    procedure.is_hint = trust == TRUST_ALL;
    procedure.doubts_gains = trust == TRUST_NO_CHANGE;
    procedure.doubts_all = trust == TRUST_NONE || (in_order && !procedure.is_hint);
    if (record->version1)
        add_version1(&procedure, comparison);
    return procedure;
}

/* A comparison of one run a side cannot see that counts vary, but the store may hold more. */
static bool stored_counts_repeat(const struct comparison *comparison)
{
    enum { MOST_RUNS = 3 };
    SCOPED(arena) arena = {0};
    bool repeat = true;
    for (enum side side = 0; comparison->record.full < MOST_RUNS && side < SIDE_COUNT; side++) {
        const struct run_key key = comparison_run_key(comparison, side);
        struct run_list runs = {0};
        store_load_runs(&runs, &arena, &comparison->experiment->workspace->store, &key, MOST_RUNS,
                        0, ERROR_IGNORED);
        for (size_t i = 1; i < runs.count; i++)
            repeat = repeat && (!text_equal(runs.items[i].toolchain, runs.items[i - 1].toolchain) ||
                                counts_repeat_in(runs.items[i - 1].table, runs.items[i].table));
        run_list_clear(&runs);
    }
    return repeat;
}

/* Why the cached runs must be made again, or NULL. */
static const char *doubt(const struct comparison *comparison, struct procedure procedure)
{
    const bool reuses_counts = procedure.exact && procedure.counts && !comparison->foreign &&
                               !were_paired(&comparison->record, false);
    if (reuses_counts && counts_have_reported(&comparison->verdict))
        return "a reported figure is no count, so it may follow the machine's speed";
    if (reuses_counts && (comparison->verdict.unsteady || !counts_repeat(&comparison->verdict) ||
                          !stored_counts_repeat(comparison)))
        return "the counts do not repeat, so they may follow the machine's load";
    if (procedure.stale && !procedure.doubts_all &&
        drift_may_hide_regression(&comparison->verdict, &comparison->settings->rule))
        return "most points were better than in the cached runs, and a faster machine could have "
               "hidden a regression in the others";
    return NULL;
}

/* A verdict that was recorded, or is being confirmed, stays as it is. */
bool reuse_drop_doubted(struct comparison *comparison, struct procedure procedure)
{
    struct record *record = &comparison->record;
    struct run_list *runs = record->runs;
    if (procedure.is_hint || record->finished ||
        runs[SIDE_BASELINE].count + runs[SIDE_CURRENT].count > SIDE_COUNT * record->full)
        return false;
    const char *why = doubt(comparison, procedure);
    if (!why)
        return false;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        run_list_clear(&runs[side]);
    comparison->wanted = NULL;
    comparison->reused = 0;
    strlist_pushf(&comparison->notes, &comparison->arena, "both sides were measured afresh: %s",
                  why);
    return true;
}
