#include "measure/worktrees.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/text.h"
#include "cache/lock.h"
#include "measure/overlay.h"

static bool holds(const struct built_worktree *worktree, const char *commit)
{
    return worktree->tree && text_equal(worktree->driver_side.commit, commit);
}

static void release(struct experiment *experiment, struct built_worktree *worktree, bool remove)
{
    if (worktree->tree && experiment->job.driver->leave)
        experiment->job.driver->leave(&worktree->driver_side);
    worktree_release(worktree->tree, remove);
    arena_free(&worktree->arena);
    worktree->tree = NULL;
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
    if (holds(second, baseline) + holds(first, current) >
        holds(first, baseline) + holds(second, current))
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

/* Each step's log replaces that of the last such step at the commit. */
static int start_log(const struct experiment *experiment, struct driver_side *driver_side,
                     const char *step, struct error *err)
{
    const char *dir =
        arena_printf(driver_side->arena, "%s/logs/%s", experiment->workspace->home.dir,
                     fs_safe_name(driver_side->arena, experiment->settings.name));
    driver_side->log =
        arena_printf(driver_side->arena, "%s/%.12s_%.8s_%s.log", dir, driver_side->commit,
                     digest_hex(experiment->variant).text, step);
    return fs_write(driver_side->log, "", 0, 0, err);
}

static struct worktree_request request_for(struct experiment *experiment, enum side side,
                                           const char *commit)
{
    const struct job *job = &experiment->job;
    struct worktree_request request = {
        .root = experiment->workspace->home.worktrees,
        .repo = job->repo,
        .commit = commit,
        .paths = &job->recipe.inputs,
        .keep = &job->test->keep,
        .stamp = experiment->variant,
        .side = (unsigned)(worktree_of(experiment, side) - experiment->worktrees),
        .observer = job->observer};
    digest_add_text(&request.stamp, job->test->name);
    digest_add_text(&request.stamp, job->recipe.arch);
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

/* With two sides, an error must say whose it is. */
static int name_commit(int rc, const struct driver_side *driver_side, struct error *err)
{
    const char *commit = arena_printf(driver_side->arena, "%.12s", driver_side->commit);
    if ((rc == ERR_BUILD || rc == ERR_RUN) && !strstr(err->what, commit) &&
        !strstr(err->cause, commit)) {
        const size_t length = strlen(err->what);
        snprintf(err->what + length, sizeof err->what - length, " at %s", commit);
    }
    return rc;
}

static int build(struct experiment *experiment, struct built_worktree *worktree, struct error *err)
{
    const struct job *job = &experiment->job;
    int rc = start_log(experiment, &worktree->driver_side, "build", err);
    if (rc == 0 && job->driver->build)
        rc = name_commit(job->driver->build(job, &worktree->driver_side, err),
                         &worktree->driver_side, err);
    return rc < 0 ? rc : worktree_mark_built(worktree->tree, err);
}

/* From a tree that is checked out to one that is ready to run. */
static int set_up(struct experiment *experiment, enum side side, const char *commit,
                  struct error *err)
{
    const struct job *job = &experiment->job;
    struct built_worktree *worktree = worktree_of(experiment, side);
    worktree->driver_side.commit = arena_strdup(&worktree->arena, commit);
    int rc = add_overlay(experiment, worktree->driver_side.tree, err);
    if (rc == 0)
        rc = build(experiment, worktree, err);
    for (unsigned i = 0; rc == 0 && i < job->test->warmup; i++) {
        observer_step(job->observer, -1, "%s: warming up %.12s", job->test->name, commit);
        struct run run = {0};
        rc = worktrees_run(&run, experiment, side, NULL, err);
        if (rc == 0)
            table_free(run.table);
    }
    /* The tree stays leased, for a look at what went wrong, but holds no commit. */
    if (rc < 0)
        worktree->driver_side.commit = "";
    return rc;
}

static void announce(const struct job *job, const char *commit)
{
    observer_step(job->observer, -1, "%s: building %.12s", job->test->name, commit);
}

static int prepare_together(struct experiment *experiment, const char *const commits[SIDE_COUNT],
                            bool failed[SIDE_COUNT], struct error *err)
{
    enum side sides[SIDE_COUNT];
    struct worktree_request requests[SIDE_COUNT];
    size_t count = 0;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        failed[side] = false;
        if (!commits[side] || holds(worktree_of(experiment, side), commits[side]))
            continue;
        release(experiment, worktree_of(experiment, side), false);
        sides[count] = side;
        requests[count++] = request_for(experiment, side, commits[side]);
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
        rc = set_up(experiment, sides[i], requests[i].commit, err);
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
    return prepare_together(experiment, commits, failed, err);
}

/* Make judges by dates. If it keeps output outside the tree, sources that were checked out before
 * the other side's build would look built already, and both sides would run one program. */
int worktrees_prepare_both(struct experiment *experiment, const char *const commits[SIDE_COUNT],
                           bool failed[SIDE_COUNT], struct error *err)
{
    if (!experiment->job.test->build && !experiment->job.test->warmup)
        return prepare_together(experiment, commits, failed, err);
    int rc = 0;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const bool wanted = rc == 0 && commits[side];
        rc = wanted ? worktrees_prepare(experiment, side, commits[side], err) : rc;
        failed[side] = wanted && rc < 0;
    }
    return rc;
}

static int lock_device(struct lock *lock, const struct experiment *experiment, struct error *err)
{
    const struct job *job = &experiment->job;
    const struct workspace *workspace = experiment->workspace;
    SCOPED(arena) arena = {0};
    const char *path = job->recipe.device_lock
                           ? job->recipe.device_lock
                           : arena_printf(&arena, "%s/locks/%s.lock", workspace->home.dir,
                                          fs_safe_name(&arena, workspace->store.host.name));
    return job->driver->simulated ? 0 : lock_wait(lock, path, "the device", job->observer, err);
}

int worktrees_run(struct run *out, struct experiment *experiment, enum side side,
                  const struct table *only, struct error *err)
{
    const struct job *job = &experiment->job;
    struct driver_side *driver_side = worktrees_side(experiment, side);
    struct lock lock = {0};
    int rc = lock_device(&lock, experiment, err);
    if (rc == 0)
        rc = start_log(experiment, driver_side, "run", err);
    const double start = clock_steady();
    if (rc == 0)
        rc = name_commit(job->driver->run(&out->table, job, driver_side, only, err), driver_side,
                         err);
    out->seconds = clock_steady() - start;
    out->time = clock_wall();
    lock_release(&lock);
    return rc;
}

int worktrees_run_pair(struct run out[SIDE_COUNT], struct experiment *experiment, enum side first,
                       const struct table *const only[SIDE_COUNT], bool failed[SIDE_COUNT],
                       struct error *err)
{
    const enum side order[SIDE_COUNT] = {first, SIDE_CURRENT - first};
    struct driver_side *sides[SIDE_COUNT];
    struct table *tables[SIDE_COUNT] = {0};
    struct lock lock = {0};
    int rc = lock_device(&lock, experiment, err);
    for (size_t i = 0; i < SIDE_COUNT; i++) {
        sides[i] = worktrees_side(experiment, order[i]);
        sides[i]->failed = false;
        rc = rc < 0 ? rc : start_log(experiment, sides[i], "run", err);
    }
    const double start = clock_steady();
    if (rc == 0)
        rc = experiment->job.driver->run_pair(
            tables, &experiment->job, sides,
            (const struct table *[]){only[order[0]], only[order[1]]}, err);
    const double seconds = clock_steady() - start;
    const double time = clock_wall();
    lock_release(&lock);
    for (size_t i = 0; i < SIDE_COUNT; i++) {
        out[order[i]].table = tables[i];
        out[order[i]].seconds = seconds / SIDE_COUNT;
        out[order[i]].time = time;
        failed[order[i]] = sides[i]->failed;
        if (sides[i]->failed)
            name_commit(rc, sides[i], err);
    }
    return rc;
}
