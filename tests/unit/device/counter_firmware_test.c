/* counters.h and the banks behind it. The kernels check their own counts, and a failed check is a
 * trap, whose diagnosis has the line. */
#include <string.h>

#include "device/state.h"
#include "drivers/model/build.h"
#include "support/check.h"
#include "support/kernel.h"

static const char helpers[] =
    "#define PERF_COUNTERS_COMPILED\n"
    "#include \"counters.h\"\n"
    "#define CHECK(condition) if (!(condition)) __asm__ volatile(\"ebreak\");\n"
    "#define IS(name, count) CHECK(read_counter_value(PERF_HW_##name) == (count))\n"
    "#define LASTED(name) read_counter_cycles(PERF_HW_##name)\n"
    "#define NOPS(count) __asm__ volatile(\".rept \" #count \"\\nnop\\n.endr\");\n"
    "#define REPEAT(count) for (unsigned i = 0; i < (count); i++)\n"
    "#define PUSH(instruction) tensix_push(TENSIX_##instruction);\n"
    "#define VECTORS(count) { REPEAT(count) PUSH(SFPIADD(0, 1, 2)) tensix_sync(); }\n"
    "#define SET_UP(unit, format) PUSH(SETCFG(TENSIX_CFG_##unit##_FORMAT, TENSIX_##format)) "
    "PUSH(SETCFG(TENSIX_CFG_##unit##_ADDRESS, PERF_BUFFER_A / 16)) tensix_sync();\n"
    "#define ON_WORMHOLE (PERF_ARCH == PERF_WORMHOLE)\n";

static struct kernel_bench *bench_for(const char *arch, const char *source)
{
    struct kernel_bench *bench = kernel_bench_new("run_types: [L1_TO_L1]", source);

    bench->test.arch = arch;
    return bench;
}

/* Leaves the program for as long as the bench is not left. */
static const struct program *program_of(struct kernel_bench *bench)
{
    assert_ok(kernel_bench_build(bench));
    return model_program(bench->side.state, 0, 0);
}

static int run_on(const char *arch, const char *unpack, const char *math, const char *pack)
{
    struct kernel_bench *bench = bench_for(arch, kernel_source(helpers, unpack, math, pack));
    struct table *table;

    return kernel_bench_run(&table, bench);
}

static void run_on_both(const char *statements)
{
    assert_ok(run_on("wormhole", statements, "", ""));
    assert_ok(run_on("blackhole", statements, "", ""));
}

static void a_bank_counts_from_its_start_to_its_stop(void **state)
{
    (void)state;
    run_on_both("IS(SFPU_COUNTER, 0) CHECK(LASTED(SFPU_COUNTER) == 0) VECTORS(2)\n"
                "start_counter(PERF_HW_SFPU_COUNTER); VECTORS(7) IS(SFPU_COUNTER, 7) VECTORS(3)\n"
                "stop_counter(PERF_HW_SFPU_COUNTER); VECTORS(5)\n"
                "IS(SFPU_COUNTER, 10) IS(MATH_COUNTER, 10) IS(FPU_COUNTER, 0)\n"
                "CHECK(LASTED(THREAD_STALLS_0) == 0)\n"
                "start_counter(PERF_HW_SFPU_COUNTER); VECTORS(1) IS(SFPU_COUNTER, 1)\n"
                "start_counter(PERF_HW_SFPU_COUNTER); IS(SFPU_COUNTER, 0)\n"
                "start_counter(PERF_HW_FPU_COUNTER); NOPS(100) stop_counter(PERF_HW_FPU_COUNTER);\n"
                "CHECK(LASTED(FPU_COUNTER) - 102 < 2)\n");
}

static void reset_leaves_a_bank_stopped_at_zero_in_the_default_mode(void **state)
{
    (void)state;
    assert_ok(run_on("wormhole",
                     "init_counter(PERF_HW_SFPU_COUNTER, PERF_MODE_NO_CYCLES, 0);\n"
                     "start_counter(PERF_HW_SFPU_COUNTER); VECTORS(4)\n"
                     "IS(SFPU_COUNTER, 4) CHECK(LASTED(SFPU_COUNTER) == 0)\n"
                     "reset_counter(PERF_HW_SFPU_COUNTER); VECTORS(4)\n"
                     "IS(SFPU_COUNTER, 0) CHECK(LASTED(SFPU_COUNTER) == 0)\n"
                     "start_counter(PERF_HW_SFPU_COUNTER); NOPS(50)\n"
                     "CHECK(LASTED(SFPU_COUNTER) > 50)\n",
                     "", ""));
}

