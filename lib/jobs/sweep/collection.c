#include "jobs/sweep/collection.h"

#include "base/fs.h"
#include "drivers/llk/llk.h"
#include "jobs/sweep/run.h"
#include "measure/worktrees.h"

struct collector {
    struct workspace workspace;
    struct experiment *experiment;
};

static void collector_free(struct collector *collector)
{
    if (collector->experiment)
        worktrees_release_all(collector->experiment, false);
    workspace_close(&collector->workspace);
}

static int find_test(struct catalog_entry *out, struct strlist *commits,
                     struct workspace *workspace, const char *name, struct error *err)
{
    struct config *config = arena_alloc(&workspace->arena, 1, sizeof *config);
    struct catalog catalog;
    struct commit head;
    struct strlist modules = {0};
    /* Other repositories get neither a snapshot nor a word about their configuration. */
    const bool has_harness =
        repo_resolve(&head, &workspace->arena, workspace->repo, "HEAD", err) == 0 &&
        driver_llk.discover(&modules, &workspace->arena, workspace->repo, head.id, err) == 0 &&
        modules.count;
    int rc = has_harness ? sweep_run_definitions(commits, workspace, err) : ERR_NOT_FOUND;
    if (rc == 0)
        rc = workspace_read_config(config, workspace, (struct config_choice){0}, err);
    if (rc == 0)
        rc = catalog_build(&catalog, workspace, config, commits, err);
    if (rc == 0)
        rc = catalog_find(out, &catalog, name, err);
    return rc == 0 && !out->driver->runs_cases ? ERR_NOT_FOUND : rc;
}

static int collector_open(struct collector *out, struct collection_request request,
                          struct error *err)
{
    struct workspace *workspace = &out->workspace;
    struct arena *arena = &workspace->arena;
    struct catalog_entry entry = {0};
    struct strlist commits = {0};
    struct commit snapshot;
    int rc = workspace_open(workspace, request.root, request.observer, err);
    if (rc == 0) {
        repo_overlook(workspace->repo, fs_join(arena, request.root, PERF_DATA_FOLDER));
        rc = find_test(&entry, &commits, workspace, request.test, err);
    }
    if (rc != 0)
        return rc;
    home_enter(&workspace->home, true, request.observer);
    entry.settings.arch = request.arch ? request.arch : entry.settings.arch;
    entry.settings.warmup = 0;
    if ((rc = experiment_open(&out->experiment, workspace, &entry, &commits, err)) == 0) {
        llk_plan_listing(&out->experiment->job);
        rc = repo_snapshot(&snapshot, arena, workspace->repo, &out->experiment->job.recipe.inputs,
                           err);
    }
    if (rc == 0)
        rc = worktrees_prepare(out->experiment, SIDE_CURRENT, snapshot.id, err);
    /* From here on, it is not the test that is missing. */
    return rc == ERR_NOT_FOUND ? ERR_INPUT : rc;
}

int collection_list(struct collection *out, struct arena *arena, struct collection_request request,
                    struct error *err)
{
    SCOPED(collector) collector = {0};
    struct llk_listing listing;
    int rc = collector_open(&collector, request, err);
    if (rc != 0)
        return rc;
    rc = llk_list(&listing, arena, &collector.experiment->job,
                  worktrees_side(collector.experiment, SIDE_CURRENT), err);
    if (rc != 0)
        return rc == ERR_NOT_FOUND ? ERR_INPUT : rc;
    *out = (struct collection){.file = listing.file,
                               .selected = listing.selected,
                               .variants = listing.variants,
                               .distinct = listing.distinct,
                               .axes = listing.axes,
                               .run_types = listing.run_types};
    return 0;
}

int collection_audit(struct audit *out, struct arena *arena, struct collection_request request,
                     const char *functional, struct error *err)
{
    SCOPED(collector) collector = {0};
    struct llk_audit audit;
    int rc = collector_open(&collector, request, err);
    if (rc != 0)
        return rc;
    const struct job *job = &collector.experiment->job;
    rc = llk_audit(&audit, arena, job, worktrees_side(collector.experiment, SIDE_CURRENT),
                   functional, err);
    if (rc != 0)
        return rc == ERR_NOT_FOUND ? ERR_INPUT : rc;
    *out = (struct audit){.file = arena_strdup(arena, job->recipe.definition),
                          .arch = arena_strdup(arena, job->recipe.arch),
                          .functional = audit.functional};
    for (const struct llk_gap *gap = audit.gaps; gap < audit.gaps + audit.count; gap++)
        *ARENA_PUSH(arena, out->items, out->count) =
            (struct untimed){gap->axis, gap->values, !gap->is_swept};
    return 0;
}
