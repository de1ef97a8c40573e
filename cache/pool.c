/* Each slot is a folder sweepdiff-NNN in the pool's root:
 *
 *     lease-UID.lock   held during a lease; it marks the folder as this user's, and stays for ever
 *     label            "<repository> <side> <stamp>" of the last lease, whose time is its date
 *     built            what the kept output was built for, then by which toolchain; absent unless
 *                      that build succeeded
 *     resume           three digests: of what was built, of how its results were read, and of the
 *                      stamps of all the slot's files when that lease ended
 *     manifest         see manifest.h
 *     tree/  scratch/
 */
#include "cache/pool.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/parallel.h"
#include "base/text.h"
#include "cache/lock.h"
#include "cache/manifest.h"
#include "cache/move.h"
#include "observe/content.h"

#define SLOT_PREFIX "sweepdiff-"

enum { SLOT_DIGITS = 3, SLOT_LIMIT = 1000 };

struct worktree {
    struct arena arena;
    struct lock lock;
    const char *root;
    const char *slot;
    const char *path;
    const char *scratch;
    const char *built; /* the text for the file of that name; NULL when nothing is kept */
    const char *kept;
    const char *resume; /* the first two digests for the file of that name */
    bool resumable;
    bool resumed;
};

/* How well a slot suits a request, best first. */
enum fit {
    FIT_SAME_TEST,
    FIT_SAME_SIDE, /* and it holds no output that another test would miss */
    FIT_UNUSED,
    FIT_OTHER,
};

struct slot {
    const char *dir;
    const char *label; /* NULL when the slot holds no tree */
    struct timespec used;
    enum fit fit;
};

struct slots {
    struct slot *items;
    size_t count;
    size_t trees;
};

/* NULL when it cannot be read. */
static const char *read_note(struct arena *arena, const char *slot, const char *name)
{
    struct error ignored;
    struct buffer text = {0};
    const int rc = fs_read(&text, fs_join(arena, slot, name), &ignored);
    const char *note = buffer_finish(&text, arena);
    return rc == 0 ? note : NULL;
}

static int write_note(struct worktree *tree, const char *name, const char *text, struct error *err)
{
    const char *path = fs_join(&tree->arena, tree->slot, name);
    const int rc = fs_remove(path, err);
    return rc < 0 ? rc : fs_write(path, text, strlen(text), 0, err);
}

/* The name tells the user, since some file systems show one owner for everything. */
static const char *lock_path(struct arena *arena, const char *slot)
{
    return arena_printf(arena, "%s/lease-%u.lock", slot, (unsigned)geteuid());
}

/* An empty folder is one whose maker died before it made the lock. */
static bool is_our_slot(struct arena *arena, const char *dir)
{
    struct error ignored;
    struct strlist names = {0};
    struct stat info;
    if (lstat(dir, &info) < 0 || !S_ISDIR(info.st_mode))
        return false;
    return fs_exists(lock_path(arena, dir)) ||
           (info.st_uid == geteuid() && fs_list(&names, arena, dir, &ignored) == 0 && !names.count);
}

static bool is_slot_name(const char *name)
{
    const size_t start = strlen(SLOT_PREFIX);
    return text_starts_with(name, SLOT_PREFIX) && strlen(name) == start + SLOT_DIGITS &&
           strspn(name + start, "0123456789") == SLOT_DIGITS;
}

static int list_slots(struct slots *out, struct arena *arena, const char *root, struct error *err)
{
    struct strlist names = {0};
    const int rc = fs_is_dir(root) ? fs_list(&names, arena, root, err) : 0;
    for (size_t i = 0; i < names.count; i++) {
        struct slot slot = {.dir = fs_join(arena, root, names.items[i])};
        struct stat info;
        if (!is_slot_name(names.items[i]) || !is_our_slot(arena, slot.dir))
            continue;
        slot.label = read_note(arena, slot.dir, "label");
        if (slot.label && stat(fs_join(arena, slot.dir, "label"), &info) == 0)
            slot.used = info.st_mtim;
        out->trees += slot.label != NULL;
        *ARENA_PUSH(arena, out->items, out->count) = slot;
    }
    return rc;
}

/* By fit, then the longest unused first. */
static int compare_slots(const void *left, const void *right)
{
    const struct slot *a = left;
    const struct slot *b = right;
    if (a->fit != b->fit)
        return a->fit < b->fit ? -1 : 1;
    if (a->used.tv_sec != b->used.tv_sec)
        return a->used.tv_sec < b->used.tv_sec ? -1 : 1;
    if (a->used.tv_nsec != b->used.tv_nsec)
        return a->used.tv_nsec < b->used.tv_nsec ? -1 : 1;
    return strcmp(a->dir, b->dir);
}

