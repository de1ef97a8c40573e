/* The model cycles and the bytes that each of the firmware's instruments costs. */
#include <stdio.h>

#include "support/check.h"
#include "support/traced.h"

enum { USES = 64 };

static const char *const archs[] = {"wormhole", "blackhole"};

struct instrument {
    const char *name, *statements;
    struct trace_options options;
};

static const struct instrument instruments[] = {
    {"zone", .statements = "ZONE_SCOPED(\"z\");"},
    {"counter, every value", .statements = "PERF_COUNTER_SCOPED(\"c\", i);"},
    {"counter, every 8th", "PERF_COUNTER_SCOPED(\"c\", i);", {.every = 8}},
    {"counter, summary", "PERF_COUNTER_SCOPED(\"c\", i);", {.collector.summary = true}},
    {"kernel", .statements = "PERF_KERNEL_SCOPED();"},
    {"input, not followed", .statements = "PERF_INPUT_BEGIN(i, 1000);"},
    {"input, followed", "PERF_INPUT_BEGIN(i, 1000);", {.inputs = INPUT_ALL}},
    {"wait", .statements = "PERF_WAIT_FOR_TILES((void)0);"},
    {"DPRINT, no value", .statements = "DPRINT(\"p\");"},
    {"DPRINT, 4 values", .statements = "DPRINT(\"%u %u %u %u\", i, i, i, i);"},
    {"DPRINT_COUNTER", .statements = "DPRINT_COUNTER(PERF_HW_FPU_COUNTER);"},
};

/* On unpack, whose instruction cache holds the loop. The nops part one use from the next. */
static struct kernel_bench *loop_of(const char *first, const char *second, const char *arch)
{
    struct kernel_bench *bench = traced_bench(
        arena_printf(&test_arena, "ZONE_SCOPED(\"loop\"); REPEAT(%d) { { %s } NOPS(16) { %s } }",
                     USES, first, second),
        "", "");

    bench->test.arch = arch;
    return bench;
}

static double loop_cycles(const char *statements, struct trace_options options, const char *arch)
{
    return traced_record(traced_run(loop_of(statements, "", arch), options), CORE_UNPACK, "loop", 0)
        .duration;
}

/* Code and static variables. */
static long bytes_of(struct kernel_bench *bench, struct trace_options options)
{
    const struct program *program = traced_build(bench, options);
    const long bytes = program->image_size;

    driver_model.leave(&bench->side);
    return bytes;
}

static void print_instrument(const struct instrument *instrument)
{
    const char *use = instrument->statements;
    const struct trace_options options = instrument->options;
    const long none = bytes_of(loop_of("", "", archs[0]), options);
    const long one = bytes_of(loop_of(use, "", archs[0]), options);

    printf("%-22s", instrument->name);
    for (size_t i = 0; i < COUNT_OF(archs); i++)
        printf(" %9.0f",
               (loop_cycles(use, options, archs[i]) - loop_cycles("", options, archs[i])) / USES);
    printf(" %9ld %9ld\n", one - none, bytes_of(loop_of(use, use, archs[0]), options) - one);
}

static void print_sweep(const char *test)
{
    static const struct trace_options modes[] = {
        {.without = TRACE_SOFTWARE_COUNTERS}, {0}, {.inputs = INPUT_ALL}};
    struct kernel_bench *bench = kernel_bench_bundled(test);
    double cycles[COUNT_OF(modes)];

    for (size_t i = 0; i < COUNT_OF(modes); i++)
        cycles[i] = (double)traced_run(bench, modes[i])->cycles;
    printf("%-22s %9.0f %+8.1f%% %+8.1f%% %9ld\n", test, cycles[0],
           100 * (cycles[1] / cycles[0] - 1), 100 * (cycles[2] / cycles[0] - 1),
           bytes_of(bench, modes[1]) - bytes_of(bench, modes[0]));
}

int main(void)
{
    printf("%-22s %9s %9s %9s %9s\n", "cycles; bytes", archs[0], archs[1], "first use", "another");
    for (size_t i = 0; i < COUNT_OF(instruments); i++)
        print_instrument(&instruments[i]);
    printf("\n%-22s %9s %9s %9s %9s\n", "software counters", "off", "middle", "all", "bytes");
    for (size_t i = 0; i < KERNEL_SWEEPS; i++)
        print_sweep(kernel_sweeps[i]);
    return 0;
}
