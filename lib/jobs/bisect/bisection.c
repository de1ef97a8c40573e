#include "jobs/bisect/bisection.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/text.h"
#include "jobs/bisect/probe.h"
#include "measure/ancestry.h"
#include "measure/caveats.h"
#include "measure/refs.h"
#include "repo/reverts.h"
#include "stats/rule.h"

/* These bound the work among commits that do not build, and on a file that keeps changing back. */
enum { MOST_SINGLE_TRIMS = 16, MOST_MERGES = 16, MOST_PARTIAL_REVERTS = 4 };

int bisection_ends(struct subject out[SIDE_COUNT], struct workspace *workspace, const char *good,
                   const char *bad, struct error *err)
{
    struct arena *arena = &workspace->arena;
    struct subject *start = &out[SIDE_BASELINE];
    const struct subject *end = &out[SIDE_CURRENT];
    int rc = refs_resolve(out, workspace, good, bad, err);
    if (rc < 0)
        return rc;
    if (text_equal(start->commit.id, end->commit.id))
        return error_set(
            err, ERR_INPUT,
            arena_printf(arena, "'%s' and '%s' are both %.12s", good, end->label, end->commit.id),
            "give --good a commit from before the slowdown",
            "the good and the bad commit are the same");

    struct commit base;
    rc = repo_merge_base(&base, arena, workspace->repo, start->commit.id, end->commit.id, err);
    if (rc == ERR_INPUT && !repo_is_shallow(workspace->repo))
        error_hint(err, "give --good a commit from the history of the bad one");
    if (rc < 0 || text_equal(base.id, start->commit.id))
        return rc;
    if (text_equal(base.id, end->commit.id))
        return error_set(err, ERR_INPUT,
                         arena_printf(arena, "'%s' is an ancestor of '%s'", end->label, good),
                         "swap --good and --bad", "the bad commit is older than the good one");
    *start = (struct subject){
        .label = arena_printf(arena, "merge-base with %s", good),
        .commit = base,
        .remark = arena_printf(arena,
                               "%s is not an ancestor of %s, so the search starts from their "
                               "merge-base, %.12s",
                               good, end->label, base.id)};
    return 0;
}

int bisection_plan(struct bisection *out, struct experiment *experiment,
                   const struct subject ends[SIDE_COUNT], bool refresh, struct error *err)
{
    *out = (struct bisection){.experiment = experiment,
                              .versions = {.experiment = experiment, .arena = &out->arena},
                              .refresh_since = refresh ? clock_wall() : 0,
                              .is_version1 = true};
    int rc = comparison_plan(&out->ends, experiment, ends,
                             (struct comparison_options){.refresh = refresh}, err);
    if (rc == 0)
        rc = caveats_note_commits(&out->ends, err);
    /* The ends are measured first, so they stand for their inputs. */
    struct version *version = NULL;
    for (enum side side = 0; rc == 0 && side < SIDE_COUNT; side++)
        rc = versions_find(&version, &out->versions, ends[side].commit, err);
    if (rc == 0)
        rc = route_between(&out->route, &out->versions, ends[SIDE_BASELINE].commit.id,
                           ends[SIDE_CURRENT].commit.id, err);
    if (ends[SIDE_BASELINE].remark)
        strlist_push(&out->notes, &out->arena, ends[SIDE_BASELINE].remark);
    return rc;
}

/* One route being searched. */
struct walk {
    struct bisection *bisection;
    struct route route;
    const char *merge; /* the merge on the main route that led here, or NULL on that route */
};

static int walk_route(struct culprits *out, struct walk *walk, struct readings worse,
                      struct error *err);

static int answer(void *context, struct readings readings, struct question question,
                  struct error *err)
{
    const struct walk *walk = context;
    const struct stop *stops = walk->route.stops;
    observer_step(walk->bisection->experiment->job.observer, -1, "%s: comparing %.12s with %.12s",
                  walk->bisection->experiment->settings.name, stops[question.from].commit.id,
                  stops[question.to].commit.id);
    const struct probe probe = {
        .versions = {stops[question.from].version, stops[question.to].version},
        .optional = {question.probe == question.from, question.probe == question.to},
        .trust = question.fresh ? TRUST_NONE : TRUST_ALL};
    return probe_compare(walk->bisection, readings, probe, err);
}

