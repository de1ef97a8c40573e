#include "support/git_fixture.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/fs.h"

/* topic leaves main at c2, merges a side branch, and then main has two commits more. */
static const char branching[] =
    "commit c1; commit c2; git checkout -q -b side; commit s1; git checkout -q -b topic c2\n"
    "commit t1; git merge -q --no-ff -m merge side; commit t2\n"
    "git checkout -q main; commit c3; commit c4; git checkout -q topic";

static int resolve(struct repo *repo, const char *ref)
{
    struct commit commit;
    return repo_resolve(&commit, &test_arena, repo, ref, &test_error);
}

static int merge_base(struct commit *out, struct repo *repo, const char *a, const char *b)
{
    return repo_merge_base(out, &test_arena, repo, fixture_id(repo, a), fixture_id(repo, b),
                           &test_error);
}

static const char *clone_of(const char *origin, const char *options)
{
    const char *dir = test_dir();
    test_shell(dir, "git clone -q %s file://%s .", options, origin);
    return dir;
}

static void both_backends_resolve_what_git_does(void **state)
{
    static const char *const refs[] = {"@",    "@~1",      "HEAD~^2",    "@{-1}",
                                       "@{u}", "@{push}",  ":/t1",       "twice",
                                       "both", "main@{1}", "heads/both", "main-worktree/HEAD"};
    (void)state;
    const char *dir = fixture_repository(branching);
    test_shell(dir, "git tag -a -m once once c3; git tag -a -m twice twice once 2>&1\n"
                    "git branch both c1; git tag both c2; git config push.default upstream\n"
                    "git remote add origin nowhere; git update-ref refs/remotes/origin/main c3\n"
                    "git branch -q -u origin/main");
    struct repo *repos[] = {fixture_open(dir), fixture_open_with_git(dir)};
    for (size_t i = 0; i < COUNT_OF(refs); i++) {
        const char *id = test_shell(dir, "git rev-parse $(git rev-parse '%s')^{commit}", refs[i]);
        assert_string_equal(fixture_id(repos[0], refs[i]), id);
        assert_string_equal(fixture_id(repos[1], refs[i]), id);
    }
}

static void a_commit_is_described_alike_by_both_backends(void **state)
{
    (void)state;
    const char *dir = fixture_repository(
        "commit one; git commit -q --allow-empty -m $'two\\nlines\\n\\nbody'; git tag two\n"
        "git commit -q --allow-empty --allow-empty-message -m ''; git tag silent\n"
        "git -c i18n.commitEncoding=ISO-8859-1 commit -q --allow-empty -m $'caf\\xe9'");
    struct repo *repos[] = {fixture_open(dir), fixture_open_with_git(dir)};
    for (size_t i = 0; i < COUNT_OF(repos); i++) {
        struct commit commit;
        assert_ok(repo_resolve(&commit, &test_arena, repos[i], "two", &test_error));
        assert_string_equal(commit.subject, "two lines");
        assert_string_equal(commit.author, "Test Author");
        assert_int_equal(commit.time, 1700000100);
        assert_string_equal(fixture_joined(&commit.parents), fixture_id(repos[i], "one"));
        assert_ok(repo_resolve(&commit, &test_arena, repos[i], "silent", &test_error));
        assert_string_equal(commit.subject, "");
        assert_ok(repo_resolve(&commit, &test_arena, repos[i], "HEAD", &test_error));
        assert_string_equal(commit.subject, "caf\xc3\xa9");
    }
}

static void an_unknown_ref_is_explained(void **state)
{
    static const char *const cases[][2] = {
        {"topci~2", "did you mean 'topic~2'?"},
        {"side", "did you mean 'origin/side'?"},
        {"origin/c4", "did you mean 'c4'?"},
        {"c1..c4", "it is a range"},
        {"HEAD~2...HEAD", "it is a range"},
        {"HEAD~99", "the history holds no such commit"},
        {"HEAD^{tree}", "no such commit"},
        {"^HEAD", "no such commit"},
        {"", "cannot resolve ''"},
        {"--all", "no branch, tag or commit has that name"},
        {"0123456789012345678901234567890123456789", "no branch, tag or commit has that name"},
    };
    (void)state;
    struct repo *repo = fixture_open(clone_of(fixture_repository(branching), ""));
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(resolve(repo, cases[i][0]), ERR_INPUT, cases[i][1]);
}

