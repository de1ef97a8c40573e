#include "jobs/history/range.h"

#include <string.h>

#include "jobs/history/creep.h"
#include "jobs/history/fold.h"
#include "measure/causes.h"
#include "measure/records.h"
#include "measure/reuse.h"

static bool is_commits_fault(int rc)
{
    return rc == ERR_BUILD || rc == ERR_RUN;
}

static struct digest inputs_at_fault(const struct comparison *pair)
{
    return pair->record.inputs[pair->failed[SIDE_BASELINE] ? SIDE_BASELINE : SIDE_CURRENT];
}

int range_plan(struct comparison *out, struct range *range, const struct commit *from, size_t at,
               struct error *err)
{
    const struct commit *to = &range->history->entries[at].commit;
    const struct subject sides[SIDE_COUNT] = {{.label = from->id, .commit = *from},
                                              {.label = to->id, .commit = *to}};
    /* On a cluster, this host's runs are of no use. */
    const struct comparison_options options = {.refresh = range->executor->remote,
                                               .refresh_since = range->refresh_since,
                                               .trust = TRUST_NO_CHANGE};
    const int rc = comparison_plan(out, range->experiment, sides, options, err);
    /* These speak of "the baseline", which means nothing in a history. */
    out->notes = (struct strlist){0};
    return rc < 0 ? rc : range->executor->add(range->executor, out, err);
}

static size_t level_before(const struct range *range, size_t level)
{
    while (level-- > 0)
        if (!range->levels[level].broken)
            return level;
    return NO_LEVEL;
}

static size_t baseline_of(const struct range *range, size_t level)
{
    if (range->history->is_cached)
        return range->levels[level].baseline;
    return range->levels[level].broken ? NO_LEVEL : level_before(range, level);
}

/* The baseline is a level's last commit, so that only the step's own trailers count. */
static const struct commit *last_commit(const struct range *range, size_t level)
{
    return &range->history->entries[range->levels[level].last].commit;
}

static int plan_levels(struct comparison *out, struct range *range, size_t from, size_t to,
                       struct error *err)
{
    return range_plan(out, range, last_commit(range, from), range->levels[to].first, err);
}

int range_count_planned(struct range *range, struct error *err)
{
    struct key_set seen = {0};
    int rc = 0;
    for (size_t to = 1; rc == 0 && to < range->level_count; to++) {
        struct comparison pair;
        rc = plan_levels(&pair, range, to - 1, to, err);
        for (enum side side = 0; rc == 0 && !pair.identical && side < SIDE_COUNT; side++) {
            const size_t known = seen.count;
            const size_t have = pair.record.runs[side].count;
            const bool is_new = key_set_add(&seen, pair.record.inputs[side]) == known;
            if ((is_new || reuse_needs_pairs(&pair)) && have < pair.record.full)
                range->history->planned += pair.record.full - have;
        }
        comparison_free(&pair);
    }
    key_set_free(&seen);
    return rc;
}

/* Adds the pairs to the cluster's work; or with `review`, marks the levels that failed in them. */
static int offer_pairs(struct range *range, bool review, struct error *err)
{
    int rc = 0;
    for (size_t to = 0; rc == 0 && to < range->level_count; to++) {
        struct level *level = &range->levels[to];
        if (!review)
            level->offered = baseline_of(range, to);
        if (level->offered == NO_LEVEL)
            continue;
        struct comparison pair;
        rc = plan_levels(&pair, range, level->offered, to, err);
        if (rc == 0 && review &&
            is_commits_fault(range->executor->failure(range->executor, &pair, err)))
            range_mark_broken(range, inputs_at_fault(&pair), err);
        comparison_free(&pair);
    }
    return rc;
}

int range_submit(struct range *ranges, size_t count, struct error *err)
{
    struct executor *executor = ranges[0].executor;
    int rc = 0;
    for (bool ran = true; rc == 0 && ran;) {
        for (size_t i = 0; rc == 0 && i < count; i++)
            rc = offer_pairs(&ranges[i], false, err);
        if (rc == 0)
            rc = executor->run(executor, err);
        ran = rc > 0;
        rc = ran ? 0 : rc;
        for (size_t i = 0; rc == 0 && ran && i < count; i++)
            rc = offer_pairs(&ranges[i], true, err);
    }
    return rc;
}

