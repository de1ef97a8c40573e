#include "measure/steps.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/fs.h"
#include "cache/lock.h"
#include "measure/observed/shared.h"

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

int steps_build(struct experiment *experiment, struct built_worktree *worktree, struct error *err)
{
    const struct job *job = &experiment->job;
    int rc = start_log(experiment, &worktree->driver_side, "build", err);
    if (rc == 0 && job->driver->build)
        rc = name_commit(job->driver->build(job, &worktree->driver_side, err),
                         &worktree->driver_side, err);
    return rc < 0 ? rc : worktree_mark_built(worktree->tree, err);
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
    const char *what = job->recipe.device_lock ? "the device" : "this machine";
    return job->driver->simulated ? 0 : lock_wait(lock, path, what, job->observer, err);
}

static int restore(const struct experiment *experiment, struct built_worktree *worktree,
                   struct error *err)
{
    struct survey *survey = &worktree->survey;
    const struct built_worktree *other = &experiment->worktrees[worktree == experiment->worktrees];
    if (!survey->known)
        return 0;
    const int rc = shared_refuse_added(survey, &other->survey, err);
    return rc < 0 ? rc : shared_restore(survey, err);
}

static void name_setting(struct run *run, const struct experiment *experiment,
                         const struct built_worktree *worktree)
{
    const struct job *job = &experiment->job;
    const struct observation *seen = worktree->survey.observation;
    run->conditions = job->driver->simulated ? NULL : experiment->known.conditions;
    if (seen)
        run->toolchain = arena_strdup(job->arena, digest_hex(seen->toolchain).text);
    else if (job->test->no_trace || (job->test->iterations && job->driver->can_be_traced))
        run->toolchain = RUN_UNTRACED;
    else
        run->toolchain = NULL;
}

int steps_run(struct run *out, struct experiment *experiment, struct built_worktree *worktree,
              const struct table *only, struct error *err)
{
    const struct job *job = &experiment->job;
    struct driver_side *driver_side = &worktree->driver_side;
    struct lock lock = {0};
    int rc = lock_device(&lock, experiment, err);
    if (rc == 0)
        rc = start_log(experiment, driver_side, "run", err);
    if (rc == 0)
        rc = restore(experiment, worktree, err);
    const double start = clock_steady();
    if (rc == 0)
        rc = name_commit(job->driver->run(&out->table, job, driver_side, only, err), driver_side,
                         err);
    out->seconds = clock_steady() - start;
    out->time = clock_wall();
    lock_release(&lock);
    name_setting(out, experiment, worktree);
    return rc;
}

int steps_run_pair(struct run out[SIDE_COUNT], struct experiment *experiment,
                   struct built_worktree *const worktrees[SIDE_COUNT], enum side first,
                   const struct table *const only[SIDE_COUNT], bool failed[SIDE_COUNT],
                   struct error *err)
{
    const enum side order[SIDE_COUNT] = {first, SIDE_CURRENT - first};
    struct driver_side *sides[SIDE_COUNT];
    struct table *tables[SIDE_COUNT] = {0};
    struct lock lock = {0};
    int rc = lock_device(&lock, experiment, err);
    for (size_t i = 0; i < SIDE_COUNT; i++) {
        sides[i] = &worktrees[order[i]]->driver_side;
        sides[i]->failed = false;
        rc = rc < 0 ? rc : start_log(experiment, sides[i], "run", err);
        rc = rc < 0 ? rc : restore(experiment, worktrees[order[i]], err);
    }
    const char *contested = shared_displaced(&worktrees[first]->survey);
    if (rc == 0 && contested)
        rc = error_set(err, ERR_INPUT, arena_printf(sides[0]->arena, "both build '%s'", contested),
                       "build into the worktree or $SWEEPDIFF_BUILD_DIR, or use --meter time",
                       "the two sides of '%s' cannot run at once", experiment->settings.name);
    contested = shared_by_runs(&worktrees[SIDE_BASELINE]->survey, &worktrees[SIDE_CURRENT]->survey);
    if (rc == 0 && contested)
        rc = error_set(
            err, ERR_INPUT, arena_printf(sides[0]->arena, "both write and read '%s'", contested),
            "put that file in $TMPDIR or give a relative path, or use --meter time",
            "the two sides of '%s' collide when they run at once", experiment->settings.name);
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
        name_setting(&out[order[i]], experiment, worktrees[order[i]]);
        failed[order[i]] = sides[i]->failed;
        if (sides[i]->failed)
            name_commit(rc, sides[i], err);
    }
    return rc;
}

int steps_profile(struct stacks *out, struct experiment *experiment,
                  struct built_worktree *worktree, const struct table *only, struct error *err)
{
    const struct job *job = &experiment->job;
    struct driver_side *driver_side = &worktree->driver_side;
    struct lock lock = {0};
    int rc = lock_device(&lock, experiment, err);
    if (rc == 0)
        rc = start_log(experiment, driver_side, "profile", err);
    if (rc == 0)
        rc = restore(experiment, worktree, err);
    if (rc == 0)
        rc = name_commit(job->driver->profile(out, job, driver_side, only, err), driver_side, err);
    lock_release(&lock);
    return rc;
}

int steps_warm_up(struct experiment *experiment, struct built_worktree *worktree, struct error *err)
{
    struct run run = {0};
    const int rc = steps_run(&run, experiment, worktree, NULL, err);
    if (rc == 0)
        table_free(run.table);
    return rc;
}
