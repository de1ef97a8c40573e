/* The entries and levels of jobs/history/range.h, and its gaps. Nothing here measures. */
#include <string.h>

#include "base/process.h"
#include "jobs/history/range.h"

static void join_level(struct range *range, size_t entry, struct level like)
{
    struct level *last = range->level_count ? &range->levels[range->level_count - 1] : NULL;
    if (last && last->last + 1 == entry && digest_equal(last->inputs, like.inputs))
        last->last = entry;
    else
        *ARENA_PUSH(&range->history->arena, range->levels, range->level_count) = (struct level){
            .first = entry, .last = entry, .inputs = like.inputs, .partial = like.partial};
}

/* `present` gains the test's paths that the commit has. */
static int add_commit(struct range *range, const char *id, struct strlist *present,
                      struct error *err)
{
    struct history *history = range->history;
    const struct job *job = &range->experiment->job;
    struct history_entry *entry =
        ARENA_PUSH(&history->arena, history->entries, history->entry_count);
    *entry = (struct history_entry){0};
    int rc = repo_resolve(&entry->commit, &history->arena, job->repo, id, err);
    if (rc < 0)
        return rc;

    struct arena scratch = {0};
    struct inputs inputs;
    rc = experiment_inputs(&inputs, &scratch, range->experiment, id, err);
    if (rc == 0)
        join_level(range, history->entry_count - 1,
                   (struct level){.inputs = inputs.digest, .partial = inputs.absent.count > 0});
    for (size_t i = 0; rc == 0 && i < job->recipe.inputs.paths.count; i++)
        if (!strlist_has(&inputs.absent, job->recipe.inputs.paths.items[i]))
            strlist_add(present, job->arena, job->recipe.inputs.paths.items[i]);
    arena_free(&scratch);
    if (rc == ERR_NOT_FOUND)
        entry->gap = "the test does not exist there";
    return rc == ERR_NOT_FOUND ? process_check_interrupt(err) : rc;
}

static void count_distinct(struct range *range)
{
    struct key_set distinct = {0};
    for (size_t i = 0; i < range->level_count; i++)
        key_set_add(&distinct, range->levels[i].inputs);
    range->history->distinct = distinct.count;
    key_set_free(&distinct);
}

int range_open(struct range *range, struct history *out, const struct strlist *commits,
               struct error *err)
{
    struct experiment *experiment = range->experiment;
    *out = (struct history){.experiment = experiment, .settings = &experiment->settings};
    range->history = out;
    struct strlist present = {0};
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < commits->count; i++)
        rc = add_commit(range, commits->items[i], &present, err);
    count_distinct(range);
    if (rc < 0)
        return rc;
    if (!range->level_count)
        return error_set(err, ERR_INPUT, "no commit of the range has it",
                         "'sweepdiff list' shows the tests", "cannot measure '%s'",
                         experiment->settings.name);

    /* A path may be absent from a pair, but one that is in no commit at all is a typo. */
    strlist_extend(&experiment->job.recipe.optional, experiment->job.arena, &present);
    const struct commit *commit = &out->entries[range->levels[0].first].commit;
    const struct subject side = {.label = commit->id, .commit = *commit};
    struct comparison check;
    rc = comparison_plan(&check, experiment, (struct subject[]){side, side},
                         (struct comparison_options){0}, err);
    comparison_free(&check);
    return rc < 0 ? rc
                  : experiment_check_links(experiment, commit->id,
                                           out->entries[out->entry_count - 1].commit.id, err);
}

static void break_level(struct history *history, struct level *level, const char *gap,
                        const char *log)
{
    level->broken = true;
    for (size_t entry = level->first; entry <= level->last; entry++) {
        history->entries[entry].gap = gap;
        history->entries[entry].log = log;
    }
}

size_t range_mark_broken(struct range *range, struct digest inputs, const struct error *why)
{
    struct history *history = range->history;
    const char *gap =
        arena_printf(&history->arena, "%s%s%.*s", why->what, why->cause[0] ? ": " : "",
                     (int)strcspn(why->cause, "\n"), why->cause);
    const char *log = why->log[0] ? arena_strdup(&history->arena, why->log) : NULL;
    size_t first = 0;
    for (size_t i = range->level_count; i-- > 0;) {
        struct level *level = &range->levels[i];
        if (level->broken || !digest_equal(level->inputs, inputs))
            continue;
        first = i;
        break_level(history, level, gap, log);
    }
    return first;
}

int range_prepend(struct range *range, const struct strlist *commits, struct error *err)
{
    struct history *history = range->history;
    const struct history_entry *entries = history->entries;
    const size_t entry_count = history->entry_count;
    const struct level *levels = range->levels;
    const size_t level_count = range->level_count;
    history->entries = NULL;
    range->levels = NULL;
    history->entry_count = range->level_count = 0;
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < commits->count; i++)
        rc = add_commit(range, commits->items[i], &range->experiment->job.recipe.optional, err);

    /* Inputs that have failed tonight are not tried again. */
    for (struct level *level = range->levels; level && level < range->levels + range->level_count;
         level++)
        for (size_t i = 0; i < level_count; i++)
            if (levels[i].broken && digest_equal(levels[i].inputs, level->inputs))
                break_level(history, level, entries[levels[i].first].gap,
                            entries[levels[i].first].log);

    const size_t shift = history->entry_count;
    for (size_t i = 0; i < entry_count; i++)
        *ARENA_PUSH(&history->arena, history->entries, history->entry_count) = entries[i];
    for (size_t i = 0; i < level_count; i++) {
        struct level level = levels[i];
        level.first += shift;
        level.last += shift;
        *ARENA_PUSH(&history->arena, range->levels, range->level_count) = level;
    }
    count_distinct(range);
    return rc;
}

void range_close(struct range *range)
{
    key_set_free(&range->carried);
    key_set_free(&range->runs);
    key_set_free(&range->counted);
}
