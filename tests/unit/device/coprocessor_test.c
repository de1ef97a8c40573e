/* The coprocessor's timing and its diagnoses, on kernels built against the firmware. */
#include "device/coprocessor/frontend.h"
#include "support/check.h"
#include "support/kernel.h"
#include "sweeps/firmware/tensix_isa.h"

static const char helpers[] =
    "#define PUSH(instruction) tensix_push(TENSIX_##instruction);\n"
    "#define REPEAT(count) for (unsigned i = 0; i < (count); i++)\n"
    "#define SET_UP(unit, format) PUSH(SETCFG(TENSIX_CFG_##unit##_FORMAT, format))"
    " PUSH(SETCFG(TENSIX_CFG_##unit##_ADDRESS, PERF_BUFFER_BASE / 16))\n"
    "enum { A = TENSIX_SRC_A, B = TENSIX_SRC_B };\n";

/* The cycles that one more repeat adds, of statements that REPEAT(N). */
static double cycles_each(const char *arch, const char *run_type, const char *unpack,
                          const char *math, const char *pack)
{
    struct kernel_bench *bench =
        kernel_bench_new(arena_printf(&test_arena, "run_types: %.*s\naxes: {n: [50, 100]}",
                                      (int)strcspn(run_type, "["), run_type),
                         kernel_source(helpers, unpack, math, pack));

    bench->test.arch = arch;

    const struct table *table = kernel_bench_table(bench);
    return (kernel_value(table, "TILE_LOOP", run_type, "n=100") -
            kernel_value(table, "TILE_LOOP", run_type, "n=50")) /
           50;
}

#define assert_cycles(actual, expected) assert_float_equal(actual, expected, 0.01)

static double unpack_cycles(const char *arch, const char *statements)
{
    return cycles_each(arch, "UNPACK_ISOLATE", statements, "", "");
}

static double pack_cycles(const char *arch, const char *statements)
{
    return cycles_each(arch, "PACK_ISOLATE", "", "", statements);
}

static int run_as(const char *run_type, const char *unpack, const char *math, const char *pack)
{
    struct table *table;

    return kernel_bench_run(&table,
                            kernel_bench_new(arena_printf(&test_arena, "run_types: %s", run_type),
                                             kernel_source(helpers, unpack, math, pack)));
}

static int run(const char *unpack, const char *math, const char *pack)
{
    return run_as("MATH_ISOLATE", unpack, math, pack);
}

/* The words that come out of the expander, a cycle a character: letters, or '.' for none. */
static const char *expansion(struct frontend frontend, uint32_t follower)
{
    struct buffer text = {0};

    frontend.room = frontend.capacity = frontend.queue_capacity = 4;
    frontend_add(&frontend, (struct pushed){.word = TENSIX_MOP}, 0);
    frontend_add(&frontend, (struct pushed){.word = follower}, 0);
    while (frontend.early > 0)
        frontend_enter(&frontend, 0);
    while (frontend_can_step(&frontend)) {
        frontend_step(&frontend);
        buffer_printf(&text, "%c",
                      frontend_has_next(&frontend) ? (int)frontend_next(&frontend).word : '.');
        if (frontend_has_next(&frontend))
            frontend_pop(&frontend);
    }
    return buffer_finish(&text, &test_arena);
}

static void a_mop_expands_to_its_nested_loop(void **state)
{
    const struct frontend full = {.mop = {2, 2, 's', 'e', 'f', 'a', 'b', 'O', 'I'}};
    const struct frontend plain = {.mop = {2, 2, [MOP_LOOP0] = 'a'}};
    const struct frontend empty = {.mop = {0, 2, [MOP_LOOP0] = 'a'}};

    (void)state;
    assert_string_equal(expansion(full, 'x'), "sabaIefsabaOef.x");
    assert_string_equal(expansion(plain, TENSIX_MOP), "aaaaaaaa");
    assert_string_equal(expansion(empty, 'x'), "..x");
}

static void an_unpacker_is_bound_by_bytes_or_by_datums(void **state)
{
    (void)state;
    assert_cycles(unpack_cycles("wormhole", "SET_UP(UNPACK_A, TENSIX_FLOAT32)"
                                            "REPEAT(N) PUSH(UNPACR(A, 4, 0))"),
                  2 + 4096.0 / 64);
    assert_cycles(unpack_cycles("wormhole", "SET_UP(UNPACK_A, TENSIX_BFP4_B)"
                                            "REPEAT(N) PUSH(UNPACR(A, 4, 0))"),
                  2 + 1024.0 / 32);
}

