#include "cache/gc.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/process.h"
#include "base/text.h"
#include "cache/pool.h"
#include "cache/pulled.h"
#include "cache/sealed.h"
#include "cache/store.h"

/* A file that nobody has written to for so long has lost its writer. */
enum { ABANDONED_SECONDS = 60 * 60 };
/* A job that has not started after so long was cancelled. */
enum { LONGEST_QUEUE_SECONDS = 30 * 24 * 60 * 60 };

struct collection {
    struct gc_result *out;
    struct arena *arena;
    const struct home *home;
    const struct gc_request *request;
    bool alone; /* no other process is in the home folder, and none can enter */
    struct inventory inventory;
    struct census census;
    struct strlist doomed_runs;    /* their paths, sorted */
    struct strlist doomed_records; /* likewise */
};

static void note_failure(struct collection *gc, const struct error *err)
{
    strlist_pushf(&gc->out->notes, gc->arena, "%s: %s", err->what, err->cause);
    gc->out->failures++;
}

/* Another process could be about to write into an empty folder, so this needs gc->alone. */
static void remove_empty_parents(const struct collection *gc, const char *path)
{
    SCOPED(arena) arena = {0};
    const size_t top = strlen(gc->home->dir) + 1;
    const char *dir = fs_parent(&arena, path);
    while (strlen(dir) > top && strchr(dir + top, '/') && rmdir(dir) == 0)
        dir = fs_parent(&arena, dir);
}

static bool remove_item(struct collection *gc, const struct item *item)
{
    struct error err;
    if (process_interrupted())
        return false;
    if (!gc->request->dry_run && fs_remove(item->path, &err) < 0) {
        note_failure(gc, &err);
        return false;
    }
    if (!gc->request->dry_run && gc->alone)
        remove_empty_parents(gc, item->path);
    tally_add(&gc->out->removed[item->kind], item);
    return true;
}

static void remove_if_alone(struct collection *gc, const struct item *item)
{
    if (gc->alone)
        remove_item(gc, item);
    else
        tally_add(&gc->out->in_use[item->kind], item);
}

/* Each tree has a lock of its own, so a long removal need not hold up other processes. */
static int collect_worktrees(struct collection *gc, struct error *err)
{
    struct inventory before = {0};
    struct inventory after = {0};
    size_t removed = 0;
    int rc = inventory_add_pool(&before, gc->arena, gc->home, err);
    if (rc == 0 && before.count && !gc->request->dry_run) {
        if (worktree_trim(&removed, gc->home->worktrees, 0, err) < 0)
            note_failure(gc, err);
        rc = inventory_add_pool(&after, gc->arena, gc->home, err);
    }
    for (const struct item *tree = before.items; tree && tree < before.items + before.count;
         tree++) {
        const struct item *left = gc->request->dry_run && tree->leased ? tree : NULL;
        for (size_t i = 0; i < after.count; i++)
            left = text_equal(after.items[i].path, tree->path) ? &after.items[i] : left;
        if (!left || left->leased)
            tally_add(&(left ? gc->out->in_use : gc->out->removed)[ITEM_WORKTREE], tree);
    }
    strlist_extend(&gc->out->notes, gc->arena, &before.notes);
    return rc;
}

/* If the last of a generation went while an earlier one stayed, runs that --refresh has hidden
 * would be used again. */
static void choose_runs(struct collection *gc)
{
    const struct census *census = &gc->census;
    const struct census_run *staying = NULL; /* the folder's first run that stays */
    for (size_t i = 0; i < census->run_count; i++) {
        const struct census_run *run = &census->runs[i];
        if (staying && !fs_same_parent(staying->item->path, run->item->path))
            staying = NULL;
        const bool ends_folder =
            i + 1 == census->run_count || !fs_same_parent(run[1].item->path, run->item->path);
        const bool hides = ends_folder && staying && staying->generation < run->generation;
        if (!hides && census_selects(gc->request->runs, run))
            strlist_push(&gc->doomed_runs, gc->arena, run->item->path);
        else if (!staying)
            staying = run;
    }
    strlist_sort(&gc->doomed_runs);
}

