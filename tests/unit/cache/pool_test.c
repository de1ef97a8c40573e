#include "support/git_fixture.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/fs.h"

static const char two_commits[] =
    "put src/same 1; put src/edited 1; put src/gone 1; put flip/x 1; put obj/tracked 1; commit "
    "one\n"
    "put src/edited 2; rm -r src/gone flip obj; put flip 2; put src/new 2; commit two";

static struct worktree_request request_for(const char *script)
{
    return (struct worktree_request){.repo = fixture_open(fixture_repository(script)),
                                     .commit = "one"};
}

/* Leases a tree, runs `script` there as a build would, and releases it. */
static const char *build(struct worktree_request request, const char *script, bool succeeds)
{
    struct worktree *tree = fixture_lease(request);
    const char *output = fixture_run(worktree_path(tree), script);
    if (succeeds)
        assert_ok(worktree_mark_built(tree, &test_error));
    fixture_release(tree, false);
    return output;
}

static const char *count_trees(void)
{
    return test_shell(fixture_pool(), "find . -maxdepth 2 -name tree | wc -l");
}

static void a_move_rewrites_only_what_differs(void **state)
{
    (void)state;
    const char *look = "pwd; stat -c '%i %y' src/same";
    struct worktree_request request = request_for(two_commits);
    const char *before = build(request, look, true);
    request.commit = "two";
    assert_string_equal(build(request, look, true), before);
    assert_string_equal(build(request, "echo $(find * -type f | sort) $(cat src/edited)", true),
                        "flip src/edited src/new src/same 2");
}

static void whatever_a_build_did_is_undone(void **state)
{
    static const char *const damage[] = {
        "echo 9 >src/same; rm src/edited; put src/stray.o 1; mkdir -p empty/folder",
        "cp -p src/same ../old; echo 9 >src/same; touch -r ../old src/same",
        "chmod 444 src/same; chmod +x src/edited; put cache/x 1; chmod 500 cache src .",
        "git init -q nested; git init -q src",
        "mv src ../away; ln -s ../away src; rm flip; mkdir flip",
        "echo 9 >src/same; git commit -qam mine; git update-index --assume-unchanged src/same",
        "rm src/edited; git config core.autocrlf true; put .git/info/attributes '* eol=crlf'",
        "touch .git/index.lock; echo junk >.git/index; echo junk >../manifest",
        "rm -rf .git; echo 'gitdir: nowhere' >.git; put .gitattributes '* eol=crlf'; rm src/new",
        "cd ..; rm -rf tree; touch tree",
        "truncate -s 40 ../manifest .git/index; : >.git/HEAD; echo '[' >.git/config",
        "cd ..; rm manifest label; mkdir manifest label built; rmdir scratch; touch scratch",
    };
    (void)state;
    struct worktree_request request = request_for(two_commits);
    request.commit = "two";
    struct worktree *tree = fixture_lease(request);
    const char *fresh = fixture_contents(worktree_path(tree));
    for (size_t i = 0; i < COUNT_OF(damage); i++) {
        fixture_run(worktree_path(tree), damage[i]);
        fixture_release(tree, false);
        tree = fixture_lease(request);
        assert_string_equal(fixture_contents(worktree_path(tree)), fresh);
        assert_string_equal(
            test_shell(worktree_path(tree), "git diff-index HEAD; git describe --tags --dirty"),
            "two");
    }
    assert_string_equal(count_trees(), "1");
}

static void a_checkout_that_was_killed_heals(void **state)
{
    (void)state;
    struct worktree_request request =
        request_for("put a 1; put m 1; put z 1; put .gitattributes 'm filter=trap'; commit one\n"
                    "put a 2; put m 2; put z 2; commit two\n"
                    "git config filter.trap.smudge 'if test -e ~/victim; then\n"
                    "  kill -9 $(cat ~/victim); sleep 60; fi; cat'");
    build(request, "", true);
    request.root = fixture_pool();
    request.paths = &whole_commit;
    request.commit = fixture_id(request.repo, "two");
    const pid_t victim = fork();
    if (victim == 0) {
        struct worktree *tree = NULL;
        test_shell(NULL, "echo %d >~/victim", (int)getpid());
        _exit(worktree_lease(&tree, &(size_t){0}, &request, 1, &test_error) < 0);
    }
    int status = 0;
    assert_int_equal(waitpid(victim, &status, 0), victim);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    test_shell(fixture_pool(), "rm ~/victim; flock */*.lock true");

    request.commit = "one";
    assert_string_equal(build(request, "echo $(cat a m z)", true), "1 1 1");
    assert_string_equal(count_trees(), "1");
}

