/* Mistakes planted in the bundled kernels, each of which must be caught by name. */
#include "support/plant.h"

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

    struct kernel_bench *bench = plant_bench(binary, NULL, "");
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
    assert_contains(test_error.cause, "a flush of the pipeline: the math core");
    assert_contains(test_error.hint, "remove both halves");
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
    struct kernel_bench *bench = plant_bench(binary, "quasar", "L1_TO_L1");
    struct table *table;

    (void)state;
    bench->test.check = false;
    plant_edit(bench, "/void dst_emptied/,/^}/{/STALLWAIT/d}");
    assert_fails(kernel_bench_run(&table, bench), ERR_RUN,
                 "a race over Dst: Dst tile 7 is overwritten while the packer still reads it");
    assert_caught(unary, "wormhole", "L1_TO_L1",
                  "s/tensix_push(TENSIX_STALLWAIT(TENSIX_UNIT_MATH));/"
                  "tensix_push(TENSIX_SETCFG(TENSIX_CFG_SFPU_DST_TILE, tile)); "
                  "tensix_push(TENSIX_SFPLOAD(0, 31));/",
                  "is read before the last write to it has finished");
}

static void a_stage_that_does_not_wait_for_its_section_is_told_which_wait(void **state)
{
    (void)state;
    assert_caught(
        matmul, "wormhole", "L1_TO_L1",
        "s/dst_wait_free();//; s/^    pack_tiles/for (volatile int i = 0; i < 999; i++) {} &/",
        "a missing wait for a free section of Dst: the math core");
    assert_contains(test_error.hint, "dst_wait_free()");
    assert_caught(binary, "wormhole", "L1_TO_L1", "/^        dst_wait_filled/d",
                  "a missing wait for a filled section of Dst: the pack core");
    assert_contains(test_error.hint, "dst_wait_filled()");
    assert_caught(to_dest, "wormhole", "L1_TO_L1", "/SEMWAIT(semaphore/d",
                  "a missing wait on a semaphore");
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
        plant_edit(plant_bench(to_dest, "quasar", "MATH_ISOLATE,UNPACK_ISOLATE"), script));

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
        cmocka_unit_test(a_stage_that_does_not_wait_for_its_section_is_told_which_wait),
        cmocka_unit_test(unpack_to_dest_must_mock_no_dvalid),
        cmocka_unit_test(math_may_be_compiled_out_of_unpack_to_dest_alone),
        cmocka_unit_test(a_zone_that_closes_too_early_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
