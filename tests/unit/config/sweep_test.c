#include "base/buffer.h"
#include "config/sweep/sweep.h"
#include "support/check.h"

#define RUN_TYPES "run_types: [L1_TO_L1]\n"

static const char sample[] = "description: A sample\n"
                             "run_types: [PACK_ISOLATE, L1_TO_L1]\n"
                             "loop_factor: 32\n"
                             "axes:\n"
                             "  tile_cnt: [8, 016, 32]\n"
                             "  formats.input_A: Float16_b\n"
                             "  math_fidelity: [MathFidelity.LoFi, MathFidelity.HiFi2]\n"
                             "  dest_acc: [true, FALSE]\n";

static const char tied[] = RUN_TYPES "operation: matmul\n"
                                     "axes:\n"
                                     "  format: [Half, Mx]\n"
                                     "  acc, width: [[false, 8], [false, 4], [true, 4]]\n"
                                     "exclude:\n"
                                     "  - {format: Mx, acc: true}\n"
                                     "  - {format: [Mx, Mx4], arch: [wormhole, blackhole]}\n"
                                     "check_axes:\n"
                                     "  format: [Half, Mx4]\n"
                                     "  acc,width: [[true, 1]]\n";

static struct sweep sweep;

static int parse(const char *text)
{
    return sweep_parse(&sweep, &test_arena, text, strlen(text), "sweep.yml", &test_error);
}

static int narrow(const char *text, const char *filter)
{
    assert_ok(parse(text));
    return sweep_select(&sweep, &test_arena, (struct sweep_scope){.filter = filter}, &test_error);
}

static const char *variant_text(size_t variant)
{
    struct strlist texts = {0};

    for (size_t i = 0; i < sweep.axis_count; i++)
        strlist_push(&texts, &test_arena, sweep_value(&sweep, variant, i)->text);
    return strlist_join(&texts, &test_arena, " ");
}

static const char *variants_in(struct sweep_scope scope)
{
    struct strlist texts = {0};

    assert_ok(parse(tied));
    assert_ok(sweep_select(&sweep, &test_arena, scope, &test_error));
    for (size_t i = 0; i < sweep.variant_count; i++)
        strlist_push(&texts, &test_arena, variant_text(i));
    return strlist_join(&texts, &test_arena, "; ");
}

static const char *square_sweep(int axes, int values)
{
    struct buffer text = {0};

    buffer_puts(&text, RUN_TYPES "axes:\n");
    for (int i = 0; i < axes; i++) {
        buffer_printf(&text, "  a%d: [0", i);
        for (int j = 1; j < values; j++)
            buffer_printf(&text, ", %d", j);
        buffer_puts(&text, "]\n");
    }
    return buffer_finish(&text, &test_arena);
}

static void every_key_is_read(void **state)
{
    (void)state;
    assert_ok(parse(sample));
    assert_string_equal(sweep.description, "A sample");
    assert_int_equal(sweep.run_type_count, 2);
    assert_int_equal(sweep.run_types[0], RUN_PACK_ISOLATE);
    assert_int_equal(sweep.loop_factor, 32);
    assert_string_equal(sweep.axes[1].macro, "FORMATS_INPUT_A");
    assert_string_equal(sweep.axes[0].values[1].c_text, "16u");
    assert_string_equal(sweep.axes[2].values[0].c_text, "MathFidelity_LoFi");
}

static void variants_are_the_product_of_the_axes(void **state)
{
    (void)state;
    assert_ok(narrow(sample, NULL));
    assert_int_equal(sweep.variant_count, 12);
    assert_string_equal(variant_text(0), "8 Float16_b MathFidelity.LoFi True");
    assert_string_equal(variant_text(5), "16 Float16_b MathFidelity.LoFi False");
    assert_string_equal(variant_text(11), "32 Float16_b MathFidelity.HiFi2 False");
}

static void tied_axes_move_together_less_the_exclusions_of_the_arch(void **state)
{
    (void)state;
    assert_string_equal(variants_in((struct sweep_scope){.arch = "wormhole"}),
                        "Half False 8; Half False 4; Half True 4");
    assert_string_equal(variants_in((struct sweep_scope){.arch = "quasar", .filter = "width=4"}),
                        "Half False 4; Half True 4; Mx False 4");
    assert_fails(narrow(tied, "acc=true,width=8"), ERR_INPUT, "has no such variant");
    assert_fails(narrow(RUN_TYPES "axes: {a: 1}\nexclude: {a: 1}", NULL), ERR_INPUT,
                 "excludes every variant");
}

static void a_check_has_the_measured_variants_and_more(void **state)
{
    struct strlist lacking[LIMIT_AXES];

    (void)state;
    assert_string_equal(variants_in((struct sweep_scope){.arch = "wormhole", .check = true}),
                        "Half False 8; Half False 4; Half True 4; Half True 1");
    assert_ok(sweep_unmeasured(lacking, &test_arena, &sweep, "wormhole", &test_error));
    assert_int_equal(lacking[0].count + lacking[1].count, 0);
    assert_string_equal(strlist_join(&lacking[2], &test_arena, ","), "1");
    assert_ok(sweep_unmeasured(lacking, &test_arena, &sweep, "quasar", &test_error));
    assert_string_equal(strlist_join(&lacking[0], &test_arena, ","), "Mx4");
}

static void run_types_alone_make_one_variant(void **state)
{
    (void)state;
    assert_ok(narrow(RUN_TYPES, ""));
    assert_int_equal(sweep.variant_count, 1);
    assert_int_equal(sweep.loop_factor, 1);
}

