/* Zones, start-up and the run-time support that kernels rely on. */
#include "results/table.h"
#include "support/check.h"
#include "support/kernel.h"

static const char helpers[] = "#define NOPS(count) __asm__ volatile(\".rept \" #count "
                              "\"\\nnop\\n.endr\");\n"
                              "#define REPEAT(count) for (unsigned i = 0; i < (count); i++)\n";

static struct kernel_bench *bench_for(const char *run_types, const char *unpack, const char *math,
                                      const char *pack)
{
    return kernel_bench_new(arena_printf(&test_arena, "run_types: [%s]", run_types),
                            kernel_source(helpers, unpack, math, pack));
}

static const struct table *math_table(const char *statements)
{
    return kernel_bench_table(bench_for("MATH_ISOLATE", "", statements, ""));
}

static int math_time(const struct table *table, const char *marker)
{
    return (int)kernel_value(table, marker, "MATH_ISOLATE", "");
}

static int run(struct kernel_bench *bench)
{
    struct table *table;

    return kernel_bench_run(&table, bench);
}

static void a_zone_costs_23_of_the_30_cycles_allowed(void **state)
{
    static const char *const archs[] = {"wormhole", "blackhole"};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(archs); i++) {
        struct kernel_bench *bench = bench_for(
            "MATH_ISOLATE", "",
            "{ ZONE_SCOPED(\"BARE\"); } { ZONE_SCOPED(\"OUTER\"); ZONE_SCOPED(\"IN\"); }", "");

        bench->test.arch = archs[i];

        const struct table *table = kernel_bench_table(bench);
        assert_int_equal(math_time(table, "OUTER") - math_time(table, "BARE"), 23);
    }
}

static void zones_nest_inside_kernel_and_time_their_own_block(void **state)
{
    const struct table *table =
        math_table("{ ZONE_SCOPED(\"EMPTY\"); } { ZONE_SCOPED(\"WORK\"); NOPS(100) } NOPS(1000)");

    (void)state;
    assert_int_equal(math_time(table, "WORK") - math_time(table, "EMPTY"), 100);
    assert_in_range(math_time(table, "TILE_LOOP"), 1100, 1200);
    assert_in_range(math_time(table, "KERNEL") - math_time(table, "TILE_LOOP"), 1, 60);
}

static void zones_of_one_name_give_their_mean(void **state)
{
    const struct table *table =
        math_table("{ ZONE_SCOPED(\"EMPTY\"); } { ZONE_SCOPED(\"STEP\"); NOPS(10) }"
                   "{ ZONE_SCOPED(\"STEP\"); NOPS(30) }");

    (void)state;
    assert_int_equal(math_time(table, "STEP") - math_time(table, "EMPTY"), 20);
}

static void a_zone_closes_on_return(void **state)
{
    (void)state;
    assert_in_range(math_time(math_table("ZONE_SCOPED(\"EARLY\"); return; NOPS(500)"), "EARLY"), 1,
                    30);
}

static void zones_compile_without_optimisation(void **state)
{
    const char *source = kernel_source("#pragma GCC optimize(\"O0\")", "", "", "");

    (void)state;
    assert_ok(run(kernel_bench_new("run_types: L1_TO_L1", source)));
}

static void a_zone_of_one_core_is_timed_only_by_its_isolate(void **state)
{
    const struct table *table = kernel_bench_table(
        bench_for("L1_TO_L1, MATH_ISOLATE, PACK_ISOLATE", "", "", "ZONE_SCOPED(\"FLUSH\");"));

    (void)state;
    assert_true(kernel_value(table, "FLUSH", "PACK_ISOLATE", "") > 0);
    assert_true(kernel_value(table, "FLUSH", "MATH_ISOLATE", "") == -1);
    assert_true(kernel_value(table, "FLUSH", "L1_TO_L1", "") == -1);
}

static void l1_to_l1_runs_from_unpacks_start_to_packs_end(void **state)
{
    const struct table *table = kernel_bench_table(
        bench_for("L1_TO_L1, PACK_ISOLATE", "perf_barrier(); NOPS(100) { ZONE_SCOPED(\"X\"); }", "",
                  "perf_barrier(); NOPS(400) { ZONE_SCOPED(\"X\"); }"));

    (void)state;
    assert_int_equal(kernel_value(table, "X", "L1_TO_L1", "") -
                         kernel_value(table, "X", "PACK_ISOLATE", ""),
                     300);
}

static void zones_that_cannot_be_paired_are_diagnosed(void **state)
{
    (void)state;
    assert_fails(run(bench_for("L1_TO_L1", "REPEAT(3) { ZONE_SCOPED(\"X\"); }", "",
                               "REPEAT(2) { ZONE_SCOPED(\"X\"); }")),
                 ERR_RUN, "opens 3 times on unpack and 2 on pack");
    assert_fails(
        run(bench_for("L1_TO_L1", "NOPS(500) ZONE_SCOPED(\"X\");", "", "ZONE_SCOPED(\"X\");")),
        ERR_RUN, "pack closes it before unpack opens it");
}

static void the_profiler_buffer_holds_255_zones_and_reports_more(void **state)
{
    (void)state;
    math_table("REPEAT(253) { ZONE_SCOPED(\"STEP\"); }");
    assert_fails(run(bench_for("MATH_ISOLATE", "", "REPEAT(254) { ZONE_SCOPED(\"STEP\"); }", "")),
                 ERR_RUN, "profiler buffer overflow: the math core opens more than 255 zones");
    assert_fails(run(bench_for("MATH_ISOLATE", "", "", "REPEAT(9999) { ZONE_SCOPED(\"S\"); }")),
                 ERR_RUN, "profiler buffer overflow: the pack core");
}

