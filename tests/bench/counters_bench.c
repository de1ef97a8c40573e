/* What each function of counters.h costs a kernel, in model cycles and bytes of code. */
#include <stdio.h>

#include "support/check.h"
#include "support/kernel.h"

struct cost {
    double cycles, bytes;
};

/* The first call fills the instruction cache, and the second is timed. */
static struct cost cost_of(const char *arch, const char *statement)
{
    const char *globals =
        arena_printf(&test_arena,
                     "#include \"counters.h\"\n"
                     "#define COUNTER PERF_HW_FPU_COUNTER\n"
                     "#define USE(value) __asm__ volatile(\"\" : : \"r\"(value))\n"
                     "__attribute__((noipa)) static void call(void) { %s; }",
                     statement);
    struct kernel_bench *bench = kernel_bench_new(
        "run_types: [MATH_ISOLATE]",
        kernel_source(arena_printf(&test_arena, "#define PERF_COUNTERS_COMPILED\n%s", globals), "",
                      "call(); { ZONE_SCOPED(\"CALL\"); call(); }", ""));

    bench->test.arch = arch;

    const struct table *table = kernel_bench_table(bench);
    return (struct cost){kernel_value(table, "CALL", "MATH_ISOLATE", ""),
                         kernel_value(table, "CALL", "TEXT_SIZE(MATH_ISOLATE)", "")};
}

int main(void)
{
    static const char *const calls[] = {
        "init_counter(COUNTER, PERF_MODE_CONTINUOUS, 0)",
        "start_counter(COUNTER)",
        "stop_counter(COUNTER)",
        "reset_counter(COUNTER)",
        "USE(read_counter_value(COUNTER))",
        "USE(read_counter_cycles(COUNTER))",
        "start_all_counters()",
        "stop_all_counters()",
    };
    const struct cost bare[] = {cost_of("wormhole", ""), cost_of("blackhole", "")};

    printf("%-48s %8s %9s %6s\n", "", "wormhole", "blackhole", "bytes");
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        const struct cost wormhole = cost_of("wormhole", calls[i]);

        printf("%-48s %8g %9g %6g\n", calls[i], wormhole.cycles - bare[0].cycles,
               cost_of("blackhole", calls[i]).cycles - bare[1].cycles,
               wormhole.bytes - bare[0].bytes);
    }
    return 0;
}
