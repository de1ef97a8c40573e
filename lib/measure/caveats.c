#include "measure/caveats.h"

#include <string.h>

#include "base/text.h"

enum {
    MOST_FILES_NAMED = 3,
    /* Looking for edits among more would take longer than the rest of a cached comparison. */
    MOST_FILES_FOR_QUICK_LOOK = 2000,
};

static const char *name_some(struct arena *arena, struct strlist files)
{
    const size_t count = files.count;
    if (count <= MOST_FILES_NAMED)
        return strlist_join(&files, arena, ", ");
    files.count = MOST_FILES_NAMED;
    return arena_printf(arena, "%s and %zu more", strlist_join(&files, arena, ", "),
                        count - files.count);
}

/* These two come from the working tree, so edits to them are not left out. */
static bool is_taken_from_working_tree(const struct experiment *experiment, const char *path)
{
    for (size_t i = 0; i < experiment->overlay.count; i++) {
        const char *overlay = experiment->overlay.items[i];
        if (text_starts_with(path, overlay) && strchr("/", path[strlen(overlay)]))
            return true;
    }
    return text_equal(path, CONFIG_FILE_NAME);
}

static int note_edits(struct comparison *comparison, bool look_always, struct error *err)
{
    struct arena *arena = &comparison->arena;
    const struct job *job = &comparison->experiment->job;
    struct commit head;
    if (!repo_root(job->repo) || repo_resolve(&head, arena, job->repo, "HEAD", err) < 0 ||
        !text_equal(head.id, comparison->sides[SIDE_CURRENT].commit.id))
        return 0;
    const bool cached = !look_always && !comparison->identical && !comparison->planned;
    if (cached && repo_indexed_files(job->repo) > MOST_FILES_FOR_QUICK_LOOK) {
        strlist_push(&comparison->notes, arena,
                     "uncommitted edits, if you have any, are left out of this cached verdict; "
                     "--dry-run looks for them, and --dirty measures them");
        return 0;
    }
    struct strlist edited = {0};
    struct strlist left_out = {0};
    const int rc = repo_dirty_files(&edited, arena, job->repo, &job->recipe.inputs, err);
    for (size_t i = 0; i < edited.count; i++)
        if (!is_taken_from_working_tree(comparison->experiment, edited.items[i]))
            strlist_push(&left_out, arena, edited.items[i]);
    if (left_out.count)
        strlist_pushf(&comparison->notes, arena,
                      "uncommitted edits are left out (%s); commit them, or pass --dirty",
                      name_some(arena, left_out));
    return rc;
}

static int note_hidden_changes(struct comparison *comparison, struct error *err)
{
    const struct path_set overlay = {.paths = comparison->settings->overlay};
    if (!overlay.paths.count)
        return 0;
    struct strlist hidden = {0};
    const int rc = repo_changed_files(&hidden, &comparison->arena, comparison->experiment->job.repo,
                                      comparison->sides[SIDE_BASELINE].commit.id,
                                      comparison->sides[SIDE_CURRENT].commit.id, &overlay, err);
    if (hidden.count)
        strlist_pushf(
            &comparison->notes, &comparison->arena,
            "the overlay hides a change between the commits: both sides get your copy of %s",
            name_some(&comparison->arena, hidden));
    return rc;
}

static void note_superseded(struct comparison *comparison)
{
    const struct store *store = &comparison->experiment->workspace->store;
    const struct run_list *runs = comparison->record.runs;
    if (comparison->record.finished && (store_is_superseded(store, &runs[SIDE_BASELINE].items[0]) ||
                                        store_is_superseded(store, &runs[SIDE_CURRENT].items[0])))
        strlist_push(&comparison->notes, &comparison->arena,
                     "this is the verdict that was recorded, on runs that another comparison has "
                     "refreshed since; pass --refresh to judge anew");
}

int caveats_note_commits(struct comparison *comparison, struct error *err)
{
    note_superseded(comparison);
    return note_hidden_changes(comparison, err);
}

int caveats_note(struct comparison *comparison, bool look_always, struct error *err)
{
    const int rc = note_edits(comparison, look_always, err);
    return rc < 0 ? rc : caveats_note_commits(comparison, err);
}