static void sort_slots(struct slots *slots)
{
    if (slots->count)
        qsort(slots->items, slots->count, sizeof *slots->items, compare_slots);
}

static enum fit fit_of(struct arena *arena, const struct slot *slot, const char *label)
{
    if (!slot->label)
        return FIT_UNUSED;
    if (text_equal(slot->label, label))
        return FIT_SAME_TEST;
    const bool same_side = strncmp(slot->label, label, strlen(label) - DIGEST_HEX_LENGTH) == 0;
    return same_side && !fs_exists(fs_join(arena, slot->dir, "built")) ? FIT_SAME_SIDE : FIT_OTHER;
}

static int try_slot(struct worktree *tree, const char *dir, struct error *err)
{
    tree->slot = dir;
    return lock_try(&tree->lock, lock_path(&tree->arena, dir), err);
}

static int add_slot(struct worktree *tree, struct error *err)
{
    for (unsigned number = 0; number < SLOT_LIMIT; number++) {
        const char *dir =
            arena_printf(&tree->arena, "%s/" SLOT_PREFIX "%0*u", tree->root, SLOT_DIGITS, number);
        if (mkdir(dir, 0777) < 0) {
            if (errno == EEXIST)
                continue;
            return error_errno(err, "cannot make the folder '%s'", dir);
        }
        const int rc = try_slot(tree, dir, err);
        if (rc < 0 || tree->lock.held)
            return rc;
    }
    return error_set(err, ERR_IO, "all its places are taken",
                     "wait for another comparison to end, or set WORK_ROOT to another folder",
                     "cannot add a worktree to '%s'", tree->root);
}

static int claim_slot(struct worktree *tree, const char *label, struct error *err)
{
    struct slots slots = {0};
    int rc = fs_make_dirs(tree->root, err);
    if (rc == 0)
        rc = list_slots(&slots, &tree->arena, tree->root, err);
    const bool full = slots.trees >= WORKTREE_POOL_SIZE;
    for (size_t i = 0; i < slots.count; i++)
        slots.items[i].fit = fit_of(&tree->arena, &slots.items[i], label);
    sort_slots(&slots);
    for (size_t i = 0; rc == 0 && !tree->lock.held && i < slots.count; i++)
        if (slots.items[i].fit != FIT_OTHER || full)
            rc = try_slot(tree, slots.items[i].dir, err);
    return rc < 0 || tree->lock.held ? rc : add_slot(tree, err);
}

/* Takes away the proof of the last build, and tells whether its output may stay. A build tool
 * judges a link by its target's date, so it would miss a link that now leads elsewhere. */
static int take_stamp(bool *keep, struct worktree *tree, const struct worktree_request *request,
                      const struct checkout *checkout, struct error *err)
{
    struct arena *arena = &tree->arena;
    if (request->keep && request->keep->count) {
        struct digest stamp = request->stamp;
        digest_add_text(&stamp, repo_common_dir(request->repo));
        digest_add_digest(&stamp, checkout->links);
        tree->built = arena_strdup(arena, digest_hex(stamp).text);
    }
    const char *earlier = read_note(arena, tree->slot, "built");
    *keep = tree->built && earlier && !request->fresh && text_starts_with(earlier, tree->built);
    tree->kept = *keep ? earlier + strlen(tree->built) : NULL;
    return fs_remove(fs_join(arena, tree->slot, "built"), err);
}

static bool is_bookkeeping(const char *name)
{
    return text_starts_with(name, "lease-") || text_equal(name, "label") ||
           text_equal(name, "built") || text_equal(name, "resume");
}

/* Removes all but our notes, and with `spares_tree` the tree and its manifest. */
static int clear_slot(struct arena *arena, const char *slot, bool spares_tree, struct error *err)
{
    struct strlist names = {0};
    int rc = fs_list(&names, arena, slot, err);
    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        const char *name = names.items[i];
        const bool is_tree = text_equal(name, "tree") || text_equal(name, "manifest");
        if (text_equal(name, "resume") || (!is_bookkeeping(name) && !(spares_tree && is_tree)))
            rc = fs_remove(fs_join(arena, slot, name), err);
    }
    return rc;
}