static void a_period_ends_on_its_cycle_even_while_the_coprocessor_only_waits(void **state)
{
    static const char *const archs[] = {"wormhole", "blackhole"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(archs); i++)
        assert_ok(run_on(archs[i],
                         "PUSH(SEMINIT(2, 0, 1)) NOPS(100)\n"
                         "init_counter(PERF_HW_THREAD_STALLS_2, PERF_MODE_PERIOD, 123);\n"
                         "start_counter(PERF_HW_THREAD_STALLS_2); NOPS(300)\n"
                         "IS(THREAD_STALLS_2, 123) IS(WAITING_FOR_NONZERO_SEM_2, 123)\n"
                         "IS(SYNC_INSTRN_AVAILABLE_2, 123) IS(WAITING_FOR_NONZERO_SEM_1, 0)\n"
                         "IS(WAITING_FOR_NONFULL_SEM_2, 0) IS(WAITING_FOR_SRCA_VALID, 123)\n"
                         "IS(WAITING_FOR_SRCB_VALID, 0) CHECK(LASTED(THREAD_STALLS_2) == 123)\n"
                         "PUSH(SEMPOST(2)) PUSH(UNPACR_ZERO(TENSIX_SRC_A))\n",
                         "PUSH(CLEARDVALID(TENSIX_SRC_A))",
                         "PUSH(SEMWAIT(2, TENSIX_NOT_EMPTY)) PUSH(SEMGET(2))"));
}

static void all_banks_start_and_stop_together(void **state)
{
    (void)state;
    run_on_both("REPEAT(2) { start_all_counters(); NOPS(200) stop_all_counters(); NOPS(50) }\n"
                "const uint32_t cycles = LASTED(FPU_COUNTER); CHECK(cycles - 208 < 4)\n"
                "CHECK(LASTED(THREAD_STALLS_0) == cycles) CHECK(LASTED(PACKER_BUSY) == cycles)\n"
                "CHECK(LASTED(L1_0_UNPACKER_0) == cycles)\n"
                "CHECK(LASTED(SRCA_WRITE_ACTUAL) == cycles)\n");
}

/* The offsets are written out here, apart from counter_map.h. */
static void the_registers_are_at_the_published_offsets_and_act_on_edges(void **state)
{
    (void)state;
    assert_ok(run_on(
        "blackhole",
        "\n#define AT(offset) TENSIX_REGISTER(0xFFB12000 + (offset))\n"
        "static const uint32_t control[] = {0x000, 0x018, 0x00C, 0x030, 0x0F0};\n"
        "static const uint32_t output[] = {0x100, 0x120, 0x108, 0x118, 0x110};\n"
        "AT(0x03C) = 1; NOPS(20) AT(0x03C) = 2; REPEAT(5) CHECK((AT(output[i]) > 0) == (i < 2))\n"
        "REPEAT(5) { AT(control[i]) = 10 + i; AT(control[i] + 4) = 1; AT(control[i] + 8) = 1; }\n"
        "NOPS(20) REPEAT(5) CHECK(AT(output[i]) == 10 + i)\n"
        "AT(0x01C) = 1 << 8; AT(0x020) = 1; VECTORS(3) CHECK(AT(0x124) == 0)\n"
        "AT(0x020) = 0; AT(0x020) = 1; VECTORS(3) AT(0x020) = 1; CHECK(AT(0x124) == 3)\n"
        "AT(0x020) = 3; VECTORS(3) CHECK(AT(0x124) == 3)\n"
        "AT(0x218) = 2 << 4; CHECK(AT(0x11C) == 0)\n"
        "AT(0x038) = 0; AT(0x038) = 1; CHECK(AT(0x11C) == PERF_HW_EMPTY)\n",
        "", ""));
}

/* A tile of 2048 bytes takes 32 accesses of 64 bytes, and one of 1088 takes 17. An unpacker has two
 * cycles of set-up and converts 32 datums a cycle; the packer has one. */
