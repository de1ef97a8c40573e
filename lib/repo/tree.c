#include "repo/tree.h"

#include <string.h>

#include "base/text.h"
#include "repo/internal.h"

static int explain_unreadable(const struct tree *tree, const char *commit, int rc,
                              struct error *err)
{
    if (rc == ERR_INTERRUPTED)
        return rc;
    error_wrap(err, ERR_IO, "cannot read the files of commit %.12s", commit);
    if (tree->repo->promisors.count)
        error_hint(err, "this is a partial clone: check that 'git fetch %s' works",
                   tree->repo->promisors.items[0]);
    else
        error_hint(err, "check the repository with 'git fsck'");
    return ERR_IO;
}

int tree_load(struct tree_entry *folder, struct error *err)
{
    const struct tree *tree = folder->tree;
    const int rc = folder->loaded ? 0 : tree->repo->backend->load_folder(folder, err);
    return rc < 0 ? explain_unreadable(tree, tree->commit, rc, err) : 0;
}

int tree_open(struct tree_entry **out, struct repo *repo, const char *commit, struct error *err)
{
    struct tree *tree = &repo->trees[0];
    for (size_t i = 1; i < CACHED_TREES && !text_equal(tree->commit, commit); i++)
        if (text_equal(repo->trees[i].commit, commit) || repo->trees[i].used < tree->used)
            tree = &repo->trees[i];
    if (!text_equal(tree->commit, commit)) {
        arena_free(&tree->arena);
        *tree =
            (struct tree){.repo = repo, .root = {.tree = tree, .name = "", .mode = MODE_FOLDER}};
        const int rc = repo->backend->tree_id(&tree->root.id, &tree->arena, repo, commit, err);
        if (rc < 0)
            return explain_unreadable(tree, commit, rc, err);
        tree->commit = arena_strdup(&tree->arena, commit);
    }
    tree->used = ++repo->trees_read;
    *out = &tree->root;
    return tree_load(&tree->root, err);
}

struct tree_entry *tree_child(const struct tree_entry *folder, const char *name)
{
    for (size_t i = 0; i < folder->count; i++)
        if (strcmp(folder->children[i].name, name) == 0)
            return &folder->children[i];
    return NULL;
}

int tree_enter(struct tree_entry **out, struct tree_entry *entry, const char *path,
               struct error *err)
{
    if (entry->mode == MODE_SUBMODULE)
        return submodule_enter(out, entry, path, err);
    *out = entry->mode == MODE_FOLDER ? entry : NULL;
    return *out ? tree_load(entry, err) : 0;
}

/* With `enter`, the path must be a folder or submodule, and `*out` is its loaded folder. */
static int descend(struct tree_entry **out, struct tree_entry *root, const char *path, bool enter,
                   struct error *err)
{
    SCOPED(arena) arena = {0};
    struct tree_entry *entry = root;
    const char *top = path; /* where the path within the innermost repository starts */
    int rc = 0;
    for (const char *at = path; rc == 0 && entry && *at;) {
        const char *end = strchrnul(at, '/');
        struct tree_entry *child = tree_child(entry, arena_strndup(&arena, at, (size_t)(end - at)));
        at = *end ? end + 1 : end;
        entry = child;
        if (child && (*end || enter))
            rc = tree_enter(&entry, child, arena_strndup(&arena, top, (size_t)(end - top)), err);
        if (child && child->mode == MODE_SUBMODULE)
            top = at;
    }
    *out = entry;
    return rc;
}

int tree_find(struct tree_entry **out, struct tree_entry *root, const char *path, struct error *err)
{
    return descend(out, root, path, false, err);
}

static int find_in_commit(struct tree_entry **out, struct repo *repo, const char *commit,
                          const char *path, bool enter, struct error *err)
{
    struct tree_entry *root = NULL;
    const int rc = tree_open(&root, repo, commit, err);
    return rc < 0 ? rc : descend(out, root, text_equal(path, ".") ? "" : path, enter, err);
}

int repo_has_path(bool *out, struct repo *repo, const char *commit, const char *path,
                  struct error *err)
{
    struct tree_entry *entry = NULL;
    const int rc = find_in_commit(&entry, repo, commit, path, false, err);
    if (rc == 0)
        *out = entry != NULL;
    return rc;
}

int repo_read_file(struct buffer *out, struct repo *repo, const char *commit, const char *path,
                   struct error *err)
{
    struct tree_entry *entry = NULL;
    int rc = find_in_commit(&entry, repo, commit, path, false, err);
    if (rc < 0)
        return rc;
    if (!entry || entry->mode == MODE_FOLDER || entry->mode == MODE_SUBMODULE)
        return error_set(err, ERR_NOT_FOUND, NULL, NULL, "commit %.12s has no file '%s'", commit,
                         path);
    struct repo *owner = entry->tree->repo;
    rc = owner->backend->read_blob(out, owner, entry->id, err);
    return rc < 0 ? explain_unreadable(entry->tree, commit, rc, err) : 0;
}

int repo_list_dir(struct strlist *out, struct arena *arena, struct repo *repo, const char *commit,
                  const char *path, struct error *err)
{
    struct tree_entry *folder = NULL;
    const int rc = find_in_commit(&folder, repo, commit, path, true, err);
    if (rc < 0)
        return rc;
    if (!folder)
        return error_set(err, ERR_NOT_FOUND, NULL, NULL, "commit %.12s has no folder '%s'", commit,
                         path);
    for (size_t i = 0; i < folder->count; i++)
        strlist_push(out, arena, arena_strdup(arena, folder->children[i].name));
    strlist_sort(out);
    return 0;
}