static void a_zone_that_never_closes_is_diagnosed(void **state)
{
    (void)state;
    assert_fails(
        run(bench_for("MATH_ISOLATE", "", "ZONE_SCOPED(\"X\"); __asm__ volatile(\"ecall\");", "")),
        ERR_RUN, "the math core opens 'X' and never closes it");
}

static void an_overwritten_profiler_buffer_is_diagnosed(void **state)
{
    (void)state;
    assert_fails(
        run(bench_for("MATH_ISOLATE", "TENSIX_REGISTER(TENSIX_MAP_PROFILER) = ~0u;", "", "")),
        ERR_RUN, "damaged profiler buffer: entry 0 of the unpack core");
}

static void a_timed_core_without_its_zone_is_diagnosed(void **state)
{
    const char *no_zones = "void unpack_main(void) {} void math_main(void) {} "
                           "void pack_main(void) {}";
    const char *only_math = "void unpack_main(void) { ZONE_SCOPED(\"INIT\"); }"
                            "void math_main(void) { ZONE_SCOPED(\"TILE_LOOP\"); }"
                            "void pack_main(void) {}";

    (void)state;
    assert_fails(run(kernel_bench_new("run_types: MATH_ISOLATE", no_zones)), ERR_RUN,
                 "times the math core, which opens no zone");
    assert_ok(run(kernel_bench_new("run_types: MATH_ISOLATE", only_math)));
    assert_fails(run(kernel_bench_new("run_types: UNPACK_ISOLATE", only_math)), ERR_RUN,
                 "times the unpack core, which opens no TILE_LOOP");
}

static void statics_are_initialised_and_shared_between_cores(void **state)
{
    const char *source =
        kernel_source("static volatile unsigned flag, count = 300;",
                      "for (unsigned i = 0; i < count; i++) {} flag = 1;", "while (!flag) {}", "");
    const struct table *table =
        kernel_bench_table(kernel_bench_new("run_types: MATH_ISOLATE", source));

    (void)state;
    assert_in_range(math_time(table, "TILE_LOOP"), 300 * 8, 300 * 12);
}

static void the_library_functions_that_gcc_calls_are_there_and_right(void **state)
{
    (void)state;
    math_table("static char a[9] = \"abcdefgh\", b[9]; static volatile uint64_t big = 1ULL << 40;"
               "static volatile float half = 0.5f;"
               "memcpy(b, a, 9); memmove(b + 1, b, 3); memmove(b + 4, b + 5, 2);"
               "memset(b + 7, 'z', 1);"
               "if (memcmp(b, \"aabcfggz\", 9) || memcmp(a, b, 9) <= 0) __builtin_trap();"
               "if (big / (big >> 3) != 8 || half * 6 != 3) __builtin_trap();");
    assert_fails(run(bench_for("MATH_ISOLATE", "", "__builtin_trap();", "")), ERR_RUN,
                 "trap: the math core, in math_main");
}

static void a_stack_overflow_is_named(void **state)
{
    (void)state;
    assert_fails(run(bench_for("MATH_ISOLATE", "", "volatile char big[3000]; big[0] = 1;", "")),
                 ERR_RUN, "needs more than its 2048 bytes of stack");
}

static void text_size_counts_the_timed_cores_code(void **state)
{
    const char *types = "L1_TO_L1, MATH_ISOLATE, PACK_ISOLATE";
    const struct table *small = kernel_bench_table(bench_for(types, "", "", ""));
    const struct table *large = kernel_bench_table(bench_for(types, "", "NOPS(25)", ""));
    static const struct {
        const char *metric;
        int growth;
    } cases[] = {{"TEXT_SIZE(L1_TO_L1)", 100},
                 {"TEXT_SIZE(MATH_ISOLATE)", 100},
                 {"TEXT_SIZE(PACK_ISOLATE)", 0}};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(kernel_value(large, "KERNEL", cases[i].metric, "") -
                             kernel_value(small, "KERNEL", cases[i].metric, ""),
                         cases[i].growth);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_zone_costs_23_of_the_30_cycles_allowed),
        cmocka_unit_test(zones_nest_inside_kernel_and_time_their_own_block),
        cmocka_unit_test(zones_of_one_name_give_their_mean),
        cmocka_unit_test(a_zone_closes_on_return),
        cmocka_unit_test(zones_compile_without_optimisation),
        cmocka_unit_test(a_zone_of_one_core_is_timed_only_by_its_isolate),
        cmocka_unit_test(l1_to_l1_runs_from_unpacks_start_to_packs_end),
        cmocka_unit_test(zones_that_cannot_be_paired_are_diagnosed),
        cmocka_unit_test(the_profiler_buffer_holds_255_zones_and_reports_more),
        cmocka_unit_test(a_zone_that_never_closes_is_diagnosed),
        cmocka_unit_test(an_overwritten_profiler_buffer_is_diagnosed),
        cmocka_unit_test(a_timed_core_without_its_zone_is_diagnosed),
        cmocka_unit_test(statics_are_initialised_and_shared_between_cores),
        cmocka_unit_test(the_library_functions_that_gcc_calls_are_there_and_right),
        cmocka_unit_test(a_stack_overflow_is_named),
        cmocka_unit_test(text_size_counts_the_timed_cores_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
