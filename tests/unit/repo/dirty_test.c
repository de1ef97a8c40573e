#include "support/git_fixture.h"

#include "base/fs.h"

static const char *dirty(const char *dir, const struct path_set *set)
{
    struct strlist files = {0};
    assert_ok(repo_dirty_files(&files, &test_arena, fixture_open(dir), set, &test_error));
    return fixture_joined(&files);
}

static struct commit snapshot(const char *dir, const struct path_set *set)
{
    struct commit commit = {0};
    const char *before = fixture_fingerprint(dir, NULL);
    assert_ok(repo_snapshot(&commit, &test_arena, fixture_open(dir), set, &test_error));
    assert_string_equal(fixture_fingerprint(dir, NULL), before);
    return commit;
}

/* Opens the repository afresh, as a later process would. */
static const char *snapshot_tree(const char *dir, const struct path_set *set)
{
    const char *id = snapshot(dir, set).id;
    return worktree_path(
        fixture_lease((struct worktree_request){.repo = fixture_open(dir), .commit = id}));
}

static void every_kind_of_edit_is_listed_and_recorded(void **state)
{
    (void)state;
    const char *dir = fixture_repository(
        "for f in edited staged deleted moved mode same to-dir to-file/x to-link/x untracked; do\n"
        "  put $f $f; done; put .gitignore '*.o'; commit one\n"
        "put edited 2; put staged 2; git add staged; rm deleted; git mv moved renamed\n"
        "chmod +x mode; rm -r to-*; put to-dir/x 2; put to-file 2; ln -s to-dir to-link\n"
        "put $'new/line\\nbreak' 2; put ignored.o 2; git rm -q --cached untracked");
    assert_string_equal(dirty(dir, &whole_commit),
                        "deleted edited mode moved new/line\nbreak renamed staged to-dir to-dir/x "
                        "to-file to-file/x to-link to-link/x untracked");
    const char *tree = snapshot_tree(dir, &whole_commit);
    test_shell(dir, "rm ignored.o");
    assert_string_equal(fixture_contents(tree), fixture_contents(dir));
}

static void edits_outside_the_paths_do_not_count(void **state)
{
    (void)state;
    const char *dir = fixture_repository("put a/src/x.c 1; put a/mid 1; put top 1; put b/y 1\n"
                                         "commit one; put a/mid 2; put top 2; put b/y 2");
    struct path_set *set = PATHS("a/src/*.c");
    assert_string_equal(dirty(dir, set), "");
    assert_string_equal(snapshot(dir, set).id, test_shell(dir, "git rev-parse HEAD"));

    fixture_run(dir, "put a/src/new.c 1; put a/src/new.h 1; put .gitattributes '*.h text'");
    assert_string_equal(dirty(dir, set), ".gitattributes a/src/new.c");
    set->cone = true;
    assert_string_equal(dirty(dir, set), ".gitattributes a/mid a/src/new.c a/src/new.h top");
}

static void the_same_edits_give_the_same_commit_on_top_of_head(void **state)
{
    (void)state;
    const char *dir = fixture_repository("put x 1; commit one; git gc -q; put x 2");
    const struct commit first = snapshot(dir, &whole_commit);
    assert_string_equal(fixture_joined(&first.parents), test_shell(dir, "git rev-parse HEAD"));
    fixture_run(dir, "put x 3");
    assert_string_not_equal(snapshot(dir, &whole_commit).id, first.id);
    fixture_run(dir, "put x 2; git add x");
    assert_string_equal(snapshot(dir, &whole_commit).id, first.id);
    fixture_run(dir, "put x 1");
    assert_string_equal(snapshot(dir, &whole_commit).id, first.parents.items[0]);

    struct commit base;
    struct repo *repo = fixture_open(dir);
    assert_ok(
        repo_merge_base(&base, &test_arena, repo, first.id, fixture_id(repo, "main"), &test_error));
    assert_string_equal(base.subject, "one");
}

static void a_file_committed_with_crlf_keeps_it(void **state)
{
    (void)state;
    const char *dir =
        fixture_repository("put x $'1\\r'; commit one\n"
                           "put .gitattributes '* text=auto'; commit two; put x $'2\\r'");
    assert_string_equal(test_shell(snapshot_tree(dir, &whole_commit), "cat -A x"), "2^M$");
}

static void a_submodules_revision_is_recorded_and_edits_within_it_are_refused(void **state)
{
    (void)state;
    const char *dir = fixture_repository(
        "git init -q ~/lib; (cd ~/lib; put code 1; commit l1; put code 2; commit l2)\n"
        "put top 1; git submodule -q add ~/lib lib; commit one; git -C lib checkout -q l1");
    assert_string_equal(dirty(dir, &whole_commit), "lib");
    assert_string_equal(test_shell(snapshot_tree(dir, PATHS("lib/code")), "cat lib/code"), "1");

    struct commit commit;
    fixture_run(dir, "git -C lib checkout -q l2; put lib/code 3; put top 2");
    assert_string_equal(dirty(dir, &whole_commit), "lib/code top");
    assert_fails(repo_snapshot(&commit, &test_arena, fixture_open(dir), &whole_commit, &test_error),
                 ERR_INPUT, "cannot measure the edit to 'lib/code'");
    assert_string_equal(test_shell(snapshot_tree(dir, PATHS("top")), "cat top"), "2");
}

static void a_merge_in_conflict_is_recorded_as_it_stands(void **state)
{
    (void)state;
    const char *dir = fixture_repository(
        "put x 1; commit one; git checkout -q -b side; put x 2; commit two; git checkout -q main\n"
        "put x 3; commit three; git merge side || put x 4");
    assert_string_equal(test_shell(snapshot_tree(dir, &whole_commit), "cat x"), "4");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(every_kind_of_edit_is_listed_and_recorded),
        FIXTURE_TEST(edits_outside_the_paths_do_not_count),
        FIXTURE_TEST(the_same_edits_give_the_same_commit_on_top_of_head),
        FIXTURE_TEST(a_file_committed_with_crlf_keeps_it),
        FIXTURE_TEST(a_submodules_revision_is_recorded_and_edits_within_it_are_refused),
        FIXTURE_TEST(a_merge_in_conflict_is_recorded_as_it_stands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
