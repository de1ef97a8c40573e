#include "jobs/history/cached.h"

#include "base/process.h"

enum { MOST_COMMITS = 1000, MOST_BASELINES_TRIED = 50 };

static int peek(struct run_list *out, struct arena *arena, const struct experiment *experiment,
                struct digest inputs, struct error *err)
{
    const struct run_key key = experiment_key(experiment, inputs);
    return store_peek_runs(out, arena, &experiment->workspace->store, &key, err);
}

int cached_commits(struct strlist *out, const struct experiment *experiment,
                   const struct commit *tip, struct error *err)
{
    struct workspace *workspace = experiment->workspace;
    struct strlist newest_first = {0};
    struct commit commit = *tip;
    size_t wanted = 0;
    int rc = 0;
    do {
        SCOPED(arena) scratch = {0};
        struct inputs inputs;
        struct run_list runs = {0};
        strlist_push(&newest_first, &workspace->arena, commit.id);
        if (experiment_inputs(&inputs, &scratch, experiment, commit.id, ERROR_IGNORED) == 0)
            rc = peek(&runs, &scratch, experiment, inputs.digest, err);
        wanted = runs.count ? newest_first.count : wanted;
        /* A shallow clone lacks the parent. */
    } while (rc == 0 && commit.parents.count && newest_first.count <= MOST_COMMITS &&
             repo_resolve(&commit, &workspace->arena, workspace->repo, commit.parents.items[0],
                          ERROR_IGNORED) == 0);
    if (wanted > MOST_COMMITS)
        observer_note(workspace->observer,
                      "%s: only the last %d commits are shown; --range A..B goes further back",
                      experiment->settings.name, MOST_COMMITS);
    for (size_t i = wanted > 1 ? wanted : newest_first.count; i-- > 0;)
        strlist_push(out, &workspace->arena, newest_first.items[i]);
    return rc < 0 ? rc : process_check_interrupt(err);
}

/* The first level that runs the same code as this one, as far as pairs have shown. */
static size_t origin_of(const struct range *range, size_t level)
{
    while (range->levels[level].same_code)
        level = range->levels[level].baseline;
    return level;
}

/* ERR_NOT_FOUND when the store lacks that pair. Unless it `overlaps` other pairs, the levels
 * between the two lose their own baselines. */
static int try_pair(struct range *range, size_t from, size_t to, bool overlaps, struct error *err)
{
    struct level *levels = range->levels;
    struct history_entry *entries = range->history->entries;
    struct comparison pair;
    int rc = range_plan(&pair, range, &entries[levels[from].last].commit, levels[to].first, err);
    if (rc == 0 && overlaps && pair.identical)
        rc = ERR_NOT_FOUND;
    if (rc == 0) {
        levels[to].baseline = from;
        levels[to].same_code = pair.identical;
    }
    if (rc == 0 && overlaps) {
        entries[levels[to].first].starts_line = true;
        entries[levels[to].first].gap =
            arena_printf(&range->history->arena, "it was compared with %.12s, but no later commit",
                         entries[levels[from].last].commit.id);
    }
    for (size_t i = to - 1; rc == 0 && !overlaps && i > from; i--) {
        if (origin_of(range, i) != origin_of(range, from)) {
            levels[i].baseline = NO_LEVEL;
            levels[i].same_code = false;
        }
    }
    comparison_free(&pair);
    return rc;
}

/* For a level that was compared only with one from before the last pair, which ends at `last`.
 * That pair's baseline comes first, as many commits may be held against one release. */
static int find_far_baseline(struct range *range, size_t last, size_t to, const bool *has_runs,
                             struct error *err)
{
    const size_t shared = range->levels[last].baseline;
    int rc = try_pair(range, shared, to, true, err);
    for (size_t from = last, tries = 0;
         rc == ERR_NOT_FOUND && tries < MOST_BASELINES_TRIED && from-- > 0;) {
        if (has_runs[from] && from != shared) {
            rc = try_pair(range, from, to, true, err);
            tries++;
        }
    }
    return rc;
}