static void a_repository_without_commits_says_so(void **state)
{
    (void)state;
    assert_fails(resolve(fixture_open(fixture_repository("")), "HEAD"), ERR_INPUT,
                 "the repository has no commits yet");
}

static void a_folder_outside_any_repository_is_not_found(void **state)
{
    (void)state;
    const char *dir = test_dir();
    struct repo *repo = NULL;
    setenv("GIT_CEILING_DIRECTORIES", fs_parent(&test_arena, dir), 1);
    const int rc = repo_open(&repo, dir, test_dir(), &test_error);
    unsetenv("GIT_CEILING_DIRECTORIES");
    assert_fails(rc, ERR_NOT_FOUND, "is not in a git repository");
}

static void from_within_the_git_folder_there_is_no_working_tree(void **state)
{
    (void)state;
    const char *dir = fixture_repository("put sub/file 1; commit one");
    assert_null(repo_root(fixture_open(fs_join(&test_arena, dir, ".git/refs"))));
    assert_string_equal(repo_root(fixture_open(fs_join(&test_arena, dir, "sub"))),
                        test_shell(dir, "pwd -P"));
}

static void git_decides_on_another_owners_repository(void **state)
{
    (void)state;
    if (geteuid() != 0)
        skip();
    const char *dir = fixture_repository("put file 1; commit one; chown -R 12345 .");
    struct repo *repo = NULL;
    assert_fails(repo_open(&repo, dir, test_dir(), &test_error), ERR_INPUT, "safe.directory");

    test_shell(NULL, "git config --global safe.directory '*'");
    struct worktree *tree =
        fixture_lease((struct worktree_request){.repo = fixture_open(dir), .commit = "one"});
    assert_string_equal(fixture_files(worktree_path(tree)), "file");
}

static void both_backends_walk_history_as_git_does(void **state)
{
    static const char *const ranges[][2] = {
        {"c1", "topic"}, {"main", "topic"}, {"s1", "topic"}, {"topic", "side"}, {"topic", "main"}};
    (void)state;
    const char *dir = fixture_repository(branching);
    struct repo *repos[] = {fixture_open(dir), fixture_open_with_git(dir)};
    for (size_t i = 0; i < COUNT_OF(ranges) * COUNT_OF(repos); i++) {
        struct repo *repo = repos[i % 2];
        const char *from = fixture_id(repo, ranges[i / 2][0]);
        const char *to = fixture_id(repo, ranges[i / 2][1]);
        struct strlist line = {0};
        struct commit base;
        assert_ok(repo_first_parents(&line, &test_arena, repo, from, to, &test_error));
        assert_string_equal(
            fixture_joined(&line),
            test_shell(dir, "echo $(git rev-list --first-parent --reverse %s..%s)", from, to));
        assert_ok(merge_base(&base, repo, from, to));
        assert_string_equal(base.id, test_shell(dir, "git merge-base %s %s", from, to));
    }
}

static void commits_that_the_start_has_merged_are_not_in_a_range(void **state)
{
    (void)state;
    const char *dir = fixture_repository(branching);
    test_shell(dir, "git checkout -q side; git commit -q --allow-empty -m s2");
    struct repo *repo = fixture_open(dir);
    struct strlist line = {0};
    assert_ok(repo_first_parents(&line, &test_arena, repo, fixture_id(repo, "topic"),
                                 fixture_id(repo, "side"), &test_error));
    assert_string_equal(fixture_joined(&line), fixture_id(repo, "side"));
}

static void unrelated_histories_have_no_merge_base(void **state)
{
    (void)state;
    struct commit base;
    struct repo *repo =
        fixture_open(fixture_repository("commit one; git checkout -q --orphan x; commit two"));
    assert_fails(merge_base(&base, repo, "one", "two"), ERR_INPUT, "no common ancestor");
}

