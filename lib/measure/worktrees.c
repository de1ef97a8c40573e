#include "measure/worktrees.h"

#include "base/clock.h"
#include "base/text.h"
#include "measure/observed/tracing.h"
#include "measure/overlay.h"
#include "measure/steps.h"

/* Or one that builds and runs alike. */
static bool holds(struct experiment *experiment, const struct built_worktree *worktree,
                  const char *commit)
{
    if (!worktree->tree || !worktree->driver_side.commit[0])
        return false;
    return text_equal(worktree->driver_side.commit, commit) ||
           (experiment->traces &&
            known_covers(&experiment->known, worktree->survey.observation, commit));
}

static void release(struct experiment *experiment, struct built_worktree *worktree, bool remove)
{
    if (worktree->tree && experiment->job.driver->leave)
        experiment->job.driver->leave(&worktree->driver_side);
    worktree_release(worktree->tree, remove);
    arena_free(&worktree->arena);
    worktree->tree = NULL;
    worktree->survey = (struct survey){0};
}

void worktrees_release_all(struct experiment *experiment, bool remove)
{
    for (size_t i = 0; i < SIDE_COUNT; i++)
        release(experiment, &experiment->worktrees[i], remove);
}

static struct built_worktree *worktree_of(struct experiment *experiment, enum side side)
{
    return &experiment->worktrees[experiment->swapped ? SIDE_CURRENT - side : side];
}

void worktrees_assign(struct experiment *experiment, const char *baseline, const char *current)
{
    const struct built_worktree *first = worktree_of(experiment, SIDE_BASELINE);
    const struct built_worktree *second = worktree_of(experiment, SIDE_CURRENT);
    if (holds(experiment, second, baseline) + holds(experiment, first, current) >
        holds(experiment, first, baseline) + holds(experiment, second, current))
        experiment->swapped = !experiment->swapped;
}

const char *worktrees_path(struct experiment *experiment, enum side side)
{
    const struct built_worktree *worktree = worktree_of(experiment, side);
    return worktree->tree ? worktree->driver_side.tree : NULL;
}

struct driver_side *worktrees_side(struct experiment *experiment, enum side side)
{
    return &worktree_of(experiment, side)->driver_side;
}

static struct worktree_request request_for(struct experiment *experiment, enum side side,
                                           const char *commit, bool fresh)
{
    const struct job *job = &experiment->job;
    struct worktree_request request = {
        .root = experiment->workspace->home.worktrees,
        .repo = job->repo,
        .commit = commit,
        .paths = &job->recipe.inputs,
        .keep = &job->test->keep,
        .stamp = experiment->work,
        .fresh = fresh || (experiment->needs_fresh_dates && !job->test->keep.count),
        .reading = experiment->variant,
        .side = (unsigned)(worktree_of(experiment, side) - experiment->worktrees),
        .observer = job->observer};
    digest_add_text(&request.stamp, job->test->name);
    digest_add_text(&request.stamp, job->recipe.arch);
    const struct observation *seen =
        experiment->traces && job->test->build ? known_find(&experiment->known, commit) : NULL;
    request.may_resume = seen && !seen->shares;
    return request;
}

static int add_overlay(const struct experiment *experiment, const char *tree, struct error *err)
{
    const struct job *job = &experiment->job;
    struct digest copied;
    const int rc = overlay_apply(&copied, repo_root(job->repo), &experiment->overlay, tree, err);
    if (rc == 0 && !digest_equal(copied, experiment->overlay_digest))
        return error_set(err, ERR_IO, "the two sides would get different files",
                         "run the command again", "an overlay of '%s' changed while it was in use",
                         job->test->name);
    return rc;
}

/* From a tree that is checked out to one that is ready to run; or TRACING_START_OVER. */
static int set_up(struct experiment *experiment, struct built_worktree *worktree,
                  const char *commit, bool is_fresh, struct error *err)
{
    const struct job *job = &experiment->job;
    worktree->driver_side.commit = arena_strdup(&worktree->arena, commit);
    int rc = worktree_is_resumed(worktree->tree)
                 ? 0
                 : add_overlay(experiment, worktree->driver_side.tree, err);
    if (rc == 0)
        rc = experiment->traces ? tracing_set_up(experiment, worktree, is_fresh, err)
                                : steps_build(experiment, worktree, err);
    for (size_t i = worktree->survey.run_count; rc == 0 && i < job->test->warmup; i++) {
        observer_step(job->observer, -1, "%s: warming up %.12s", job->test->name, commit);
        rc = steps_warm_up(experiment, worktree, err);
    }
    /* The tree stays leased, for a look at what went wrong, but holds no commit. */
    if (rc != 0)
        worktree->driver_side.commit = "";
    return rc;
}

static void announce(const struct job *job, const char *commit)
{
    observer_step(job->observer, -1, "%s: building %.12s", job->test->name, commit);
}

