#include "measure/slurm/worker.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/process.h"
#include "measure/explain.h"
#include "measure/placement.h"

/* Slurm signals all of a job's processes, and a benchmark may die of it before we hear. */
enum { SIGNAL_GRACE_MILLISECONDS = 1000 };

static const char *first_set(const char *const *names, const char *fallback)
{
    for (; *names; names++) {
        const char *value = getenv(*names);
        if (value && *value)
            return value;
    }
    return fallback;
}

int slurm_worker_move_in(const char **scratch, struct workspace *workspace, struct error *err)
{
    struct arena *arena = &workspace->arena;
    /* SWEEPDIFF_HOST, if set, came along from the submitter and would give all nodes one name. */
    const char *node = first_set((const char *[]){"SLURMD_NODENAME", NULL}, NULL);
    if (!node)
        return error_set(err, ERR_INPUT, "SLURMD_NODENAME is not set",
                         "use --executor slurm, which starts its own workers",
                         "a worker runs only inside a Slurm job");
    workspace->store.host.name = node;

    const char *root = fs_absolute(
        arena, first_set((const char *[]){"WORK_ROOT", "SLURM_TMPDIR", "TMPDIR", NULL}, "/tmp"));
    char *folder = fs_join(arena, root, "sweepdiff-job-XXXXXX");
    const int rc = fs_make_dirs(root, err);
    if (rc < 0)
        return rc;
    if (!mkdtemp(folder))
        return error_errno(err, "cannot make a folder for worktrees in '%s'", root);
    workspace->home.worktrees = fs_join(arena, folder, "worktrees");
    *scratch = folder;
    return 0;
}

static int measure(struct comparison *comparison, const struct slurm_task *task,
                   struct experiment *experiment, double refresh_since, struct error *err)
{
    struct workspace *workspace = experiment->workspace;
    struct recipe *recipe = &experiment->job.recipe;
    struct subject sides[SIDE_COUNT] = {0};
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        sides[side].label = task->commits[side];
        if (repo_resolve(&sides[side].commit, &workspace->arena, workspace->repo,
                         task->commits[side], err) < 0)
            return ERR_IO;
    }
    /* The submitter has checked the paths, against all of its commits. */
    recipe->optional = recipe->inputs.paths;
    int rc = comparison_plan(
        comparison, experiment, sides,
        (struct comparison_options){.refresh_since = refresh_since, .trust = task->trust}, err);
    if (rc < 0)
        return rc;
    if (!digest_equal(slurm_recipe(comparison), task->recipe))
        return error_set(err, ERR_INPUT,
                         "its configuration or overlay was edited while the job waited, or the "
                         "node has another arch or release of sweepdiff",
                         "name the arch, and run the same command again",
                         "the test '%s' on %s is not the one that was submitted", task->test,
                         workspace->store.host.name);
    rc = comparison_measure(comparison, err);
    /* A history goes on past two sides that cannot be compared, and lists their points. */
    if (comparison_is_unjudged(comparison, rc))
        return store_save_record(&workspace->store, comparison->key, &comparison->record, err);
    /* These need the node's card. `compare` then finds them in the store. */
    if (rc == 0 && task->trust == TRUST_A_PASS && experiment->job.driver->run_moved &&
        (rc = placement_check(comparison, false, err)) == 0)
        explain_regressions(comparison, false);
    return rc;
}

int slurm_worker_do(const struct slurm_order *order, const struct slurm_task *task,
                    struct experiment *experiment, double refresh_since, struct error *err)
{
    struct arena *arena = &experiment->workspace->arena;
    struct comparison comparison = {0};
    struct slurm_outcome outcome = {0};
    outcome.code = measure(&comparison, task, experiment, refresh_since, &outcome.err);
    outcome.side = comparison.failed[SIDE_BASELINE] ? SIDE_BASELINE : SIDE_CURRENT;
    outcome.record = comparison.key;
    outcome.measured = comparison.measured;
    outcome.same_code = comparison.same_code;
    snprintf(outcome.node, sizeof outcome.node, "%s", experiment->workspace->store.host.name);
    comparison_free(&comparison);
    if (outcome.code && !process_interrupted())
        poll(NULL, 0, SIGNAL_GRACE_MILLISECONDS);
    if (process_interrupted())
        return process_check_interrupt(err);
    /* One node's broken toolchain looks like a commit that does not build. */
    if (outcome.code == ERR_BUILD || outcome.code == ERR_RUN)
        snprintf(outcome.err.what, sizeof outcome.err.what, "%s",
                 arena_printf(arena, "on %s, %s", experiment->workspace->store.host.name,
                              outcome.err.what));
    if (outcome.code == ERR_IO) {
        *err = outcome.err;
        return ERR_IO;
    }

    const struct digest_hex name = digest_hex(task->pair);
    const char *kept = slurm_folder(arena, &experiment->workspace->home, "pairs");
    const int rc =
        outcome.code ? 0 : slurm_outcome_write(&outcome, fs_join(arena, kept, name.text), err);
    return rc < 0 ? rc
                  : slurm_outcome_write(&outcome, fs_join(arena, order->batch, name.text), err);
}
