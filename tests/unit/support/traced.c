#include "support/traced.h"

#include <stdlib.h>

#include "base/text.h"
#include "support/check.h"

static struct model_trace last_trace;

static void free_trace(void)
{
    model_trace_free(&last_trace);
}

struct kernel_bench *traced_bench(const char *unpack, const char *math, const char *pack)
{
    return kernel_bench_new(
        "run_types: [L1_TO_L1]",
        arena_printf(&test_arena,
                     "#include \"counters.h\"\n"
                     "#define NOPS(count) __asm__ volatile(\".rept \" #count \"\\nnop\\n.endr\");\n"
                     "#define REPEAT(count) for (unsigned i = 0; i < (count); i++)\n"
                     "#define PUSH(instruction) tensix_push(TENSIX_##instruction);\n"
                     "void unpack_main(void) { %s }\n"
                     "void math_main(void) { %s }\n"
                     "void pack_main(void) { %s }\n"
                     "void sfpu_main(void) { math_main(); }\n",
                     unpack, math, pack));
}

const struct program *traced_build(struct kernel_bench *bench, struct trace_options options)
{
    assert_ok(kernel_bench_plan(bench));
    model_trace_plan(&bench->job, &options);
    assert_ok(driver_model.build(&bench->job, &bench->side, &test_error));
    return model_program(bench->side.state, 0, 0);
}

int traced_try(const struct model_trace **out, struct kernel_bench *bench,
               struct trace_options options)
{
    if (!last_trace.test)
        atexit(free_trace);
    free_trace();
    traced_build(bench, options);

    const int rc = model_trace_run(&last_trace, &bench->job, &bench->side, &options, &test_error);
    driver_model.leave(&bench->side);
    *out = &last_trace;
    return rc;
}

const struct model_trace *traced_run(struct kernel_bench *bench, struct trace_options options)
{
    const struct model_trace *trace = NULL;

    assert_ok(traced_try(&trace, bench, options));
    return trace;
}

struct collected traced_record(const struct model_trace *trace, unsigned core, const char *name,
                               size_t index)
{
    for (size_t i = 0; i < trace->collection.count; i++) {
        const struct collected *record = &trace->collection.records[i];

        if (record->core == core && text_equal(record->name, name) && index-- == 0)
            return *record;
    }
    fail_msg("the %s core has too few records named '%s'", arch_core_name(core), name);
    return (struct collected){0};
}
