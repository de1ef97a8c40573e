/* Our own folder for objects that belong to a repository but may not be written into it: those
 * that a partial clone lacks, snapshots, and LFS files. */
#include "repo/internal.h"

#include <errno.h>
#include <unistd.h>

#include "base/fs.h"
#include "base/text.h"

const char *own_objects_dir(struct arena *arena, const struct repo *repo)
{
    return fs_join(arena, repo->own_dir, "objects");
}

const char *own_objects_lfs(struct arena *arena, const struct repo *repo)
{
    return fs_join(arena, repo->own_dir, "lfs");
}

int own_objects_use(struct repo *repo, struct error *err)
{
    if (repo->uses_own_objects)
        return 0;
    struct arena *arena = &repo->arena;
    const char *objects = own_objects_dir(arena, repo);
    const int rc = fs_make_dirs(fs_join(arena, objects, "pack"), err);
    if (rc < 0)
        return rc;

    struct strlist borrowed = {0};
    for (size_t i = 0; i < repo->object_dirs.count; i++)
        strlist_push(&borrowed, arena, git_quote(arena, repo->object_dirs.items[i]));
    strlist_pushf(&repo->location.env, arena, "GIT_OBJECT_DIRECTORY=%s", objects);
    strlist_pushf(&repo->location.env, arena, "GIT_ALTERNATE_OBJECT_DIRECTORIES=%s",
                  strlist_join(&borrowed, arena, ":"));
    libgit2_add_objects(repo, objects);
    repo->uses_own_objects = true;
    return 0;
}

/* Appends a line to `out` for each of `ids` that is not here, without fetching it. */
static int list_missing(struct buffer *out, struct repo *repo, const char *commit,
                        const struct strlist *ids, struct error *err)
{
    SCOPED(arena) arena = {0};
    struct strlist lines = {0};
    const char *tree = NULL;
    int rc = repo->backend->tree_id(&tree, &arena, repo, commit, err);
    if (rc == 0)
        rc = git_lines(&lines, &arena, &repo->location,
                       GIT_ARGS("rev-list", "--objects", "--quiet", "--missing=print", tree), NULL,
                       err);
    strlist_sort(&lines);
    for (size_t i = 0; i < ids->count; i++)
        if (strlist_sorted_has(&lines, arena_printf(&arena, "?%s", ids->items[i])))
            buffer_printf(out, "%s\n", ids->items[i]);
    return rc;
}

int own_objects_fetch(struct repo *repo, const char *commit, const struct strlist *ids,
                      const struct observer *observer, struct error *err)
{
    if (!repo->promisors.count || !ids->count)
        return 0;
    SCOPED(arena) arena = {0};
    SCOPED(buffer) missing = {0};
    struct git_location location = git_location_copy(&arena, &repo->location);
    location.observer = observer;
    strlist_push(&location.settings, &arena, "fetch.negotiationAlgorithm=noop");
    int rc = list_missing(&missing, repo, commit, ids, err);
    if (rc == 0 && missing.size) {
        observer_step(observer, -1, "fetching the files of %.12s that this partial clone lacks",
                      commit);
        rc = ERR_IO;
        for (size_t i = 0; rc == ERR_IO && i < repo->promisors.count; i++)
            rc = git_run(NULL, &location,
                         GIT_ARGS("fetch", "--quiet", "--no-tags", "--no-write-fetch-head",
                                  "--no-prune", "--recurse-submodules=no", "--filter=blob:none",
                                  "--stdin", "--", repo->promisors.items[i]),
                         &missing, err);
        if (rc == ERR_IO) {
            error_wrap(err, rc, "cannot fetch the files of %.12s that this partial clone lacks",
                       commit);
            error_hint(err, "check that 'git fetch %s' works", repo->promisors.items[0]);
        }
    }
    return rc;
}

/* Left to itself, git-lfs makes hard links to a lender's objects, which changes their inodes. */
int own_objects_link_lfs(struct repo *repo, struct error *err)
{
    SCOPED(arena) arena = {0};
    struct strlist names = {0};
    const char *storage = repo_config_get(repo, "lfs.storage");
    if (!storage || storage[0] != '/')
        storage = fs_join(&arena, repo->common_dir, storage && *storage ? storage : "lfs");
    const char *theirs = fs_join(&arena, storage, "objects");
    const char *ours = fs_join(&arena, own_objects_lfs(&arena, repo), "objects");
    int rc = !repo->lfs_linked && fs_is_dir(theirs) ? fs_list_tree(&names, &arena, theirs, err) : 0;
    for (size_t i = 0; rc == 0 && i < names.count; i++) {
        const char *link = fs_join(&arena, ours, names.items[i]);
        if (fs_exists(link))
            continue;
        rc = fs_make_dirs(fs_parent(&arena, link), err);
        if (rc == 0 && symlink(fs_join(&arena, theirs, names.items[i]), link) < 0 &&
            errno != EEXIST)
            rc = error_errno(err, "cannot write '%s'", link);
    }
    repo->lfs_linked = rc == 0;
    return rc;
}
