/* Mistakes planted in the bundled kernels, each of which must be caught by name. */
#include "base/text.h"
#include "support/check.h"
#include "support/kernel.h"

#define HALF "formats.input_A=Float16_b,formats.output=Float16_b,"
#define BINARY HALF "tile_cnt=16,mathop=Elwmul,math_fidelity=HiFi2,broadcast_type="

/* One variant of a bundled sweep. */
struct target {
    const char *test, *filter;
};

static const struct target binary = {"perf_eltwise_binary", BINARY "None"};
static const struct target column = {"perf_eltwise_binary", BINARY "Column"};
static const struct target scalar = {"perf_eltwise_binary", BINARY "Scalar"};
static const struct target matmul = {"perf_matmul", HALF "math_fidelity=HiFi2,rt_dim=2,kt_dim=2"};
static const struct target wide_copy = {"perf_datacopy", HALF "tile_cnt=4"};
static const struct target to_dest = {
    "perf_datacopy",
    "formats.input_A=Float32,unpack_to_dest=true,formats.output=Float32,tile_cnt=4"};
static const struct target unary = {"perf_sfpu_unary", HALF "mathop=Exp,dest_acc=No,tile_cnt=8"};

/* `run_types` has commas. */
static struct kernel_bench *bench_at(struct target site, const char *arch, const char *run_types)
{
    struct kernel_bench *bench = kernel_bench_bundled(site.test);

    bench->test.arch = arch;
    bench->test.filter = site.filter;
    strlist_split(&bench->test.rule.run_types, &test_arena, run_types, ",");
    bench->test.check = strlist_has(&bench->test.rule.run_types, "L1_TO_L1");
    return bench;
}

/* Runs a sed script, which must change something, over the kernel and the library. */
static struct kernel_bench *edit(struct kernel_bench *bench, const char *script)
{
    test_shell(bench->tree,
               "files=$(echo sweeps/kernels/*.h sweeps/%s/*); before=$(cat $files); "
               "sed -i %s $files; [[ $(cat $files) != \"$before\" ]]",
               bench->test.name, text_shell_word(&test_arena, script));
    return bench;
}

static int plant(struct target site, const char *arch, const char *run_types, const char *script)
{
    struct table *table;

    return kernel_bench_run(&table, edit(bench_at(site, arch, run_types), script));
}

#define assert_caught(site, arch, run_types, script, name) \
    assert_fails(plant(site, arch, run_types, script), ERR_RUN, name)

/* The semaphore and the destination dvalid. */
static const char *const dst_archs[] = {"wormhole", "quasar"};

static void a_mock_that_forgets_the_loop_factor_deadlocks_at_a_source_line(void **state)
{
    const char *script = "s/(LOOP_FACTOR \\* TILE_CNT \\* binary/(TILE_CNT * binary/";

    (void)state;
    assert_caught(binary, "wormhole", "MATH_ISOLATE", script, "a wrong mock count");
    assert_contains(test_error.cause, "deadlock: the math core, in math_loop at sweeps/kernels/");
    assert_contains(test_error.cause, "waits for SrcA dvalid");
    assert_contains(test_error.cause, "SrcA dvalids: 64 set, 64 cleared");

    struct kernel_bench *bench = bench_at(binary, NULL, "");
    assert_contains(test_error.cause, test_shell(bench->tree,
                                                 "grep -n 'math_block(' sweeps/%s/kernel.c | "
                                                 "sed 's|:.*|,|; s|^|from sweeps/%s/kernel.c:|'",
                                                 binary.test, binary.test));
    assert_caught(binary, "blackhole", "L1_CONGESTION", script, "a wrong mock count");
    assert_contains(test_error.cause, "SrcA dvalids: 66 set, 64 cleared");
}

static void a_mock_that_is_one_too_many_leaves_a_token(void **state)
{
    (void)state;
    assert_caught(binary, "quasar", "MATH_ISOLATE", "/unpack_mock/s/HANDSHAKES/& + 1/",
                  "a wrong mock count");
    assert_contains(test_error.cause, "left over at the end: SrcA dvalids: 1025 set, 1024 cleared");
}