static void mistakes_are_refused_with_their_line(void **state)
{
    static const char *const cases[][2] = {
        {"", "'run_types' is missing"},
        {"- a", "'run_types' is missing"},
        {"run_types: []", "line 1: 'run_types' is empty"},
        {"run_types: [L2]", "line 1: unknown run type 'L2'"},
        {"run_types: [L1_TO_L1, L1_TO_L1]", "listed twice"},
        {RUN_TYPES "loop_facter: 2", "line 2: unknown key 'loop_facter'"},
        {RUN_TYPES "loop_factor: 0", "line 2: 'loop_factor' takes a whole number"},
        {RUN_TYPES "loop_factor: 4294967296", "line 2: 'loop_factor' takes a whole number"},
        {RUN_TYPES "description: [a]", "line 2: 'description' takes"},
        {RUN_TYPES "axes: [a]", "line 2: 'axes' takes a mapping"},
        {RUN_TYPES "axes:\n  a: []", "line 3: axis 'a' has no values"},
        {RUN_TYPES "axes:\n  a:\n  - 1\n  - -2", "line 5: axis 'a' cannot take '-2'"},
        {RUN_TYPES "axes: {tile_cnt: [8, 00]}", "axis 'tile_cnt' cannot take '00'"},
        {RUN_TYPES "axes: {tile_cnt: 8}\ncheck_axes: {tile_cnt: Many}", "line 3: axis 'tile_cnt'"},
        {RUN_TYPES "axes: {a: [1.5]}", "cannot take '1.5'"},
        {RUN_TYPES "axes: {a: [4294967296]}", "cannot take '4294967296'"},
        {RUN_TYPES "axes: {a: [x y]}", "cannot take 'x y'"},
        {RUN_TYPES "axes: {a: [[1]]}", "a nested list"},
        {RUN_TYPES "axes: {a: [8, 08]}", "has the value 8 twice"},
        {RUN_TYPES "axes: {2a: 1}", "'2a' cannot name an axis"},
        {RUN_TYPES "axes: {a.b: 1, A_B: 1}", "would both be A_B in C"},
        {RUN_TYPES "operation: sort", "line 2: unknown operation 'sort'"},
        {RUN_TYPES "axes:\n  a, b: [[1, 2], [3]]", "line 3: each entry of 'a, b' takes 2 values"},
        {RUN_TYPES "axes:\n  a, b: [[1, 2], [1, 2]]", "has the value 1, 2 twice"},
        {RUN_TYPES "axes:\n  a, b: [[1, 2]]\ncheck_axes: {a: 3}", "line 4: 'axes' has no key 'a'"},
        {RUN_TYPES "axes: {a: 1}\nexclude: [{b: 1}]", "line 3: 'b' is neither an axis"},
        {RUN_TYPES "axes: {a: 1}\nexclude: [{a: 2}]", "axis 'a' has no value '2'"},
        {RUN_TYPES "exclude: [{arch: quasr}]", "has no arch 'quasr'"},
        {RUN_TYPES "exclude: [a]", "each entry of 'exclude' is a mapping"},
        {RUN_TYPES "axes: {marker: 1}", "'marker' is reserved"},
        {RUN_TYPES "axes: {perf_arch: 1}", "'perf_arch' is reserved"},
        {RUN_TYPES "axes: {loop_factor: 1}", "put loop_factor beside 'axes'"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(parse(cases[i][0]), ERR_INPUT, cases[i][1]);
}

static void a_filter_keeps_the_values_that_it_names(void **state)
{
    (void)state;
    assert_ok(narrow(sample, "tile_cnt=32, math_fidelity = HiFi2,dest_acc=true,tile_cnt=16"));
    assert_int_equal(sweep.variant_count, 2);
    assert_string_equal(variant_text(0), "16 Float16_b MathFidelity.HiFi2 True");
    assert_string_equal(variant_text(1), "32 Float16_b MathFidelity.HiFi2 True");
    assert_int_equal(sweep_value(&sweep, 0, 2)->serial, 5);
}

static void a_bad_filter_lists_the_choices(void **state)
{
    (void)state;
    assert_fails(narrow(sample, "tile_cnt"), ERR_INPUT, "write -k axis=value");
    assert_fails(narrow(sample, "tiles=8"), ERR_INPUT, "has no axis 'tiles'");
    assert_contains(test_error.hint, "tile_cnt, formats.input_A");
    assert_fails(narrow(sample, "tile_cnt=8,tile_cnt=9"), ERR_INPUT, "has no value '9'");
    assert_contains(test_error.hint, "8, 16, 32");
}

static void too_many_variants_are_refused_unless_narrowed(void **state)
{
    (void)state;
    assert_fails(narrow(square_sweep(3, 30), NULL), ERR_INPUT, "limit of 20000 variants");
    assert_ok(narrow(square_sweep(3, 30), "a0=1"));
    /* 4^32 is 0 in 64 bits. */
    assert_fails(narrow(square_sweep(32, 4), NULL), ERR_INPUT, "limit of 1000000 combinations");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_key_is_read),
        cmocka_unit_test(variants_are_the_product_of_the_axes),
        cmocka_unit_test(tied_axes_move_together_less_the_exclusions_of_the_arch),
        cmocka_unit_test(a_check_has_the_measured_variants_and_more),
        cmocka_unit_test(run_types_alone_make_one_variant),
        cmocka_unit_test(mistakes_are_refused_with_their_line),
        cmocka_unit_test(a_filter_keeps_the_values_that_it_names),
        cmocka_unit_test(a_bad_filter_lists_the_choices),
        cmocka_unit_test(too_many_variants_are_refused_unless_narrowed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
