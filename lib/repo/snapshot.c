/* Uncommitted edits as a commit among our own objects. */
#include "repo/repo.h"

#include <string.h>
#include <sys/stat.h>

#include "base/fs.h"
#include "base/text.h"
#include "repo/internal.h"
#include "repo/private.h"

/* False too for a plain folder, and for a path that now leads through a file or a link. */
static bool is_in_working_tree(struct arena *arena, const char *root, const char *path)
{
    struct stat info;
    char *full = fs_join(arena, root, path);
    for (char *slash = full + strlen(root); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (lstat(full, &info) < 0 || !S_ISDIR(info.st_mode))
            return false;
        *slash = '/';
    }
    return lstat(full, &info) == 0 &&
           (!S_ISDIR(info.st_mode) || fs_exists(fs_join(arena, full, ".git")));
}

static int write_tree(const char **id, struct mirror *mirror, const char *root,
                      const struct strlist *paths, struct error *err)
{
    struct git_location location = git_location_copy(&mirror->arena, &mirror->location);
    SCOPED(buffer) gone = {0};
    SCOPED(buffer) changed = {0};
    struct buffer answer = {0};
    strlist_push(&location.settings, &mirror->arena, "core.sparseCheckout=false");
    for (size_t i = 0; i < paths->count; i++)
        buffer_append(is_in_working_tree(&mirror->arena, root, paths->items[i]) ? &changed : &gone,
                      paths->items[i], strlen(paths->items[i]) + 1);

    int rc = git_run(NULL, &location, GIT_ARGS("read-tree", "HEAD"), NULL, err);
    if (rc == 0 && gone.size)
        rc = git_run(NULL, &location, GIT_ARGS("update-index", "--force-remove", "-z", "--stdin"),
                     &gone, err);
    if (rc == 0 && changed.size)
        rc =
            git_run(NULL, &location,
                    GIT_ARGS("update-index", "--add", "--replace", "-z", "--stdin"), &changed, err);
    if (rc == 0)
        rc = git_run(&answer, &location, GIT_ARGS("write-tree", "--missing-ok"), NULL, err);
    *id = text_trim(buffer_finish(&answer, &mirror->arena));
    return rc;
}

static int commit_edits(struct commit *out, struct arena *arena, struct repo *repo,
                        const struct edits *edits, struct error *err)
{
    struct tree_entry *root = NULL;
    int rc = tree_open(&root, repo, edits->head.id, err);
    if (rc < 0)
        return rc;
    struct mirror mirror;
    const char *tree = NULL;
    const char *id = edits->head.id;
    rc = mirror_open(&mirror, root, &edits->own, err);
    if (rc == 0)
        rc = write_tree(&tree, &mirror, repo->root, &edits->own, err);
    if (rc == 0 && !text_equal(tree, root->id))
        rc = mirror_commit(&id, &mirror, tree, &edits->head, err);
    if (rc == 0)
        rc = mirror_publish(&mirror, repo, err);
    if (rc == 0)
        rc = repo_resolve(out, arena, repo, id, err);
    mirror_close(&mirror);
    return rc == ERR_IO ? error_wrap(err, rc, "cannot record the uncommitted edits") : rc;
}

int repo_snapshot(struct commit *out, struct arena *arena, struct repo *repo,
                  const struct path_set *set, struct error *err)
{
    if (!repo->root)
        return error_set(err, ERR_INPUT, "a bare repository has no working tree",
                         "name a commit instead", "there are no uncommitted edits to measure");
    struct edits edits;
    const int rc = dirty_find(&edits, arena, repo, set, err);
    if (rc < 0)
        return rc;
    if (edits.nested.count)
        return error_set(err, ERR_INPUT, "uncommitted edits within a submodule are not measured",
                         "commit them in the submodule, whose checked-out revision is measured, "
                         "or leave it out with 'paths' or .gitignore",
                         "cannot measure the edit to '%s'", edits.nested.items[0]);
    if (edits.own.count)
        return commit_edits(out, arena, repo, &edits, err);
    *out = edits.head;
    return 0;
}
