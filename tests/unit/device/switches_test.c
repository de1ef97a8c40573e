/* With a feature's switch off, a kernel that uses it compiles to the same bytes as one from whose
 * source it was cut. */
#include "base/text.h"
#include "support/check.h"
#include "support/traced.h"

enum {
    EVERYTHING = TRACE_ZONES | TRACE_SOFTWARE_COUNTERS | TRACE_DPRINT | TRACE_HARDWARE_COUNTERS
};

static const struct {
    enum trace_feature feature;
    const char *statements;
} uses[] = {
    {TRACE_ZONES, "ZONE_SCOPED(\"pass\");"},
    {TRACE_SOFTWARE_COUNTERS, "PERF_KERNEL_SCOPED(); PERF_INPUT_BEGIN(i, tensix_clock());"
                              "PERF_COUNTER_SCOPED(\"step\", tensix_clock());"
                              "PERF_WAIT_FOR_TILES((void)0); PERF_WAIT_FOR_FREE_TILES((void)0);"},
    {TRACE_DPRINT, "DPRINT(\"at\"); DPRINT(\"%u %u\", i, tensix_clock());"
                   "DPRINT_COUNTER(PERF_HW_FPU_COUNTER);"},
    {TRACE_HARDWARE_COUNTERS, "start_all_counters(); read_counter_value(PERF_HW_FPU_COUNTER);"},
};

/* Of every byte that is loaded. Leaves the bench. */
static struct digest image_digest(struct kernel_bench *bench)
{
    const struct model_programs *built = bench->side.state;
    struct digest digest = {0};

    for (size_t i = 0; i < built->program_count; i++)
        digest_add(&digest, built->programs[i]->image, built->programs[i]->image_size);
    driver_model.leave(&bench->side);
    return digest;
}

static struct digest compiled(unsigned cut, unsigned switched_off)
{
    struct buffer body = {0};

    buffer_puts(&body, "REPEAT(LOOP_FACTOR) {");
    for (size_t i = 0; i < COUNT_OF(uses); i++)
        buffer_printf(&body, "%s PUSH(NOP)", cut & uses[i].feature ? "" : uses[i].statements);
    buffer_putc(&body, '}');

    struct kernel_bench *bench = traced_bench("", buffer_finish(&body, &test_arena), "");
    traced_build(bench, (struct trace_options){.without = switched_off});
    return image_digest(bench);
}

static void each_switch_takes_away_all_of_its_feature_while_the_others_stay(void **state)
{
    const struct digest whole = compiled(0, 0);

    (void)state;
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        const struct digest off = compiled(0, uses[i].feature);

        assert_true(digest_equal(off, compiled(uses[i].feature, uses[i].feature)));
        assert_false(digest_equal(off, whole));
    }
    assert_true(digest_equal(compiled(0, EVERYTHING), compiled(EVERYTHING, EVERYTHING)));
}

static void the_collection_switches_add_nothing_without_the_software_counters(void **state)
{
    struct kernel_bench *bench = traced_bench("", uses[0].statements, "");
    const struct trace_options modes[] = {{.without = TRACE_SOFTWARE_COUNTERS | TRACE_DPRINT},
                                          {.every = 4, .inputs = INPUT_ALL},
                                          {.collector.summary = true}};

    (void)state;
    traced_build(bench, modes[0]);

    const struct digest plain = image_digest(bench);
    for (size_t i = 1; i < COUNT_OF(modes); i++) {
        traced_build(bench, modes[i]);
        assert_true(digest_equal(image_digest(bench), plain));
    }
}

static void a_measured_sweep_is_the_same_as_one_without_software_counters(void **state)
{
    (void)state;
    for (size_t i = 0; i < KERNEL_SWEEPS; i++) {
        struct kernel_bench *bench = kernel_bench_bundled(kernel_sweeps[i]);

        strlist_pushv(&bench->test.rule.run_types, &test_arena, "L1_TO_L1", "L1_CONGESTION", NULL);
        assert_ok(kernel_bench_build(bench));

        const struct digest marked = image_digest(bench);
        test_shell(bench->tree,
                   "files=$(grep -rlE 'PERF_(KERNEL|INPUT|WAIT)' sweeps/kernels sweeps/perf_*) && "
                   "sed -i -zE 's/PERF_(KERNEL_SCOPED|INPUT_BEGIN)[^;]*;//g; "
                   "s/PERF_WAIT_FOR_[A-Z_]+[(]([^;]*)[)];/\\1;/g' $files && "
                   "! grep -E 'PERF_(KERNEL|INPUT|WAIT)' $files");
        assert_ok(kernel_bench_build(bench));
        assert_true(digest_equal(image_digest(bench), marked));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_switch_takes_away_all_of_its_feature_while_the_others_stay),
        cmocka_unit_test(the_collection_switches_add_nothing_without_the_software_counters),
        cmocka_unit_test(a_measured_sweep_is_the_same_as_one_without_software_counters),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