static int find_reverts(void *context, struct positions *out, size_t at, struct error *err)
{
    const struct walk *walk = context;
    const struct route *route = &walk->route;
    const struct job *job = &walk->bisection->experiment->job;
    if (at + 1 >= route->count)
        return 0;
    SCOPED(arena) arena = {0};
    struct strlist later = {0};
    for (size_t i = at + 1; i < route->count; i++)
        strlist_push(&later, &arena, route->stops[i].commit.id);
    struct reverts reverts = {0};
    int rc = reverts_find(&reverts, &arena, job->repo, route->stops[at].commit.id,
                          route->stops[route->count - 1].commit.id, &job->recipe.inputs, err);
    /* The first whole one is enough: what brings the slowdown back is a culprit of its own. */
    for (size_t i = 0; rc == 0 && i < reverts.count; i++) {
        size_t holder = later.count;
        if (reverts.items[i].is_whole || i < MOST_PARTIAL_REVERTS)
            rc = ancestry_first_holder(&holder, job->repo, &later, reverts.items[i].commit, err);
        if (rc == 0 && holder < later.count)
            *ARENA_PUSH(&walk->bisection->arena, out->items, out->count) = at + 1 + holder;
        if (reverts.items[i].is_whole)
            break;
    }
    return rc;
}

/* Leaves in `points` those that are worse at `to` than at `from`, on interleaved runs. */
static int keep_worse(struct readings *points, struct bisection *bisection, struct version *from,
                      struct version *to, struct error *err)
{
    const struct readings answers = readings_copy(&bisection->arena, *points);
    const struct probe probe = {{from, to}, {true, true}, TRUST_NONE};
    const int rc = answers.count ? probe_compare(bisection, answers, probe, err) : 0;
    *points = readings_that_got_worse(&bisection->arena, answers);
    return rc;
}

/* Ends that are of no use are trimmed off, and after a while in growing strides. */
static int walk_branch(struct culprits *out, struct walk branch, struct readings points,
                       struct error *err)
{
    struct route *route = &branch.route;
    for (size_t tries = 1, stride = 1; route->count > stride;
         stride *= ++tries > MOST_SINGLE_TRIMS ? 2 : 1) {
        struct version *first = route->stops[0].version;
        struct version *last = route->stops[route->count - 1].version;
        struct readings worse = points;
        const int rc = keep_worse(&worse, branch.bisection, first, last, err);
        if (rc < 0)
            return rc;
        if (worse.count)
            return walk_route(out, &branch, worse, err);
        if (!first->trouble && !last->trouble)
            break;
        route->stops += first->trouble ? stride : 0;
        route->count -= stride;
    }
    return 0;
}

static bool names(struct culprits culprits, const char *commit)
{
    for (size_t i = 0; i < culprits.count; i++)
        if (text_equal(culprits.items[i].commit.id, commit))
            return true;
    return false;
}

/* Appends the culprits that the merge brought in with one of its parents. A branch that took in
 * the trunk has the trunk's culprits too, and those are left out. */
static int find_merged(struct culprits *out, const struct walk *walk, const struct culprit *merge,
                       const char *tip, struct error *err)
{
    struct bisection *bisection = walk->bisection;
    struct walk branch = {bisection, .merge = walk->merge ? walk->merge : merge->commit.id};
    struct culprits found = {0};
    int rc = route_of_branch(&branch.route, &bisection->versions, merge->parent, tip, err);
    if (rc == 0)
        rc = walk_branch(&found, branch, merge->readings, err);
    for (size_t i = 0; rc == 0 && i < found.count; i++) {
        bool is_old = false;
        const char *id = found.items[i].commit.id;
        rc = ancestry_holds(&is_old, bisection->experiment->job.repo, merge->parent, id, err);
        if (!is_old && !names(*out, id))
            *ARENA_PUSH(&bisection->arena, out->items, out->count) = found.items[i];
    }
    return rc;
}

