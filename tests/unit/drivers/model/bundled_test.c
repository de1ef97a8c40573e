/* The bundled sweeps on the model. */
#include "base/text.h"
#include "support/check.h"
#include "support/kernel.h"
#include "support/published.h"

#define ONE_ADD "formats.input_A=Bfp8_b,formats.output=Float16_b,mathop=Elwadd,broadcast_type=None"

static struct kernel_bench *narrowed(const char *test, const char *arch, const char *filter)
{
    struct kernel_bench *bench = kernel_bench_bundled(test);

    bench->test.arch = arch;
    bench->test.filter = filter;
    return bench;
}

static const char *measure(struct kernel_bench *bench)
{
    return kernel_table_text(kernel_bench_table(bench));
}

static double tile_loop(const struct table *table, const char *metric)
{
    return kernel_value(table, "TILE_LOOP", metric, "");
}

static double value_at(const struct table *table, size_t row, const char *metric)
{
    return table_value(table, row, table_find_metric(table, metric)).number;
}

static double larger(double a, double b)
{
    return a > b ? a : b;
}

/* A pipeline cannot beat its slowest stage, nor do worse than all three in turn. */
static void assert_stages_fit(const struct table *table, size_t row)
{
    const double unpack = value_at(table, row, "UNPACK_ISOLATE");
    const double math = value_at(table, row, "MATH_ISOLATE");
    const double pack = value_at(table, row, "PACK_ISOLATE");

    assert_in_range(value_at(table, row, "L1_TO_L1"), 0.98 * larger(larger(unpack, math), pack),
                    unpack + math + pack);
    assert_in_range(value_at(table, row, "L1_CONGESTION[UNPACK]"), 0.98 * unpack, 1.2 * unpack);
    assert_in_range(value_at(table, row, "L1_CONGESTION[PACK]"), 0.98 * pack, 1.2 * pack);
}

static void every_sweep_passes_its_check_on_every_arch(void **state)
{
    (void)state;
    for (size_t i = 0; i < (size_t)KERNEL_SWEEPS * KERNEL_ARCHS; i++) {
        struct kernel_bench *bench =
            narrowed(kernel_sweeps[i / KERNEL_ARCHS], kernel_archs[i % KERNEL_ARCHS], NULL);

        /* Enough to come back to each section of Dst. */
        test_shell(bench->tree, "sed -i 's/^loop_factor:.*/loop_factor: 3/' sweeps/*/sweep.yml");
        bench->test.check = true;

        const struct table *table = kernel_bench_table(bench);
        assert_int_equal(table_points(table), 6 * table_rows(table));
        assert_int_equal(table_find_metric(table, "TEXT_SIZE(L1_CONGESTION)"), TABLE_NONE);
        assert_int_equal(table_notes(table)->count, text_equal(bench->test.arch, "quasar"));
    }
}

static void the_stages_times_fit_together(void **state)
{
    (void)state;
    for (size_t i = 0; i < KERNEL_SWEEPS; i++) {
        const struct table *table = kernel_bench_table(
            narrowed(kernel_sweeps[i], kernel_archs[i % KERNEL_ARCHS], "formats.input_A=Float32"));

        for (size_t row = 0; row < table_rows(table); row++)
            if (text_equal(table_cell(table, row, TABLE_MARKER), "TILE_LOOP"))
                assert_stages_fit(table, row);
    }
}

static void copies_and_matmul_are_within_15_percent_of_the_published_figures(void **state)
{
    (void)state;
    for (size_t i = 0; i < published_count; i++) {
        const struct published card = published_rows[i];
        const struct published model = published_on_model(card);
        /* The manual gives the SFPU's row as a miss. */
        const double allowed = text_equal(card.test, "perf_sfpu_unary") ? 0.2 : 0.15;

        assert_float_equal(model.per_tile, card.per_tile, allowed * card.per_tile);
        assert_float_equal(model.init, card.init, 0.15 * card.init);
    }
}

static void a_tile_product_takes_16_cycles_a_phase(void **state)
{
    static const char *const fidelities[] = {"LoFi", "HiFi2", "HiFi3", "HiFi4"};
    const struct table *table = kernel_bench_table(narrowed(
        "perf_matmul", NULL, "formats.input_A=Float16_b,formats.output=Bfp8_b,ct_dim=4,kt_dim=4"));

    (void)state;
    for (size_t i = 0; i < COUNT_OF(fidelities); i++) {
        const char *where =
            arena_printf(&test_arena, "math_fidelity=MathFidelity.%s", fidelities[i]);

        assert_in_range(kernel_value(table, "TILE_LOOP", "MATH_ISOLATE", where) / 256, 16 * (i + 1),
                        16 * (i + 1) + 3);
    }
}

static void the_number_of_workers_changes_nothing(void **state)
{
    struct kernel_bench *bench = narrowed("perf_matmul", NULL, "tile_cnt=4");

    (void)state;
    bench->test.workers = 1;

    const char *serial = measure(bench);
    bench->test.workers = 7;
    assert_string_equal(measure(bench), serial);
}

static void one_stages_code_does_not_move_anothers_isolate(void **state)
{
    struct kernel_bench *bench = narrowed("perf_eltwise_binary", NULL, "formats.input_A=Bfp8_b");

    (void)state;
    strlist_pushv(&bench->test.rule.run_types, &test_arena, "MATH_ISOLATE", "PACK_ISOLATE", NULL);

    const char *before = measure(bench);
    test_shell(bench->tree, "sed -i 's|^    tensix_push(TENSIX_MOP);|& asm(\"nop\");|' "
                            "sweeps/kernels/unpack.h; grep -q nop sweeps/kernels/unpack.h");
    assert_string_equal(measure(bench), before);
}

static void the_demo_patch_slows_unpack_and_nothing_else(void **state)
{
    (void)state;
    for (size_t i = 0; i < KERNEL_ARCHS; i++) {
        struct kernel_bench *bench = narrowed("perf_eltwise_binary", kernel_archs[i], ONE_ADD);

        strlist_pushv(&bench->test.rule.run_types, &test_arena, "L1_TO_L1", "MATH_ISOLATE", NULL);

        const struct table *before = kernel_bench_table(bench);
        test_shell(bench->tree, "git init -q && git apply sweeps/demo.patch");

        const struct table *after = kernel_bench_table(bench);
        assert_true(tile_loop(after, "L1_TO_L1") > 1.15 * tile_loop(before, "L1_TO_L1"));
        assert_true(tile_loop(after, "MATH_ISOLATE") == tile_loop(before, "MATH_ISOLATE"));
        assert_true(tile_loop(after, "WORK(L1_TO_L1)") == tile_loop(before, "WORK(L1_TO_L1)"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sweep_passes_its_check_on_every_arch),
        cmocka_unit_test(the_stages_times_fit_together),
        cmocka_unit_test(copies_and_matmul_are_within_15_percent_of_the_published_figures),
        cmocka_unit_test(a_tile_product_takes_16_cycles_a_phase),
        cmocka_unit_test(the_number_of_workers_changes_nothing),
        cmocka_unit_test(one_stages_code_does_not_move_anothers_isolate),
        cmocka_unit_test(the_demo_patch_slows_unpack_and_nothing_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
