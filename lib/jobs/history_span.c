#include "jobs/history_span.h"

#include <string.h>

#include "base/fs.h"
#include "base/text.h"
#include "jobs/history_creep.h"

/* How many commits back a night looks for one that was covered. */
enum { LONGEST_SEARCH = 20000 };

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
                      "'%s' is not an ancestor of '%s', so the first pair also undoes what only "
                      "'%s' has; their merge-base is %.12s",
                      span->from, span->to, span->from, base.id);
    strlist_push(out, arena, start.id);
    return repo_first_parents(out, arena, workspace->repo, start.id, span->tip.id, err);
}

/* Leaves `commits` empty when no commit on the tip's line was covered. */
static void find_start(struct vigil *vigil, const struct span *span, struct workspace *workspace)
{
    struct arena *arena = &workspace->arena;
    struct strlist newest_first = {0};
    struct commit commit = span->tip;
    struct error cut_off;
    strlist_push(&newest_first, arena, commit.id);
    while (!strlist_sorted_has(&vigil->nights.seen, commit.id)) {
        if (!commit.parents.count || newest_first.count > LONGEST_SEARCH ||
            repo_resolve(&commit, arena, workspace->repo, commit.parents.items[0], &cut_off) < 0)
            return;
        strlist_push(&newest_first, arena, commit.id);
    }
    for (size_t i = newest_first.count; i-- > 0;)
        strlist_push(&vigil->commits, arena, newest_first.items[i]);
}

static int start_from_range(struct vigil *vigil, const struct span *span,
                            const struct experiment *experiment, struct error *err)
{
    const char *test = experiment->settings.name;
    const char *stop = vigil->nights.own.stop;
    if (!span->from)
        return error_set(err, ERR_INPUT,
                         stop ? "no commit that an earlier night covered is left in this history"
                              : "no night has finished yet",
                         "add --range A..B, which says where a first night starts",
                         "--since-last has nowhere to start for '%s'", test);
    if (stop)
        observer_note(experiment->job.observer,
                      "%s: no commit that an earlier night covered is left in this history (the "
                      "last was %.12s), so tonight starts from '%s'",
                      test, stop, span->from);
    return span_commits(&vigil->commits, span, experiment->workspace, true, err);
}

int span_since_last(struct vigil *out, const struct span *span, struct experiment *experiment,
                    struct error *err)
{
    struct workspace *workspace = experiment->workspace;
    struct arena *arena = &workspace->arena;
    const char *folder =
        arena_printf(arena, "%s/nights/v1/%s/%s/%s", workspace->home.dir,
                     fs_safe_name(arena, experiment->job.recipe.arch),
                     fs_safe_name(arena, experiment->settings.name), experiment->variant_label);
    *out = (struct vigil){0};
    struct nights *nights = &out->nights;
    const int rc = nights_load(nights, arena, folder, repo_common_dir(workspace->repo),
                               workspace->observer, err);
    if (rc < 0)
        return rc;
    out->idle = strlist_sorted_has(&nights->seen, span->tip.id);
    for (size_t i = 0; i < nights->count; i++)
        out->idle = out->idle || text_equal(nights->ends[i].tip, span->tip.id);
    if (out->idle) {
        strlist_push(&out->commits, arena, span->tip.id);
        return 0;
    }
    if (nights->count)
        find_start(out, span, workspace);
    if (!out->commits.count)
        return start_from_range(out, span, experiment, err);

    for (size_t i = 0; i < nights->count; i++)
        if (text_equal(nights->ends[i].stop, out->commits.items[0]))
            out->earlier = &nights->ends[i];
    if (!out->earlier && nights->own.stop)
        observer_note(workspace->observer,
                      "%s: the last night stopped at %.12s, which is not on this line, as after a "
                      "force-push; tonight goes on from %.12s, where the two part",
                      experiment->settings.name, nights->own.stop, out->commits.items[0]);
    return 0;
}

int span_finish_night(const struct vigil *vigil, const struct range *range, struct error *err)
{
    const struct history *history = range->history;
    if (vigil->idle || history->no_verdict)
        return 0;
    /* Gaps at the end stay open, so that the next night compares across them. */
    struct night_end end = {.tip = vigil->commits.items[vigil->commits.count - 1],
                            .seen = vigil->commits};
    while (history->entries[end.seen.count - 1].gap)
        end.seen.count--;
    end.stop = end.seen.items[end.seen.count - 1];
    creep_hand_over(&end, range);
    return nights_save(&vigil->nights, &end, err);
}
