/* The model driver. */
#include <stdlib.h>

#include "base/fs.h"
#include "base/text.h"
#include "support/check.h"
#include "support/kernel.h"

#define SPIN_SWEEP "run_types: [MATH_ISOLATE]\nloop_factor: 32\naxes:\n  tile_cnt: [8, 16]\n"
#define SPIN "for (unsigned i = 0; i < LOOP_FACTOR * TILE_CNT; i++) __asm__ volatile(\"nop\");"

static struct kernel_bench *math_bench(const char *sweep, const char *globals, const char *math)
{
    return kernel_bench_new(sweep, kernel_source(globals, "", math, ""));
}

static struct kernel_bench *spin_bench(void)
{
    return math_bench(SPIN_SWEEP, "", SPIN);
}

static struct kernel_bench *with_empty_cache(struct kernel_bench *bench)
{
    bench->home = test_dir();
    return bench;
}

static int run(struct kernel_bench *bench)
{
    struct table *table;

    return kernel_bench_run(&table, bench);
}

static const char *measure(struct kernel_bench *bench)
{
    return kernel_table_text(kernel_bench_table(bench));
}

static double math_time(const struct table *table, const char *where)
{
    return kernel_value(table, "TILE_LOOP", "MATH_ISOLATE", where);
}

static bool compiled(const struct kernel_bench *bench)
{
    return fs_exists(bench->side.log);
}

static struct digest variant_of(struct settings test)
{
    struct job job = {.test = &test, .arena = &test_arena};

    test.name = "perf_x";
    assert_ok(driver_model.plan(&job, &(struct strlist){0}, &test_error));
    return job.recipe.variant;
}

static void a_sweep_gives_a_row_for_each_variant_and_marker(void **state)
{
    const struct table *table = kernel_bench_table(spin_bench());
    const char *where = "test_module=perf_x,loop_factor=32,speed_of_light=False,tile_cnt=16";

    (void)state;
    assert_int_equal(table_rows(table), 2 * 2);
    assert_int_equal(math_time(table, where) - math_time(table, "tile_cnt=8"), 32 * 8 * 3);
    assert_string_equal(table_metric(table, 0)->unit, "cycles");
    assert_true(table_metric(table, table_find_metric(table, "TEXT_SIZE(MATH_ISOLATE)"))->carried);
}

static void axes_are_constants_under_speed_of_light_only(void **state)
{
    struct kernel_bench *bench = math_bench(SPIN_SWEEP, "",
                                            "if (__builtin_constant_p(TILE_CNT * LOOP_FACTOR) != "
                                            "PERF_SPEED_OF_LIGHT) __builtin_trap();" SPIN);

    (void)state;
    assert_ok(run(bench));
    bench->test.speed_of_light = true;

    const struct table *table = kernel_bench_table(bench);
    assert_int_equal(math_time(table, "tile_cnt=16,speed_of_light=True") -
                         math_time(table, "tile_cnt=8"),
                     32 * 8 * 3);
}

static void a_named_value_is_what_the_kernel_defines_it_to_be(void **state)
{
    struct kernel_bench *bench =
        math_bench("run_types: MATH_ISOLATE\naxes: {on: true, my.size: [Size.Small, Size.Large]}",
                   "enum { Size_Small = 100, Size_Large = 300 };",
                   "for (unsigned i = 0; i < ON * MY_SIZE; i++) __asm__ volatile(\"nop\");");

    (void)state;
    for (int constant = 0; constant < 2; constant++) {
        bench->test.speed_of_light = constant;

        const struct table *table = kernel_bench_table(bench);
        assert_int_equal(
            math_time(table, "my.size=Size.Large") - math_time(table, "my.size=Size.Small"), 600);
    }
}

static void an_unknown_name_is_reported_at_its_line_of_the_sweep(void **state)
{
    (void)state;
    assert_fails(run(math_bench("run_types: MATH_ISOLATE\naxes:\n  mode: [fast]\n", "", "")),
                 ERR_BUILD, "sweeps/perf_x/sweep.yml:3");
    assert_contains(test_error.detail, "'fast' undeclared");
}

static void every_c_file_of_the_sweep_and_the_library_is_built(void **state)
{
    struct kernel_bench *bench =
        math_bench(SPIN_SWEEP, "#include \"spin.h\"\nvoid twice(void);", "twice();");

    (void)state;
    test_write(bench->tree, "sweeps/kernels/spin.h", "void spin(void);");
    test_write(bench->tree, "sweeps/kernels/deep/spin.c", "void spin(void) {" SPIN "}");
    test_write(bench->tree, "sweeps/perf_x/my twice.c",
               "#include \"spin.h\"\nvoid twice(void) { spin(); spin(); }");

    const struct table *table = kernel_bench_table(bench);
    assert_int_equal(math_time(table, "tile_cnt=16") - math_time(table, "tile_cnt=8"),
                     2 * 32 * 8 * 3);
}