static int finish_pair(struct comparison *pair, struct range *range, struct error *err)
{
    struct executor *executor = range->executor;
    int rc = executor->run(executor, err);
    if (rc >= 0)
        rc = executor->collect(executor, pair, err);
    const size_t known = range->counted.count;
    if (key_set_add(&range->counted, pair->key) == known || !executor->remote)
        range->history->measured += pair->measured;
    return rc;
}

/* A cluster has made its own second try. */
static bool earns_retry(struct range *range, const struct comparison *pair)
{
    if (range->executor->remote || range->retried ||
        !digest_equal(inputs_at_fault(pair), range->levels[0].inputs))
        return false;
    range->retried = true;
    return true;
}

/* While the worktrees still hold it. Folding finds the causes in the store. */
static void profile_pair(struct range *range, struct comparison *pair)
{
    causes_find(pair, true);
    history_add_notes(range->history, &pair->notes);
}

int range_settle(struct range *range, struct error *err)
{
    const struct job *job = &range->experiment->job;
    for (size_t to = 0; to < range->level_count;) {
        const size_t from = baseline_of(range, to);
        if (from == NO_LEVEL) {
            to++;
            continue;
        }
        struct comparison pair;
        int rc = plan_levels(&pair, range, from, to, err);
        if (rc == 0 && !pair.identical && !pair.record.finished) {
            if (!range->executor->remote)
                observer_step(job->observer, -1, "%s: pair %zu of %zu, up to %.12s",
                              job->test->name, to, range->level_count - 1,
                              pair.sides[SIDE_CURRENT].commit.id);
            rc = finish_pair(&pair, range, err);
            if (rc == 0 && pair.measured && !range->executor->remote)
                profile_pair(range, &pair);
        }
        records_mark_same_code(&pair);
        if (is_commits_fault(rc) && earns_retry(range, &pair)) {
            observer_note(job->observer, "%s; trying it once more", err->what);
        } else if (is_commits_fault(rc)) {
            observer_note(job->observer, "%s; that is a gap in the history", err->what);
            to = range_mark_broken(range, inputs_at_fault(&pair), err);
        } else {
            to++;
        }
        const bool goes_on = rc == 0 || is_commits_fault(rc) || comparison_is_unjudged(&pair, rc);
        comparison_free(&pair);
        if (!goes_on)
            return rc;
    }
    return 0;
}

int range_compare(struct comparison *out, struct range *range, const struct commit *from, size_t at,
                  struct error *err)
{
    int rc = range_plan(out, range, from, at, err);
    if (rc < 0 || out->identical)
        return rc;
    rc = finish_pair(out, range, err);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        for (size_t i = 0; i < out->record.runs[side].count; i++) {
            const struct run *run = &out->record.runs[side].items[i];
            key_set_add(&range->runs, digest_of(run->name, strlen(run->name)));
        }
    }
    return rc;
}

static int fold_pairs(struct range *range, struct error *err)
{
    struct history *history = range->history;
    size_t pairs = 0;
    size_t unjudged = 0;
    for (size_t to = 0; to < range->level_count; to++) {
        const size_t from = baseline_of(range, to);
        if (history->entries[range->levels[to].first].starts_line)
            creep_break(range);
        if (from == NO_LEVEL)
            continue;
        struct comparison pair;
        const size_t at = range->levels[to].first;
        const int rc = range_compare(&pair, range, last_commit(range, from), at, err);
        const bool usable = rc == 0 || comparison_is_unjudged(&pair, rc);
        const int folded = usable ? fold_pair(range, &pair, from, to, err) : rc;
        comparison_free(&pair);
        if (folded < 0)
            return folded;
        pairs++;
        unjudged += rc < 0;
        if (rc < 0) {
            history->no_verdict = arena_printf(&history->arena, "%s: %s", err->what, err->cause);
            strlist_pushf(&history->notes, &history->arena, "%.12s was not judged: %s",
                          history->entries[at].commit.id, history->no_verdict);
        }
    }
    if (unjudged < pairs)
        history->no_verdict = NULL;
    else if (!pairs && range->level_count > 1)
        history->no_verdict = "no two commits with different inputs could be measured";
    return 0;
}

int range_conclude(struct range *range, struct error *err)
{
    struct history *history = range->history;
    int rc = fold_start(range, err);
    if (rc == 0)
        rc = fold_pairs(range, err);
    if (rc == 0)
        rc = creep_settle(range, err);
    if (rc < 0)
        return rc;
    history->reused =
        range->runs.count > history->measured ? range->runs.count - history->measured : 0;
    history_finish(history);
    return 0;
}
