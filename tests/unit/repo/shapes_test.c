/* Every shape of clone against git itself: the same refs, the same files, and nothing touched. */
#include "support/git_fixture.h"

#include <stdlib.h>

#include "base/fs.h"
#include "base/text.h"

/* The branch topic leaves main at the tag fork, and has the two commits before and after. */
#define HISTORY                                                                          \
    "put src/a.c 1; put src/deep/b.c 1; put docs/guide 1; put top 1; put src/run.sh 1\n" \
    "chmod +x src/run.sh; ln -s a.c src/link; commit first; git tag -a -m v1 v1\n"       \
    "put src/a.c 2; commit fork; put docs/guide 2; commit later\n"                       \
    "git checkout -q -b topic fork; put src/gone 1; commit before\n"                     \
    "rm src/gone; put src/new 1; put src/a.c 3; commit after\n"
#define ORIGIN(start) "git init -q origin; cd origin\n" start "\n" HISTORY "cd ..\n"
#define CLONE(options) "git clone -q " options " \"file://$PWD/origin\" user; cd user\n"
#define PLAIN ORIGIN("") CLONE("")
#define LONG_ORIGIN ORIGIN("for n in 1 2 3; do git commit -q --allow-empty -m $n; done")
#define SHALLOW LONG_ORIGIN CLONE("--depth 3 --no-single-branch") "test -s .git/shallow\n"

#define CUSTOM_FILTER                                      \
    ORIGIN("put .gitattributes '*.c filter=my.shift'")     \
    CLONE("--no-checkout")                                 \
    "git config filter.my.shift.smudge 'tr \"1-8\" 2-9'\n" \
    "git config filter.my.shift.clean 'tr 2-9 1-8'; git checkout -q topic"

#define LFS "git lfs install --skip-repo >/dev/null; put .gitattributes '*.c filter=lfs -text'"

/* Only the revision of src/lib, and of its own submodule, tells the last two commits apart. */
#define SUBMODULES                                                                                \
    "git init -q inner; (cd inner; put leaf 1; commit one; put leaf 2; commit two)\n"             \
    "git init -q lib; (cd lib; git submodule -q add ../inner inner; put code 1\n"                 \
    "  git -C inner checkout -q one; commit one; git -C inner checkout -q two; commit "           \
    "two)\n" ORIGIN("") "cd origin; git submodule -q add --name library ../lib src/lib\n"         \
                        "git -C src/lib checkout -q one; commit old; git -C src/lib checkout -q " \
                        "two; commit new\n"                                                       \
                        "cd ..\n" CLONE("--recurse-submodules")

#define HOOKS                                                                                   \
    "mkdir ../hooks; printf '#!/bin/sh\\necho $0 >>%s/ran\\nexit 1\\n' \"$PWD/..\" "            \
    ">../hooks/spy\n"                                                                           \
    "chmod +x ../hooks/spy; for hook in post-checkout post-index-change reference-transaction " \
    "\\\n"                                                                                      \
    "  pre-auto-gc; do ln -s spy ../hooks/$hook; done\n"                                        \
    "git config --global core.hooksPath \"$PWD/../hooks\"\n"                                    \
    "git config --global core.fsmonitor \"$PWD/../hooks/spy\""
#define NO_SPIES "git() { command git -c core.hooksPath=/dev/null -c core.fsmonitor= \"$@\"; }\n"

struct shape {
    const char *name;
    const char *script; /* makes the folder user in an empty one */
    const char *then;   /* runs in user, but not in the twin from which git checks out */
    const char *dir;    /* where sweepdiff is called, if not in user */
    const char *env[3]; /* "NAME=value" */
    bool bare;
};

