#include "measure/observed/sides.h"

#include <string.h>

#include "base/fs.h"
#include "base/text.h"
#include "measure/worktrees.h"

void sides_choose_tracing(struct comparison *comparison)
{
    struct experiment *experiment = comparison->experiment;
    const struct settings *settings = comparison->settings;
    const struct comparison_options *options = &comparison->options;
    experiment->traces = experiment->job.driver->can_be_traced && !settings->no_trace &&
                         !settings->iterations && !options->against_itself &&
                         !experiment->cannot_trace;
    experiment->known.ignores_stored |= options->refresh || options->refresh_since > 0;
}

bool sides_can_reuse(struct comparison *comparison, const struct run *run)
{
    struct experiment *experiment = comparison->experiment;
    struct arena *arena = &comparison->arena;
    const char *now = experiment->known.conditions;
    const char *change = NULL;
    if (text_equal(run->toolchain, RUN_UNTRACED) && experiment->traces)
        return false;
    if (*run->conditions && !text_equal(run->conditions, now))
        change =
            arena_printf(arena, "they were made with %s, and now it is %s", run->conditions, now);
    else if (*run->toolchain && !text_equal(run->toolchain, RUN_UNTRACED) &&
             (change = known_toolchain_change(&experiment->known, run->toolchain)))
        change = arena_printf(arena, "'%s' has changed since they were made", change);
    if (change)
        strlist_add(&comparison->notes, arena,
                    arena_printf(arena, "cached runs are not used: %s", change));
    return !change;
}

static int check_reads_own_files(struct comparison *comparison,
                                 const struct observation *observation, struct error *err)
{
    if (!observation || !(observation->checkout.count || observation->installed.count))
        return 0;
    struct arena *arena = &comparison->arena;
    struct repo *repo = comparison->experiment->job.repo;
    struct strlist changed = {0};
    const int rc =
        repo_changed_files(&changed, arena, repo, comparison->sides[SIDE_BASELINE].commit.id,
                           comparison->sides[SIDE_CURRENT].commit.id, &(struct path_set){0}, err);
    struct dictionary differing = {0};
    for (size_t i = 0; i < changed.count; i++)
        dictionary_add(&differing, arena, changed.items[i]);
    for (size_t i = 0; rc == 0 && i < observation->checkout.count; i++) {
        const char *path = observation->checkout.items[i];
        /* A submodule that has moved stands for its files. */
        bool differs = dictionary_has(&differing, path);
        for (const char *end = path; !differs && (end = strchr(end, '/')); end++)
            differs = dictionary_has(&differing, arena_strndup(arena, path, (size_t)(end - path)));
        if (differs)
            return error_set(
                err, ERR_INPUT,
                arena_printf(arena,
                             "both sides would read '%s' from your checkout, and it differs "
                             "between the two commits",
                             fs_join(arena, repo_root(repo), path)),
                text_ends_with(path, ".py")
                    ? "Python finds your checkout first, as after 'pip install -e'; start 'run' "
                      "with PYTHONPATH=src, or the folder that holds your package"
                    : "name it by a relative path; if both sides should get your copy, list it in "
                      "'overlay' too",
                "cannot measure '%s'", comparison->settings->name);
    }
    for (size_t i = 0; rc == 0 && i < observation->installed.count; i++)
        if (dictionary_has(&differing, observation->installed.items[i]))
            return error_set(err, ERR_INPUT,
                             arena_printf(arena,
                                          "both sides would import one installed copy of '%s', "
                                          "which differs between the two commits",
                                          observation->installed.items[i]),
                             "start 'run' with PYTHONPATH=src, or the folder that holds your "
                             "package",
                             "cannot measure '%s'", comparison->settings->name);
    return rc;
}

int sides_check_prepared(struct comparison *comparison, struct error *err)
{
    int rc = 0;
    for (enum side side = 0; rc == 0 && side < SIDE_COUNT; side++)
        rc = check_reads_own_files(
            comparison,
            worktrees_observation(comparison->experiment, side, comparison->sides[side].commit.id),
            err);
    return rc;
}