/* Leaves the merge with the points that the culprits inside it do not account for. Where they
 * account for a part, the merge must also be worse than the branch's own tip. */
static int keep_unexplained(struct culprit *merge, struct bisection *bisection,
                            struct culprits inside, struct version *const versions[SIDE_COUNT],
                            struct error *err)
{
    struct arena *arena = &bisection->arena;
    const struct pairing *pairing = bisection->ends.pairing;
    struct account {
        double level;
        bool is_shared;
        bool is_own;
    } *accounts =
        arena_alloc(arena, pairing_rows(pairing) * pairing_metrics(pairing), sizeof *accounts);
    const struct readings all = merge->readings;
    for (size_t i = 0; i < all.count; i++)
        accounts[focus_index(pairing, all.items[i].id)].level = all.items[i].from;
    for (size_t i = 0; i < inside.count; i++) {
        for (size_t j = 0; j < inside.items[i].readings.count; j++) {
            const struct reading *reading = &inside.items[i].readings.items[j];
            struct account *account = &accounts[focus_index(pairing, reading->id)];
            *account = (struct account){reading_apply(reading, account->level), .is_shared = true};
        }
    }

    struct readings doubtful = {0};
    for (size_t i = 0; i < all.count; i++) {
        const struct account *account = &accounts[focus_index(pairing, all.items[i].id)];
        if (account->is_shared &&
            rule_exceeds(account->level, all.items[i].to, all.items[i].limits))
            *ARENA_PUSH(arena, doubtful.items, doubtful.count) = all.items[i];
    }
    const int rc =
        keep_worse(&doubtful, bisection, versions[SIDE_BASELINE], versions[SIDE_CURRENT], err);
    for (size_t i = 0; i < doubtful.count; i++)
        accounts[focus_index(pairing, doubtful.items[i].id)].is_own = true;

    merge->readings = (struct readings){0};
    for (size_t i = 0; i < all.count; i++) {
        const struct account *account = &accounts[focus_index(pairing, all.items[i].id)];
        if (account->is_own || !account->is_shared)
            *ARENA_PUSH(arena, merge->readings.items, merge->readings.count) = all.items[i];
    }
    return rc;
}

static int descend(struct culprits *out, const struct walk *walk, struct culprit *merge,
                   struct version *merged, struct error *err)
{
    struct bisection *bisection = walk->bisection;
    struct arena *arena = &bisection->arena;
    struct culprits inside = {0};
    struct version *versions[SIDE_COUNT] = {merged, merged};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < merge->commit.parents.count; i++) {
        const char *id = merge->commit.parents.items[i];
        const size_t before = inside.count;
        if (!text_equal(id, merge->parent))
            rc = find_merged(&inside, walk, merge, id, err);
        if (rc < 0 || inside.count == before)
            continue;
        struct commit tip;
        rc = repo_resolve(&tip, arena, bisection->experiment->job.repo, id, err);
        if (rc == 0)
            rc = versions_find(&versions[SIDE_BASELINE], &bisection->versions, tip, err);
    }
    for (size_t i = 0; i < inside.count; i++)
        *ARENA_PUSH(arena, out->items, out->count) = inside.items[i];
    return rc < 0 ? rc : keep_unexplained(merge, bisection, inside, versions, err);
}

