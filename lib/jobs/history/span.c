#include "jobs/history/span.h"

#include <string.h>

#include "base/fs.h"
#include "base/text.h"
#include "jobs/history/creep.h"
#include "measure/ancestry.h"

/* How many commits back a night looks for one that was covered. */
enum { LONGEST_SEARCH = 20000 };
/* How many earlier inputs are tried in place of a broken baseline. */
enum { MOST_FALLBACKS = 5 };

/* The branch of a night whose B says nothing of one. */
static const char UNNAMED[] = "HEAD";

int span_parse(struct span *out, struct workspace *workspace, const char *text, struct error *err)
{
    struct arena *arena = &workspace->arena;
    *out = (struct span){.to = "HEAD"};
    const char *dots = text ? strstr(text, "..") : NULL;
    if (text && (!dots || dots == text || strstr(dots + 1, "..")))
        return error_set(err, ERR_INPUT, "it is not of the form A..B",
                         "name the first baseline and the last commit, as in --range v1.0..main",
                         "cannot use the range '%s'", text);
    if (dots) {
        out->from = arena_strndup(arena, text, (size_t)(dots - text));
        out->to = dots[2] ? dots + 2 : out->to;
    }
    return repo_resolve(&out->tip, arena, workspace->repo, out->to, err);
}

/* False too when `ancestor` is gone, or the clone cannot tell. */
static bool holds(struct workspace *workspace, const char *commit, const char *ancestor)
{
    struct commit known;
    struct error unknown;
    bool held = false;
    /* libgit2 leaks when asked for the merge-base with a commit that is gone. */
    return repo_resolve(&known, &workspace->arena, workspace->repo, ancestor, &unknown) == 0 &&
           ancestry_holds(&held, workspace->repo, commit, ancestor, &unknown) == 0 && held;
}

/* `start` is an ancestor of the tip, maybe through a merge's second parent. Held against it, a
 * commit from before that merge would seem to undo its changes. */
static int line_from(struct strlist *out, const char *start, const struct span *span,
                     struct workspace *workspace, struct error *err)
{
    struct strlist line = {0};
    size_t first = 0;
    int rc =
        repo_first_parents(&line, &workspace->arena, workspace->repo, start, span->tip.id, err);
    if (rc == 0)
        rc = ancestry_first_holder(&first, workspace->repo, &line, start, err);
    if (rc < 0)
        return rc;
    if (first && first < line.count)
        observer_note(workspace->observer,
                      "%.12s joins the line of '%s' at the merge %.12s, which stands for the %zu "
                      "commit%s before it too",
                      start, span->to, line.items[first], first, text_plural(first));
    strlist_push(out, &workspace->arena, start);
    for (size_t i = first < line.count ? first : 0; i < line.count; i++)
        strlist_push(out, &workspace->arena, line.items[i]);
    return 0;
}

int span_commits(struct strlist *out, const struct span *span, struct workspace *workspace,
                 bool may_be_empty, struct error *err)
{
    struct arena *arena = &workspace->arena;
    struct commit start;
    struct commit base;
    int rc = repo_resolve(&start, arena, workspace->repo, span->from, err);
    if (rc < 0)
        return rc;
    rc = repo_merge_base(&base, arena, workspace->repo, start.id, span->tip.id, err);
    if (rc < 0 && !repo_is_shallow(workspace->repo))
        error_hint(err, "start the range at a commit that '%s' descends from", span->to);
    if (rc < 0)
        return rc;
    const bool same = text_equal(start.id, span->tip.id);
    if (text_equal(base.id, span->tip.id) && !(same && may_be_empty))
        return error_set(err, ERR_INPUT,
                         same ? "both ends are the same commit" : "its end is older than its start",
                         "put the older commit first, as in --range HEAD~10..HEAD",
                         "the range %s..%s is empty", span->from, span->to);
    if (!text_equal(base.id, start.id))
        observer_note(workspace->observer,
                      "'%s' is not an ancestor of '%s', so the range starts from their "
                      "merge-base, %.12s",
                      span->from, span->to, base.id);
    return line_from(out, base.id, span, workspace, err);
}

/* The first-parent line, oldest first, from the newest covered commit up to `last`. Empty when
 * there is none. */
