#include "support/check.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/fs.h"
#include "base/parallel.h"
#include "base/text.h"

static void durations_take_units_and_refuse_the_rest(void **state)
{
    (void)state;
    double seconds = 0;
    assert_true(text_to_seconds(&seconds, "1h30m") && seconds == 5400);
    assert_true(text_to_seconds(&seconds, "250ms") && seconds == 0.25);
    assert_true(text_to_seconds(&seconds, "90") && seconds == 90);
    assert_true(text_to_seconds(&seconds, "2 min") && seconds == 120);
    const char *bad[] = {"", "m", "-1", "-1s", "10x", "1h30", "nan", "inf", "0x10"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(text_to_seconds(&seconds, bad[i]));
    assert_string_equal(text_from_seconds(&test_arena, 185), "3m05s");
    assert_string_equal(text_from_seconds(&test_arena, 0.5), "0.5s");
}

static void a_list_stays_terminated_as_it_grows(void **state)
{
    (void)state;
    struct strlist list = {0};
    for (int i = 0; i < 100; i++) {
        strlist_pushf(&list, &test_arena, "%d", i);
        assert_null(list.items[list.count]);
    }
    assert_string_equal(list.items[0], "0");
    assert_string_equal(list.items[99], "99");
}

static void only_a_near_miss_is_suggested(void **state)
{
    (void)state;
    struct strlist keys = {0};
    strlist_split(&keys, &test_arena, "threshold, timeout,,paths", ",");
    assert_int_equal(keys.count, 3);
    assert_string_equal(strlist_closest(&keys, "treshold"), "threshold");
    assert_null(strlist_closest(&keys, "colour"));
}

static void digest_fields_keep_their_boundaries(void **state)
{
    (void)state;
    struct digest a = {0};
    struct digest b = {0};
    digest_add_text(&a, "ab");
    digest_add_text(&a, "c");
    digest_add_text(&b, "a");
    digest_add_text(&b, "bc");
    assert_false(digest_equal(a, b));
    assert_string_equal(digest_hex(digest_of("", 0)).text, "99aa06d3014798d86001c324468d497f");
}

static void unsafe_names_stay_distinct_and_inside_their_folder(void **state)
{
    (void)state;
    assert_string_equal(fs_safe_name(&test_arena, "perf_matmul"), "perf_matmul");
    assert_string_not_equal(fs_safe_name(&test_arena, "a/b"), fs_safe_name(&test_arena, "a b"));
    assert_null(strchr(fs_safe_name(&test_arena, "../x"), '/'));
    assert_int_not_equal(fs_safe_name(&test_arena, "..")[0], '.');
}

static void an_exclusive_write_leaves_the_old_file_and_no_litter(void **state)
{
    (void)state;
    const char *dir = test_dir();
    const char *path = test_write(dir, "file", "old");
    assert_fails(fs_write(path, "new", 3, FS_EXCLUSIVE, &test_error), ERR_IO, "exists");
    assert_string_equal(test_shell(dir, "ls -A; cat file"), "file\nold");
}

static void removing_a_tree_does_not_follow_links(void **state)
{
    (void)state;
    const char *dir = test_dir();
    const char *kept = test_write(dir, "outside/file", "kept");
    test_shell(dir, "mkdir -p tree/locked; ln -s ../outside tree/link; touch tree/locked/file;"
                    "chmod 500 tree/locked");
    assert_ok(fs_remove(fs_join(&test_arena, dir, "tree"), &test_error));
    assert_string_equal(test_shell(dir, "ls"), "outside");
    assert_true(fs_is_file(kept));
}

static int fail_from_forty(void *context, size_t index, struct error *err)
{
    ((char *)context)[index] = 1;
    return index < 40 ? 0 : error_set(err, ERR_RUN, NULL, NULL, "piece %zu", index);
}

static void parallel_work_reports_its_first_failure(void **state)
{
    (void)state;
    for (size_t workers = 1; workers <= 8; workers++) {
        char done[100] = {0};
        assert_fails(parallel_for(100, workers, fail_from_forty, done, NULL, &test_error), ERR_RUN,
                     "piece 40:");
        assert_null(memchr(done, 0, 41));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_take_units_and_refuse_the_rest),
        cmocka_unit_test(a_list_stays_terminated_as_it_grows),
        cmocka_unit_test(only_a_near_miss_is_suggested),
        cmocka_unit_test(digest_fields_keep_their_boundaries),
        cmocka_unit_test(unsafe_names_stay_distinct_and_inside_their_folder),
        cmocka_unit_test(an_exclusive_write_leaves_the_old_file_and_no_litter),
        cmocka_unit_test(removing_a_tree_does_not_follow_links),
        cmocka_unit_test(parallel_work_reports_its_first_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
