/* Opening a repository, and choosing who answers for it. */
#include "repo/internal.h"

#include <stdlib.h>
#include <string.h>

#include "base/fs.h"
#include "base/text.h"

static int read_shallow(struct repo *repo, struct error *err)
{
    SCOPED(buffer) text = {0};
    const int rc = fs_read(&text, fs_join(&repo->arena, repo->common_dir, "shallow"), err);
    git_split(&repo->shallow, &repo->arena, &text, '\n');
    return rc == ERR_NOT_FOUND ? 0 : rc;
}

static int find_promisors(struct repo *repo, struct error *err)
{
    static const char prefix[] = "remote.";
    struct arena *arena = &repo->arena;
    const int rc = repo_config_load(repo, err);
    for (size_t i = 0; i < repo->setting_count; i++) {
        const struct setting *setting = &repo->settings[i];
        if (text_equal(setting->key, "extensions.partialclone"))
            strlist_add(&repo->promisors, arena, setting->value);
        if (!text_starts_with(setting->key, prefix))
            continue;
        const char *name = setting->key + strlen(prefix);
        if (text_ends_with(name, ".promisor") && repo_config_is_true(setting->value))
            strlist_add(&repo->promisors, arena,
                        arena_strndup(arena, name, (size_t)(strrchr(name, '.') - name)));
    }
    /* A fetch would record its filter in the user's config if it found none. */
    for (size_t i = 0; i < repo->promisors.count; i++)
        strlist_pushf(&repo->location.settings, arena, "remote.%s.partialCloneFilter=blob:none",
                      repo->promisors.items[i]);
    return rc;
}

static int open_at_location(struct repo *repo, bool try_library, struct error *err)
{
    struct arena *arena = &repo->arena;
    if (!try_library || !libgit2_open(repo)) {
        int rc = program_open(repo, err);
        if (rc == 0)
            rc = read_shallow(repo, err);
        if (rc == 0)
            rc = find_promisors(repo, err);
        if (rc < 0)
            return rc;
    }
    const struct digest name = digest_of(repo->common_dir, strlen(repo->common_dir));
    repo->own_dir = arena_printf(arena, "%s/%.16s%s", repo->scratch, digest_hex(name).text,
                                 repo->sha256 ? "-sha256" : "");
    const bool needed = repo->promisors.count || fs_is_dir(own_objects_dir(arena, repo));
    return needed ? own_objects_use(repo, err) : 0;
}

int repo_open(struct repo **out, const char *dir, const char *scratch, struct error *err)
{
    if (!fs_is_dir(dir))
        return error_set(err, ERR_NOT_FOUND, "there is no such folder", "check the path",
                         "cannot open a git repository in '%s'", dir);
    struct repo *repo = heap_alloc(1, sizeof *repo);
    repo->location =
        (struct git_location){.dir = fs_absolute(&repo->arena, dir), .keep_git_env = true};
    repo->scratch = fs_absolute(&repo->arena, scratch);
    const int rc = open_at_location(repo, true, err);
    if (rc < 0)
        repo_close(repo);
    else
        *out = repo;
    return rc;
}

int repo_open_nested(struct repo **out, struct repo *parent, const char *git_dir, const char *root,
                     struct error *err)
{
    const char *dir = root ? root : git_dir;
    for (size_t i = 0; i < parent->submodule_count; i++) {
        if (text_equal(parent->submodules[i]->location.dir, dir)) {
            *out = parent->submodules[i];
            return 0;
        }
    }
    struct repo *repo = heap_alloc(1, sizeof *repo);
    struct arena *arena = &repo->arena;
    repo->scratch = parent->scratch;
    repo->location.dir = arena_strdup(arena, dir);
    strlist_pushf(&repo->location.env, arena, "GIT_DIR=%s", git_dir);
    /* This overrides core.worktree, which may name a folder that is gone. */
    strlist_pushf(&repo->location.env, arena, "GIT_WORK_TREE=%s", dir);
    const int rc = open_at_location(repo, false, err);
    if (rc < 0) {
        repo_close(repo);
        return rc;
    }
    if (!root)
        repo->root = NULL;
    *ARENA_PUSH(&parent->arena, parent->submodules, parent->submodule_count) = repo;
    *out = repo;
    return 0;
}

void repo_close(struct repo *repo)
{
    if (!repo)
        return;
    for (size_t i = 0; i < repo->submodule_count; i++)
        repo_close(repo->submodules[i]);
    for (size_t i = 0; i < CACHED_TREES; i++)
        arena_free(&repo->trees[i].arena);
    libgit2_close(repo);
    buffer_free(&repo->packed_refs);
    arena_free(&repo->arena);
    free(repo);
}

const char *repo_root(const struct repo *repo)
{
    return repo->root;
}

const char *repo_common_dir(const struct repo *repo)
{
    return repo->common_dir;
}