/* The text for the file `resume`, as the slot is now. A restart may have lost what was not synced,
 * so the manifest, which holds only until then, must still be believed. */
static const char *resume_text(struct worktree *tree)
{
    SCOPED(arena) arena = {0};
    struct strlist paths = {0};
    struct digest stamps = {0};
    digest_add_number(&stamps, fs_list_tree(&paths, &arena, tree->slot, ERROR_IGNORED));
    digest_add_number(&stamps,
                      !manifest_read(&arena, fs_join(&arena, tree->slot, "manifest")).entries);
    for (size_t i = 0; i < paths.count; i++)
        if (!is_bookkeeping(paths.items[i]))
            digest_add_digest(&stamps, content_stamp(fs_join(&arena, tree->slot, paths.items[i])));
    return arena_printf(&tree->arena, "%s%s", tree->resume, digest_hex(stamps).text);
}

static bool can_resume(struct worktree *tree, const struct worktree_request *request)
{
    enum { READING = DIGEST_HEX_LENGTH, STAMPS = 2 * DIGEST_HEX_LENGTH };
    struct digest work = request->stamp;
    digest_add_text(&work, request->commit);
    tree->resume = arena_printf(&tree->arena, "%s%s", digest_hex(work).text,
                                digest_hex(request->reading).text);
    const char *earlier = read_note(&tree->arena, tree->slot, "resume");
    return request->may_resume && !request->fresh && earlier && strlen(earlier) > STAMPS &&
           memcmp(earlier, tree->resume, READING) == 0 &&
           memcmp(earlier, tree->resume, STAMPS) != 0 &&
           text_equal(earlier + STAMPS, resume_text(tree) + STAMPS);
}

/* A lease in the making. */
struct filling {
    struct worktree *tree;
    struct worktree_request request;
    struct checkout checkout;
    size_t workers;
    struct copy_source source; /* its tree is NULL when there is none */
    bool failed;
};

/* All that needs the repository, which belongs to one thread. */
static int start_lease(struct filling *filling, struct error *err)
{
    const struct worktree_request *request = &filling->request;
    struct worktree *tree = filling->tree = heap_alloc(1, sizeof *tree);
    const char *common = repo_common_dir(request->repo);
    const char *label =
        arena_printf(&tree->arena, "%s %u %s", digest_hex(digest_of(common, strlen(common))).text,
                     request->side, digest_hex(request->stamp).text);
    tree->root = fs_absolute(&tree->arena, request->root);

    int rc = checkout_plan(&filling->checkout, request->repo, request->commit, request->paths,
                           request->observer, err);
    if (rc == 0)
        rc = claim_slot(tree, label, err);
    if (rc == 0)
        rc = write_note(tree, "label", label, err);
    filling->failed = rc < 0;
    return rc;
}

static int fill_slot(void *fillings, size_t index, struct error *err)
{
    struct filling *filling = (struct filling *)fillings + index;
    const struct worktree_request *request = &filling->request;
    struct worktree *tree = filling->tree;
    struct arena *arena = &tree->arena;
    bool keep = false;
    tree->path = fs_join(arena, tree->slot, "tree");
    tree->scratch = fs_join(arena, tree->slot, "scratch");
    tree->resumed = tree->resumable = can_resume(tree, request);
    if (tree->resumed)
        return 0;
    int rc = take_stamp(&keep, tree, request, &filling->checkout, err);
    if (rc == 0)
        rc = clear_slot(arena, tree->slot, !request->fresh, err);
    if (rc == 0)
        rc = fs_make_dirs(tree->scratch, err);
    /* An observer, too, belongs to one thread at a time. */
    const struct move move = {.tree = tree->path,
                              .manifest = fs_join(arena, tree->slot, "manifest"),
                              .keep = keep ? request->keep : NULL,
                              .source = filling->source.tree ? &filling->source : NULL,
                              .workers = filling->workers,
                              .observer = index == 0 ? request->observer : NULL};
    if (rc == 0)
        rc = move_tree(&move, &filling->checkout, err);
    filling->failed = rc < 0;
    return rc;
}

/* Trees are filled at the same time, unless the last is new: then it is mostly a copy of the first.
 */
static int fill_slots(struct filling *fillings, size_t count, struct error *err)
{
    struct filling *last = &fillings[count - 1];
    const bool copies = count > 1 && !last->checkout.filtered &&
                        !fs_exists(fs_join(&last->tree->arena, last->tree->slot, "manifest"));
    const size_t together = count - copies;
    for (size_t i = 0; i < together; i++)
        fillings[i].workers = (parallel_cores() + together - 1) / together;
    const int rc = parallel_for(together, 0, fill_slot, fillings, NULL, err);
    if (rc < 0 || !copies)
        return rc;
    last->workers = parallel_cores();
    last->source = (struct copy_source){fillings[0].tree->path, &fillings[0].checkout};
    return fill_slot(last, 0, err);
}