static void the_main_branch_is_the_first_candidate_that_exists(void **state)
{
    static const char *const rising[][2] = {{"heads/master", "master"},
                                            {"heads/main", "main"},
                                            {"remotes/origin/master", "origin/master"},
                                            {"remotes/origin/HEAD", "origin/HEAD"},
                                            {"remotes/origin/main", "origin/main"}};
    (void)state;
    const char *dir = fixture_repository("git checkout -q -b work; commit one; git tag main");
    const char *name = NULL;
    struct commit tip;
    assert_fails(repo_main_branch(&name, &tip, &test_arena, fixture_open(dir), &test_error),
                 ERR_NOT_FOUND, "git fetch origin main:refs/remotes/origin/main");
    for (size_t i = 0; i < COUNT_OF(rising); i++) {
        test_shell(dir, "git commit -q --allow-empty -m x; git update-ref refs/%s HEAD",
                   rising[i][0]);
        struct repo *repo = i % 2 ? fixture_open(dir) : fixture_open_with_git(dir);
        assert_ok(repo_main_branch(&name, &tip, &test_arena, repo, &test_error));
        assert_string_equal(name, rising[i][1]);
        assert_string_equal(tip.id, fixture_id(repo, "HEAD"));
    }
}

static void a_shallow_clone_names_itself_and_the_fetch_command(void **state)
{
    (void)state;
    const char *origin = fixture_repository(branching);
    struct repo *repo = fixture_open(clone_of(origin, "--depth 1 --no-single-branch --no-tags"));
    struct commit base;
    struct strlist line = {0};
    assert_true(repo_is_shallow(repo));
    assert_fails(merge_base(&base, repo, "HEAD", "origin/main"), ERR_INPUT, "shallow clone");
    assert_contains(test_error.hint, "git fetch --unshallow");
    assert_fails(repo_first_parents(&line, &test_arena, repo, fixture_id(repo, "origin/main"),
                                    fixture_id(repo, "HEAD"), &test_error),
                 ERR_INPUT, "shallow clone");
    assert_fails(resolve(repo, "HEAD~1"), ERR_INPUT, "git fetch --deepen=1'");
    assert_fails(resolve(repo, "c1"), ERR_INPUT, "shallow clone");
}

/* Both branches have merged the old commit, which a short path leads to; the true base is cut off
 * from topic by a long one. */
static void a_shallow_clone_never_offers_an_older_merge_base(void **state)
{
    (void)state;
    const char *origin = fixture_repository(
        "commit old; commit base; git checkout -q -b topic; commit t1; commit t2; commit t3\n"
        "git reset -q $(git commit-tree -p HEAD -p old -m merge HEAD^{tree})\n"
        "git checkout -q main; commit tip");
    const char *dir = clone_of(origin, "--depth 3 --no-single-branch --no-tags");
    assert_string_equal(test_shell(dir, "git merge-base origin/topic main"),
                        test_shell(origin, "git rev-parse old"));
    struct commit base;
    assert_fails(merge_base(&base, fixture_open(dir), "origin/topic", "main"), ERR_INPUT,
                 "shallow clone");

    test_shell(dir, "git fetch -q --unshallow");
    assert_ok(merge_base(&base, fixture_open(dir), "origin/topic", "main"));
    assert_string_equal(base.subject, "base");
}

static void a_merge_base_on_the_shallow_boundary_is_proven(void **state)
{
    (void)state;
    const char *origin = fixture_repository("commit c1; commit c2; git checkout -q -b topic; "
                                            "commit t; git checkout -q main; commit c3");
    struct commit base;
    struct repo *repo = fixture_open(clone_of(origin, "--depth 2 --no-single-branch --no-tags"));
    assert_ok(merge_base(&base, repo, "origin/topic", "main"));
    assert_string_equal(base.subject, "c2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(both_backends_resolve_what_git_does),
        FIXTURE_TEST(a_commit_is_described_alike_by_both_backends),
        FIXTURE_TEST(an_unknown_ref_is_explained),
        FIXTURE_TEST(a_repository_without_commits_says_so),
        FIXTURE_TEST(a_folder_outside_any_repository_is_not_found),
        FIXTURE_TEST(from_within_the_git_folder_there_is_no_working_tree),
        FIXTURE_TEST(git_decides_on_another_owners_repository),
        FIXTURE_TEST(both_backends_walk_history_as_git_does),
        FIXTURE_TEST(commits_that_the_start_has_merged_are_not_in_a_range),
        FIXTURE_TEST(unrelated_histories_have_no_merge_base),
        FIXTURE_TEST(the_main_branch_is_the_first_candidate_that_exists),
        FIXTURE_TEST(a_shallow_clone_names_itself_and_the_fetch_command),
        FIXTURE_TEST(a_shallow_clone_never_offers_an_older_merge_base),
        FIXTURE_TEST(a_merge_base_on_the_shallow_boundary_is_proven),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
