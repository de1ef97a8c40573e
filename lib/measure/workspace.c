#include "measure/workspace.h"

#include <string.h>

#include "base/fs.h"
#include "drivers/registry.h"

int workspace_open(struct workspace *out, const char *dir, const struct observer *observer,
                   struct error *err)
{
    *out = (struct workspace){.observer = observer};
    struct arena *arena = &out->arena;
    const int rc = home_find(&out->home, arena, err);
    if (rc < 0)
        return rc;
    home_enter(&out->home, false, observer);
    out->store = store_open(arena, &out->home, host_identify(arena), observer);
    const int opened = repo_open(&out->repo, dir, fs_join(arena, out->home.dir, "repos"), err);
    if (opened == 0) {
        repo_overlook(out->repo, out->home.dir);
        repo_overlook(out->repo, out->home.worktrees);
    }
    return opened;
}

void workspace_close(struct workspace *workspace)
{
    if (workspace->repo)
        repo_close(workspace->repo);
    home_leave(&workspace->home);
    arena_free(&workspace->arena);
}

int workspace_overlook(struct workspace *workspace, const char *dir, const char *commit,
                       struct error *err)
{
    const char *root = repo_root(workspace->repo);
    const char *inside = root ? fs_below(&workspace->arena, root, dir) : NULL;
    bool tracked = true;
    const int rc =
        inside && *inside ? repo_has_path(&tracked, workspace->repo, commit, inside, err) : 0;
    if (rc == 0 && !tracked)
        repo_overlook(workspace->repo, fs_join(&workspace->arena, root, inside));
    return rc;
}

static int read_committed_config(struct config *out, struct workspace *workspace, const char *ref,
                                 struct error *err)
{
    struct arena *arena = &workspace->arena;
    struct commit commit;
    struct buffer bytes = {0};
    if (repo_resolve(&commit, arena, workspace->repo, ref, err) < 0)
        return ERR_INPUT;
    int rc = repo_read_file(&bytes, workspace->repo, commit.id, CONFIG_FILE_NAME, err);
    if (rc == ERR_NOT_FOUND)
        error_set(err, rc, "that commit has no such file", "name a commit that has one",
                  "cannot read " CONFIG_FILE_NAME " from '%s'", ref);
    if (rc == 0)
        rc = config_parse(out, arena, bytes.data, bytes.size,
                          arena_printf(arena, "%s:" CONFIG_FILE_NAME, ref), err);
    buffer_free(&bytes);
    return rc;
}

static int read_chosen_config(struct config *out, struct workspace *workspace,
                              struct config_choice choice, struct error *err)
{
    struct arena *arena = &workspace->arena;
    *out = config_default();
    if (choice.file && choice.ref)
        return error_set(err, ERR_INPUT, "each names the configuration", "give just one of them",
                         "--config and --config-from do not go together");
    if (choice.file)
        return config_read(out, arena, choice.file, err);
    if (choice.ref)
        return read_committed_config(out, workspace, choice.ref, err);

    const char *root = repo_root(workspace->repo);
    if (!root) {
        const int rc = read_committed_config(out, workspace, "HEAD", err);
        return rc == ERR_NOT_FOUND ? 0 : rc;
    }
    const char *path = fs_join(arena, root, CONFIG_FILE_NAME);
    if (fs_exists(path))
        return config_read(out, arena, path, err);
    if (fs_exists(fs_join(arena, root, ".sweepdiff.yaml")))
        observer_note(workspace->observer,
                      ".sweepdiff.yaml is not read; rename it to " CONFIG_FILE_NAME);
    return 0;
}

int workspace_read_config(struct config *out, struct workspace *workspace,
                          struct config_choice choice, struct error *err)
{
    int rc = read_chosen_config(out, workspace, choice, err);
    for (size_t i = 0; rc == 0 && i <= out->count; i++)
        rc = driver_check_name(i ? &out->tests[i - 1] : &out->shared, &workspace->arena, err);
    return rc;
}

bool workspace_adds_test(struct workspace *workspace, const char *from, const char *to,
                         const char *name)
{
    struct config before = config_default();
    struct config after = config_default();
    const int rc = read_committed_config(&before, workspace, from, ERROR_IGNORED);
    return (rc == 0 || rc == ERR_NOT_FOUND) && !config_find(&before, name) &&
           read_committed_config(&after, workspace, to, ERROR_IGNORED) == 0 &&
           config_find(&after, name);
}

int workspace_config_differs(bool *out, struct workspace *workspace, const char *a, const char *b,
                             struct error *err)
{
    struct buffer first = {0};
    struct buffer second = {0};
    int rc = repo_read_file(&first, workspace->repo, a, CONFIG_FILE_NAME, err);
    const bool first_has_one = rc == 0;
    if (rc == 0 || rc == ERR_NOT_FOUND)
        rc = repo_read_file(&second, workspace->repo, b, CONFIG_FILE_NAME, err);
    *out = first_has_one != (rc == 0) || strcmp(buffer_text(&first), buffer_text(&second)) != 0;
    buffer_free(&first);
    buffer_free(&second);
    return rc == ERR_NOT_FOUND ? 0 : rc;
}