int worktree_lease(struct worktree **out, size_t *failed, const struct worktree_request *requests,
                   size_t count, struct error *err)
{
    struct filling *fillings = heap_alloc(count, sizeof *fillings);
    for (size_t i = 0; i < count; i++)
        repo_forget_refs(requests[i].repo);
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < count; i++) {
        fillings[i].request = requests[i];
        rc = start_lease(&fillings[i], err);
    }
    if (rc == 0)
        rc = fill_slots(fillings, count, err);
    *failed = 0;
    for (size_t i = count; i-- > 0;) {
        *failed = fillings[i].failed ? i : *failed;
        checkout_free(&fillings[i].checkout);
        if (rc < 0)
            worktree_release(fillings[i].tree, false);
        else
            out[i] = fillings[i].tree;
    }
    free(fillings);
    return rc;
}

const char *worktree_path(const struct worktree *tree)
{
    return tree->path;
}

const char *worktree_scratch(const struct worktree *tree)
{
    return tree->scratch;
}

int worktree_mark_built(struct worktree *tree, struct error *err)
{
    return tree->built ? write_note(tree, "built", tree->built, err) : 0;
}

int worktree_mark_observed(struct worktree *tree, const char *toolchain, bool resumable,
                           struct error *err)
{
    tree->resumable = resumable;
    return tree->built ? write_note(tree, "built",
                                    arena_printf(&tree->arena, "%s%s", tree->built, toolchain), err)
                       : 0;
}

const char *worktree_kept(const struct worktree *tree)
{
    return tree->kept;
}

bool worktree_is_resumed(const struct worktree *tree)
{
    return tree->resumed;
}

int worktree_list(struct strlist *idle, struct strlist *leased, struct arena *arena,
                  const char *root, struct error *err)
{
    struct slots slots = {0};
    int rc = list_slots(&slots, arena, root, err);
    for (size_t i = 0; rc == 0 && i < slots.count; i++) {
        struct lock lock = {0};
        const struct slot *slot = &slots.items[i];
        if (slot->label && (rc = lock_try(&lock, lock_path(arena, slot->dir), err)) == 0)
            strlist_push(lock.held ? idle : leased, arena, slot->dir);
        lock_release(&lock);
    }
    return rc;
}

/* The label goes last, so that a slot which was only partly emptied still counts. */
static int empty_slot(struct arena *arena, const char *slot, struct error *err)
{
    int rc = fs_remove(fs_join(arena, slot, "built"), err);
    if (rc == 0)
        rc = fs_remove(fs_join(arena, slot, "manifest"), err);
    if (rc == 0)
        rc = clear_slot(arena, slot, false, err);
    return rc < 0 ? rc : fs_remove(fs_join(arena, slot, "label"), err);
}

int worktree_trim(size_t *removed, const char *root, size_t bound, struct error *err)
{
    struct arena arena = {0};
    struct slots slots = {0};
    int rc = list_slots(&slots, &arena, root, err);
    *removed = 0;
    sort_slots(&slots);
    for (size_t i = 0; rc == 0 && i < slots.count && slots.trees - *removed > bound; i++) {
        struct lock lock = {0};
        if (slots.items[i].label)
            rc = lock_try(&lock, lock_path(&arena, slots.items[i].dir), err);
        if (lock.held && (rc = empty_slot(&arena, slots.items[i].dir, err)) == 0)
            ++*removed;
        lock_release(&lock);
    }
    arena_free(&arena);
    return rc;
}

void worktree_release(struct worktree *tree, bool remove)
{
    if (!tree)
        return;
    /* What cannot be removed now is removed by the slot's next lease, which can report it. */
    struct error ignored;
    size_t removed = 0;
    if (tree->lock.held) {
        if (tree->resumable && !remove)
            write_note(tree, "resume", resume_text(tree), ERROR_IGNORED);
        if (remove)
            empty_slot(&tree->arena, tree->slot, &ignored);
        worktree_trim(&removed, tree->root, WORKTREE_POOL_SIZE, &ignored);
    }
    lock_release(&tree->lock);
    arena_free(&tree->arena);
    free(tree);
}
