#include "repo/checkout.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/fs.h"
#include "base/text.h"
#include "repo/index.h"
#include "repo/private.h"
#include "repo/selection.h"

struct checkout_part {
    struct repo *repo;
    const char *commit;
    const char *path; /* of its top folder; "" for the outermost */
    struct index_entry *entries;
    size_t count;
    struct strlist rule_ids; /* the blobs outside the set that git reads during a checkout */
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

static int plan_part(struct planner *planner, struct node *root, const char *path, enum match match,
                     struct error *err);

static char *join(struct arena *arena, const char *dir, const char *name)
{
    char *path = arena_alloc(arena, strlen(dir) + strlen(name) + 2, 1);
    stpcpy(stpcpy(stpcpy(path, dir), *dir ? "/" : ""), name);
    return path;
}

/* Git refuses these when it reads a tree, but trusts an index. */
static bool is_forbidden(const char *name)
{
    return !*name || strchr(name, '/') || text_equal(name, ".") || text_equal(name, "..") ||
           strcasecmp(name, ".git") == 0;
}

static const struct checkout_file *plan_file(struct planner *planner, const struct node *node,
                                             const char *path, struct digest rules)
{
    struct checkout *checkout = planner->checkout;
    struct checkout_file *file = arena_alloc(planner->arena, 1, sizeof *file);
    *file = (struct checkout_file){.path = path, .content = rules};
    digest_add_text(&file->content, node->id);
    digest_add_number(&file->content, node->mode);
    *ARENA_PUSH(planner->arena, checkout->files, checkout->file_count) = file;
    if (node->mode == MODE_LINK) {
        digest_add_text(&checkout->links, path);
        digest_add_text(&checkout->links, node->id);
    }
    return file;
}

/* `at` describes the file or submodule itself. */
static int plan_entry(struct planner *planner, struct node *node, const struct level *at,
                      struct error *err)
{
    struct checkout_part *part = at->part;
    struct index_entry entry = {.path = at->path + (*part->path ? strlen(part->path) + 1 : 0),
                                .id = arena_strdup(planner->arena, node->id),
                                .mode = node->mode,
                                .sparse = at->match == MATCH_NONE};
    int rc = 0;
    if (!entry.sparse && node->mode != MODE_SUBMODULE) {
        entry.file = plan_file(planner, node, at->path, at->rules);
    } else if (!entry.sparse) {
        struct checkout *checkout = planner->checkout;
        const size_t files = checkout->file_count;
        const size_t parts = checkout->part_count;
        struct node *inner = NULL;
        rc = submodule_enter(&inner, node, entry.path, err);
        if (rc == 0 && inner)
            rc = plan_part(planner, inner, at->path, at->match, err);
        entry.sparse = at->match == MATCH_BELOW && checkout->file_count == files;
        if (entry.sparse)
            checkout->part_count = parts;
    }
    *ARENA_PUSH(planner->arena, part->entries, part->count) = entry;
    return rc;
}

static void note_rules(struct planner *planner, const struct node *folder, struct level *level)
{
    const struct node *attributes = tree_child(folder, ATTRIBUTES_FILE);
    const struct node *lfs =
        folder == &folder->tree->root ? tree_child(folder, ".lfsconfig") : NULL;
    struct strlist *ids = &level->part->rule_ids;
    if (attributes) {
        digest_add_text(&level->rules, level->path);
        digest_add_text(&level->rules, attributes->id);
        strlist_push(ids, planner->arena, arena_strdup(planner->arena, attributes->id));
    }
    if (lfs)
        strlist_push(ids, planner->arena, arena_strdup(planner->arena, lfs->id));
}

static int plan_folder(struct planner *planner, struct node *folder, struct level level,
                       struct error *err)
{
    int rc = tree_load(folder, err);
    if (level.match != MATCH_NONE)
        note_rules(planner, folder, &level);
    for (size_t i = 0; rc == 0 && i < folder->count; i++) {
        struct node *node = &folder->children[i];
        struct level at = level;
        at.path = join(planner->arena, level.path, node->name);
        if (is_forbidden(node->name))
            return error_set(err, ERR_INPUT, "git allows no such name in a working tree", NULL,
                             "cannot check out '%s' of commit %.12s", at.path, level.part->commit);
        if (level.match == MATCH_BELOW)
            at.match = selection_match_node(&planner->selection, node, at.path);
        rc = node->mode == MODE_FOLDER ? plan_folder(planner, node, at, err)
                                       : plan_entry(planner, node, &at, err);
    }
    return rc;
}

static int plan_part(struct planner *planner, struct node *root, const char *path, enum match match,
                     struct error *err)
{
    struct checkout *checkout = planner->checkout;
    struct checkout_part *part = arena_alloc(planner->arena, 1, sizeof *part);
    *part = (struct checkout_part){.repo = root->tree->repo,
                                   .commit = arena_strdup(planner->arena, root->tree->commit),
                                   .path = path};
    *ARENA_PUSH(planner->arena, checkout->parts, checkout->part_count) = part;
    struct level level = {.part = part, .path = path, .match = match};
    const int rc = private_rules_digest(&level.rules, part->repo, err);
    return rc < 0 ? rc : plan_folder(planner, root, level, err);
}

static int compare_files(const void *a, const void *b)
{
    return strcmp((*(struct checkout_file *const *)a)->path,
                  (*(struct checkout_file *const *)b)->path);
}

int checkout_plan(struct checkout *out, struct arena *arena, struct repo *repo, const char *commit,
                  const struct path_set *set, struct error *err)
{
    struct checkout checkout = {0};
    struct planner planner = {.checkout = &checkout, .arena = arena};
    struct node *root = NULL;
    int rc = tree_open(&root, repo, commit, err);
    if (rc == 0)
        rc = selection_make(&planner.selection, arena, root, set, err);
    if (rc == 0)
        rc = plan_part(&planner, root, "", MATCH_BELOW, err);
    if (rc < 0)
        return rc;
    if (checkout.file_count)
        qsort(checkout.files, checkout.file_count, sizeof *checkout.files, compare_files);
    *out = checkout;
    return 0;
}

/* Appends the paths that git must write, each with its NUL, and the blobs that it needs for it. */
static void list_work(struct buffer *paths, struct strlist *ids, struct arena *arena,
                      const struct checkout_part *part, const char *top)
{
    strlist_extend(ids, arena, &part->rule_ids);
    for (size_t i = 0; i < part->count; i++) {
        const struct index_entry *entry = &part->entries[i];
        if (entry->sparse ||
            (entry->file ? entry->file->present != NULL : fs_exists(join(arena, top, entry->path))))
            continue;
        buffer_append(paths, entry->path, strlen(entry->path) + 1);
        if (entry->file)
            strlist_push(ids, arena, entry->id);
    }
}

static int write_part(const struct checkout_part *part, const char *dir,
                      const struct observer *observer, struct error *err)
{
    struct arena arena = {0};
    struct buffer paths = {0};
    struct strlist ids = {0};
    struct git_site site;
    const char *top = *part->path ? join(&arena, dir, part->path) : dir;
    const char *git_dir = join(&arena, top, ".git");
    list_work(&paths, &ids, &arena, part, top);

    int rc = store_fetch(part->repo, part->commit, &ids, observer, err);
    if (rc == 0)
        rc = private_create(&site, &arena, part->repo, git_dir, top, err);
    if (rc == 0)
        rc = private_borrow(part->repo, git_dir, err);
    if (rc == 0)
        rc = private_set_head(git_dir, part->commit, err);
    if (rc == 0)
        rc = index_write(join(&arena, git_dir, "index"), part->entries, part->count,
                         part->repo->sha256, err);
    if (rc == 0) {
        site.observer = observer;
        strlist_push(&site.settings, &arena, "checkout.workers=0");
        rc = git_run(NULL, &site, GIT_ARGS("checkout-index", "--index", "-z", "--stdin"), &paths,
                     err);
        if (rc == ERR_IO)
            error_wrap(err, rc, "cannot check out %.12s into '%s'", part->commit, top);
    }
    buffer_free(&paths);
    arena_free(&arena);
    return rc;
}

int checkout_write(const struct checkout *checkout, const char *dir,
                   const struct observer *observer, struct error *err)
{
    int rc = 0;
    for (size_t i = 0; rc == 0 && i < checkout->part_count; i++)
        rc = write_part(checkout->parts[i], dir, observer, err);
    return rc;
}
