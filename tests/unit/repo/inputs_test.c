#include "support/git_fixture.h"

#include "base/fs.h"

static const char submodules[] =
    "lib=$HOME/lib; git init -q $lib\n"
    "(cd $lib; put src/code 1; put doc 1; commit l1; put doc 2; commit l2; put src/code 3; commit "
    "l3)\n"
    "put top 1; git submodule -q add $lib third/lib\n"
    "for n in 1 2 3; do git -C third/lib checkout -q l$n; commit c$n; done";

static struct inputs inputs_at(struct repo *repo, const char *ref, const struct path_set *set)
{
    struct inputs inputs = {0};
    assert_ok(repo_inputs(&inputs, &test_arena, repo, fixture_id(repo, ref), set, &test_error));
    return inputs;
}

static bool differ(struct repo *repo, const char *a, const char *b, const struct path_set *set)
{
    return !digest_equal(inputs_at(repo, a, set).digest, inputs_at(repo, b, set).digest);
}

static const char *changed(struct repo *repo, const char *a, const char *b,
                           const struct path_set *set)
{
    struct strlist files = {0};
    assert_ok(repo_changed_files(&files, &test_arena, repo, fixture_id(repo, a),
                                 fixture_id(repo, b), set, &test_error));
    return fixture_joined(&files);
}

static const char *checked_out(struct repo *repo, const char *ref, const struct path_set *set)
{
    struct worktree *tree =
        fixture_lease((struct worktree_request){.repo = repo, .commit = ref, .paths = set});
    const char *files = fixture_files(worktree_path(tree));
    assert_string_equal(test_shell(worktree_path(tree), "git status --porcelain"), "");
    fixture_release(tree, false);
    return files;
}

static void the_digest_changes_with_exactly_what_the_worktree_holds(void **state)
{
    static const char *const steps[][2] = {
        {"put docs/x 2; put a/beside 2; put docs/.gitattributes '* text'", ""},
        {"put a/src/f 2", "a/src/f"},
        {"chmod +x a/one", "a/one"},
        {"git mv a/src/f a/src/g", "a/src/f a/src/g"},
        {"put .gitattributes '* eol=crlf'", ".gitattributes"},
        {"put a/.gitattributes '* ident'", "a/.gitattributes"},
        {"rm a/src/g; ln -s 2 a/src/g", "a/src/g"},
    };
    (void)state;
    const char *dir = fixture_repository("put a/src/f 1; put a/one 1; put docs/x 1; commit start");
    const struct path_set *set = PATHS("a/src", "a/one");
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        fixture_run(dir, arena_printf(&test_arena, "%s; commit step%zu", steps[i][0], i));
        struct repo *repo = fixture_open(dir);
        assert_int_equal(differ(repo, "HEAD~", "HEAD", set), steps[i][1][0] != '\0');
        assert_true(differ(repo, "HEAD~", "HEAD", &whole_commit));
        assert_string_equal(changed(repo, "HEAD~", "HEAD", set), steps[i][1]);
        assert_true(digest_equal(inputs_at(repo, "HEAD", set).digest,
                                 inputs_at(fixture_open_with_git(dir), "HEAD", set).digest));
    }
}

