/* The files of the version 1 store in tests/cli/fixtures, whole and damaged in every place. */

#include "base/fs.h"
#include "base/text.h"
#include "cache/sealed.h"
#include "cache/store.h"
#include "support/check.h"

static const struct home fixture = {.dir = SOURCE_DIR "/tests/cli/fixtures/store-v1"};
static const struct host rig = {"rig", "riscv64 Example Processor, 1 core, 8 GiB"};

static struct digest key_of(const char *hex)
{
    struct digest key = {0};
    assert_true(digest_parse(&key, hex));
    return key;
}

/* A model run's key changes with the compiler, so no command can replay these everywhere. */
static void a_run_of_the_model_opens_with_its_values(void **state)
{
    (void)state;
    const struct store store = store_open(&test_arena, &fixture, rig, NULL);
    const struct run_key key = {"wormhole", "perf_spin", key_of("a81f457d873cd473fc599524ee08ff73"),
                                key_of("6253ff53fac64e7c37a97a2044de2b40")};
    struct run_list runs = {0};
    assert_ok(store_load_runs(&runs, &test_arena, &store, &key, 3, 0, &test_error));
    assert_int_equal(runs.count, 1);

    const struct table *table = runs.items[0].table;
    size_t row = 0;
    while (!text_equal(table_cell(table, row, TABLE_MARKER), "TILE_LOOP"))
        assert_true(++row < table_rows(table));
    assert_string_equal(table_cell(table, row, table_find_column(table, "tile_cnt")), "8");
    assert_true(table_value(table, row, table_find_metric(table, "MATH_ISOLATE")).number == 1824);
    assert_true(table_metric(table, table_find_metric(table, "TEXT_SIZE(MATH_ISOLATE)"))->carried);
    run_list_clear(&runs);
}

static void an_explanation_opens(void **state)
{
    (void)state;
    const struct store store = store_open(&test_arena, &fixture, rig, NULL);
    const char *stage = NULL;
    const char *text = NULL;
    assert_ok(store_load_explanation(&stage, &text, &test_arena, &store,
                                     key_of("91a823e43a37687b5e505f83e4127dd2"), &test_error));
    assert_string_equal(stage, "math");
    assert_string_equal(text, "math retires 4 more instructions a tile");
}

static int read_as(const char *kind, const char *path, const char *bytes, size_t size)
{
    struct arena arena = {0};
    struct sealed file;
    assert_ok(fs_write(path, bytes, size, 0, &test_error));
    const int rc = sealed_read(&file, &arena, path, kind, &test_error);
    buffer_free(&file.bytes);
    arena_free(&arena);
    return rc;
}

static void every_cut_and_every_flipped_byte_is_damage(void **state)
{
    (void)state;
    const char *path = fs_join(&test_arena, test_dir(), "file");
    struct buffer run = {0};
    const char *source =
        test_shell(fixture.dir, "find \"$PWD\"/store/v1/runs/native/go -type f | sort | sed 1q");
    assert_ok(fs_read(&run, source, &test_error));
    assert_ok(read_as(STORE_RUN, path, run.data, run.size));
    assert_int_equal(read_as(STORE_RECORD, path, run.data, run.size), ERR_DAMAGED);
    assert_int_equal(read_as(STORE_RUN, path, run.data, run.size + 1), ERR_DAMAGED);
    for (size_t at = 0; at < run.size; at++) {
        const char byte = run.data[at];
        assert_int_equal(read_as(STORE_RUN, path, run.data, at), ERR_DAMAGED);
        run.data[at] = (char)(byte ^ (1 << at % 8));
        assert_int_equal(read_as(STORE_RUN, path, run.data, run.size), ERR_DAMAGED);
        run.data[at] = byte;
    }
    buffer_free(&run);
}

static void a_later_release_s_file_is_refused_and_kept(void **state)
{
    (void)state;
    const struct store store =
        store_open(&test_arena, &(struct home){.dir = test_dir()}, rig, NULL);
    const char *path = store_record_path(&test_arena, &store, (struct digest){0});
    struct buffer file = {0};
    struct record record = {0};
    buffer_printf(&file, "%*s sweepdiff-" STORE_RECORD " 2\n\n", DIGEST_HEX_LENGTH, "");
    assert_ok(sealed_write(&file, path, &test_error));
    assert_fails(store_load_record(&record, &test_arena, &store, (struct digest){0}, &test_error),
                 ERR_INPUT, "a later release");
    assert_true(fs_exists(path));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_of_the_model_opens_with_its_values),
        cmocka_unit_test(an_explanation_opens),
        cmocka_unit_test(every_cut_and_every_flipped_byte_is_damage),
        cmocka_unit_test(a_later_release_s_file_is_refused_and_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