static void two_unpackers_share_their_bandwidth_on_wormhole_only(void **state)
{
    const char *both = "SET_UP(UNPACK_A, TENSIX_FLOAT16) SET_UP(UNPACK_B, TENSIX_FLOAT16)"
                       "REPEAT(N) { PUSH(UNPACR(A, 4, 0)) PUSH(UNPACR(B, 4, 0)) }";

    (void)state;
    assert_cycles(unpack_cycles("wormhole", both), 2 * 2048.0 / 64);
    assert_cycles(unpack_cycles("blackhole", both), 2 + 2048.0 / 64);
}

static void the_packer_is_bound_by_bytes_or_by_reading_dst(void **state)
{
    const char *floats = "SET_UP(PACK, TENSIX_FLOAT32) REPEAT(N) PUSH(PACR(4))";

    (void)state;
    assert_cycles(pack_cycles("wormhole", floats), 1 + 4096.0 / 64);
    assert_cycles(pack_cycles("blackhole", floats), 1 + 4096.0 / 128);
    assert_cycles(pack_cycles("blackhole", "PUSH(SETCFG(TENSIX_CFG_DST_32BIT, 1))"
                                           "SET_UP(PACK, TENSIX_INT8) REPEAT(N) PUSH(PACR(4))"),
                  1 + 4096.0 / 128);
}

static void packing_and_unpacking_compete_for_l1(void **state)
{
    const double together =
        cycles_each("wormhole", "L1_CONGESTION[UNPACK]",
                    "SET_UP(UNPACK_A, TENSIX_FLOAT32) REPEAT(N) PUSH(UNPACR(A, 4, 0))", "",
                    "SET_UP(PACK, TENSIX_FLOAT32) REPEAT(2 * N) PUSH(PACR(4))");

    (void)state;
    assert_float_equal(together, 2 + 4096.0 / 56, 1);
}

static void the_fpu_issues_one_a_cycle_and_finishes_in_five(void **state)
{
    (void)state;
    assert_cycles(cycles_each("wormhole", "MATH_ISOLATE", "PUSH(SETDVALID(A | B))",
                              "tensix_mop_program((struct tensix_mop){1, 16, .loop0 = "
                              "TENSIX_MVMUL(0)}); REPEAT(N) PUSH(MOP) PUSH(CLEARDVALID(A | B))",
                              ""),
                  16);
    assert_cycles(cycles_each("wormhole", "MATH_ISOLATE", "PUSH(SETDVALID(A))",
                              "REPEAT(N) { PUSH(MOVA2D(0)) PUSH(STALLWAIT(TENSIX_UNIT_MATH)) }"
                              "PUSH(CLEARDVALID(A))",
                              ""),
                  5 + 1);
}

static void the_sfpu_waits_for_a_multiply_add_only_if_it_needs_the_result(void **state)
{
    const char *loop = "REPEAT(N / 10) { _Pragma(\"GCC unroll 10\") REPEAT(10) {"
                       "PUSH(SFPMAD(0, 0, 0)) PUSH(SFPMAD(%d, %d, 2)) } }";

    (void)state;
    assert_in_range(
        cycles_each("wormhole", "MATH_ISOLATE", "", arena_printf(&test_arena, loop, 0, 0), ""), 4,
        4);
    assert_in_range(
        cycles_each("wormhole", "MATH_ISOLATE", "", arena_printf(&test_arena, loop, 1, 1), ""), 2,
        2);
}

static void the_fifo_hides_a_cores_work_until_it_exceeds_the_units(void **state)
{
    const char *with_nops = "SET_UP(PACK, TENSIX_FLOAT16) REPEAT(N) { PUSH(PACR(4))"
                            "__asm__ volatile(\".rept %d\\nnop\\n.endr\"); }";

    (void)state;
    assert_cycles(pack_cycles("wormhole", arena_printf(&test_arena, with_nops, 24)), 33);
    assert_cycles(pack_cycles("wormhole", arena_printf(&test_arena, with_nops, 40)), 40 + 3);
}

static void a_source_has_exactly_two_banks(void **state)
{
    (void)state;
    assert_fails(run("REPEAT(2) PUSH(SETDVALID(B))", "", ""), ERR_RUN,
                 "handshakes are left over at the end: SrcB dvalids: 2 set, 0 cleared");
    assert_fails(run("REPEAT(3) PUSH(SETDVALID(B))", "", ""), ERR_RUN,
                 "waits for a free SrcB bank; math has finished; pack has finished");
}

