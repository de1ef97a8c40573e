#include "measure/refs.h"

#include "base/clock.h"
#include "base/text.h"

static int default_baseline(struct subject *out, struct workspace *workspace, const char *current,
                            struct error *err)
{
    struct arena *arena = &workspace->arena;
    const char *branch = NULL;
    struct commit tip;
    int rc = repo_main_branch(&branch, &tip, arena, workspace->repo, err);
    if (rc == 0)
        rc = repo_merge_base(&out->commit, arena, workspace->repo, tip.id, current, err);
    if (rc < 0)
        return rc;
    out->label = arena_printf(arena, "merge-base with %s", branch);
    /* We never fetch, so the user should see how far behind their copy may be. */
    if (text_starts_with(branch, "origin/"))
        out->remark =
            arena_printf(arena, "%s is not fetched anew; its last commit is %s old", branch,
                         text_from_seconds(arena, clock_wall() - (double)tip.time));
    return 0;
}

int refs_resolve(struct subject out[SIDE_COUNT], struct workspace *workspace, const char *baseline,
                 const char *current, struct error *err)
{
    out[SIDE_BASELINE] = (struct subject){.label = baseline};
    out[SIDE_CURRENT] = (struct subject){.label = current ? current : "HEAD"};
    const int rc = repo_resolve(&out[SIDE_CURRENT].commit, &workspace->arena, workspace->repo,
                                out[SIDE_CURRENT].label, err);
    if (rc < 0)
        return rc;
    if (!baseline)
        return default_baseline(&out[SIDE_BASELINE], workspace, out[SIDE_CURRENT].commit.id, err);
    return repo_resolve(&out[SIDE_BASELINE].commit, &workspace->arena, workspace->repo, baseline,
                        err);
}

int refs_take_edits(struct subject *current, const struct experiment *experiment, struct error *err)
{
    const struct job *job = &experiment->job;
    const char *head = current->commit.id;
    const int rc = repo_snapshot(&current->commit, job->arena, job->repo, &job->recipe.inputs, err);
    if (rc == 0 && !text_equal(current->commit.id, head))
        current->label = arena_printf(job->arena, "working tree, on %.12s", head);
    return rc;
}

int refs_check_distinct(const struct subject sides[SIDE_COUNT], bool with_edits, struct error *err)
{
    const struct subject *current = &sides[SIDE_CURRENT];
    if (!text_equal(sides[SIDE_BASELINE].commit.id, current->commit.id))
        return 0;
    error_set(err, ERR_INPUT, NULL, NULL, "both sides are the same commit");
    error_cause(err, "the baseline (%s) and current (%s) are both %.12s%s",
                sides[SIDE_BASELINE].label, current->label, current->commit.id,
                with_edits ? ", and the test's inputs have no uncommitted edits" : "");
    error_hint(err, "name an earlier commit, such as --baseline HEAD~1%s",
               with_edits ? "" : "; uncommitted edits are measured only with --dirty");
    return ERR_INPUT;
}