static struct strlist back_to_covered(const struct nights *nights, const char *last,
                                      struct workspace *workspace)
{
    struct arena *arena = &workspace->arena;
    struct strlist newest_first = {0};
    struct strlist line = {0};
    struct commit commit;
    struct error cut_off;
    for (const char *id = last;; id = commit.parents.items[0]) {
        if (!nights->count || repo_resolve(&commit, arena, workspace->repo, id, &cut_off) < 0)
            return line;
        strlist_push(&newest_first, arena, commit.id);
        if (strlist_sorted_has(&nights->seen, commit.id))
            break;
        if (!commit.parents.count || newest_first.count > LONGEST_SEARCH)
            return line;
    }
    for (size_t i = newest_first.count; i-- > 0;)
        strlist_push(&line, arena, newest_first.items[i]);
    return line;
}

static int start_from_range(struct nightly_run *tonight, const struct span *span,
                            const struct experiment *experiment, struct error *err)
{
    const char *test = experiment->settings.name;
    const bool first = !tonight->nights.count;
    if (!first && repo_is_shallow(experiment->workspace->repo))
        return error_set(err, ERR_INPUT,
                         "this shallow clone ends before any commit that an earlier night covered",
                         REPO_DEEPEN_HINT, "--since-last cannot reach the last night of '%s'",
                         test);
    if (!span->from)
        return error_set(err, ERR_INPUT,
                         first ? "no night has finished yet"
                               : "no commit that an earlier night covered is left in this history",
                         "add --range A..B, which says where a first night starts",
                         "--since-last has nowhere to start for '%s'", test);
    if (!first)
        observer_note(experiment->job.observer,
                      "%s: no commit that an earlier night covered is left in this history, so "
                      "tonight starts from '%s'",
                      test, span->from);
    return span_commits(&tonight->commits, span, experiment->workspace, true, err);
}

static const struct night_end *end_at(const struct nights *nights, const char *commit)
{
    for (size_t i = 0; i < nights->count; i++)
        if (text_equal(nights->ends[i].stop, commit))
            return &nights->ends[i];
    return NULL;
}

/* Whether that night may have followed the branch whose tip is tonight's. */
static bool follows_tip(const struct night_end *end, const struct span *span,
                        struct workspace *workspace)
{
    struct commit now;
    struct error gone;
    return text_equal(end->branch, UNNAMED) ||
           (repo_resolve(&now, &workspace->arena, workspace->repo, end->branch, &gone) == 0 &&
            text_equal(now.id, span->tip.id));
}

/* No night stopped on the tip's line, which left a covered one at the first of `commits`. */
static int start_at_fork(struct nightly_run *tonight, const struct span *span,
                         const struct experiment *experiment, struct error *err)
{
    struct workspace *workspace = experiment->workspace;
    const char *fork = tonight->commits.items[0];
    const struct night_end *left = NULL;
    for (size_t i = 0; i < tonight->nights.count; i++) {
        const struct night_end *end = &tonight->nights.ends[i];
        if (!strlist_has(&end->seen, fork) || !follows_tip(end, span, workspace))
            continue;
        if (holds(workspace, span->tip.id, end->stop)) {
            tonight->earlier = tonight->continued = end;
            tonight->commits = (struct strlist){0};
            return line_from(&tonight->commits, end->stop, span, workspace, err);
        }
        left = end;
    }
    if (!left)
        return 0;
    const bool named = !text_equal(left->branch, UNNAMED);
    tonight->continued = named ? left : NULL;
    observer_note(workspace->observer,
                  "%s: an earlier night stopped at %.12s, which is not on this line, as after a "
                  "force-push%s; tonight goes on from %.12s, where the two part",
                  experiment->settings.name, left->stop, named ? "" : " or a change of branch",
                  fork);
    return 0;
}

int span_since_last(struct nightly_run *out, const struct span *span, struct experiment *experiment,
                    const char *kind, struct error *err)
{
    struct workspace *workspace = experiment->workspace;
    struct arena *arena = &workspace->arena;
    const char *folder = arena_printf(arena, "%s/nights/v1/%s/%s/%s%s", workspace->home.dir,
                                      fs_safe_name(arena, experiment->job.recipe.arch),
                                      fs_safe_name(arena, experiment->settings.name),
                                      experiment->variant_label, kind);
    *out = (struct nightly_run){.branch =
                                    text_starts_with(span->tip.id, span->to) ? UNNAMED : span->to};
    const int rc = nights_load(&out->nights, arena, folder, workspace->observer, err);
    if (rc < 0)
        return rc;
    out->commits = back_to_covered(&out->nights, span->tip.id, workspace);
    if (!out->commits.count)
        return start_from_range(out, span, experiment, err);
    out->idle = out->commits.count == 1;
    out->earlier = out->continued = end_at(&out->nights, out->commits.items[0]);
    return out->earlier || out->idle ? 0 : start_at_fork(out, span, experiment, err);
}