static bool names_doomed_run(const struct collection *gc, const struct census_record *record)
{
    for (size_t i = 0; i < record->runs.count; i++)
        if (strlist_sorted_has(&gc->doomed_runs, record->runs.items[i]))
            return true;
    return false;
}

/* Records go before their runs, and runs oldest first, so a killed gc leaves a sound store. */
static void collect_store(struct collection *gc)
{
    const struct census *census = &gc->census;
    struct strlist confirming = {0};
    const struct run_filter *filter = gc->request->runs;
    /* A record that has lost a run is of no test, host or age that could be asked for. */
    const bool wide = !filter->tests.count && !filter->arch && !filter->host && filter->before == 0;
    if (filter->unused && census->partial) {
        strlist_push(&gc->out->notes, gc->arena,
                     "hidden runs are kept, since a record that may need them cannot be read; "
                     "'sweepdiff cache verify' names it");
        gc->out->failures++;
    }
    const size_t failures = gc->out->failures;
    choose_runs(gc);
    for (size_t i = 0; i < census->record_count; i++) {
        const struct census_record *record = &census->records[i];
        const bool doomed = names_doomed_run(gc, record);
        if (!(doomed || (wide && census_lost_run(record))) || !remove_item(gc, record->item))
            continue;
        strlist_push(&gc->doomed_records, gc->arena, record->item->path);
        for (size_t j = 0; doomed && j < record->runs.count; j++)
            if (fs_same_parent(record->runs.items[j], record->item->path))
                strlist_push(&confirming, gc->arena, record->runs.items[j]);
    }
    strlist_sort(&gc->doomed_records);
    strlist_extend(&gc->doomed_runs, gc->arena, &confirming);
    strlist_sort(&gc->doomed_runs);
    for (size_t i = 0; gc->out->failures == failures && i < census->run_count; i++)
        if (strlist_sorted_has(&gc->doomed_runs, census->runs[i].item->path))
            remove_item(gc, census->runs[i].item);
}

/* A Slurm outcome tells which node's record answers a comparison. Without it, that is measured
 * again. */
static bool leads_nowhere(const struct collection *gc, const struct item *pair)
{
    SCOPED(arena) arena = {0};
    const struct store store = store_open(&arena, gc->home, (struct host){0}, NULL);
    const struct sealed file = sealed_peek(&arena, pair->path);
    struct digest key;
    const char *record = digest_parse(&key, sealed_text(&file, "record"))
                             ? store_record_path(&arena, &store, key)
                             : NULL;
    return record && (fs_is_gone(record) || strlist_sorted_has(&gc->doomed_records, record));
}

/* A job outlives a submitter that was killed, and holds no lock until it has read its order. Slurm
 * makes its log, empty, just before that. */
static bool has_queued_order(const struct item *batch)
{
    static const char ending[] = ".order";
    SCOPED(arena) arena = {0};
    struct strlist names = {0};
    fs_list(&names, &arena, batch->path, ERROR_IGNORED);
    for (size_t i = 0; i < names.count; i++) {
        if (!text_ends_with(names.items[i], ending))
            continue;
        const int stem = (int)(strlen(names.items[i]) - strlen(ending));
        struct stat log;
        if (stat(arena_printf(&arena, "%s/%.*s.log", batch->path, stem, names.items[i]), &log) < 0
                ? clock_wall() - batch->modified < LONGEST_QUEUE_SECONDS
                : !log.st_size && clock_wall() - (double)log.st_mtime < ABANDONED_SECONDS)
            return true;
    }
    return false;
}

/* An observation belongs to no one test or host, and a toolchain's list to the runs that name it.
 */