static void a_deadlock_says_which_core_waits_for_what(void **state)
{
    (void)state;
    assert_fails(run("REPEAT(3) PUSH(SETDVALID(A | B)) perf_barrier();",
                     "PUSH(SEMINIT(1, 0, 2)) REPEAT(100) PUSH(ELWADD(A | B)) PUSH(SEMPOST(1))",
                     "PUSH(SEMWAIT(1, TENSIX_NOT_EMPTY))"),
                 ERR_RUN, "deadlock: the unpack core, in unpack_main at sweeps/perf_x/kernel.c:");
    assert_contains(test_error.what, "perf_x (MATH_ISOLATE)");
    assert_contains(test_error.cause,
                    "waits at a barrier; the math core, in math_main at sweeps/perf_x/kernel.c:8,");
    assert_contains(
        test_error.cause,
        "waits for SrcA dvalid; the pack core, in pack_main at sweeps/perf_x/kernel.c:");
    assert_contains(test_error.cause, "waits for a post to semaphore 1 (value 0, maximum 2)");
    assert_contains(test_error.cause, "SrcA dvalids: 3 set, 3 cleared");
}

static void a_semaphore_must_balance(void **state)
{
    (void)state;
    assert_ok(run("", "PUSH(SEMINIT(2, 0, 1)) PUSH(SEMPOST(2))",
                  "while (!tensix_semaphore_value(2)) {} PUSH(SEMGET(2))"));
    assert_fails(run("", "PUSH(SEMINIT(2, 0, 1)) PUSH(SEMPOST(2))", ""), ERR_RUN,
                 "semaphore 2 started at 0 and ends at 1");
    assert_fails(run("", "PUSH(SEMINIT(2, 1, 1)) PUSH(SEMWAIT(2, TENSIX_NOT_FULL))", ""), ERR_RUN,
                 "waits for room in semaphore 2");
}

static void an_instruction_that_cannot_be_carried_out_is_diagnosed(void **state)
{
    static const char *const cases[][2] = {
        {"tensix_push(0x77000000);", "pushed 0x77000000, which has no known opcode"},
        {"PUSH(PACR(1))", "before its unit has a valid format"},
        {"SET_UP(PACK, TENSIX_INT8) PUSH(PACR(5))", "must move 1 to 4 faces"},
        {"SET_UP(PACK, TENSIX_FLOAT32) REPEAT(225) PUSH(PACR(4))", "outside the tile buffers"},
        {"SET_UP(PACK, TENSIX_MXFP8R) PUSH(PACR(4))", "only Quasar has"},
        {"PUSH(SECTION_DONE(3))", "must name one unit"},
        {"PUSH(SETCFG(TENSIX_CFG_SFPU_DST_TILE, 15)) PUSH(SFPLOAD(0, 32))",
         "beyond the end of Dst"},
        {"PUSH(UNPACR(A | B, 1, 0))", "must name one source"},
        {"PUSH(ZEROACC(9, 8))", "beyond the end of Dst"},
        {"PUSH(SETCFG(40, 0))", "names no configuration register"},
        {"PUSH(SEMGET(0))", "that is at zero"},
        {"PUSH(SEMPOST(0))", "that is at its maximum"},
        {"PUSH(SEMPOST(8))", "above 7"},
        {"PUSH(MOP)", "before it has set a loop"},
        {"tensix_mop_program((struct tensix_mop){128, 1});", "count above 127"},
        {"tensix_mop_program((struct tensix_mop){1, 1, TENSIX_MOP}); PUSH(MOP)", "inside a MOP"},
        {"tensix_mop_program((struct tensix_mop){99, 1, TENSIX_NOP}); PUSH(MOP)"
         "TENSIX_REGISTER(TENSIX_MAP_MOP_CONFIG) = 1;",
         "still to be expanded"},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_fails(run_as("L1_TO_L1", "", "", cases[i][0]), ERR_RUN, cases[i][1]);
        assert_contains(test_error.cause, "the pack core, in pack_main at sweeps/perf_x/kernel.c:");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mop_expands_to_its_nested_loop),
        cmocka_unit_test(an_unpacker_is_bound_by_bytes_or_by_datums),
        cmocka_unit_test(two_unpackers_share_their_bandwidth_on_wormhole_only),
        cmocka_unit_test(the_packer_is_bound_by_bytes_or_by_reading_dst),
        cmocka_unit_test(packing_and_unpacking_compete_for_l1),
        cmocka_unit_test(the_fpu_issues_one_a_cycle_and_finishes_in_five),
        cmocka_unit_test(the_sfpu_waits_for_a_multiply_add_only_if_it_needs_the_result),
        cmocka_unit_test(the_fifo_hides_a_cores_work_until_it_exceeds_the_units),
        cmocka_unit_test(a_source_has_exactly_two_banks),
        cmocka_unit_test(a_deadlock_says_which_core_waits_for_what),
        cmocka_unit_test(a_semaphore_must_balance),
        cmocka_unit_test(an_instruction_that_cannot_be_carried_out_is_diagnosed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