static void a_failed_compile_shows_its_log_with_relative_names(void **state)
{
    struct kernel_bench *bench = math_bench(SPIN_SWEEP, "", "no_such_function();");

    (void)state;
    assert_fails(run(bench), ERR_BUILD, "cannot compile perf_x (MATH_ISOLATE)");
    assert_contains(test_error.detail, "\nsweeps/perf_x/kernel.c:4:");
    assert_string_equal(test_error.log, bench->side.log);
    assert_null(strstr(test_error.detail, bench->side.scratch));
}

static void a_missing_part_of_a_sweep_is_the_commits_fault(void **state)
{
    struct kernel_bench *bench = spin_bench();

    (void)state;
    assert_fails(run(kernel_bench_new(SPIN_SWEEP, "void math_main(void) {}")), ERR_BUILD,
                 "undefined reference to `pack_main'");
    assert_fails(run(math_bench("run_typs: []", "", "")), ERR_BUILD, "sweeps/perf_x/sweep.yml");
    test_shell(bench->tree, "rm sweeps/perf_x/kernel.c");
    assert_fails(run(bench), ERR_BUILD, "cannot find 'sweeps/perf_x/kernel.c'");
}

static void equal_content_is_compiled_once_wherever_it_is(void **state)
{
    struct kernel_bench *first = with_empty_cache(spin_bench());
    struct kernel_bench *second = spin_bench();
    const char *expected = measure(first);

    (void)state;
    assert_true(compiled(first));
    second->home = first->home;
    assert_string_equal(measure(second), expected);
    assert_false(compiled(second));

    second->test.filter = "tile_cnt=16";
    assert_int_equal(table_rows(kernel_bench_table(second)), 2);
    assert_false(compiled(second));

    test_write(second->tree, "sweeps/kernels/new.h", "");
    assert_ok(run(second));
    assert_false(compiled(second));
}

static void a_change_to_a_header_is_seen_however_it_is_included(void **state)
{
    static const char *const ways[] = {
        "#include \"outer.h\"",
        "  #  include <../kernels/deep/turns.h>",
        "#define NAME(file) #file\n#include NAME(deep/turns.h)",
        "# /* the count */ include \\\n\"deep/turns.h\"",
        "__asm__(\".include \\\"sweeps/kernels/turns.s\\\"\");\n#define TURNS \"turns\"",
    };
    struct kernel_bench *bench = spin_bench();

    (void)state;
    test_write(bench->tree, "sweeps/kernels/outer.h", "#include \"deep/turns.h\"");
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        double times[2];

        test_write(bench->tree, "sweeps/perf_x/kernel.c",
                   arena_printf(&test_arena, "#include \"perf.h\"\n%s",
                                kernel_source(ways[i], "",
                                              "__asm__(\".rept \" TURNS \"; nop; .endr\");", "")));
        for (int turns = 0; turns < 2; turns++) {
            test_write(bench->tree, "sweeps/kernels/deep/turns.h",
                       turns ? "#define TURNS \"9\"" : "#define TURNS \"2\"");
            test_write(bench->tree, "sweeps/kernels/turns.s",
                       turns ? ".set turns, 9\n" : ".set turns, 2\n");
            times[turns] = math_time(kernel_bench_table(bench), "tile_cnt=8");
        }
        assert_int_equal(times[1] - times[0], 7);
    }
}

static void a_new_header_that_hides_another_is_used(void **state)
{
    struct kernel_bench *bench = math_bench(SPIN_SWEEP, "#include \"limit.h\"", "");

    (void)state;
    test_write(bench->tree, "sweeps/kernels/limit.h", "");
    assert_ok(run(bench));
    test_write(bench->tree, "sweeps/perf_x/limit.h", "#error the nearer one");
    assert_fails(run(bench), ERR_BUILD, "the nearer one");
}

static void a_variant_finds_nothing_that_an_earlier_one_left_in_l1(void **state)
{
    struct kernel_bench *bench =
        math_bench(SPIN_SWEEP, "static volatile unsigned zeroed[3000], given = 1;",
                   "if (zeroed[2999]++ || given++ != 1) __builtin_trap();"
                   "if (TENSIX_REGISTER(PERF_BUFFER_OUT)++) __builtin_trap();");

    (void)state;
    bench->test.workers = 1;
    assert_ok(run(bench));
}

static void a_damaged_cache_entry_is_compiled_again(void **state)
{
    struct kernel_bench *bench = with_empty_cache(spin_bench());
    const char *expected = measure(bench);

    (void)state;
    test_shell(bench->home, "truncate -s -1 builds/v1/*/*");
    assert_string_equal(measure(bench), expected);
    assert_true(compiled(bench));
    assert_ok(run(bench));
    assert_false(compiled(bench));
}

