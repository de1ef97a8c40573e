#include "repo/checkout.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/fs.h"
#include "base/text.h"
#include "repo/index.h"
#include "repo/private.h"
#include "repo/selection.h"

/* An entry of the index that is in the working tree. */
struct held_entry {
    const char *path; /* from the top of its own repository */
    size_t place;
    const struct checkout_file *file; /* NULL for a submodule */
};

struct checkout_part {
    struct repo *repo;
    const char *commit;
    const char *path; /* of its top folder; "" for the outermost */
    struct index index;
    struct held_entry *entries;
    size_t count;
    struct strlist blobs; /* of a partial clone: those that git reads during a checkout */
};

struct planner {
    struct checkout *checkout;
    struct arena *arena;
    struct selection selection;
};

/* A folder on the way down. */
struct level {
    struct checkout_part *part;
    const char *path;
    enum match match;
    struct digest rules; /* covers the attributes in force here */
};

static int plan_part(struct planner *planner, struct tree_entry *root, const char *path,
                     enum match match, struct error *err);

/* Git refuses these when it reads a tree, but trusts an index. */
static bool is_forbidden(const char *name)
{
    return !*name || strchr(name, '/') || text_equal(name, ".") || text_equal(name, "..") ||
           strcasecmp(name, ".git") == 0;
}

static const struct checkout_file *plan_file(struct planner *planner,
                                             const struct tree_entry *entry, const char *path,
                                             struct digest rules)
{
    struct checkout *checkout = planner->checkout;
    struct checkout_file *file = arena_alloc(planner->arena, 1, sizeof *file);
    *file = (struct checkout_file){.path = path, .content = rules};
    digest_add_text(&file->content, entry->id);
    digest_add_number(&file->content, entry->mode);
    *ARENA_PUSH(planner->arena, checkout->files, checkout->file_count) = file;
    if (entry->mode == MODE_LINK) {
        digest_add_text(&checkout->links, path);
        digest_add_text(&checkout->links, entry->id);
    }
    return file;
}

static void note_blob(struct planner *planner, struct checkout_part *part,
                      const struct tree_entry *entry)
{
    if (part->repo->promisors.count)
        strlist_push(&part->blobs, planner->arena, arena_strdup(planner->arena, entry->id));
}

static void drop_parts(struct checkout *checkout, size_t kept)
{
    while (checkout->part_count > kept)
        buffer_free(&checkout->parts[--checkout->part_count]->index.bytes);
}

/* `at` describes the file or submodule itself. */
static int plan_entry(struct planner *planner, struct tree_entry *entry, const struct level *at,
                      struct error *err)
{
    struct checkout_part *part = at->part;
    struct held_entry held = {.path = at->path + (*part->path ? strlen(part->path) + 1 : 0)};
    bool sparse = at->match == MATCH_NONE;
    int rc = 0;
    if (!sparse && entry->mode != MODE_SUBMODULE) {
        held.file = plan_file(planner, entry, at->path, at->rules);
        note_blob(planner, part, entry);
    } else if (!sparse) {
        struct checkout *checkout = planner->checkout;
        const size_t files = checkout->file_count;
        const size_t parts = checkout->part_count;
        struct tree_entry *inner = NULL;
        rc = submodule_enter(&inner, entry, held.path, err);
        if (rc == 0 && inner)
            rc = plan_part(planner, inner, at->path, at->match, err);
        sparse = at->match == MATCH_BELOW && checkout->file_count == files;
        if (sparse)
            drop_parts(checkout, parts);
    }
    held.place = index_add(&part->index, held.path, entry->id, entry->mode, sparse);
    if (!sparse)
        *ARENA_PUSH(planner->arena, part->entries, part->count) = held;
    return rc;
}

static void note_rules(struct planner *planner, const struct tree_entry *folder,
                       struct level *level)
{
    const struct tree_entry *attributes = tree_child(folder, ATTRIBUTES_FILE);
    const struct tree_entry *lfs =
        folder == &folder->tree->root ? tree_child(folder, ".lfsconfig") : NULL;
    if (attributes) {
        digest_add_text(&level->rules, level->path);
        digest_add_text(&level->rules, attributes->id);
        note_blob(planner, level->part, attributes);
    }
    if (lfs)
        note_blob(planner, level->part, lfs);
}

static int plan_folder(struct planner *planner, struct tree_entry *folder, struct level level,
                       struct error *err)
{
    /* Most folders are outside the set. Only their entries in the index are kept. */
    struct tree passing = {.repo = folder->tree->repo, .commit = folder->tree->commit};
    struct tree_entry copy = *folder;
    copy.tree = &passing;
    const bool outside = level.match == MATCH_NONE;
    folder = outside ? &copy : folder;