static void a_worktree_holds_exactly_its_paths(void **state)
{
    static const char *const cases[][2] = {
        {"src", "src/a.c src/a.h src/sub/b.c"},
        {"src/a.c", "src/a.c"},
        {"src/*.c", "src/a.c"},
        {"**/*.c", "src.c src/a.c src/sub/b.c"},
        {"src/**/b.?", "src/sub/b.c"},
        {"s*c/su[a-z]", "src/sub/b.c"},
        {"odd/[id]", "odd/[id]"},
        {"odd/[ix]", "odd/i"},
        {"odd/with space ", "odd/with space /#x"},
        {"odd/line\nbreak", "odd/line\nbreak"},
        {"odd/back\\slash", "odd/back\\slash"},
    };
    (void)state;
    const char *dir = fixture_repository("for f in src/a.c src/a.h src/sub/b.c src.c src2/x "
                                         "'odd/[id]' odd/i 'odd/with space /#x' \\\n"
                                         "  $'odd/line\\nbreak' 'odd/line break' "
                                         "'odd/back\\slash'; do put \"$f\" 1; done; commit one");
    struct repo *repos[] = {fixture_open(dir), fixture_open_with_git(dir)};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct path_set *set = PATHS(cases[i][0]);
        assert_string_equal(checked_out(repos[i % 2], "one", set), cases[i][1]);
        assert_int_equal(inputs_at(repos[0], "one", set).absent.count, 0);
        assert_true(digest_equal(inputs_at(repos[0], "one", set).digest,
                                 inputs_at(repos[1], "one", set).digest));
    }
}

static void a_cone_brings_the_files_of_each_parent_folder(void **state)
{
    (void)state;
    struct repo *repo = fixture_open(
        fixture_repository("put top 1; put a/mid 1; put a/b/leaf 1; put a/c/x 1; put d/y 1\n"
                           "commit one; put a/c/x 2; commit two; put a/mid 2; commit three"));
    struct path_set *set = PATHS("a/b", "a/typo");
    set->cone = true;
    assert_string_equal(checked_out(repo, "one", set), "a/b/leaf a/mid top");
    assert_false(differ(repo, "one", "two", set));
    assert_true(differ(repo, "two", "three", set));
    const struct inputs inputs = inputs_at(repo, "one", set);
    assert_string_equal(fixture_joined(&inputs.absent), "a/typo");
}

static void entries_that_match_nothing_are_listed(void **state)
{
    (void)state;
    struct repo *repo =
        fixture_open(fixture_repository("put src/a.c 1; put .gitattributes '* text'; commit one"));
    const struct inputs inputs =
        inputs_at(repo, "one", PATHS("src", "scr", "src/b.c", "src/*.h", "src/a.c/x", "*/*.c"));
    assert_string_equal(fixture_joined(&inputs.absent), "scr src/b.c src/*.h src/a.c/x");
}

static void files_and_folders_are_read_from_a_commit(void **state)
{
    (void)state;
    const char *dir = fixture_repository("put d/a.c 1; put d/a/x 1; commit one; put d/a.c 2");
    struct repo *repos[] = {fixture_open(dir), fixture_open_with_git(dir)};
    for (size_t i = 0; i < COUNT_OF(repos); i++) {
        const char *id = fixture_id(repos[i], "one");
        struct buffer text = {0};
        struct strlist names = {0};
        bool found = false;
        assert_ok(repo_read_file(&text, repos[i], id, "d/a.c", &test_error));
        assert_string_equal(buffer_finish(&text, &test_arena), "1\n");
        assert_fails(repo_read_file(&text, repos[i], id, "d", &test_error), ERR_NOT_FOUND, "'d'");
        assert_ok(repo_list_dir(&names, &test_arena, repos[i], id, "d", &test_error));
        assert_string_equal(fixture_joined(&names), "a a.c");
        assert_fails(repo_list_dir(&names, &test_arena, repos[i], id, "d/a.c", &test_error),
                     ERR_NOT_FOUND, "no folder 'd/a.c'");
        assert_ok(repo_has_path(&found, repos[i], id, "d/a/x", &test_error));
        assert_true(found);
        assert_ok(repo_has_path(&found, repos[i], id, "d/a.c/x", &test_error));
        assert_false(found);
    }
}

static void a_path_may_lie_within_a_submodule(void **state)
{
    (void)state;
    struct repo *repo = fixture_open(fixture_repository(submodules));
    const struct path_set *inside = PATHS("third/lib/src");
    assert_string_equal(checked_out(repo, "c1", inside), "third/lib/src/code");
    assert_true(differ(repo, "c1", "c2", PATHS("third")));
    assert_false(differ(repo, "c1", "c2", inside));
    assert_string_equal(changed(repo, "c1", "c3", inside), "third/lib/src/code");

    struct buffer text = {0};
    assert_ok(repo_read_file(&text, repo, fixture_id(repo, "c1"), "third/lib/doc", &test_error));
    assert_string_equal(buffer_finish(&text, &test_arena), "1\n");
}

