#include "support/git_fixture.h"

#include <stdlib.h>

#include "base/fs.h"

#define WITHOUT_GIT "find . -mindepth 1 -name .git -prune -o "

const struct path_set whole_commit;

static struct {
    const char *home;
    struct repo **repos;
    size_t repo_count;
    struct worktree **trees;
    size_t tree_count;
} fixture;

int fixture_setup(void **state)
{
    /* An earlier test may have set these. */
    static const char *const dropped[] = {
        "GIT_DIR",           "GIT_WORK_TREE",    "GIT_INDEX_FILE",        "XDG_CONFIG_HOME",
        "GIT_CONFIG_GLOBAL", "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS", "GIT_LFS_SKIP_SMUDGE"};
    (void)state;
    memset(&fixture, 0, sizeof fixture);
    fixture.home = test_dir();
    for (size_t i = 0; i < COUNT_OF(dropped); i++)
        unsetenv(dropped[i]);
    setenv("HOME", fixture.home, 1);
    setenv("LC_ALL", "C", 1);
    setenv("GIT_AUTHOR_DATE", "1700000000 +0000", 1);
    setenv("GIT_COMMITTER_DATE", "1700000100 +0000", 1);
    test_write(fixture.home, ".gitconfig",
               "[user]\nname = Test Author\nemail = test@example.invalid\n"
               "[init]\ndefaultBranch = main\ntemplateDir =\n[protocol \"file\"]\nallow = always\n"
               "[uploadpack]\nallowFilter = true\nallowAnySHA1InWant = true\n"
               "[maintenance]\nauto = false\n[core]\nfsync = none\n");
    return 0;
}

int fixture_teardown(void **state)
{
    (void)state;
    for (size_t i = 0; i < fixture.tree_count; i++)
        worktree_release(fixture.trees[i], false);
    for (size_t i = 0; i < fixture.repo_count; i++)
        repo_close(fixture.repos[i]);
    return 0;
}

const char *fixture_run(const char *dir, const char *script)
{
    return test_shell(dir,
                      "put() { [[ $1 != */* || -d ${1%%/*} ]] || mkdir -p \"${1%%/*}\";"
                      " echo \"$2\" >\"$1\"; }\n"
                      "commit() { git add -A; git commit -q --allow-empty -m $1; git tag $1; }\n%s",
                      script);
}

const char *fixture_repository(const char *script)
{
    const char *dir = test_dir();
    fixture_run(dir, arena_printf(&test_arena, "git init -q\n%s", script));
    return dir;
}

struct repo *fixture_open(const char *dir)
{
    struct repo *repo = NULL;
    assert_ok(repo_open(&repo, dir, fs_join(&test_arena, fixture.home, "repos"), &test_error));
    *ARENA_PUSH(&test_arena, fixture.repos, fixture.repo_count) = repo;
    return repo;
}

struct repo *fixture_open_with_git(const char *dir)
{
    setenv("GIT_DIR", ".git", 1);
    struct repo *repo = fixture_open(dir);
    unsetenv("GIT_DIR");
    return repo;
}

const char *fixture_id(struct repo *repo, const char *ref)
{
    struct commit commit = {0};
    assert_ok(repo_resolve(&commit, &test_arena, repo, ref, &test_error));
    return commit.id;
}

struct path_set *fixture_paths(const char *const *entries)
{
    struct path_set *set = arena_alloc(&test_arena, 1, sizeof *set);
    for (; *entries; entries++)
        strlist_push(&set->paths, &test_arena, *entries);
    return set;
}

const char *fixture_pool(void)
{
    return fs_join(&test_arena, fixture.home, "worktrees");
}

struct worktree *fixture_lease(struct worktree_request request)
{
    struct worktree *tree = NULL;
    request.root = request.root ? request.root : fixture_pool();
    request.paths = request.paths ? request.paths : &whole_commit;
    request.commit = fixture_id(request.repo, request.commit);
    assert_ok(worktree_lease(&tree, &(size_t){0}, &request, 1, &test_error));
    *ARENA_PUSH(&test_arena, fixture.trees, fixture.tree_count) = tree;
    return tree;
}

void fixture_release(struct worktree *tree, bool remove)
{
    for (size_t i = 0; i < fixture.tree_count; i++)
        if (fixture.trees[i] == tree)
            fixture.trees[i] = NULL;
    worktree_release(tree, remove);
}

const char *fixture_fingerprint(const char *dir, const char *except)
{
    return test_shell(dir,
                      "find . -path '%s' -prune -o -printf '%%p %%m %%l %%T@ %%C@\n' "
                      "-type f -exec cksum {} + | sort",
                      except ? except : "");
}

const char *fixture_contents(const char *dir)
{
    return test_shell(dir,
                      WITHOUT_GIT "-printf '%%p %%y %%m %%l\\n' -type f -exec cksum {} + | sort");
}

const char *fixture_files(const char *dir)
{
    return test_shell(dir, WITHOUT_GIT "! -type d -printf '%%P\\0' | sort -z | tr '\\0' ' '");
}

const char *fixture_joined(const struct strlist *list)
{
    return strlist_join(list, &test_arena, " ");
}