    int rc = tree_load(folder, err);
    if (!outside)
        note_rules(planner, folder, &level);
    for (size_t i = 0; rc == 0 && i < folder->count; i++) {
        struct tree_entry *entry = &folder->children[i];
        struct level at = level;
        at.path = fs_join(outside ? &passing.arena : planner->arena, level.path, entry->name);
        if (level.match == MATCH_BELOW)
            at.match = selection_match_entry(&planner->selection, entry, at.path);
        if (is_forbidden(entry->name))
            rc = error_set(err, ERR_INPUT, "git allows no such name in a working tree", NULL,
                           "cannot check out '%s' of commit %.12s", at.path, level.part->commit);
        else
            rc = entry->mode == MODE_FOLDER ? plan_folder(planner, entry, at, err)
                                            : plan_entry(planner, entry, &at, err);
    }
    arena_free(&passing.arena);
    return rc;
}

static int plan_part(struct planner *planner, struct tree_entry *root, const char *path,
                     enum match match, struct error *err)
{
    struct checkout *checkout = planner->checkout;
    struct checkout_part *part = arena_alloc(planner->arena, 1, sizeof *part);
    *part = (struct checkout_part){.repo = root->tree->repo,
                                   .commit = arena_strdup(planner->arena, root->tree->commit),
                                   .path = path};
    *ARENA_PUSH(planner->arena, checkout->parts, checkout->part_count) = part;
    struct level level = {.part = part, .path = path, .match = match};
    const int rc = private_rules_digest(&level.rules, part->repo, err);
    checkout->filtered |= repo_config_has_own_filter(part->repo);
    return rc < 0 ? rc : plan_folder(planner, root, level, err);
}

static int compare_files(const void *a, const void *b)
{
    return strcmp((*(struct checkout_file *const *)a)->path,
                  (*(struct checkout_file *const *)b)->path);
}

struct checkout_file *checkout_first_from(const struct checkout *checkout, const char *path)
{
    size_t low = 0;
    for (size_t high = checkout->file_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (strcmp(checkout->files[middle]->path, path) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < checkout->file_count ? checkout->files[low] : NULL;
}

void checkout_free(struct checkout *checkout)
{
    drop_parts(checkout, 0);
    arena_free(&checkout->arena);
}

int checkout_plan(struct checkout *out, struct repo *repo, const char *commit,
                  const struct path_set *set, const struct observer *observer, struct error *err)
{
    *out = (struct checkout){0};
    struct planner planner = {.checkout = out, .arena = &out->arena};
    struct tree_entry *root = NULL;
    int rc = tree_open(&root, repo, commit, err);
    if (rc == 0)
        rc = selection_make(&planner.selection, planner.arena, root, set, err);
    if (rc == 0)
        rc = plan_part(&planner, root, "", MATCH_BELOW, err);
    for (size_t i = 0; rc == 0 && i < out->part_count; i++) {
        const struct checkout_part *part = out->parts[i];
        rc = own_objects_fetch(part->repo, part->commit, &part->blobs, observer, err);
        if (rc == 0)
            rc = private_prepare(part->repo, err);
    }
    if (out->file_count)
        qsort(out->files, out->file_count, sizeof *out->files, compare_files);
    return rc;
}

/* Tells the index of the files that are present, and appends the other paths, each with its NUL. */
static void list_work(struct buffer *paths, struct arena *arena, struct checkout_part *part,
                      const char *top)
{
    for (size_t i = 0; i < part->count; i++) {
        const struct held_entry *entry = &part->entries[i];
        if (entry->file && entry->file->present)
            index_set_stat(&part->index, entry->place, entry->file->present);
        else if (entry->file || !fs_exists(fs_join(arena, top, entry->path)))
            buffer_append(paths, entry->path, strlen(entry->path) + 1);
    }
}

static int write_part(struct checkout_part *part, const char *dir, size_t workers,
                      const struct observer *observer, struct error *err)
{
    SCOPED(arena) arena = {0};
    SCOPED(buffer) paths = {0};
    struct git_location location;
    const char *top = *part->path ? fs_join(&arena, dir, part->path) : dir;
    const char *git_dir = fs_join(&arena, top, ".git");
    list_work(&paths, &arena, part, top);

    int rc = private_create(&location, &arena, part->repo, git_dir, top, err);
    if (rc == 0)
        rc = private_borrow(part->repo, git_dir, err);
    if (rc == 0)
        rc = private_set_head(git_dir, part->commit, err);
    if (rc == 0)
        rc = index_write(&part->index, fs_join(&arena, git_dir, "index"), part->repo->sha256, err);
    if (rc == 0) {
        location.observer = observer;
        strlist_pushf(&location.settings, &arena, "checkout.workers=%zu", workers);
        rc = git_run(NULL, &location, GIT_ARGS("checkout-index", "--index", "-z", "--stdin"),
                     &paths, err);
        if (rc == ERR_IO)
            error_wrap(err, rc, "cannot check out %.12s into '%s'", part->commit, top);
        if (rc == ERR_IO && part->repo->uses_own_objects)
            error_hint(err, "if an object is damaged, run 'sweepdiff cache verify' and 'git fsck'");
    }
    return rc;
}

int checkout_write(const struct checkout *checkout, const char *dir, size_t workers,
                   const struct observer *observer, struct error *err)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < checkout->part_count; i++)
        rc = write_part(checkout->parts[i], dir, workers, observer, err);
    return rc;
}
