#include "repo/private.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/fs.h"
#include "base/text.h"
#include "repo/selection.h"

#define MIRROR_PREFIX "mirror-"
#define COPIED_OBJECTS "copied"

enum { ABANDONED_SECONDS = 24 * 60 * 60 };

/* How git reads the user's working tree. */
static const char *const working_tree_keys[] = {"core.filemode",   "core.symlinks",
                                                "core.ignorecase", "core.excludesfile",
                                                "core.trustctime", "core.sparsecheckout"};

struct needs {
    struct arena *arena;
    const struct strlist *paths;
    struct strlist folders;
    struct strlist blobs;
};

/* Git reads links to compare them, attributes that a sparse checkout leaves out, and a file's old
 * version to decide how its line ends are stored. `prefix` is NULL within a folder that the working
 * tree lacks. */
static int list_needs(struct needs *needs, struct tree_entry *folder, const char *prefix,
                      struct error *err)
{
    struct arena *arena = needs->arena;
    const char *root = folder->tree->repo->root;
    int rc = tree_load(folder, err);
    strlist_push(&needs->folders, arena, folder->id);
    for (size_t i = 0; rc == 0 && i < folder->count; i++) {
        struct tree_entry *entry = &folder->children[i];
        const char *path = prefix ? fs_join(arena, prefix, entry->name) : NULL;
        if (entry->mode == MODE_FOLDER)
            rc = list_needs(needs, entry,
                            path && fs_is_dir(fs_join(arena, root, path)) ? path : NULL, err);
        else if (path && entry->mode != MODE_SUBMODULE &&
                 (entry->mode == MODE_LINK || text_equal(entry->name, ATTRIBUTES_FILE) ||
                  strlist_sorted_has(needs->paths, path)))
            strlist_push(&needs->blobs, arena, entry->id);
    }
    return rc;
}

static int copy_objects(struct mirror *mirror, struct tree_entry *root, const struct strlist *paths,
                        struct error *err)
{
    struct arena *arena = &mirror->arena;
    struct repo *repo = root->tree->repo;
    struct needs needs = {.arena = arena, .paths = paths};
    int rc = list_needs(&needs, root, "", err);
    if (rc == 0)
        rc = own_objects_fetch(repo, root->tree->commit, &needs.blobs, NULL, err);

    SCOPED(buffer) ids = {0};
    strlist_extend(&needs.folders, arena, &needs.blobs);
    buffer_printf(&ids, "%s\n", strlist_join(&needs.folders, arena, "\n"));
    if (rc == 0)
        rc = git_run(NULL, &repo->location,
                     GIT_ARGS("pack-objects", "--quiet", "--window=0",
                              fs_join(arena, mirror->git_dir, COPIED_OBJECTS "/pack/pack")),
                     &ids, err);
    return rc;
}

static void aim_location(struct mirror *mirror, const struct repo *repo)
{
    struct arena *arena = &mirror->arena;
    struct git_location *location = &mirror->location;
    strlist_pushf(&location->env, arena, "GIT_ALTERNATE_OBJECT_DIRECTORIES=%s",
                  git_quote(arena, fs_join(arena, mirror->git_dir, COPIED_OBJECTS)));
    for (size_t i = 0; i < COUNT_OF(working_tree_keys); i++) {
        const char *value = repo_config_get(repo, working_tree_keys[i]);
        if (value)
            strlist_pushf(&location->settings, arena, "%s=%s", working_tree_keys[i], value);
    }
}

/* A process that is killed leaves its mirror behind. */
static void remove_abandoned(struct arena *arena, const char *own_dir)
{
    struct strlist names = {0};
    fs_list(&names, arena, own_dir, ERROR_IGNORED);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = fs_join(arena, own_dir, names.items[i]);
        struct stat info;
        if (text_starts_with(names.items[i], MIRROR_PREFIX) && lstat(path, &info) == 0 &&
            clock_wall() - (double)info.st_mtime > ABANDONED_SECONDS)
            fs_remove(path, ERROR_IGNORED);
    }
}

int mirror_open_empty(struct mirror *out, struct repo *repo, struct error *err)
{
    *out = (struct mirror){0};
    out->git_dir =
        arena_printf(&out->arena, "%s/" MIRROR_PREFIX "%s", repo->own_dir, clock_unique_id().text);
    remove_abandoned(&out->arena, repo->own_dir);
    int rc = own_objects_use(repo, err);
    if (rc == 0)
        rc = repo_config_load(repo, err);
    if (rc == 0)
        rc = private_create(&out->location, &out->arena, repo, out->git_dir, repo->root, err);
    if (rc == 0)
        rc = fs_make_dirs(fs_join(&out->arena, out->git_dir, COPIED_OBJECTS "/pack"), err);
    if (rc < 0)
        return rc;
    aim_location(out, repo);
    /* Without some HEAD, git does not take the folder for a repository. */
    return private_set_head(out->git_dir, "ref: refs/heads/none", err);
}

int mirror_open(struct mirror *out, struct tree_entry *root, const struct strlist *paths,
                struct error *err)
{
    const char *head = NULL;
    int rc = mirror_open_empty(out, root->tree->repo, err);
    if (rc == 0)
        rc = copy_objects(out, root, paths, err);
    if (rc == 0)
        rc = mirror_commit(&head, out, root->id, NULL, err);
    return rc < 0 ? rc : private_set_head(out->git_dir, head, err);
}

int mirror_publish(struct mirror *mirror, const struct repo *repo, struct error *err)
{
    struct arena *arena = &mirror->arena;
    struct strlist names = {0};
    const char *objects = fs_join(arena, mirror->git_dir, "objects");
    int rc = fs_list_tree(&names, arena, objects, err);
    /* Backwards, so that a pack arrives before its index. */
    for (size_t i = names.count; rc == 0 && i-- > 0;) {
        const char *to = fs_join(arena, own_objects_dir(arena, repo), names.items[i]);
        rc = fs_make_dirs(fs_parent(arena, to), err);
        if (rc == 0 && rename(fs_join(arena, objects, names.items[i]), to) < 0)
            rc = error_errno(err, "cannot write '%s'", to);
    }
    return rc;
}

void mirror_close(struct mirror *mirror)
{
    if (mirror->git_dir)
        fs_remove(mirror->git_dir, ERROR_IGNORED);
    arena_free(&mirror->arena);
}

int mirror_write(const char **id, struct mirror *mirror, const char *type,
                 const struct buffer *content, struct error *err)
{
    struct buffer answer = {0};
    const int rc = git_run(&answer, &mirror->location,
                           GIT_ARGS("hash-object", "-t", type, "-w", "--stdin"), content, err);
    *id = text_trim(buffer_finish(&answer, &mirror->arena));
    return rc;
}

int mirror_commit(const char **id, struct mirror *mirror, const char *tree,
                  const struct commit *parent, struct error *err)
{
    SCOPED(buffer) text = {0};
    const int64_t time = parent ? parent->time : 0;
    buffer_printf(&text, "tree %s\n", tree);
    if (parent)
        buffer_printf(&text, "parent %s\n", parent->id);
    buffer_printf(&text,
                  "author sweepdiff <> %" PRId64 " +0000\ncommitter sweepdiff <> %" PRId64
                  " +0000\n\nUncommitted changes\n",
                  time, time);
    return mirror_write(id, mirror, "commit", &text, err);
}