static bool is_outdated(const struct collection *gc, const struct item *item)
{
    const struct run_filter *filter = gc->request->runs;
    if (!filter || filter->tests.count || filter->arch || filter->host || filter->unused ||
        (filter->before > 0 && item->modified >= filter->before))
        return false;
    const struct census *census = &gc->census;
    for (size_t i = 0; item->kind == ITEM_TOOLCHAIN_LIST && i < census->run_count; i++)
        if (text_equal(census->runs[i].toolchain, fs_base_name(item->path)) &&
            !strlist_sorted_has(&gc->doomed_runs, census->runs[i].item->path))
            return false;
    return !gc->out->failures;
}

static void collect_item(struct collection *gc, const struct item *item)
{
    switch (item->kind) {
    case ITEM_TEMPORARY:
        if (clock_wall() - item->modified > ABANDONED_SECONDS)
            remove_item(gc, item);
        break;
    case ITEM_BUILD:
    case ITEM_RECORD_ASIDE:
        remove_item(gc, item);
        break;
    case ITEM_OBJECTS:
    case ITEM_LOG:
        remove_if_alone(gc, item);
        break;
    case ITEM_SLURM_BATCH:
        if (has_queued_order(item))
            tally_add(&gc->out->in_use[item->kind], item);
        else
            remove_if_alone(gc, item);
        break;
    case ITEM_SLURM_PAIR:
        if (gc->alone && leads_nowhere(gc, item))
            remove_item(gc, item);
        break;
    case ITEM_OBSERVATION:
    case ITEM_TOOLCHAIN_LIST:
        if (is_outdated(gc, item))
            remove_item(gc, item);
        break;
    case ITEM_REPORT:
        if (gc->request->reports)
            remove_if_alone(gc, item);
        break;
    default:
        break;
    }
}

/* Whoever sees a report's verdict file may count on the rest, and it sorts last. */
static int collect_home(struct collection *gc, struct error *err)
{
    const int rc = inventory_add_home(&gc->inventory, gc->arena, gc->home, err);
    if (rc < 0)
        return rc;
    strlist_extend(&gc->out->notes, gc->arena, &gc->inventory.notes);
    gc->out->failures += gc->inventory.incomplete;
    if (gc->request->runs && !gc->request->dry_run)
        pulled_forget(store_open(gc->arena, gc->home, (struct host){0}, NULL).dir);
    if (gc->request->runs) {
        census_take(&gc->census, gc->arena, gc->home, &gc->inventory);
        collect_store(gc);
    }
    for (size_t i = gc->inventory.count; i-- > 0;)
        collect_item(gc, &gc->inventory.items[i]);
    return process_check_interrupt(err);
}

static int take_home(struct lock *lock, struct collection *gc, struct error *err)
{
    const struct gc_request *request = gc->request;
    const char *path = gc->home->lock_path;
    int rc = 0;
    if (request->dry_run) {
        gc->alone =
            request->runs || !fs_exists(path) || lock_try(lock, path, err) < 0 || lock->held;
        lock_release(lock);
        return 0;
    }
    if (request->runs)
        rc = lock_wait(lock, path, "the cache", request->observer, err);
    else if (lock_try(lock, path, err) < 0)
        /* As on a disk that is too full for a lock file, where the rest is all the more wanted. */
        note_failure(gc, err);
    gc->alone = lock->held;
    return rc;
}

int gc_collect(struct gc_result *out, struct arena *arena, const struct home *home,
               const struct gc_request *request, struct error *err)
{
    *out = (struct gc_result){0};
    struct collection gc = {.out = out, .arena = arena, .home = home, .request = request};
    struct lock lock = {0};
    int rc = collect_worktrees(&gc, err);
    if (rc < 0 || !fs_exists(home->dir))
        return rc;
    rc = take_home(&lock, &gc, err);
    if (rc == 0)
        rc = collect_home(&gc, err);
    lock_release(&lock);
    return rc;
}