static void a_scalar_broadcast_mocked_by_the_face_is_a_wrong_count(void **state)
{
    (void)state;
    assert_caught(scalar, "quasar", "UNPACK_ISOLATE",
                  "s/binary_handshakes(BROADCAST_TYPE)/FACES_PER_TILE/", "a wrong mock count");
}

static void a_column_broadcast_mocked_by_the_tile_is_a_wrong_count(void **state)
{
    (void)state;
    assert_caught(column, "quasar", "MATH_ISOLATE", "s/binary_handshakes(BROADCAST_TYPE)/1/",
                  "a wrong mock count");
}

static void a_block_mocked_without_its_rows_is_a_wrong_count(void **state)
{
    (void)state;
    assert_caught(matmul, "quasar", "UNPACK_ISOLATE", "s/\\* KT_DIM \\* RT_DIM/* KT_DIM/",
                  "a wrong mock count");
}

static void a_32_bit_copy_mocked_without_its_dummy_has_the_wrong_sources(void **state)
{
    const char *script = "s/_mock(copy_sources([a-zA-Z_]*)/_mock(TENSIX_SRC_A/";

    (void)state;
    assert_caught(wide_copy, "quasar", "MATH_ISOLATE", script, "a mock of the wrong sources");
    assert_caught(wide_copy, "quasar", "UNPACK_ISOLATE", script, "a mock of the wrong sources");
}

static void a_synthetic_pair_is_caught_though_it_balances(void **state)
{
    const char *script = "s/^        tile_loop();/& if (tile_loop == unpack_loop) "
                         "tensix_push(TENSIX_%s(1)); if (tile_loop == math_loop) "
                         "tensix_push(TENSIX_CLEARDVALID(1));/; "
                         "s/^#define OWN_FUNCTION.*/&\\nstatic void unpack_loop(), math_loop();/";
    const char *mocked = arena_printf(&test_arena, script, "SETDVALID");

    (void)state;
    assert_caught(binary, "quasar", "MATH_ISOLATE", mocked, "synthetic SET/CLEAR pair");
    assert_caught(binary, "quasar", "UNPACK_ISOLATE", mocked, "synthetic SET/CLEAR pair");
}

static void a_mock_in_place_of_a_real_stage_is_caught(void **state)
{
    (void)state;
    assert_caught(binary, "wormhole", "L1_TO_L1", "s/if (UNPACK_IS_MOCK)/if (true)/",
                  "a mock in the wrong run type");
    assert_caught(binary, "wormhole", "MATH_ISOLATE", "s/if (MATH_IS_MOCK)/if (true)/",
                  "no instruction used the mocked dvalid");
}

static void a_stage_that_should_be_idle_is_caught_working(void **state)
{
    (void)state;
    assert_caught(binary, "wormhole", "MATH_ISOLATE", "s/if (!PACK_IS_REAL)/if (false)/",
                  "an inactive stage is working: the pack core");
    assert_caught(binary, "wormhole", "PACK_ISOLATE", "s/UNPACK_IS_REAL && //",
                  "an inactive stage is working: the unpack core");
    assert_caught(binary, "wormhole", "L1_CONGESTION",
                  "s/if (MATH_IS_MOCK)/if (0)/; s/!MATH_IS_REAL/0/",
                  "an inactive stage is working: the math core");
}

static void a_signal_to_an_inactive_or_independent_pack_is_caught(void **state)
{
    const char *always = "/void dst_filled/,/^}/s/!PIPELINE_IS_WHOLE/false/";
    const char *name = "a destination dvalid without a consumer";

    (void)state;
    for (size_t i = 0; i < COUNT_OF(dst_archs); i++)
        assert_caught(binary, dst_archs[i], "MATH_ISOLATE", always, name);
    assert_caught(to_dest, "quasar", "UNPACK_ISOLATE", always, name);
    assert_caught(binary, "quasar", "L1_CONGESTION",
                  "s/if (MATH_IS_MOCK)/tensix_push(TENSIX_SECTION_DONE(TENSIX_UNIT_MATH)); &/",
                  name);
}