static void new_attributes_rewrite_files_whose_content_is_the_same(void **state)
{
    (void)state;
    struct worktree_request request =
        request_for("put src/x 1; commit one; put .gitattributes 'x eol=crlf'; commit two");
    request.paths = PATHS("src");
    assert_string_equal(build(request, "cat -A src/x", true), "1$");
    request.commit = "two";
    assert_string_equal(build(request, "cat -A src/x", true), "1^M$");
}

static void a_filter_that_fails_is_an_error(void **state)
{
    (void)state;
    struct worktree_request request = request_for(
        "put x 1; put .gitattributes 'x filter=f'; commit one; git config filter.f.smudge false");
    struct worktree *tree = NULL;
    request.root = fixture_pool();
    request.paths = &whole_commit;
    request.commit = fixture_id(request.repo, "one");
    assert_fails(worktree_lease(&tree, &(size_t){0}, &request, 1, &test_error), ERR_IO,
                 "external filter");
}

static void a_tree_follows_a_new_path_set(void **state)
{
    (void)state;
    struct worktree_request request = request_for(two_commits);
    request.paths = PATHS("src", "flip");
    build(request, "", true);
    request.paths = PATHS("obj", "src/same");
    assert_string_equal(build(request, "echo $(find * | sort)", true),
                        "obj obj/tracked src src/same");
}

static void kept_output_survives_a_move_and_is_older_than_what_changed(void **state)
{
    (void)state;
    struct worktree_request request = request_for(two_commits);
    request.keep = &PATHS("obj", "**/*.o")->paths;
    build(request, "put obj/deep/a 1; put src/b.o 1; put other/x 1; touch -d tomorrow obj/future",
          true);
    request.commit = "two";
    assert_string_equal(build(request,
                              "for out in obj/deep/a obj/future src/b.o; do\n"
                              "  test src/edited -nt $out; test src/same -ot $out; done\n"
                              "test ! -e other; echo $(find obj -type f | sort)",
                              true),
                        "obj/deep/a obj/future");
}

static void kept_output_needs_a_finished_build_of_the_same_test(void **state)
{
    (void)state;
    const char *count = "echo >>out; wc -l <out";
    struct worktree_request request =
        request_for("put a 1; put b 1; ln -s a link; commit one; ln -sf b link; commit two");
    request.keep = &PATHS("out")->paths;
    assert_string_equal(build(request, count, true), "1");
    assert_string_equal(build(request, count, false), "2");
    assert_string_equal(build(request, count, true), "1");
    request.commit = "two";
    assert_string_equal(build(request, count, true), "1");

    const struct worktree_request first = request;
    request.stamp = digest_of("other", 5);
    assert_string_equal(build(request, count, true), "1");
    assert_string_equal(build(first, count, true), "2");
}

static void a_damaged_manifest_lets_no_old_source_pass_for_kept_output(void **state)
{
    static const char *const damage[] = {
        "rm ../manifest", "truncate -s 32 ../manifest",
        "head -c 160 /dev/zero | dd of=../manifest conv=notrunc status=none"};
    (void)state;
    struct worktree_request request = request_for(two_commits);
    request.keep = &PATHS("obj")->paths;
    for (size_t i = 0; i < COUNT_OF(damage); i++) {
        request.commit = "one";
        build(request, damage[i], true);
        request.commit = "two";
        assert_string_equal(build(request, "echo $(find * -type f | sort)", true),
                            "flip src/edited src/new src/same");
    }
}