static void transfers_count_as_their_bytes_and_rates_say(void **state)
{
    (void)state;
    run_on_both(
        "SET_UP(UNPACK_A, FLOAT16) SET_UP(UNPACK_B, BFP8_B) SET_UP(PACK, FLOAT16)\n"
        "start_all_counters(); PUSH(UNPACR(TENSIX_SRC_A, 4, true)) tensix_sync();\n"
        "PUSH(UNPACR(TENSIX_SRC_B, 4, true)) tensix_sync();\n"
        "REPEAT(7) PUSH(ELWADD(0)) PUSH(ELWADD(TENSIX_SRC_A | TENSIX_SRC_B)) tensix_sync();\n"
        "PUSH(PACR(4)) tensix_sync(); PUSH(UNPACR_DST(1)) tensix_sync(); stop_all_counters();\n"
        "IS(UNPACK0_BUSY_THREAD0, 34 + 10) IS(UNPACK1_BUSY_THREAD0, 34) IS(UNPACK0_BUSY_THREAD1, "
        "0)\n"
        "IS(SRCA_WRITE_ACTUAL, 32) IS(SRCB_WRITE_ACTUAL, 17) IS(SRCB_WRITE_THREAD0, 17)\n"
        "IS(L1_0_UNPACKER_0, 32 + 8) IS(L1_0_UNPACKER_0_GRANT, 32 + 8)\n"
        "IS(FPU_COUNTER, 8) IS(MATH_INSTRN_STARTED, 8) IS(MATH_SRC_DATA_READY, 8)\n"
        "IS(PACKER_BUSY, ON_WORMHOLE ? 33 : 17) IS(DEST_READ_GRANTED_0, ON_WORMHOLE ? 32 : 16)\n"
        "IS(L1_0_PORT1_GRANT, ON_WORMHOLE ? 17 + 32 : 16)\n"
        "#if ON_WORMHOLE\n"
        "IS(UNPACK_INSTRN_ISSUED_0, 3) IS(FPU_INSTRN_ISSUED_0, 8) IS(PACK_INSTRN_ISSUED_0, 1)\n"
        "#else\n"
        "IS(THREAD_INSTRUCTIONS_0, 12) IS(THREAD_INSTRUCTIONS_1, 0)\n"
        "#endif\n");
}

/* Unpacker 0 has two cycles to itself, and then its other 120 words come two a cycle. */
static void two_unpackers_on_wormhole_ask_more_often_than_they_are_served(void **state)
{
    (void)state;
    assert_ok(run_on("wormhole",
                     "SET_UP(UNPACK_A, FLOAT16) SET_UP(UNPACK_B, FLOAT16) start_all_counters();\n"
                     "PUSH(SETCFG(TENSIX_CFG_DST_32BIT, 0)) PUSH(SETCFG(TENSIX_CFG_DST_32BIT, 0))\n"
                     "PUSH(UNPACR(TENSIX_SRC_A, 4, false)) PUSH(UNPACR(TENSIX_SRC_B, 4, false))\n"
                     "tensix_sync(); IS(L1_0_UNPACKER_0, 62) IS(L1_0_UNPACKER_0_GRANT, 32)\n",
                     "", ""));
}

static void the_l1_bank_counts_one_group_and_what_is_not_counted_is_empty(void **state)
{
    (void)state;
    assert_ok(run_on("wormhole",
                     "init_counter(PERF_HW_L1_1_TDMA_PACKER_2, PERF_MODE_CONTINUOUS, 0);\n"
                     "SET_UP(PACK, FLOAT16) start_all_counters(); PUSH(PACR(2)) tensix_sync();\n"
                     "IS(L1_1_TDMA_PACKER_2, 16) IS(L1_0_UNPACKER_0, PERF_HW_EMPTY)\n"
                     "IS(L1_1_NOC_RING1_INCOMING_0, PERF_HW_EMPTY)\n"
                     "IS(WAITING_FOR_THCON_IDLE_0, PERF_HW_EMPTY)\n"
                     "init_counter(PERF_HW_L1_0_UNPACKER_0, PERF_MODE_CONTINUOUS, 0);\n"
                     "IS(L1_0_UNPACKER_0, 0) IS(L1_1_TDMA_PACKER_2, PERF_HW_EMPTY)\n",
                     "", ""));
}

static void three_cores_that_read_one_bank_each_get_their_own_event(void **state)
{
    static const char *const archs[] = {"wormhole", "blackhole"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(archs); i++)
        assert_ok(run_on(archs[i],
                         "start_all_counters(); VECTORS(5) REPEAT(3) PUSH(ZEROACC(0, 1))\n"
                         "tensix_sync(); perf_barrier(); REPEAT(300) IS(FPU_COUNTER, 3)\n",
                         "perf_barrier(); REPEAT(300) { IS(SFPU_COUNTER, 5) NOPS(3) }\n",
                         "perf_barrier(); REPEAT(300) { IS(MATH_COUNTER, 8)\n"
                         "for (unsigned j = 0; j < i % 37; j++) NOPS(1) }\n"));
}

/* Stands for the four thousand million cycles that the kernel would otherwise have to spin. */
static int leap(void *context, struct error *err)
{
    struct machine *machine = context;

    (void)err;
    if (machine->now > 0 && machine->now < UINT32_MAX)
        machine->now += UINT32_MAX - 1000;
    return 0;
}