static void an_isolated_pack_that_ends_a_section_is_caught(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(dst_archs); i++)
        assert_caught(binary, dst_archs[i], "PACK_ISOLATE",
                      "/void dst_emptied/,/^}/s/!PIPELINE_IS_WHOLE/false/",
                      "a section-done without a producer");
}

static void an_isolated_pack_that_waits_for_math_is_caught(void **state)
{
    const char *name = "a wait for an inactive producer";

    (void)state;
    assert_caught(binary, "blackhole", "PACK_ISOLATE",
                  "/void dst_wait_filled/,/^}/s/PIPELINE_IS_WHOLE/true/", name);
    assert_caught(binary, "quasar", "L1_CONGESTION", "s/PIPELINE_IS_WHOLE ? before : 0/before/",
                  name);
}

static void a_wait_mask_left_from_an_earlier_run_is_caught(void **state)
{
    (void)state;
    assert_caught(binary, "quasar", "PACK_ISOLATE",
                  "/void dst_follow/,/^}/s/DST_HAS_DVALID/& \\&\\& PIPELINE_IS_WHOLE/",
                  "a wait mask that was not cleared");
    assert_contains(test_error.cause, "waits for the destination dvalid");
}

static void a_pipeline_without_its_section_done_is_caught(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(dst_archs); i++)
        assert_caught(binary, dst_archs[i], "L1_TO_L1", "/^        dst_emptied/d",
                      "a missing or extra section-done");
}

static void a_stage_that_does_not_wait_for_a_unit_is_a_race(void **state)
{
    struct kernel_bench *bench = bench_at(binary, "quasar", "L1_TO_L1");
    struct table *table;

    (void)state;
    bench->test.check = false;
    edit(bench, "/void dst_emptied/,/^}/{/STALLWAIT/d}");
    assert_fails(kernel_bench_run(&table, bench), ERR_RUN,
                 "a race over Dst: Dst tile 7 is overwritten while the packer still reads it");
    assert_caught(unary, "wormhole", "L1_TO_L1",
                  "s/tensix_push(TENSIX_STALLWAIT(TENSIX_UNIT_MATH));/"
                  "tensix_push(TENSIX_SETCFG(TENSIX_CFG_SFPU_DST_TILE, tile)); "
                  "tensix_push(TENSIX_SFPLOAD(0, 31));/",
                  "is read before the last write to it has finished");
}

static void unpack_to_dest_must_mock_no_dvalid(void **state)
{
    (void)state;
    assert_caught(to_dest, "quasar", "MATH_ISOLATE",
                  "s/if (!UNPACK_TO_DEST) {/if (UNPACK_IS_MOCK || !UNPACK_TO_DEST) {/",
                  "a dummy dvalid without a consumer");
}

static void math_may_be_compiled_out_of_unpack_to_dest_alone(void **state)
{
    const char *script = "s/^STAGE_MAIN(math)/void math_main(void) {}/";
    const struct table *table = kernel_bench_table(
        edit(bench_at(to_dest, "quasar", "MATH_ISOLATE,UNPACK_ISOLATE"), script));

    (void)state;
    assert_true(kernel_value(table, "TILE_LOOP", "MATH_ISOLATE", "") == -1);
    assert_true(kernel_value(table, "TILE_LOOP", "UNPACK_ISOLATE", "") > 0);
    assert_caught(wide_copy, "quasar", "MATH_ISOLATE",
                  "s/^STAGE_MAIN(math)/void math_main(void) { math_setup(); math_loop(); }/; "
                  "/perf_barrier/d",
                  "missing zone");
}

static void a_zone_that_closes_too_early_is_caught(void **state)
{
    (void)state;
    assert_caught(binary, "wormhole", "PACK_ISOLATE", "/tile_loop();/{n;d}",
                  "missing PROFILER_SYNC: the pack core closes TILE_LOOP");
}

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