static int find_baseline(struct range *range, size_t to, const bool *has_runs, struct error *err)
{
    const struct level *levels = range->levels;
    int rc = ERR_NOT_FOUND;
    for (size_t from = to, tries = 0;
         rc == ERR_NOT_FOUND && tries < MOST_BASELINES_TRIED && from-- > 0;) {
        if (from + 1 == to || (has_runs[from] && has_runs[to])) {
            rc = try_pair(range, from, to, false, err);
            tries++;
        }
        if (levels[from].baseline != NO_LEVEL && !levels[from].same_code) {
            if (rc == ERR_NOT_FOUND && has_runs[to])
                rc = find_far_baseline(range, from, to, has_runs, err);
            break;
        }
        from = levels[from].same_code ? levels[from].baseline + 1 : from;
    }
    return rc == ERR_NOT_FOUND ? process_check_interrupt(err) : rc;
}

static void mark_gaps(struct range *range, struct arena *arena, const bool *has_runs)
{
    struct history *history = range->history;
    bool *is_baseline = arena_alloc(arena, range->level_count, sizeof *is_baseline);
    for (size_t i = 0; i < range->level_count; i++)
        if (range->levels[i].baseline != NO_LEVEL)
            is_baseline[range->levels[i].baseline] = true;
    bool has_line = false;
    for (size_t i = 0; range->level_count > 1 && i < range->level_count; i++) {
        struct level *level = &range->levels[i];
        if (level->baseline != NO_LEVEL)
            continue;
        level->broken = !is_baseline[i];
        for (size_t entry = level->first; level->broken && entry <= level->last; entry++)
            history->entries[entry].gap =
                has_runs[i] ? "its stored runs compare with none of its neighbours"
                            : "the store has no result for it";
        if (!level->broken && has_line) {
            history->entries[level->first].gap =
                "the store has no comparison with a commit before it";
            history->entries[level->first].starts_line = true;
        }
        has_line = has_line || !level->broken;
    }
}

/* A level may have got its values only after one with the same code was passed. */
static void fill_same_code(struct range *range)
{
    struct history_entry *entries = range->history->entries;
    for (size_t i = 0; i < range->level_count; i++) {
        const struct level *level = &range->levels[i];
        const struct history_entry *origin = &entries[range->levels[origin_of(range, i)].last];
        for (size_t entry = level->first; entry <= level->last && !entries[entry].values; entry++) {
            entries[entry].values = origin->values;
            entries[entry].value_count = origin->value_count;
        }
    }
}

int cached_conclude(struct range *range, struct error *err)
{
    struct history *history = range->history;
    SCOPED(arena) arena = {0};
    bool *has_runs = arena_alloc(&arena, range->level_count, sizeof *has_runs);
    bool has_pair = false;
    int rc = 0;
    history->is_cached = true;
    for (size_t i = 0; rc == 0 && i < range->level_count; i++) {
        SCOPED(arena) scratch = {0};
        struct run_list runs = {0};
        range->levels[i].baseline = NO_LEVEL;
        rc = peek(&runs, &scratch, range->experiment, range->levels[i].inputs, err);
        has_runs[i] = runs.count > 0;
        if (rc == 0)
            rc = find_baseline(range, i, has_runs, err);
        has_pair = has_pair || range->levels[i].baseline != NO_LEVEL;
    }
    if (rc < 0)
        return rc;
    mark_gaps(range, &arena, has_runs);
    rc = range_conclude(range, err);
    fill_same_code(range);
    if (!has_pair && range->level_count > 1) {
        history->no_verdict = "the store has no comparison of these commits";
        strlist_push(
            &history->notes, &history->arena,
            "'sweepdiff cache pull REMOTE' gets a team's results, and 'sweepdiff cache "
            "list' shows what there is; the test's commands and 'env' must be as they were");
    }
    return rc;
}