static int prepare_together(struct experiment *experiment, const char *const commits[SIDE_COUNT],
                            bool fresh, bool failed[SIDE_COUNT], struct error *err)
{
    enum side sides[SIDE_COUNT];
    struct worktree_request requests[SIDE_COUNT];
    size_t count = 0;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        failed[side] = false;
        if (!commits[side] || holds(experiment, worktree_of(experiment, side), commits[side]))
            continue;
        release(experiment, worktree_of(experiment, side), false);
        sides[count] = side;
        requests[count++] = request_for(experiment, side, commits[side], fresh);
    }
    if (!count)
        return 0;

    struct worktree *trees[SIDE_COUNT];
    size_t at_fault = 0;
    announce(&experiment->job, requests[0].commit);
    int rc = worktree_lease(trees, &at_fault, requests, count, err);
    for (size_t i = 0; rc == 0 && i < count; i++) {
        struct built_worktree *worktree = worktree_of(experiment, sides[i]);
        worktree->tree = trees[i];
        worktree->driver_side = (struct driver_side){.commit = "",
                                                     .tree = worktree_path(trees[i]),
                                                     .scratch = worktree_scratch(trees[i]),
                                                     .arena = &worktree->arena};
    }
    for (size_t i = 0; rc == 0 && i < count; i++) {
        if (i > 0)
            announce(&experiment->job, requests[i].commit);
        rc = set_up(experiment, worktree_of(experiment, sides[i]), requests[i].commit, fresh, err);
        at_fault = i;
    }
    failed[sides[at_fault]] = rc < 0;
    return rc;
}

int worktrees_prepare(struct experiment *experiment, enum side side, const char *commit,
                      struct error *err)
{
    const char *commits[SIDE_COUNT] = {0};
    bool failed[SIDE_COUNT];
    commits[side] = commit;
    int rc = prepare_together(experiment, commits, false, failed, err);
    while (rc == TRACING_START_OVER) {
        /* Without tracing, the driver's own guard must see both builds. */
        if (!experiment->traces)
            worktrees_release_all(experiment, false);
        rc = prepare_together(experiment, commits, true, failed, err);
    }
    return rc;
}

/* After a slow build, a result that cannot be read should not wait for another. A traced run or a
 * warm-up shows that anyway, and the plain rule makes no run but its own. */
static bool wants_trial(struct experiment *experiment, const char *next, double seconds)
{
    enum { SLOW_SECONDS = 5 };
    const struct job *job = &experiment->job;
    return seconds >= SLOW_SECONDS && job->driver->runs_command && !experiment->traces &&
           !job->test->warmup && !job->test->iterations && next &&
           !holds(experiment, worktree_of(experiment, SIDE_CURRENT), next);
}

static int try_run(struct experiment *experiment, enum side side, const char *commit,
                   struct error *err)
{
    const struct job *job = &experiment->job;
    observer_step(job->observer, -1, "%s: trying a run of %.12s", job->test->name, commit);
    return steps_warm_up(experiment, worktree_of(experiment, side), err);
}

/* Make judges by dates. If it keeps output outside the tree, sources that were checked out before
 * the other side's build would look built already, and both sides would run one program. */
int worktrees_prepare_both(struct experiment *experiment, const char *const commits[SIDE_COUNT],
                           bool failed[SIDE_COUNT], struct error *err)
{
    const bool traced = experiment->traces;
    if (!traced && !experiment->job.test->build && !experiment->job.test->warmup)
        return prepare_together(experiment, commits, false, failed, err);
    int rc = 0;
    bool tries = false;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const bool wanted = rc == 0 && commits[side];
        const double start = clock_steady();
        rc = wanted ? worktrees_prepare(experiment, side, commits[side], err) : rc;
        if (wanted && rc == 0 && side == SIDE_BASELINE)
            tries = wants_trial(experiment, commits[SIDE_CURRENT], clock_steady() - start);
        /* Both or neither, since a first run may leave files that make the next one faster. */
        if (wanted && rc == 0 && tries)
            rc = try_run(experiment, side, commits[side], err);
        failed[side] = wanted && rc < 0;
    }
    /* Giving up tracing may have released the first. */
    return rc == 0 && traced != experiment->traces
               ? worktrees_prepare_both(experiment, commits, failed, err)
               : rc;
}

int worktrees_profile(struct stacks *out, struct experiment *experiment, enum side side,
                      const struct table *only, struct error *err)
{
    return steps_profile(out, experiment, worktree_of(experiment, side), only, err);
}

int worktrees_run(struct run *out, struct experiment *experiment, enum side side,
                  const struct table *only, struct error *err)
{
    return steps_run(out, experiment, worktree_of(experiment, side), only, err);
}

const struct observation *worktrees_observation(struct experiment *experiment, enum side side,
                                                const char *commit)
{
    const struct built_worktree *worktree = worktree_of(experiment, side);
    return worktree->survey.observation && holds(experiment, worktree, commit)
               ? worktree->survey.observation
               : NULL;
}

int worktrees_settle(struct experiment *experiment, const struct observation *observation,
                     struct error *err)
{
    for (size_t i = 0; observation && !observation->settled && i < SIDE_COUNT; i++)
        if (experiment->worktrees[i].survey.observation == observation)
            return tracing_settle(experiment, &experiment->worktrees[i], err);
    return 0;
}

int worktrees_run_pair(struct run out[SIDE_COUNT], struct experiment *experiment, enum side first,
                       const struct table *const only[SIDE_COUNT], bool failed[SIDE_COUNT],
                       struct error *err)
{
    struct built_worktree *const worktrees[SIDE_COUNT] = {worktree_of(experiment, SIDE_BASELINE),
                                                          worktree_of(experiment, SIDE_CURRENT)};
    return steps_run_pair(out, experiment, worktrees, first, only, failed, err);
}
