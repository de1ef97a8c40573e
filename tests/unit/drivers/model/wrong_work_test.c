/* Kernels that run to their end but do the wrong work, or do it where it is not timed. */
#include "support/plant.h"

static void a_kernel_that_ignores_the_loop_factor_drops_work(void **state)
{
    (void)state;
    assert_caught(binary, "wormhole", "L1_TO_L1", "s/LOOP_FACTOR/1/",
                  "dropped work: output tile 0 face 0 is packed 1 time, but LOOP_FACTOR is 16");
}

static void an_isolate_that_does_less_than_the_pipeline_drops_work(void **state)
{
    (void)state;
    assert_caught(binary, "wormhole", "L1_TO_L1,PACK_ISOLATE",
                  "s/pack_tiles(OUT, TILE_CNT/& - !PIPELINE_IS_WHOLE/",
                  "this run type has 960 faces packed, but L1_TO_L1 has 1024");
}

static void an_isolate_that_does_other_work_than_the_pipeline_is_caught(void **state)
{
    static const struct {
        const struct target *target;
        const char *run_types, *script, *finding;
    } cases[] = {
        {&unary, "L1_TO_L1,MATH_ISOLATE",
         "s/^ *sfpu_function(operation);/if (PIPELINE_IS_WHOLE) &/",
         "this run type has 4096 SFPU loads and operations, but L1_TO_L1 has 20480"},
        {&unary, "L1_TO_L1,MATH_ISOLATE",
         "s/TENSIX_SFPIADD(VALUE, VALUE, PARTIAL)/PIPELINE_IS_WHOLE ? & : TENSIX_SFPLUT(VALUE, "
         "VALUE)/",
         "other work: this run type has other SFPU instructions"},
        {&binary, "L1_TO_L1,MATH_ISOLATE", "s/(multiplies ? TENSIX/(PIPELINE_IS_WHOLE ? TENSIX/",
         "other work: this run type has other FPU instructions"},
        {&binary, "L1_TO_L1,PACK_ISOLATE",
         "s/, FORMATS_OUTPUT/, PIPELINE_IS_WHOLE ? FORMATS_OUTPUT : Bfp4_b/",
         "other work: this run type packs other tiles or formats"},
        {&binary, "L1_TO_L1,L1_CONGESTION",
         "s/_B, FORMATS_INPUT_A/_B, PIPELINE_IS_WHOLE ? FORMATS_INPUT_A : Bfp4_b/",
         "other work: this run type unpacks other tiles or formats"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_caught(*cases[i].target, "wormhole", cases[i].run_types, cases[i].script,
                      cases[i].finding);
}

static void a_check_names_the_tile_and_the_work(void **state)
{
    static const struct {
        const struct target *target;
        const char *script, *finding;
    } cases[] = {
        {&matmul, "s/k < KT_DIM/k < 1/",
         "dropped work: output tile 0 face 0 lacks the matrix product of A tile 1 face 0 and B "
         "tile 4 face 0"},
        {&matmul, "s/MATMUL_STEPS_PER_TILE \\* fidelity/MATMUL_STEPS_PER_TILE/", "number 4, not 8"},
        {&matmul, "/ZEROACC(block/d", "repeated work: in output tile 0 face 0"},
        {&column, "s/b.tile_size \\/ 2/0/",
         "and has instead the product of A tile 0 face 2 and B tile 0 face 0 with column"},
        {&binary, "s/^            pack_tile(.*;/{ & if (i == 3) & }/",
         "repeated work: output tile 3 face 0 is packed 32 times"},
        {&binary, "s/pack_tile(out, block.first/& + 16/", "pack writes output tile 16 face 0"},
        {&binary, "s/BUFFER_B, FORMATS_INPUT_A/BUFFER_B, Bfp4_b/",
         "wrong format: B tile 0 face 0 is moved as Bfp4_b, not as Float16_b"},
        {&to_dest, "s/(in, block->first + i/(in, 0/", "output tile 1 face 0 lacks the copy of A"},
        {&unary, "s/face < faces/face < faces - 1/",
         "face 3 lacks the SFPU's pass over its vector 0"},
        {&unary, "s/SFPSTORE(VALUE, 0/SFPSTORE(COEFFICIENT, 0/", "a store of other data"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_caught(*cases[i].target, "blackhole", "L1_TO_L1", cases[i].script, cases[i].finding);
        assert_contains(test_error.what, "(L1_TO_L1, formats.input_A=");
    }
}

static void a_check_finds_what_the_timed_variants_hide(void **state)
{
    const struct target any_size = {binary.test, HALF "mathop=Elwadd,broadcast_type=None"};
    struct kernel_bench *bench =
        plant_edit(plant_bench(any_size, NULL, "L1_TO_L1"), "s/TILE_CNT/16/");
    struct table *table;

    (void)state;
    assert_fails(kernel_bench_run(&table, bench), ERR_RUN, "tile_cnt=1)");
    bench->test.check = false;
    assert_ok(kernel_bench_run(&table, bench));
}

static void axes_that_do_not_fit_the_operation_are_refused(void **state)
{
    (void)state;
    assert_fails(plant_run(unary, NULL, "L1_TO_L1", "s/: sfpu_unary/: eltwise_binary/"), ERR_INPUT,
                 "the operation has no mathop 'MathOperation.Exp'");
    assert_fails(plant_run(binary, NULL, "L1_TO_L1", "s/: eltwise_binary/: matmul/"), ERR_INPUT,
                 "tile_cnt is 16, but rt_dim x ct_dim x kt_dim is 1");
}

static void assert_same_work(struct target target, const char *script)
{
    struct kernel_bench *bench = plant_bench(target, "wormhole", "L1_TO_L1,UNPACK_ISOLATE");
    const struct table *before = kernel_bench_table(bench);
    const struct table *after = kernel_bench_table(plant_edit(bench, script));
    static const char *const metrics[] = {"WORK(L1_TO_L1)", "WORK(UNPACK_ISOLATE)"};

    for (size_t i = 0; i < COUNT_OF(metrics); i++)
        assert_true(kernel_value(before, "KERNEL", metrics[i], "") ==
                    kernel_value(after, "KERNEL", metrics[i], ""));
}

static void another_order_or_blocking_is_the_same_work(void **state)
{
    (void)state;
    assert_same_work(matmul, "s/uint32_t k = 0; k < KT_DIM; k++/int k = KT_DIM - 1; k >= 0; k--/");
    /* Whole tiles in place of faces, with the operands the other way round. */
    assert_same_work(
        binary,
        "s/        return FACES_PER_TILE;/return 1;/; s/Row ? 2 : 1/None ? 4 : 1/; "
        "s/None ? FACES_PER_TILE : 1/None/; s/.inner = broadcast == [A-Za-z_]*/.inner = 1/; "
        "s/unpack_binary_tile(a, b/unpack_binary_tile(b, a/");
}

static uint64_t work_of(struct kernel_bench *bench, const char *run_type)
{
    bench->test.check = false;
    return (uint64_t)kernel_value(kernel_bench_table(bench), "KERNEL",
                                  arena_printf(&test_arena, "WORK(%s)", run_type), "");
}

static void work_outside_the_tile_loop_is_caught_and_changes_the_digest(void **state)
{
    const char *early = "s/^        init();/& tile_loop();/; /^        tile_loop();/d";
    const char *late = "s/^STAGE_MAIN(pack)/void pack_main(void) { run_zones(pack_setup, "
                       "pack_setup); pack_loop(); }/";
    struct kernel_bench *bench = plant_bench(binary, "wormhole", "PACK_ISOLATE");
    const uint64_t timed = work_of(bench, "PACK_ISOLATE");

    (void)state;
    assert_int_equal(timed % 2, 0);
    assert_int_equal(work_of(plant_edit(bench, late), "PACK_ISOLATE") % 2, 1);
    assert_caught(binary, "wormhole", "L1_TO_L1", early,
                  "work outside TILE_LOOP: its time leaves out 2048 of the 2048 faces unpacked");
    assert_caught(binary, "wormhole", "L1_TO_L1,L1_CONGESTION",
                  "s/^STAGE_MAIN(pack)/static void most(void) { pack_tiles(OUT, TILE_CNT - "
                  "!PIPELINE_IS_WHOLE, DEST_ACC); } "
                  "void pack_main(void) { run_zones(pack_setup, most); if (!PIPELINE_IS_WHOLE) "
                  "pack_tile(OUT, 0, 0); }/",
                  "leaves out 4 of the 964 faces packed");
    assert_caught(unary, "quasar", "L1_TO_L1,MATH_ISOLATE",
                  "s/^STAGE_MAIN(sfpu)/void sfpu_main(void) { run_zones(sfpu_setup, sfpu_setup); "
                  "sfpu_loop(); }/",
                  "SFPU stores");
    assert_contains(test_error.cause, "work outside TILE_LOOP");
}

static void a_tile_loop_that_opens_more_than_once_is_refused(void **state)
{
    const char *script =
        "s/^        for (uint32_t i = 0; i < block.tiles; i++)/ZONE_SCOPED(\"TILE_LOOP\"); &/; "
        "s/^        dst_emptied(&block);/& PROFILER_SYNC();/; "
        "s/^STAGE_MAIN(pack)/void pack_main(void) { pack_setup(); pack_loop(); }/";

    (void)state;
    assert_caught(binary, "wormhole", "PACK_ISOLATE", script,
                  "repeated TILE_LOOP: the pack core opens it 32 times");
}

static void a_kernel_that_ignores_dest_acc_is_caught_and_changes_the_digest(void **state)
{
    const struct target wide = {matmul.test,
                                HALF "math_fidelity=LoFi,dest_acc=Yes,rt_dim=2,kt_dim=1"};
    const char *script = "s/init(MATH_FIDELITY, DEST_ACC/init(MATH_FIDELITY, 0/";
    struct kernel_bench *bench = plant_bench(wide, "blackhole", "L1_TO_L1");
    const uint64_t right = work_of(bench, "L1_TO_L1");
    struct table *table;

    (void)state;
    assert_int_not_equal(work_of(plant_edit(bench, script), "L1_TO_L1"), right);
    bench->test.check = true;
    assert_fails(kernel_bench_run(&table, bench), ERR_RUN,
                 "wrong width of Dst: Dst is used with 16 bits a datum, but dest_acc asks for 32");
    assert_caught(wide, "blackhole", "L1_TO_L1,PACK_ISOLATE",
                  "s/32BIT, dest_acc/& \\&\\& MATH_IS_REAL/", "wrong width of Dst");
}

static void a_kernel_that_ignores_unpack_to_dest_is_caught(void **state)
{
    (void)state;
    assert_caught(to_dest, "blackhole", "L1_TO_L1", "s/UNPACK_TO_DEST/0/g",
                  "wrong unpack path: 512 of 512 faces go to a source register");
    assert_caught(wide_copy, "blackhole", "L1_TO_L1", "s/UNPACK_TO_DEST/1/g",
                  "faces go straight to Dst, but unpack_to_dest is false");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_that_ignores_the_loop_factor_drops_work),
        cmocka_unit_test(an_isolate_that_does_less_than_the_pipeline_drops_work),
        cmocka_unit_test(an_isolate_that_does_other_work_than_the_pipeline_is_caught),
        cmocka_unit_test(a_check_names_the_tile_and_the_work),
        cmocka_unit_test(a_check_finds_what_the_timed_variants_hide),
        cmocka_unit_test(axes_that_do_not_fit_the_operation_are_refused),
        cmocka_unit_test(another_order_or_blocking_is_the_same_work),
        cmocka_unit_test(work_outside_the_tile_loop_is_caught_and_changes_the_digest),
        cmocka_unit_test(a_tile_loop_that_opens_more_than_once_is_refused),
        cmocka_unit_test(a_kernel_that_ignores_dest_acc_is_caught_and_changes_the_digest),
        cmocka_unit_test(a_kernel_that_ignores_unpack_to_dest_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