static int add_culprit(struct culprits *out, const struct walk *walk, const struct step *step,
                       struct error *err)
{
    struct arena *arena = &walk->bisection->arena;
    const struct job *job = &walk->bisection->experiment->job;
    const struct stop *stops = walk->route.stops;
    struct culprit culprit = {.commit = stops[step->to].commit,
                              .parent = stops[step->from + 1].parent,
                              .merge = walk->merge,
                              .readings = step->readings};
    for (size_t i = step->from + 1; i <= step->to; i++) {
        *ARENA_PUSH(arena, culprit.candidates, culprit.candidate_count) = stops[i].commit;
        const struct version *version =
            versions_stand_in(&walk->bisection->versions, stops[i].version);
        culprit.untried += !version->trouble && !version->medians;
    }
    culprit.is_merge = culprit.candidate_count == 1 && culprit.commit.parents.count > 1;
    int rc = repo_changed_files(&culprit.files, arena, job->repo, culprit.parent, culprit.commit.id,
                                &job->recipe.inputs, err);
    /* A merge that could not be measured may still have brought in a branch that can. */
    for (size_t i = step->from + 1, merges = 0; rc == 0 && culprit.readings.count && i <= step->to;
         i++) {
        struct culprit merge = {
            .commit = stops[i].commit, .parent = stops[i].parent, .readings = culprit.readings};
        if (merge.commit.parents.count > 1 && (merges++ < MOST_MERGES || i == step->to))
            rc = descend(out, walk, &merge, stops[step->to].version, err);
        culprit.readings = merge.readings;
    }
    if (rc == 0 && culprit.readings.count)
        *ARENA_PUSH(arena, out->items, out->count) = culprit;
    return rc;
}

static void add_aside(const struct walk *walk, const struct step *step)
{
    struct bisection *bisection = walk->bisection;
    const struct commit *commit = &walk->route.stops[step->to].commit;
    const size_t count = step->readings.count;
    const struct stretch stretch = {walk->route.stops[step->from].commit, *commit,
                                    step->to - step->from, step->readings};
    /* On a branch the merge answers for a creep. Between neighbours there can be none. */
    if (step->kind == STEP_CREEP && !walk->merge && step->to > step->from + 1)
        *ARENA_PUSH(&bisection->arena, bisection->creeps, bisection->creep_count) = stretch;
    else if (step->kind == STEP_UNDECIDED)
        *ARENA_PUSH(&bisection->arena, bisection->doubts, bisection->doubt_count) = stretch;
    else if (step->kind != STEP_CREEP)
        strlist_pushf(&bisection->notes, &bisection->arena, "%.12s (%s) made %zu point%s %s",
                      commit->id, commit->subject, count, text_plural(count),
                      step->kind == STEP_UNDONE ? "worse, but only for a while" : "better");
}

static bool confirms(const struct bisection *bisection)
{
    const struct experiment *experiment = bisection->experiment;
    return !experiment->settings.iterations || experiment->job.recipe.exact;
}

static int walk_route(struct culprits *out, struct walk *walk, struct readings worse,
                      struct error *err)
{
    struct bisection *bisection = walk->bisection;
    const struct line line = {.count = walk->route.count,
                              .compare = answer,
                              .context = walk,
                              .confirms = confirms(bisection),
                              .find_reverts = find_reverts,
                              .is_version1 = &bisection->is_version1};
    struct steps steps = {0};
    int rc = search_line(&steps, &bisection->arena, &line, worse, err);
    for (size_t at = walk->merge ? 1 : 0; rc == 0 && at < walk->route.count; at++) {
        for (size_t i = 0; rc == 0 && i < steps.count; i++) {
            if (steps.items[i].to != at)
                continue;
            if (steps.items[i].kind == STEP_CULPRIT)
                rc = add_culprit(out, walk, &steps.items[i], err);
            else
                add_aside(walk, &steps.items[i]);
        }
        *ARENA_PUSH(&bisection->arena, bisection->searched, bisection->searched_count) =
            (struct searched_commit){&walk->route.stops[at], walk->merge != NULL};
    }
    return rc;
}