static void a_check_names_the_tile_and_the_work(void **state)
{
    static const struct {
        const struct target *site;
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
        assert_caught(*cases[i].site, "blackhole", "L1_TO_L1", cases[i].script, cases[i].finding);
        assert_contains(test_error.what, "(L1_TO_L1, formats.input_A=");
    }
}

static void a_check_finds_what_the_timed_variants_hide(void **state)
{
    const struct target any_size = {binary.test, HALF "mathop=Elwadd,broadcast_type=None"};
    struct kernel_bench *bench = edit(bench_at(any_size, NULL, "L1_TO_L1"), "s/TILE_CNT/16/");
    struct table *table;

    (void)state;
    assert_fails(kernel_bench_run(&table, bench), ERR_RUN, "tile_cnt=1)");
    bench->test.check = false;
    assert_ok(kernel_bench_run(&table, bench));
}

static void axes_that_do_not_fit_the_operation_are_refused(void **state)
{
    (void)state;
    assert_fails(plant(unary, NULL, "L1_TO_L1", "s/: sfpu_unary/: eltwise_binary/"), ERR_INPUT,
                 "the operation has no mathop 'MathOperation.Exp'");
    assert_fails(plant(binary, NULL, "L1_TO_L1", "s/: eltwise_binary/: matmul/"), ERR_INPUT,
                 "tile_cnt is 16, but rt_dim x ct_dim x kt_dim is 1");
}

static void assert_same_work(struct target site, const char *script)
{
    struct kernel_bench *bench = bench_at(site, "wormhole", "L1_TO_L1,UNPACK_ISOLATE");
    const struct table *before = kernel_bench_table(bench);
    const struct table *after = kernel_bench_table(edit(bench, script));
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mock_that_forgets_the_loop_factor_deadlocks_at_a_source_line),
        cmocka_unit_test(a_mock_that_is_one_too_many_leaves_a_token),
        cmocka_unit_test(a_scalar_broadcast_mocked_by_the_face_is_a_wrong_count),
        cmocka_unit_test(a_column_broadcast_mocked_by_the_tile_is_a_wrong_count),
        cmocka_unit_test(a_block_mocked_without_its_rows_is_a_wrong_count),
        cmocka_unit_test(a_32_bit_copy_mocked_without_its_dummy_has_the_wrong_sources),
        cmocka_unit_test(a_synthetic_pair_is_caught_though_it_balances),
        cmocka_unit_test(a_mock_in_place_of_a_real_stage_is_caught),
        cmocka_unit_test(a_stage_that_should_be_idle_is_caught_working),
        cmocka_unit_test(a_signal_to_an_inactive_or_independent_pack_is_caught),
        cmocka_unit_test(an_isolated_pack_that_ends_a_section_is_caught),
        cmocka_unit_test(an_isolated_pack_that_waits_for_math_is_caught),
        cmocka_unit_test(a_wait_mask_left_from_an_earlier_run_is_caught),
        cmocka_unit_test(a_pipeline_without_its_section_done_is_caught),
        cmocka_unit_test(a_stage_that_does_not_wait_for_a_unit_is_a_race),
        cmocka_unit_test(unpack_to_dest_must_mock_no_dvalid),
        cmocka_unit_test(math_may_be_compiled_out_of_unpack_to_dest_alone),
        cmocka_unit_test(a_zone_that_closes_too_early_is_caught),
        cmocka_unit_test(a_kernel_that_ignores_the_loop_factor_drops_work),
        cmocka_unit_test(an_isolate_that_does_less_than_the_pipeline_drops_work),
        cmocka_unit_test(a_check_names_the_tile_and_the_work),
        cmocka_unit_test(a_check_finds_what_the_timed_variants_hide),
        cmocka_unit_test(axes_that_do_not_fit_the_operation_are_refused),
        cmocka_unit_test(another_order_or_blocking_is_the_same_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