static void counts_wrap_at_32_bits_but_the_hosts_do_not(void **state)
{
    struct kernel_bench *bench = bench_for(
        "wormhole",
        kernel_source(helpers,
                      "PUSH(SEMINIT(2, 0, 1)) NOPS(100) start_all_counters();\n"
                      "const uint32_t first = tensix_clock();\n"
                      "while (tensix_clock() < 3000000) ; stop_all_counters();\n"
                      "CHECK(tensix_clock() - first - LASTED(THREAD_STALLS_2) + 20 < 40)\n"
                      "IS(THREAD_STALLS_2, LASTED(THREAD_STALLS_2)) PUSH(SEMPOST(2))\n",
                      "", "PUSH(SEMWAIT(2, TENSIX_NOT_EMPTY)) PUSH(SEMGET(2))"));
    const struct arch *arch = arch_find("wormhole");
    const struct counter_table *table = counter_table_of(arch);
    struct machine *machine = machine_new(arch, program_of(bench), NULL, 0);
    const struct machine_limits limits = {.cycles = 1ULL << 33, .poll = leap, .context = machine};
    uint64_t count = 0;

    (void)state;
    machine_count(machine);
    assert_ok(machine_run(machine, &limits, &test_error));
    assert_true(machine_read_counter(&count, machine, counter_find(table, "THREAD_STALLS_2")));
    assert_in_range(count - (1ULL << 32), 3000000, 3001000);
    assert_false(machine_read_counter(&count, machine, counter_find(table, "AVAILABLE_MATH")));
    machine_free(machine);
    driver_model.leave(&bench->side);
}

static void switched_off_the_calls_leave_the_program_byte_for_byte_the_same(void **state)
{
    static const char calls[] =
        "init_counter(PERF_HW_FPU_COUNTER, PERF_MODE_PERIOD, 9); start_all_counters();"
        "start_counter(PERF_HW_FPU_COUNTER); tensix_push(TENSIX_NOP); stop_all_counters();"
        "stop_counter(PERF_HW_FPU_COUNTER); reset_counter(PERF_HW_FPU_COUNTER);"
        "if ((read_counter_value(PERF_HW_FPU_COUNTER) & read_counter_cycles(PERF_HW_PACKER_BUSY))"
        " != PERF_HW_EMPTY) __builtin_trap();";

    (void)state;
    for (size_t i = 0; i < KERNEL_ARCHS; i++) {
        struct kernel_bench *with =
            bench_for(kernel_archs[i], kernel_source("#include \"counters.h\"", calls, "", ""));
        struct kernel_bench *without =
            bench_for(kernel_archs[i], kernel_source("", "tensix_push(TENSIX_NOP);", "", ""));
        const struct program *off = program_of(with);
        const struct program *plain = program_of(without);

        assert_int_equal(off->image_size, plain->image_size);
        assert_memory_equal(off->image, plain->image, plain->image_size);
        driver_model.leave(&with->side);
        driver_model.leave(&without->side);
    }
}

static void quasar_has_neither_the_functions_nor_the_registers(void **state)
{
    struct table *table;

    (void)state;
    assert_fails(run_on("quasar", "", "", ""), ERR_BUILD, "Quasar has no hardware counters");
    assert_fails(
        kernel_bench_run(
            &table,
            bench_for("quasar", kernel_source("", "TENSIX_REGISTER(0xFFB1203C) = 1;", "", ""))),
        ERR_RUN, "Quasar has no counters");
}

static void a_write_to_an_output_or_an_unknown_mode_is_diagnosed(void **state)
{
    (void)state;
    assert_fails(run_on("wormhole", "TENSIX_REGISTER(0xFFB12104) = 0;", "", ""), ERR_RUN,
                 "writes to a counter's output");
    assert_fails(run_on("wormhole", "init_counter(PERF_HW_FPU_COUNTER, 3, 0);", "", ""), ERR_RUN,
                 "mode above 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bank_counts_from_its_start_to_its_stop),
        cmocka_unit_test(reset_leaves_a_bank_stopped_at_zero_in_the_default_mode),
        cmocka_unit_test(a_period_ends_on_its_cycle_even_while_the_coprocessor_only_waits),
        cmocka_unit_test(all_banks_start_and_stop_together),
        cmocka_unit_test(the_registers_are_at_the_published_offsets_and_act_on_edges),
        cmocka_unit_test(transfers_count_as_their_bytes_and_rates_say),
        cmocka_unit_test(two_unpackers_on_wormhole_ask_more_often_than_they_are_served),
        cmocka_unit_test(the_l1_bank_counts_one_group_and_what_is_not_counted_is_empty),
        cmocka_unit_test(three_cores_that_read_one_bank_each_get_their_own_event),
        cmocka_unit_test(counts_wrap_at_32_bits_but_the_hosts_do_not),
        cmocka_unit_test(switched_off_the_calls_leave_the_program_byte_for_byte_the_same),
        cmocka_unit_test(quasar_has_neither_the_functions_nor_the_registers),
        cmocka_unit_test(a_write_to_an_output_or_an_unknown_mode_is_diagnosed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