void sides_mark_same(struct comparison *comparison)
{
    comparison->identical = comparison->same_code = true;
    comparison->planned = comparison->reused = 0;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        run_list_clear(&comparison->record.runs[side]);
}

static bool look_alike(const struct observation *const seen[SIDE_COUNT])
{
    return seen[0] && seen[1] && !seen[0]->doubtful && !seen[1]->doubtful &&
           digest_equal(seen[0]->code, seen[1]->code);
}

static int conclude(struct comparison *comparison, const struct observation *const seen[SIDE_COUNT],
                    struct error *err)
{
    if (!look_alike(seen) || !seen[0]->settled || !seen[1]->settled)
        return 0;
    int rc = 0;
    for (enum side side = 0; rc == 0 && side < SIDE_COUNT; side++)
        rc = check_reads_own_files(comparison, seen[side], err);
    if (rc < 0)
        return rc;
    sides_mark_same(comparison);
    if (!seen[SIDE_CURRENT]->reads_worktree)
        strlist_push(&comparison->notes, &comparison->arena,
                     "the run reads no file of the commit or of its build, so no change can show; "
                     "if it starts an installed program, name the built one, such as ./program");
    return 0;
}

int sides_recall(struct comparison *comparison, struct error *err)
{
    struct experiment *experiment = comparison->experiment;
    const struct observation *seen[SIDE_COUNT] = {0};
    for (enum side side = 0; experiment->traces && side < SIDE_COUNT; side++)
        seen[side] = known_find(&experiment->known, comparison->sides[side].commit.id);
    return conclude(comparison, seen, err);
}

/* An observation that is not settled holds only for the inputs that were traced. `*out` is NULL if
 * tracing had to be given up. */
static int observe_side(const struct observation **out, struct comparison *comparison,
                        enum side side, bool must_settle, struct error *err)
{
    struct experiment *experiment = comparison->experiment;
    const char *commit = comparison->sides[side].commit.id;
    const struct digest inputs = comparison->record.inputs[side];
    const struct observation *seen = known_find(&experiment->known, commit);
    int rc = 0;
    if (seen && !seen->settled && !seen->doubtful &&
        (must_settle || !digest_equal(seen->inputs, inputs))) {
        rc = worktrees_settle(experiment, seen, err);
        seen = known_find(&experiment->known, commit);
    }
    const bool holds = seen && (seen->settled || seen->doubtful ||
                                (!must_settle && digest_equal(seen->inputs, inputs)));
    if (rc == 0 && !holds) {
        rc = worktrees_prepare(experiment, side, commit, err);
        if (rc == 0 && must_settle)
            rc = worktrees_settle(experiment, worktrees_observation(experiment, side, commit), err);
        seen = worktrees_observation(experiment, side, commit);
    }
    comparison->failed[side] = rc < 0;
    *out = seen;
    return rc < 0 ? rc : check_reads_own_files(comparison, seen, err);
}

int sides_observe(struct comparison *comparison, struct error *err)
{
    struct experiment *experiment = comparison->experiment;
    const struct observation *seen[SIDE_COUNT] = {0};
    worktrees_assign(experiment, comparison->sides[SIDE_BASELINE].commit.id,
                     comparison->sides[SIDE_CURRENT].commit.id);
    int rc = 0;
    for (enum side side = 0; rc == 0 && experiment->traces && side < SIDE_COUNT; side++)
        rc = observe_side(&seen[side], comparison, side, false, err);
    const bool alike = look_alike(seen);
    for (enum side side = 0; rc == 0 && alike && experiment->traces && side < SIDE_COUNT; side++)
        if (!seen[side]->settled)
            rc = observe_side(&seen[side], comparison, side, true, err);
    return rc < 0 || !experiment->traces ? rc : conclude(comparison, seen, err);
}
