/* remote_prune. What this release cannot judge stays, since a later one may have written it. */
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/dictionary.h"
#include "base/text.h"
#include "cache/remote/tree.h"

enum fate { FATE_GOES, FATE_STAYS, FATE_DAMAGED };

struct pruning {
    struct remote_copy *copy;
    struct remote_entries entries; /* those that belong */
    struct dictionary names;       /* of those */
    enum fate *fates;
    bool has_unknown; /* some file may need any list */
};

static int judge(void *context, struct remote_entry *entry, const struct buffer *bytes,
                 const struct error *why, struct error *err)
{
    (void)bytes, (void)err;
    struct pruning *pruning = context;
    if (!why)
        return 0;
    const bool is_newer = entry->file.is_newer;
    pruning->fates[entry - pruning->entries.items] = is_newer ? FATE_STAYS : FATE_DAMAGED;
    pruning->has_unknown |= is_newer;
    if (is_newer)
        remote_copy_skip(pruning->copy, entry->file.name, why->cause);
    return 0;
}

static void spare(struct pruning *pruning, size_t index)
{
    if (index == DICTIONARY_NONE || pruning->fates[index] != FATE_GOES)
        return;
    pruning->fates[index] = FATE_STAYS;
    const struct strlist *needs = &pruning->entries.items[index].file.needs;
    for (size_t i = 0; i < needs->count; i++)
        spare(pruning, dictionary_find(&pruning->names, needs->items[i]));
}

/* A record of release 0.2.0 has no time, and is as old as its newest run. */
static double time_of(const struct pruning *pruning, const struct shared_file *file)
{
    double time = file->time;
    for (size_t i = 0; file->time == 0 && i < file->needs.count; i++) {
        const size_t index = dictionary_find(&pruning->names, file->needs.items[i]);
        if (index != DICTIONARY_NONE)
            time = fmax(time, pruning->entries.items[index].file.time);
    }
    return time;
}

/* A clock that is far ahead would take all for old, and a CI job's results exist nowhere else. */
static int refuse_all(double newest, struct error *err)
{
    enum { DAY_SECONDS = 24 * 60 * 60 };
    error_set(
        err, ERR_INPUT, NULL,
        "check this machine's clock and --older-than; to drop everything, delete the remote's "
        "ref " REMOTE_REF " with git",
        "that would leave no result");
    error_cause(err, "the newest is %.1f days old by this clock",
                (clock_wall() - newest) / DAY_SECONDS);
    return ERR_INPUT;
}

static void choose_entries(struct pruning *pruning, struct arena *arena,
                           const struct remote_entries *all)
{
    struct remote_entries *entries = &pruning->entries;
    for (struct remote_entry *entry = all->items; entry < all->items + all->count; entry++) {
        struct error why;
        if (text_equal(entry->path, REMOTE_HORIZON_FILE))
            continue;
        if (!remote_entry_belongs(entry, arena, &why))
            remote_copy_skip(pruning->copy, entry->path, why.cause);
        else if (dictionary_add(&pruning->names, arena, entry->file.name) == entries->count)
            *ARENA_PUSH(arena, entries->items, entries->count) = *entry;
    }
    pruning->fates = arena_alloc(arena, entries->count, sizeof *pruning->fates);
}

/* The commit has no parent, so what it lacks can no longer be reached or fetched. */
static int start_anew(const char **commit, struct remote_copy *copy, const struct buffer *removals,
                      double horizon, struct error *err)
{
    struct arena *arena = copy->arena;
    struct strlist tree = {0};
    const int rc =
        git_lines(&tree, arena, &copy->location,
                  GIT_ARGS("rev-parse", arena_printf(arena, "%s^{tree}", copy->tip)), NULL, err);
    if (rc < 0)
        return rc;
    SCOPED(buffer) changes = {0};
    const char *time = arena_printf(arena, "%.3f\n", horizon);
    buffer_printf(&changes,
                  "M 040000 %s \"\"\n%sM 100644 inline " REMOTE_HORIZON_FILE "\ndata %zu\n%s",
                  strlist_join(&tree, arena, ""), buffer_text(removals), strlen(time), time);
    return remote_copy_commit(commit, copy, "Prune old results", &changes, err);
}

static int propose(const char **commit, struct remote_copy *copy, struct error *err)
{
    SCOPED(arena) arena = {0};
    SCOPED(buffer) removals = {0};
    struct pruning pruning = {.copy = copy};
    const struct remote_entries *entries = &pruning.entries;
    struct remote_entries all;
    double horizon = 0;
    int rc = remote_tree_list(&all, &arena, copy, NULL, err);
    if (rc < 0 || !all.count || (rc = remote_tree_horizon(&horizon, copy, &all, err)) < 0)
        return rc;
    horizon = fmax(horizon, copy->request->before);
    choose_entries(&pruning, &arena, &all);
    rc = remote_tree_read(entries, &arena, copy, (struct remote_reader){judge, &pruning}, err);
    double newest = 0;
    for (size_t i = 0; i < entries->count; i++) {
        const struct shared_file *file = &entries->items[i].file;
        newest = fmax(newest, file->time);
        if (file->kind->is_list ? pruning.has_unknown : time_of(&pruning, file) >= horizon)
            spare(&pruning, i);
    }
    if (rc == 0 && newest > 0 && newest < horizon)
        return refuse_all(newest, err);
    for (size_t i = 0; i < entries->count; i++) {
        const struct remote_entry *entry = &entries->items[i];
        if (pruning.fates[i] == FATE_STAYS)
            continue;
        buffer_printf(&removals, "D %s\n", entry->path);
        tally_add(&copy->result->files[entry->file.kind->item],
                  &(struct item){.bytes = entry->size});
    }
    if (rc < 0 || !removals.size || copy->request->dry_run)
        return rc;
    return start_anew(commit, copy, &removals, horizon, err);
}

static int prune(struct remote_copy *copy, struct error *err)
{
    return remote_copy_update(copy, propose, err);
}

int remote_prune(struct remote_result *out, struct arena *arena,
                 const struct remote_request *request, struct error *err)
{
    return remote_with_copy(out, arena, request, "prune", prune, err);
}