static const struct shape shapes[] = {
    {.name = "plain", .script = PLAIN},
    {.name = "packed", .script = PLAIN "git gc -q; git commit-graph write --reachable"},
    {.name = "shallow", .script = SHALLOW},
    {.name = "shallow_linked_worktree",
     .script = SHALLOW "git worktree add -q --detach ../linked",
     .dir = "linked"},
    {.name = "partial_without_blobs", .script = ORIGIN("") CLONE("--filter=blob:none")},
    {.name = "partial_without_trees", .script = ORIGIN("") CLONE("--filter=tree:0")},
    {.name = "partial_by_extension",
     .script = ORIGIN("") CLONE("--filter=blob:none"),
     .then =
         "git config --unset remote.origin.promisor; git config extensions.partialClone origin\n"
         "git config --unset remote.origin.partialCloneFilter"},
    {.name = "shallow_and_partial",
     .script = LONG_ORIGIN CLONE("--depth 3 --no-single-branch --filter=blob:none")},
    {.name = "sparse", .script = PLAIN "git sparse-checkout set src"},
    {.name = "sparse_and_partial",
     .script = ORIGIN("") CLONE("--filter=blob:none --sparse") "git sparse-checkout add src"},
    {.name = "sparse_index", .script = PLAIN "git sparse-checkout set --sparse-index src"},
    {.name = "sparse_index_and_partial",
     .script = ORIGIN("")
         CLONE("--filter=blob:none --sparse") "git sparse-checkout set --sparse-index src"},
    {.name = "split_index",
     .script = PLAIN "git config core.splitIndex true; git update-index --split-index"},
    {.name = "split_index_and_partial",
     .script = ORIGIN("") CLONE("--filter=blob:none -c core.splitIndex=true")},
    {.name = "unusual_settings",
     .script = PLAIN,
     .then = "for setting in color.ui=always status.showUntrackedFiles=no status.branch=true \\\n"
             "  status.relativePaths=true feature.manyFiles=true core.splitIndex=true "
             "index.sparse=true \\\n"
             "  log.showSignature=true commit.gpgSign=true; do\n"
             "  git config --global ${setting/=/ }; done"},
    {.name = "bare", .script = ORIGIN("") CLONE("--bare"), .bare = true},
    {.name = "sha256", .script = "export GIT_DEFAULT_HASH=sha256\n" PLAIN},
    {.name = "borrowing_objects", .script = ORIGIN("") "git clone -q --shared origin user"},
    {.name = "linked_worktree",
     .script = PLAIN "git worktree add -q --detach ../linked",
     .dir = "linked"},
    {.name = "separate_git_folder", .script = ORIGIN("") CLONE("--separate-git-dir=store")},
    {.name = "subfolder", .script = PLAIN, .dir = "user/src/deep"},
    {.name = "submodules", .script = SUBMODULES},
    {.name = "submodules_in_a_linked_worktree",
     .script = SUBMODULES "git worktree add -q --detach ../linked; git -C ../linked submodule -q "
                          "update --init --recursive",
     .dir = "linked"},
    {.name = "lfs", .script = ORIGIN(LFS) CLONE("")},
    {.name = "custom_filter", .script = CUSTOM_FILTER},
    {.name = "line_ends_and_ident",
     .script = ORIGIN("put .gitattributes 'a.c eol=crlf\nid ident'; put src/id '$Id$'") CLONE("")},
    {.name = "autocrlf", .script = ORIGIN("") CLONE("-c core.autocrlf=true")},
    {.name = "replace_refs", .script = PLAIN "git replace before later"},
    {.name = "ci_checkout",
     .script = ORIGIN("") "git init -q user; cd user\n"
                          "git fetch -q --tags ../origin topic; git checkout -q after"},
    {.name = "called_from_a_hook",
     .script = PLAIN,
     .env = {"GIT_DIR=.git", "GIT_INDEX_FILE=.git/index"}},
    {.name = "hooks_everywhere", .script = PLAIN, .then = HOOKS},
};

struct scene {
    const struct shape *shape;
    const char *dir;  /* where sweepdiff is called */
    const char *twin; /* the same in a second copy, where git may write */
    struct repo *repo;
};

static void check_refs(const struct scene *scene)
{
    static const char *const refs[] = {"HEAD", "@~1", "fork", "later", "v1", "HEAD^{/fork}"};
    struct strlist ids = {0};
    struct buffer question = {0};
    for (size_t i = 0; i < COUNT_OF(refs); i++) {
        strlist_push(&ids, &test_arena, fixture_id(scene->repo, refs[i]));
        buffer_printf(&question, " '%s^{commit}'", refs[i]);
    }
    assert_string_equal(fixture_joined(&ids), test_shell(scene->twin, "echo $(git rev-parse %s)",
                                                         buffer_finish(&question, &test_arena)));

    struct commit base;
    struct strlist line = {0};
    assert_ok(
        repo_merge_base(&base, &test_arena, scene->repo, ids.items[0], ids.items[3], &test_error));
    assert_ok(repo_first_parents(&line, &test_arena, scene->repo, ids.items[2], ids.items[0],
                                 &test_error));
    assert_string_equal(arena_printf(&test_arena, "%s %s", base.id, fixture_joined(&line)),
                        test_shell(scene->twin, "echo $(git merge-base HEAD later;"
                                                "git rev-list --reverse --first-parent fork..)"));
}

