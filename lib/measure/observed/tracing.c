#include "measure/observed/tracing.h"

#include <math.h>
#include <poll.h>

#include "base/clock.h"
#include "base/fs.h"
#include "measure/observed/installed.h"
#include "measure/observed/shared.h"
#include "measure/steps.h"

static void give_up(struct experiment *experiment, const char *subject, const char *reason)
{
    if (!experiment->cannot_trace)
        observer_note(experiment->job.observer,
                      "'%s' is not traced, since %s%s: the same code is timed too, and a program "
                      "that both sides share may go unnoticed; --no-trace hides this note",
                      experiment->settings.name, subject, reason);
    experiment->cannot_trace = true;
    experiment->traces = false;
}

static int trace_build(struct experiment *experiment, struct built_worktree *worktree,
                       struct error *err)
{
    struct footprint *build = &worktree->survey.build;
    worktree->driver_side.footprint = build;
    const int rc = steps_build(experiment, worktree, err);
    worktree->driver_side.footprint = NULL;
    if (rc == ERR_INTERRUPTED || !(build->refused || build->disturbed))
        return rc;
    give_up(experiment, build->refused ? "" : "its build ",
            build->refused ? build->refused : build->disturbed);
    return build->refused ? rc : TRACING_START_OVER;
}

/* The survey gains a run if the command succeeded, even when its result cannot be read. */
static int trace_run(struct experiment *experiment, struct built_worktree *worktree,
                     struct error *err)
{
    struct survey *survey = &worktree->survey;
    struct footprint *run = &survey->runs[survey->run_count];
    observer_step(experiment->job.observer, -1, "%s: tracing a run of %.12s",
                  experiment->settings.name, survey->commit);
    worktree->driver_side.footprint = run;
    int rc = steps_warm_up(experiment, worktree, err);
    worktree->driver_side.footprint = NULL;
    if (rc < 0 && rc != ERR_RUN)
        return rc;
    if (run->refused) {
        give_up(experiment, "", run->refused);
    } else if (run->disturbed) {
        give_up(experiment, "its run ", run->disturbed);
        rc = 0;
    } else if (run->succeeded) {
        survey->run_count++;
    } else if (!run->overran && (rc = steps_warm_up(experiment, worktree, err)) == 0) {
        give_up(experiment, "its run ", "failed under the tracer and succeeded without it");
    }
    return rc;
}

static int start_over_with_fresh_dates(struct experiment *experiment)
{
    /* Some tools see only whole seconds. */
    enum { MILLISECONDS = 1000, TICK = 20 };
    poll(NULL, 0, (int)(MILLISECONDS * (1 - fmod(clock_wall(), 1))) + TICK);
    experiment->needs_fresh_dates = true;
    return TRACING_START_OVER;
}

/* One whose run need not be traced again, or NULL. */
static const struct observation *recall(struct experiment *experiment, const char *commit)
{
    const struct observation *seen = known_find(&experiment->known, commit);
    return seen && !seen->leaves_files && !seen->shares ? seen : NULL;
}

static int mark_observed(struct built_worktree *worktree, struct error *err)
{
    const struct survey *survey = &worktree->survey;
    return worktree_mark_observed(worktree->tree, digest_hex(survey->observation->toolchain).text,
                                  survey->known->job->test->build != NULL, err);
}

static int observe_run(struct experiment *experiment, struct built_worktree *worktree,
                       bool is_fresh, struct error *err)
{
    struct survey *survey = &worktree->survey;
    struct error of_run;
    survey->observation = recall(experiment, survey->commit);
    const int ran = survey->observation ? 0 : trace_run(experiment, worktree, &of_run);
    int rc = 0;
    if (survey->observation || survey->run_count) {
        if (!is_fresh && survey_doubts_dates(survey))
            return start_over_with_fresh_dates(experiment);
        if (survey->run_count && (rc = shared_review(survey, err)) == 0 &&
            (rc = installed_review(survey, err)) == 0)
            rc = survey_conclude(survey, err);
        if (rc == 0)
            rc = mark_observed(worktree, err);
    } else if (ran == 0 && shared_is_possible(survey)) {
        /* The driver's own guard must see the build. */
        return TRACING_START_OVER;
    }
    if (rc == 0 && ran < 0)
        *err = of_run;
    return rc < 0 ? rc : ran;
}

int tracing_set_up(struct experiment *experiment, struct built_worktree *worktree, bool is_fresh,
                   struct error *err)
{
    struct arena *arena = &worktree->arena;
    struct survey *survey = &worktree->survey;
    const char *root = repo_root(experiment->job.repo);
    const char *tree = fs_resolve(arena, worktree->driver_side.tree);
    *survey = (struct survey){.known = &experiment->known,
                              .arena = arena,
                              .commit = worktree->driver_side.commit,
                              .slot = fs_parent(arena, tree),
                              .tree = tree,
                              .checkout = root ? fs_resolve(arena, root) : NULL,
                              .kept = worktree_kept(worktree->tree),
                              .build = {.arena = arena},
                              .runs = {{.arena = arena}, {.arena = arena}}};
    if (worktree_is_resumed(worktree->tree)) {
        survey->observation = known_find(survey->known, survey->commit);
        return 0;
    }
    /* Make would link what the old compiler made with what the new one does. */
    if (survey->kept && *survey->kept && known_toolchain_change(survey->known, survey->kept))
        return TRACING_START_OVER;
    const int rc = trace_build(experiment, worktree, err);
    return rc != 0 || !experiment->traces ? rc : observe_run(experiment, worktree, is_fresh, err);
}

int tracing_settle(struct experiment *experiment, struct built_worktree *worktree,
                   struct error *err)
{
    struct survey *survey = &worktree->survey;
    if (survey->run_count != 1)
        return 0;
    const int rc = trace_run(experiment, worktree, err);
    return rc < 0 || survey->run_count == 1 ? rc : survey_conclude(survey, err);
}