static void a_submodule_that_was_since_removed_is_still_found(void **state)
{
    (void)state;
    const char *dir = fixture_repository(submodules);
    fixture_run(dir, "git rm -q third/lib; commit gone");
    assert_string_equal(checked_out(fixture_open(dir), "c2", PATHS("third")),
                        "third/lib/doc third/lib/src/code");
}

static void a_missing_submodule_revision_is_an_error_only_where_it_is_needed(void **state)
{
    (void)state;
    const char *dir = test_dir();
    test_shell(dir, "git clone -q %s .", fixture_repository(submodules));
    struct worktree *tree = NULL;
    struct worktree_request request = {
        .root = fixture_pool(), .repo = fixture_open(dir), .paths = &whole_commit};
    request.commit = fixture_id(request.repo, "c1");
    assert_fails(worktree_lease(&tree, &(size_t){0}, &request, 1, &test_error), ERR_INPUT,
                 "git submodule update --init");
    assert_string_equal(checked_out(request.repo, "c1", PATHS("top")), "top");

    test_shell(dir, "git clone -q --depth 1 file://$HOME/lib third/lib");
    request.repo = fixture_open(dir);
    assert_fails(worktree_lease(&tree, &(size_t){0}, &request, 1, &test_error), ERR_INPUT,
                 "lacks revision");
    assert_contains(test_error.what, "third/lib");
}

static void a_link_to_a_repository_that_nothing_describes_is_an_empty_folder(void **state)
{
    (void)state;
    struct repo *repo =
        fixture_open(fixture_repository("put top 1; commit one; git update-index --add --cacheinfo "
                                        "160000,$(git rev-parse @),stray\n"
                                        "git commit -q -m two"));
    struct worktree *tree =
        fixture_lease((struct worktree_request){.repo = repo, .commit = "HEAD"});
    assert_string_equal(test_shell(worktree_path(tree), "find * -empty"), "stray");
}

static void a_partial_clone_fetches_only_what_the_worktree_holds(void **state)
{
    (void)state;
    const char *origin = fixture_repository("put src/a 1; put big/b 2; commit one");
    const char *dir = test_dir();
    test_shell(dir, "git clone -q --no-checkout --filter=blob:none file://%s .", origin);
    assert_string_equal(checked_out(fixture_open(dir), "one", PATHS("src")), "src/a");

    test_shell(origin, "mv .git gone");
    struct worktree *tree = NULL;
    struct worktree_request request = {
        .root = test_dir(), .repo = fixture_open(dir), .paths = PATHS("src")};
    request.commit = fixture_id(request.repo, "one");
    fixture_lease(request);
    request.paths = PATHS("big");
    assert_fails(worktree_lease(&tree, &(size_t){0}, &request, 1, &test_error), ERR_IO,
                 "partial clone");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(the_digest_changes_with_exactly_what_the_worktree_holds),
        FIXTURE_TEST(a_worktree_holds_exactly_its_paths),
        FIXTURE_TEST(a_cone_brings_the_files_of_each_parent_folder),
        FIXTURE_TEST(entries_that_match_nothing_are_listed),
        FIXTURE_TEST(files_and_folders_are_read_from_a_commit),
        FIXTURE_TEST(a_path_may_lie_within_a_submodule),
        FIXTURE_TEST(a_submodule_that_was_since_removed_is_still_found),
        FIXTURE_TEST(a_missing_submodule_revision_is_an_error_only_where_it_is_needed),
        FIXTURE_TEST(a_link_to_a_repository_that_nothing_describes_is_an_empty_folder),
        FIXTURE_TEST(a_partial_clone_fetches_only_what_the_worktree_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