/* A commit at which a point fails is stepped over, so the search cannot find where that began. */
static int check_failures(struct bisection *bisection, struct error *err)
{
    const size_t failed = bisection->ends.verdict.counts[POINT_FAILED];
    if (!failed)
        return 0;
    const char *text = arena_printf(&bisection->arena, "%zu point%s newly failed at the bad commit",
                                    failed, text_plural(failed));
    if (!bisection->regressed.count)
        return error_set(err, ERR_RUN,
                         arena_printf(&bisection->arena, "%s, and no other regressed", text),
                         "to find where a benchmark began to fail, use 'git bisect run sweepdiff "
                         "compare TEST --baseline GOOD --bisect-run'",
                         "there is no slowdown to search for");
    strlist_pushf(&bisection->notes, &bisection->arena, "%s; only slowdowns were searched for",
                  text);
    return 0;
}

int bisection_run(struct bisection *bisection, struct error *err)
{
    const struct route *route = &bisection->route;
    int rc = comparison_measure(&bisection->ends, err);
    if (rc < 0 || bisection->ends.identical)
        return rc;
    bisection->regressed = readings_of_regressions(&bisection->arena, &bisection->ends.verdict,
                                                   &bisection->experiment->settings.rule);
    struct version *const ends[] = {route->stops[0].version,
                                    route->stops[route->count - 1].version};
    probe_account(bisection, &bisection->ends, ends);
    rc = check_failures(bisection, err);
    struct walk walk = {bisection, *route, NULL};
    if (rc == 0)
        rc = walk_route(&bisection->culprits, &walk, bisection->regressed, err);
    bool is_sampled = false;
    for (size_t i = 0; i < bisection->creep_count; i++)
        is_sampled =
            is_sampled || !confirms(bisection) || bisection->creeps[i].changes > SEARCH_PIECES;
    if (is_sampled)
        strlist_push(&bisection->notes, &bisection->arena,
                     "not every commit of the creep was measured, and a step can hide close to an "
                     "improvement; 'sweepdiff history --range' measures every commit");
    if (bisection->is_version1 && bisection->culprits.count && route->count > 3)
        strlist_push(&bisection->notes, &bisection->arena,
                     "an earlier release made this search, and could name a commit that was "
                     "reverted; --refresh searches again");
    return rc;
}

static void flag_points(bool *flags, const struct pairing *pairing, struct readings readings,
                        bool flag)
{
    for (size_t i = 0; i < readings.count; i++)
        flags[focus_index(pairing, readings.items[i].id)] = flag;
}

size_t bisection_undecided(const struct bisection *bisection)
{
    const struct pairing *pairing = bisection->ends.pairing;
    size_t count = verdict_undecided(&bisection->ends.verdict);
    if (!bisection->regressed.count)
        return count;
    bool *open = heap_alloc(pairing_rows(pairing) * pairing_metrics(pairing), sizeof *open);
    flag_points(open, pairing, bisection->regressed, true);
    for (size_t i = 0; i < bisection->culprits.count; i++)
        flag_points(open, pairing, bisection->culprits.items[i].readings, false);
    for (size_t i = 0; i < bisection->creep_count; i++)
        flag_points(open, pairing, bisection->creeps[i].readings, false);
    for (size_t i = 0; i < bisection->doubt_count; i++)
        flag_points(open, pairing, bisection->doubts[i].readings, true);
    for (size_t i = 0; i < bisection->regressed.count; i++)
        count += open[focus_index(pairing, bisection->regressed.items[i].id)];
    free(open);
    return count;
}

bool bisection_fails(const struct bisection *bisection)
{
    return bisection->culprits.count ||
           (bisection->ends.settings->rule.fail_on & FAIL_ON_UNDECIDED &&
            bisection_undecided(bisection));
}

size_t bisection_commits_measured(const struct bisection *bisection)
{
    size_t count = 0;
    for (size_t i = 0; i < bisection->versions.count; i++)
        count += bisection->versions.items[i]->medians != NULL;
    return count;
}

void bisection_free(struct bisection *bisection)
{
    comparison_free(&bisection->ends);
    versions_free(&bisection->versions);
    key_set_free(&bisection->runs);
    arena_free(&bisection->arena);
}