static void check_files(const struct scene *scene, const char *ref)
{
    const char *id = fixture_id(scene->repo, ref);
    const char *expected = fs_join(&test_arena, test_dir(), "checkout");
    const char *answers = "git rev-parse HEAD; git describe --dirty; git log --format=%s";
    test_shell(scene->twin,
               NO_SPIES "git worktree add -q --detach %s %s; cd %s\n"
                        "test -f docs/guide || git sparse-checkout disable\n"
                        "test ! -f .gitmodules || git submodule -q update --init --recursive",
               expected, id, expected);

    struct buffer file = {0};
    assert_ok(repo_read_file(&file, scene->repo, id, "src/a.c", &test_error));
    assert_string_equal(text_trim(buffer_finish(&file, &test_arena)),
                        test_shell(scene->twin, "git cat-file blob %s:src/a.c", id));

    struct worktree *tree = fixture_lease(
        (struct worktree_request){.repo = scene->repo, .commit = id, .paths = PATHS("src")});
    const char *path = worktree_path(tree);
    assert_string_equal(test_shell(path, "ls -A"), ".git\nsrc");
    assert_string_equal(fixture_contents(fs_join(&test_arena, path, "src")),
                        fixture_contents(fs_join(&test_arena, expected, "src")));
    assert_string_equal(fixture_run(path, answers), test_shell(expected, NO_SPIES "%s", answers));
    fixture_release(tree, false);
}

static void check_edits(const struct scene *scene)
{
    struct strlist dirty = {0};
    struct commit snapshot;
    assert_ok(repo_dirty_files(&dirty, &test_arena, scene->repo, &whole_commit, &test_error));
    const int rc = repo_snapshot(&snapshot, &test_arena, scene->repo, &whole_commit, &test_error);
    if (scene->shape->bare) {
        assert_int_equal(dirty.count, 0);
        assert_fails(rc, ERR_INPUT, "bare repository");
        return;
    }
    assert_ok(rc);
    assert_string_equal(fixture_joined(&dirty), "src/a.c src/copy src/new");

    struct worktree *tree =
        fixture_lease((struct worktree_request){.repo = scene->repo, .commit = snapshot.id});
    const char *path = worktree_path(tree);
    assert_true(fs_is_file(fs_join(&test_arena, path, "docs/guide")));
    assert_string_equal(fixture_contents(fs_join(&test_arena, path, "src")),
                        fixture_contents(fs_join(&test_arena, repo_root(scene->repo), "src")));
}

/* git-lfs downloads from a file:// remote by making hard links to its objects. */
static const char *fingerprint_clone(const char *home)
{
    return fixture_fingerprint(home, "./origin/.git/lfs");
}

static void check_shape(void **state)
{
    const struct shape *shape = *state;
    const char *dir = shape->dir ? shape->dir : "user";
    const char *home = test_dir();
    const char *twin = test_dir();
    struct scene scene = {.shape = shape,
                          .dir = fs_join(&test_arena, home, dir),
                          .twin = fs_join(&test_arena, twin, dir)};
    fixture_run(home, shape->script);
    fixture_run(twin, shape->script);
    /* The copy's content is an object that the repository has already. */
    if (!shape->bare)
        fixture_run(scene.dir, "cd \"$(git rev-parse --show-toplevel)/src\"; sed -i s/^/5/ a.c\n"
                               "rm new; cp ../top copy; touch deep/b.c");
    if (shape->then)
        fixture_run(fs_join(&test_arena, home, "user"), shape->then);
    const char *before = fingerprint_clone(home);

    for (const char *const *entry = shape->env; *entry; entry++)
        putenv(arena_strdup(&test_arena, *entry));
    scene.repo = fixture_open(scene.dir);
    check_refs(&scene);
    check_files(&scene, "HEAD~1");
    check_files(&scene, "HEAD");
    check_edits(&scene);
    assert_string_equal(fingerprint_clone(home), before);
}

int main(void)
{
    struct CMUnitTest tests[COUNT_OF(shapes)];
    for (size_t i = 0; i < COUNT_OF(shapes); i++)
        tests[i] = (struct CMUnitTest){.name = shapes[i].name,
                                       .test_func = check_shape,
                                       .setup_func = fixture_setup,
                                       .teardown_func = fixture_teardown,
                                       .initial_state = (void *)&shapes[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