static void the_variant_covers_what_changes_a_run(void **state)
{
    struct settings tests[] = {
        {0}, {.arch = "blackhole"}, {.speed_of_light = true}, {.filter = "a=1"},
        {0}, {.check = true}};

    (void)state;
    strlist_push(&tests[4].rule.run_types, &test_arena, "MATH_ISOLATE");
    for (size_t i = 0; i < COUNT_OF(tests); i++)
        for (size_t j = 0; j < COUNT_OF(tests); j++)
            assert_int_equal(digest_equal(variant_of(tests[i]), variant_of(tests[j])), i == j);
    assert_true(digest_equal(
        variant_of((struct settings){.filter = "a=1,b=2"}),
        variant_of((struct settings){.filter = "b=2, a=1", .timeout = 9, .workers = 3})));
}

static void settings_that_cannot_be_honoured_are_refused(void **state)
{
    struct kernel_bench *bench = spin_bench();

    (void)state;
    bench->test = (struct settings){.name = "perf_x", .arch = "grayskull"};
    assert_fails(run(bench), ERR_INPUT, "choose wormhole, blackhole or quasar");
    bench->test = (struct settings){.name = "perf_x", .time = true};
    assert_fails(run(bench), ERR_INPUT, "runs no command");
    bench->test = (struct settings){.name = "perf_x"};
    bench->test.check = true;
    assert_fails(run(bench), ERR_INPUT, "it names no operation");
    bench->test.check = false;
    strlist_push(&bench->test.rule.run_types, &test_arena, "L1_TO_L1");
    assert_fails(run(bench), ERR_INPUT, "choose from MATH_ISOLATE");
    strlist_push(&bench->test.args, &test_arena, "-x");
    assert_fails(run(bench), ERR_INPUT, "takes no arguments");
}

static void a_missing_compiler_names_its_package(void **state)
{
    struct kernel_bench *bench = spin_bench();
    const char *path = arena_strdup(&test_arena, getenv("PATH"));

    (void)state;
    setenv("PATH", bench->tree, 1);

    const int rc = run(bench);
    setenv("PATH", path, 1);
    assert_fails(rc, ERR_IO, "gcc-riscv64-unknown-elf");
}

static void the_timeout_bounds_the_build_and_the_run(void **state)
{
    struct kernel_bench *bench = with_empty_cache(spin_bench());

    (void)state;
    bench->test.timeout = 1e-9;
    assert_fails(run(bench), ERR_BUILD, "after its timeout");
    bench->test.timeout = 0;
    assert_ok(run(bench));
    bench->test.timeout = 1e-9;
    assert_fails(run(bench), ERR_RUN, "after its timeout");
}

static void only_the_variants_asked_for_are_run(void **state)
{
    struct kernel_bench *bench = spin_bench();
    struct table *only = table_new("open points");
    struct table *table = NULL;

    (void)state;
    table_set_cell(only, table_add_row(only, 0), table_add_column(only, "tile_cnt"), "16");
    assert_ok(kernel_bench_build(bench));
    assert_ok(driver_model.run(&table, &bench->job, &bench->side, only, &test_error));
    assert_int_equal(table_rows(table), 2);
    assert_true(math_time(table, "tile_cnt=16") > 0);
    driver_model.leave(&bench->side);
    table_free(table);
    table_free(only);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sweep_gives_a_row_for_each_variant_and_marker),
        cmocka_unit_test(axes_are_constants_under_speed_of_light_only),
        cmocka_unit_test(a_named_value_is_what_the_kernel_defines_it_to_be),
        cmocka_unit_test(an_unknown_name_is_reported_at_its_line_of_the_sweep),
        cmocka_unit_test(every_c_file_of_the_sweep_and_the_library_is_built),
        cmocka_unit_test(a_failed_compile_shows_its_log_with_relative_names),
        cmocka_unit_test(a_missing_part_of_a_sweep_is_the_commits_fault),
        cmocka_unit_test(equal_content_is_compiled_once_wherever_it_is),
        cmocka_unit_test(a_change_to_a_header_is_seen_however_it_is_included),
        cmocka_unit_test(a_new_header_that_hides_another_is_used),
        cmocka_unit_test(a_variant_finds_nothing_that_an_earlier_one_left_in_l1),
        cmocka_unit_test(a_damaged_cache_entry_is_compiled_again),
        cmocka_unit_test(the_variant_covers_what_changes_a_run),
        cmocka_unit_test(settings_that_cannot_be_honoured_are_refused),
        cmocka_unit_test(a_missing_compiler_names_its_package),
        cmocka_unit_test(the_timeout_bounds_the_build_and_the_run),
        cmocka_unit_test(only_the_variants_asked_for_are_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
