#include "support/check.h"

#include <math.h>

#include "results/codec.h"
#include "results/points.h"
#include "results/unit.h"
#include "support/results.h"

static const char *stored(size_t column, const char *text)
{
    struct table *table = table_new("t");
    table_add_column(table, "axis");
    table_set_cell(table, table_add_row(table, 0), column, text);
    const char *cell = arena_strdup(&test_arena, table_cell(table, 0, column));
    table_free(table);
    return cell;
}

static void a_setting_has_one_spelling(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {
        {"8.0", "8"},
        {"0.50", "0.5"},
        {".5", "0.5"},
        {"-0.0", "0"},
        {"100.0", "100"},
        {"1e-05", "0.00001"},
        {"1.5E+3", "1500"},
        {"TRUE", "True"},
        {"false", "False"},
        {"007", "007"},
        {"12e34", "12e34"},
        {"1.2.0", "1.2.0"},
        {"9007199254740993.0", "9007199254740993"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        assert_string_equal(stored(TABLE_FIRST_AXIS, pairs[i][0]), pairs[i][1]);
    assert_string_equal(stored(TABLE_MARKER, "1.10"), "1.10");
}

static void text_that_is_not_utf8_is_taken_as_latin1(void **state)
{
    (void)state;
    assert_string_equal(stored(TABLE_MARKER, "gr\xF6\xDF \x80"), "größ €");
    assert_string_equal(stored(TABLE_MARKER, "\xED\xA0\x80"), "í\xC2\xA0€");
    assert_string_equal(stored(TABLE_MARKER, "排序 🚀"), "排序 🚀");
}

static void a_column_keeps_its_cells_as_its_texts_grow_many(void **state)
{
    (void)state;
    enum { ROWS = 70000 };
    struct table *table = table_new("t");
    for (size_t row = 0; row < ROWS; row++)
        table_set_cell(table, table_add_row(table, 0), TABLE_MARKER,
                       arena_printf(&test_arena, "m%zu", row));
    const size_t late = table_add_column(table, "late");
    table_set_cell(table, 5, late, "x");
    assert_string_equal(table_cell(table, 200, TABLE_MARKER), "m200");
    assert_string_equal(table_cell(table, 300, TABLE_MARKER), "m300");
    assert_string_equal(table_cell(table, ROWS - 1, TABLE_MARKER), "m69999");
    assert_string_equal(table_cell(table, 4, late), "");
    assert_string_equal(table_cell(table, ROWS - 1, late), "");
    table_free(table);
}

static void units_convert_to_their_base_and_have_a_direction(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        const char *base;
        double scale;
        bool higher;
    } cases[] = {
        {"µs", "ns", 1e3, false},      {"ms/op", "ns", 1e6, false},
        {"KiB", "B", 1024, false},     {"MB/s", "B/s", 1e6, true},
        {"Mb/s", "B/s", 125000, true}, {"MBps", "B/s", 1e6, true},
        {"ops/ms", "1/s", 1e3, true},  {"frames/s", "frames/s", 1, true},
        {"score", "score", 1, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct unit unit = unit_lookup(cases[i].text);
        assert_string_equal(unit.base, cases[i].base);
        assert_true(unit.scale == cases[i].scale && unit.higher_is_better == cases[i].higher);
    }
    assert_true(unit_to_base(unit_lookup("us"), 1.1) == 1100);
    double scale = 0;
    assert_string_equal(unit_for_display(&scale, "ns", 2.5e6), "ms");
    assert_true(scale == 1e6);
    assert_string_equal(unit_for_display(&scale, "cycles", 2.5e6), "cycles");
}

/* Stores hold such bytes, so this sample must decode for ever. */
static const char VERSION_1[] = "SDT1\x01"
                                "\x01\x02hi"
                                "\x02\x02\xAC\x02"
                                "\x03\x0Btest_module\x00\x00\x00"
                                "\x06marker\x02\x01M\x01N\x01\x02"
                                "\x01n\x01\x01"
                                "8\x00\x01"
                                "\x02\x01r\x03"
                                "1/s\x01\x01\x9A\x99\x99\x99\x99\x99\xB9\x3F\x03"
                                "\x01s\x00\x02\x00\x02";

static void version_1_bytes_decode_and_encode_unchanged(void **state)
{
    (void)state;
    struct table *table = NULL;
    assert_ok(codec_decode(&table, VERSION_1, sizeof VERSION_1 - 1, "run", &test_error));
    assert_true(table_is_normalised(table));
    assert_string_equal(results_notes(table), "hi");
    assert_int_equal(table_line(table, 1), 300);
    assert_true(table_value(table, 0, 0).number == 0.1);
    assert_true(table_metric(table, 1)->carried);
    assert_int_equal(table_value(table, 1, 1).state, VALUE_INVALID);

    struct buffer bytes = {0};
    codec_encode(&bytes, table);
    assert_int_equal(bytes.size, sizeof VERSION_1 - 1);
    assert_memory_equal(bytes.data, VERSION_1, bytes.size);
    buffer_free(&bytes);
    assert_string_equal(results_show(table), "M: r=0.1 1/s up\nN n=8: r=failed");
}

static void bytes_that_are_cut_or_extended_are_damaged(void **state)
{
    (void)state;
    struct table *table = NULL;
    for (size_t size = 0; size <= sizeof VERSION_1; size++)
        if (size != sizeof VERSION_1 - 1)
            assert_fails(codec_decode(&table, VERSION_1, size, "run", &test_error), ERR_DAMAGED,
                         "'run'");
}

static void a_flipped_bit_gives_a_table_or_damage_and_never_a_crash(void **state)
{
    (void)state;
    char bytes[sizeof VERSION_1];
    for (size_t bit = 0; bit < 8 * (sizeof bytes - 1); bit++) {
        memcpy(bytes, VERSION_1, sizeof bytes);
        bytes[bit / 8] = (char)(bytes[bit / 8] ^ 1 << bit % 8);
        struct table *table = NULL;
        const int rc = codec_decode(&table, bytes, sizeof bytes - 1, "run", &test_error);
        assert_true(rc == 0 ? table_rows(table) == 2 : rc == ERR_DAMAGED);
        table_free(table);
    }
}

static void a_number_that_is_not_finite_is_kept_as_invalid(void **state)
{
    (void)state;
    struct table *table = results_from("marker,mean(X)\nM,1\n", NULL);
    table_set_value(table, 0, 0, (struct value){VALUE_NUMBER, INFINITY});
    assert_string_equal(results_show(table), "M: X=invalid");
}

static const char *difference(const char *first, const char *second)
{
    struct table *a = results_from(first, NULL);
    struct table *b = results_from(second, NULL);
    const char *text = points_first_difference(&test_arena, a, b);
    table_free(a);
    table_free(b);
    return text;
}

static void the_first_point_that_one_table_lacks_is_named(void **state)
{
    (void)state;
    const char *whole = "n,marker,mean(X),mean(Y)\n8,M,1,2\n16,M,3,4\n";
    assert_null(difference(whole, "mean(Y),mean(X),marker,n\n9,9,M,16.0\n9,9,M,8\n"));
    assert_string_equal(difference(whole, "n,marker,mean(X),mean(Y)\n8,M,1,2\n"), "M X n=16");
    assert_string_equal(difference("n,marker,mean(X),mean(Y)\n8,M,1,\n16,M,3,4\n", whole),
                        "M Y n=8");
}

static void a_failed_benchmark_may_lack_metrics(void **state)
{
    (void)state;
    assert_null(
        difference("{\"benchmarks\":[{\"name\":\"a\",\"real_time\":1,\"items_per_second\":2}]}",
                   "{\"context\":{},\"benchmarks\":[{\"name\":\"a\",\"error_occurred\":true}]}"));
}

static void points_are_listed_as_csv_with_sorted_and_quoted_cells(void **state)
{
    (void)state;
    struct table *table = results_from("z,a,marker,mean(X),std(X)\n\"1,\"\"2\",b,M,1,0\n", NULL);
    struct buffer csv = {0};
    points_write_csv(&csv, table);
    assert_string_equal(buffer_finish(&csv, &test_arena),
                        "marker,run_type,test_module,a,z\nM,X,,b,\"1,\"\"2\"\n");
    table_free(table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_setting_has_one_spelling),
        cmocka_unit_test(text_that_is_not_utf8_is_taken_as_latin1),
        cmocka_unit_test(a_column_keeps_its_cells_as_its_texts_grow_many),
        cmocka_unit_test(units_convert_to_their_base_and_have_a_direction),
        cmocka_unit_test(version_1_bytes_decode_and_encode_unchanged),
        cmocka_unit_test(bytes_that_are_cut_or_extended_are_damaged),
        cmocka_unit_test(a_flipped_bit_gives_a_table_or_damage_and_never_a_crash),
        cmocka_unit_test(a_number_that_is_not_finite_is_kept_as_invalid),
        cmocka_unit_test(the_first_point_that_one_table_lacks_is_named),
        cmocka_unit_test(a_failed_benchmark_may_lack_metrics),
        cmocka_unit_test(points_are_listed_as_csv_with_sorted_and_quoted_cells),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
