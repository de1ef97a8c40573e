#include "measure/station.h"

#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/text.h"
#include "cache/lock.h"
#include "measure/overlay.h"

static bool holds(const struct station *station, const char *commit)
{
    return station->tree && text_equal(station->site.commit, commit);
}

static void release(struct experiment *experiment, struct station *station, bool remove)
{
    if (station->tree && experiment->job.driver->leave)
        experiment->job.driver->leave(&station->site);
    worktree_release(station->tree, remove);
    arena_free(&station->arena);
    station->tree = NULL;
}

void station_release_all(struct experiment *experiment, bool remove)
{
    for (size_t i = 0; i < SIDE_COUNT; i++)
        release(experiment, &experiment->stations[i], remove);
}

static struct station *station_of(struct experiment *experiment, enum side side)
{
    return &experiment->stations[experiment->swapped ? SIDE_CURRENT - side : side];
}

void station_assign(struct experiment *experiment, const char *baseline, const char *current)
{
    const struct station *first = station_of(experiment, SIDE_BASELINE);
    const struct station *second = station_of(experiment, SIDE_CURRENT);
    if (holds(second, baseline) + holds(first, current) >
        holds(first, baseline) + holds(second, current))
        experiment->swapped = !experiment->swapped;
}

const char *station_path(struct experiment *experiment, enum side side)
{
    const struct station *station = station_of(experiment, side);
    return station->tree ? station->site.tree : NULL;
}

struct site *station_site(struct experiment *experiment, enum side side)
{
    return &station_of(experiment, side)->site;
}

/* Each step's log replaces that of the last such step at the commit. */
static int start_log(const struct experiment *experiment, struct site *site, const char *step,
                     struct error *err)
{
    const char *dir = arena_printf(site->arena, "%s/logs/%s", experiment->workspace->home.dir,
                                   fs_safe_name(site->arena, experiment->settings.name));
    site->log = arena_printf(site->arena, "%s/%.12s_%.8s_%s.log", dir, site->commit,
                             digest_hex(experiment->variant).text, step);
    return fs_write(site->log, "", 0, 0, err);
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
        .side = (unsigned)(station_of(experiment, side) - experiment->stations),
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
static int name_commit(int rc, const struct site *site, struct error *err)
{
    const char *commit = arena_printf(site->arena, "%.12s", site->commit);
    if ((rc == ERR_BUILD || rc == ERR_RUN) && !strstr(err->what, commit) &&
        !strstr(err->cause, commit)) {
        const size_t length = strlen(err->what);
        snprintf(err->what + length, sizeof err->what - length, " at %s", commit);
    }
    return rc;
}

static int build(struct experiment *experiment, struct station *station, struct error *err)
{
    const struct job *job = &experiment->job;
    int rc = start_log(experiment, &station->site, "build", err);
    if (rc == 0 && job->driver->build)
        rc = name_commit(job->driver->build(job, &station->site, err), &station->site, err);
    return rc < 0 ? rc : worktree_mark_built(station->tree, err);
}

/* From a tree that is checked out to one that is ready to run. */
static int set_up(struct experiment *experiment, enum side side, const char *commit,
                  struct error *err)
{
    const struct job *job = &experiment->job;
    struct station *station = station_of(experiment, side);
    station->site.commit = arena_strdup(&station->arena, commit);
    int rc = add_overlay(experiment, station->site.tree, err);
    if (rc == 0)
        rc = build(experiment, station, err);
    for (unsigned i = 0; rc == 0 && i < job->test->warmup; i++) {
        observer_step(job->observer, -1, "%s: warming up %.12s", job->test->name, commit);
        struct run run = {0};
        rc = station_run(&run, experiment, side, NULL, err);
        if (rc == 0)
            table_free(run.table);
    }
    /* The tree stays leased, for a look at what went wrong, but holds no commit. */
    if (rc < 0)
        station->site.commit = "";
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
        if (!commits[side] || holds(station_of(experiment, side), commits[side]))
            continue;
        release(experiment, station_of(experiment, side), false);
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
        struct station *station = station_of(experiment, sides[i]);
        station->tree = trees[i];
        station->site = (struct site){.commit = "",
                                      .tree = worktree_path(trees[i]),
                                      .scratch = worktree_scratch(trees[i]),
                                      .arena = &station->arena};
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

int station_prepare(struct experiment *experiment, enum side side, const char *commit,
                    struct error *err)
{
    const char *commits[SIDE_COUNT] = {0};
    bool failed[SIDE_COUNT];
    commits[side] = commit;
    return prepare_together(experiment, commits, failed, err);
}

/* Make judges by dates. If it keeps output outside the tree, sources that were checked out before
 * the other side's build would look built already, and both sides would run one program. */
int station_prepare_both(struct experiment *experiment, const char *const commits[SIDE_COUNT],
                         bool failed[SIDE_COUNT], struct error *err)
{
    if (!experiment->job.test->build && !experiment->job.test->warmup)
        return prepare_together(experiment, commits, failed, err);
    int rc = 0;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        const bool wanted = rc == 0 && commits[side];
        rc = wanted ? station_prepare(experiment, side, commits[side], err) : rc;
        failed[side] = wanted && rc < 0;
    }
    return rc;
}

int station_run(struct run *out, struct experiment *experiment, enum side side,
                const struct table *only, struct error *err)
{
    const struct job *job = &experiment->job;
    const struct workspace *workspace = experiment->workspace;
    struct site *site = station_site(experiment, side);
    const char *lock_path =
        job->recipe.device_lock
            ? job->recipe.device_lock
            : arena_printf(site->arena, "%s/locks/%s.lock", workspace->home.dir,
                           fs_safe_name(site->arena, workspace->store.host.name));

    struct lock lock = {0};
    int rc = job->driver->deterministic
                 ? 0
                 : lock_wait(&lock, lock_path, "the device", job->observer, err);
    if (rc == 0)
        rc = start_log(experiment, site, "run", err);
    const double start = clock_steady();
    if (rc == 0)
        rc = name_commit(job->driver->run(&out->table, job, site, only, err), site, err);
    out->seconds = clock_steady() - start;
    out->time = clock_wall();
    lock_release(&lock);
    return rc;
}