static void trees_that_are_leased_together_fail_together(void **state)
{
    (void)state;
    struct worktree_request requests[2] = {
        request_for("put x 1; commit one; put .gitattributes 'x filter=f'; commit two\n"
                    "git config filter.f.smudge false")};
    requests[0].root = fixture_pool();
    requests[0].paths = &whole_commit;
    requests[0].commit = fixture_id(requests[0].repo, "one");
    requests[1] = requests[0];
    requests[1].commit = fixture_id(requests[0].repo, "two");
    struct worktree *trees[2];
    size_t failed = 0;
    assert_fails(worktree_lease(trees, &failed, requests, 2, &test_error), ERR_IO,
                 "external filter");
    assert_int_equal(failed, 1);
    test_shell(fixture_pool(), "for lock in */*.lock; do flock -n $lock true; done");
}

static void a_tree_that_is_copied_from_its_neighbour_is_as_git_would_write_it(void **state)
{
    static const char *const scripts[] = {
        "put a/b/same 1; put tool 1; chmod +x tool; : >empty; ln -s a link; put mode 1\n"
        "put edited 1; put eol/x 1; put flip/x 1; seq 600 | (cd a; xargs touch); commit one\n"
        "chmod +x mode; put edited 2; put eol/.gitattributes 'x eol=crlf'; rm -r flip\n"
        "put flip 2; commit two",
        "put where 1; put .gitattributes 'where filter=f'; commit one; commit two\n"
        "git config filter.f.smudge pwd; git config filter.f.clean 'sed s/.*/1/'"};
    (void)state;
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        struct worktree_request requests[2] = {request_for(scripts[i])};
        requests[0].root = test_dir();
        requests[0].paths = &whole_commit;
        requests[0].commit = fixture_id(requests[0].repo, "one");
        requests[1] = requests[0];
        requests[1].commit = fixture_id(requests[0].repo, "two");
        requests[1].side = 1;
        struct worktree *trees[2];
        size_t failed = 0;
        assert_ok(worktree_lease(trees, &failed, requests, 2, &test_error));
        const char *copied = fixture_contents(worktree_path(trees[1]));
        assert_string_equal(test_shell(worktree_path(trees[1]), "git diff-index HEAD"), "");
        worktree_release(trees[1], true);
        assert_ok(worktree_lease(&trees[1], &(size_t){0}, &requests[1], 1, &test_error));
        assert_string_equal(copied, fixture_contents(worktree_path(trees[1])));
        worktree_release(trees[0], true);
        worktree_release(trees[1], true);
    }
}

static void a_full_pool_reuses_a_tree_of_another_repository(void **state)
{
    (void)state;
    struct worktree_request request = request_for(two_commits);
    request.keep = &PATHS("out")->paths;
    for (request.side = 0; request.side < WORKTREE_POOL_SIZE; request.side++)
        build(request, "touch out", true);
    request.repo = fixture_open(fixture_repository("put src/same other; commit one"));
    request.side = 0;
    assert_string_equal(build(request, "echo $(find * | sort) $(cat src/same)", true),
                        "src src/same other");
    assert_string_equal(count_trees(), "8");
}

static void leases_at_once_get_trees_of_their_own_and_the_surplus_goes(void **state)
{
    (void)state;
    const struct worktree_request request = request_for("put x 1; commit one");
    struct worktree *trees[WORKTREE_POOL_SIZE + 3];
    for (size_t i = 0; i < COUNT_OF(trees); i++) {
        trees[i] = fixture_lease(request);
        assert_int_equal(strlen(worktree_path(trees[i])), strlen(worktree_path(trees[0])));
    }
    assert_string_equal(count_trees(), "11");
    for (size_t i = 1; i < COUNT_OF(trees); i++)
        fixture_release(trees[i], false);
    assert_string_equal(count_trees(), "8");

    struct strlist idle = {0};
    struct strlist leased = {0};
    assert_ok(worktree_list(&idle, &leased, &test_arena, fixture_pool(), &test_error));
    assert_int_equal(idle.count, 7);
    assert_string_equal(fixture_joined(&leased), fs_parent(&test_arena, worktree_path(trees[0])));

    size_t removed = 0;
    assert_ok(worktree_trim(&removed, fixture_pool(), 0, &test_error));
    assert_int_equal(removed, 7);
    assert_string_equal(fixture_files(worktree_path(trees[0])), "x");
    fixture_release(trees[0], true);
    assert_string_equal(count_trees(), "0");
}