/* As back_to_covered, from before the range to the newest covered one with other inputs. */
static struct strlist fallback_line(const struct nights *nights, const struct range *range)
{
    struct workspace *workspace = range->experiment->workspace;
    struct arena *arena = &workspace->arena;
    struct commit oldest = range->history->entries[0].commit;
    struct strlist line = {0};
    struct inputs inputs = {.digest = range->levels[0].inputs};
    struct error unusable;
    while (digest_equal(inputs.digest, range->levels[0].inputs)) {
        struct strlist older = {0};
        if (oldest.parents.count)
            older = back_to_covered(nights, oldest.parents.items[0], workspace);
        if (!older.count ||
            repo_resolve(&oldest, arena, workspace->repo, older.items[0], &unusable) < 0 ||
            experiment_inputs(&inputs, arena, range->experiment, oldest.id, &unusable) < 0)
            return (struct strlist){0};
        strlist_extend(&older, arena, &line);
        line = older;
    }
    return line;
}

static int mend_baseline(const struct nightly_run *tonight, struct range *range, struct error *err)
{
    int rc = 0;
    for (size_t tries = 0; rc == 0 && range->levels[0].broken && tries < MOST_FALLBACKS; tries++) {
        const struct strlist line = fallback_line(&tonight->nights, range);
        if (!line.count)
            break;
        observer_note(range->experiment->job.observer, "%s: going back to %.12s for a baseline",
                      range->experiment->settings.name, line.items[0]);
        if ((rc = range_prepend(range, &line, err)) == 0)
            rc = range_settle(range, err);
    }
    return rc;
}

static void judge_night(const struct nightly_run *tonight, struct range *range)
{
    struct history *history = range->history;
    if (tonight->idle && tonight->earlier) {
        history->last_verdict = tonight->earlier->verdict;
        history->last_report = tonight->earlier->report;
    }
    const bool covered = strlist_sorted_has(&tonight->nights.seen, tonight->commits.items[0]);
    /* A test that is younger than A has no baseline to lose. */
    if (history->no_verdict || !range->levels[0].broken || (!covered && range->levels[0].partial))
        return;
    const struct history_entry *first = history->entries;
    while (first->gap)
        first++;
    history->no_verdict = arena_printf(
        &history->arena, "%.12s was not judged, since no commit before it has a result",
        first->commit.id);
    strlist_pushf(&history->notes, &history->arena,
                  "the next night covers these commits again; to go on without that verdict, %srun "
                  "this test once with --range %.12s..%s --since-last",
                  covered ? arena_printf(&history->arena, "delete %s and ", tonight->nights.folder)
                          : "",
                  first->commit.id, tonight->branch);
}

int span_measure(struct range *range, const struct nightly_run *tonight, struct error *err)
{
    int rc = range_settle(range, err);
    if (rc == 0 && tonight)
        rc = mend_baseline(tonight, range, err);
    if (rc == 0)
        rc = range_conclude(range, err);
    if (rc == 0 && tonight)
        judge_night(tonight, range);
    return rc;
}

int span_finish_night(const struct nightly_run *tonight, const struct range *range,
                      const char *verdict, const char *report, struct error *err)
{
    struct history *history = range->history;
    if (tonight->idle || history->no_verdict)
        return 0;
    /* Gaps stay open, so that a later night tries them again or compares across them. */
    struct night_end end = {.branch = tonight->branch, .verdict = verdict, .report = report};
    for (size_t i = 0; i < history->entry_count; i++) {
        if (!history->entries[i].gap) {
            end.stop = history->entries[i].commit.id;
            strlist_push(&end.seen, &history->arena, end.stop);
        }
    }
    creep_hand_over(&end, range);
    return nights_save(&tonight->nights, tonight->continued, &end, err);
}