static void each_side_gets_its_own_tree_back_with_an_empty_scratch_folder(void **state)
{
    (void)state;
    const char *look = "ls -A ../scratch; touch ../scratch/left; pwd";
    struct worktree_request sides[2] = {request_for(two_commits)};
    sides[1] = sides[0];
    sides[1].side = 1;
    const char *paths[] = {build(sides[0], look, true), build(sides[1], look, true)};
    assert_string_not_equal(paths[0], paths[1]);
    assert_string_equal(build(sides[1], look, true), paths[1]);

    struct worktree *tree = fixture_lease(sides[0]);
    assert_string_equal(worktree_path(tree), paths[0]);
    assert_string_equal(test_shell(worktree_scratch(tree), "ls -A"), "");
}

static void other_files_in_the_root_are_left_alone(void **state)
{
    (void)state;
    struct worktree_request request = request_for(two_commits);
    request.root = test_dir();
    fixture_run(request.root, "put sweepdiff-000/tree/mine 1; put sweepdiff-000/label 1\n"
                              "put sweepdiff-001 1; put tree/mine 1");
    size_t removed = 0;
    fixture_release(fixture_lease(request), false);
    assert_ok(worktree_trim(&removed, request.root, 0, &test_error));
    assert_string_equal(fixture_files(request.root),
                        arena_printf(&test_arena,
                                     "sweepdiff-000/label sweepdiff-000/tree/mine sweepdiff-001 "
                                     "sweepdiff-002/lease-%u.lock tree/mine",
                                     (unsigned)geteuid()));
}

static void a_tree_outlives_git_gc_pruning_its_commit(void **state)
{
    (void)state;
    const char *dir = fixture_repository(two_commits);
    build((struct worktree_request){.repo = fixture_open(dir), .commit = "two"}, "", true);
    test_shell(dir, "git reset -q --hard one; git tag -d two; rm -f .git/ORIG_HEAD\n"
                    "git reflog expire --expire=now --all; git gc -q --prune=now");
    assert_string_equal(build((struct worktree_request){.repo = fixture_open(dir), .commit = "one"},
                              "git fsck 2>&1; git describe --tags --dirty; cat src/edited", true),
                        "one\n1");
}

/* As during a long bisection, which opens the repository once. */
static void an_open_repository_outlives_git_gc(void **state)
{
    (void)state;
    const char *dir = fixture_repository(two_commits);
    fixture_run(dir, "git checkout -qb doomed; put src/same 3; commit three; git checkout -q main\n"
                     "git repack -adq");
    struct worktree_request request = {.repo = fixture_open(dir), .commit = "three"};
    build(request, "", true);
    test_shell(dir, "git branch -qD doomed; git tag -d three\n"
                    "git reflog expire --expire=now --all; git gc -q --prune=now");
    request.commit = "one";
    assert_string_equal(
        build(request, "git fsck 2>&1; git log --all --format=%s; cat src/same", true),
        "two\none\n1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_move_rewrites_only_what_differs),
        FIXTURE_TEST(whatever_a_build_did_is_undone),
        FIXTURE_TEST(a_checkout_that_was_killed_heals),
        FIXTURE_TEST(new_attributes_rewrite_files_whose_content_is_the_same),
        FIXTURE_TEST(a_filter_that_fails_is_an_error),
        FIXTURE_TEST(a_tree_follows_a_new_path_set),
        FIXTURE_TEST(kept_output_survives_a_move_and_is_older_than_what_changed),
        FIXTURE_TEST(kept_output_needs_a_finished_build_of_the_same_test),
        FIXTURE_TEST(a_damaged_manifest_lets_no_old_source_pass_for_kept_output),
        FIXTURE_TEST(trees_that_are_leased_together_fail_together),
        FIXTURE_TEST(a_tree_that_is_copied_from_its_neighbour_is_as_git_would_write_it),
        FIXTURE_TEST(a_full_pool_reuses_a_tree_of_another_repository),
        FIXTURE_TEST(leases_at_once_get_trees_of_their_own_and_the_surplus_goes),
        FIXTURE_TEST(each_side_gets_its_own_tree_back_with_an_empty_scratch_folder),
        FIXTURE_TEST(other_files_in_the_root_are_left_alone),
        FIXTURE_TEST(a_tree_outlives_git_gc_pruning_its_commit),
        FIXTURE_TEST(an_open_repository_outlives_git_gc),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
