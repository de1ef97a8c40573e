/* software_counters.h and dprint.h, as firmware on the model. A nop takes one cycle, which gives
 * each expected figure. */
#include "base/text.h"
#include "device/tracing/collector.h"
#include "support/check.h"
#include "support/traced.h"

static const struct trace_options usual = {0};

static cycle_t end_of(struct collected record)
{
    return record.start + record.duration;
}

/* The values of a counter's samples, or with a NULL name the printed lines, joined by commas. */
static const char *listing(const struct model_trace *trace, unsigned core, const char *name)
{
    struct strlist items = {0};

    for (size_t i = 0; i < trace->collection.count; i++) {
        const struct collected *record = &trace->collection.records[i];

        if (record->core == core && !name && record->kind == RECORD_PRINT)
            strlist_push(&items, &test_arena, record->name);
        else if (record->core == core && text_equal(record->name, name))
            strlist_pushf(&items, &test_arena, "%u", record->value);
    }
    return strlist_join(&items, &test_arena, ",");
}

static void the_template_gives_an_id_a_duration_and_a_value(void **state)
{
    const struct model_trace *trace =
        traced_run(traced_bench("",
                                "{ PERF_COUNTER_SCOPED(\"short\", 7); NOPS(20) }"
                                "{ PERF_COUNTER_SCOPED(\"long\", 0xFFFFFFFF); NOPS(120) }",
                                ""),
                   usual);
    const struct collected first = traced_record(trace, CORE_MATH, "short", 0);
    const struct collected second = traced_record(trace, CORE_MATH, "long", 0);

    (void)state;
    assert_in_range(first.duration, 21, 24);
    assert_in_range(second.duration, 121, 124);
    assert_int_equal(first.value, 7);
    assert_int_equal(second.value, UINT32_MAX);
    assert_string_equal(listing(trace, CORE_PACK, "short"), "");
}

static const struct model_trace *two_kernels(unsigned work, unsigned gap)
{
    static const char *const kernel = "{ PERF_KERNEL_SCOPED(); NOPS(%u) } NOPS(%u)"
                                      "{ PERF_KERNEL_SCOPED(); }";

    return traced_run(traced_bench(arena_printf(&test_arena, kernel, 10, 0),
                                   arena_printf(&test_arena, kernel, 20, 0),
                                   arena_printf(&test_arena, kernel, work, gap)),
                      usual);
}

static void run_time_and_the_gap_between_kernels_follow_the_work(void **state)
{
    const struct model_trace *trace = two_kernels(100, 0);
    const uint32_t run_time = traced_record(trace, CORE_PACK, "run_time", 0).duration;
    const uint32_t gap = traced_record(trace, CORE_PACK, "kernel_gap", 0).duration;

    (void)state;
    trace = two_kernels(132, 48);
    assert_int_equal(traced_record(trace, CORE_PACK, "run_time", 0).duration, run_time + 32);
    assert_int_equal(traced_record(trace, CORE_PACK, "kernel_gap", 0).duration, gap + 48);
    for (unsigned core = CORE_UNPACK; core <= CORE_PACK; core++) {
        const struct collected between = traced_record(trace, core, "kernel_gap", 0);

        assert_string_equal(listing(trace, core, "run_time"), "0,1");
        assert_string_equal(listing(trace, core, "kernel_gap"), "1");
        assert_int_equal(between.start, end_of(traced_record(trace, core, "run_time", 0)));
        assert_int_equal(end_of(between), traced_record(trace, core, "run_time", 1).start);
    }
    for (size_t kernel = 0; kernel < 2; kernel++) {
        const struct collected whole =
            traced_record(trace, CORE_PACK, "first_unpack_to_last_pack", kernel);

        assert_int_equal(whole.start, traced_record(trace, CORE_UNPACK, "run_time", kernel).start);
        assert_int_equal(end_of(whole),
                         end_of(traced_record(trace, CORE_PACK, "run_time", kernel)));
    }
}

static void run_time_includes_instructions_that_are_still_queued(void **state)
{
    const struct model_trace *trace =
        traced_run(traced_bench("",
                                "tensix_mop_program((struct tensix_mop){.outer = 10, .inner = 100,"
                                ".loop0 = TENSIX_NOP}); PERF_KERNEL_SCOPED(); PUSH(MOP)",
                                ""),
                   usual);

    (void)state;
    assert_in_range(traced_record(trace, CORE_MATH, "run_time", 0).duration, 1000, 1060);
}

static void the_middle_input_is_followed_unless_others_are_chosen(void **state)
{
    static const char stage[] =
        "PERF_KERNEL_SCOPED(); REPEAT(5) { PERF_INPUT_BEGIN(i, 5); NOPS(300) "
        "PERF_WAIT_FOR_TILES((void)0); }";
    static const struct {
        unsigned inputs;
        const char *followed;
    } cases[] = {{0, "2"},
                 {INPUT_FIRST, "0"},
                 {INPUT_FIRST | INPUT_MIDDLE | INPUT_LAST, "0,2,4"},
                 {INPUT_ALL, "0,1,2,3,4"}};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct model_trace *trace = traced_run(
            traced_bench(stage, stage, stage), (struct trace_options){.inputs = cases[i].inputs});
        const struct collected whole = traced_record(trace, CORE_PACK, "input_unpack_to_pack", 0);

        assert_string_equal(listing(trace, CORE_MATH, "input_time"), cases[i].followed);
        assert_string_equal(listing(trace, CORE_MATH, "wait_for_tiles"), cases[i].followed);
        assert_string_equal(listing(trace, CORE_PACK, "input_unpack_to_pack"), cases[i].followed);
        assert_in_range(traced_record(trace, CORE_MATH, "input_time", 0).duration, 300, 600);
        assert_int_equal(whole.start, traced_record(trace, CORE_UNPACK, "input_time", 0).start);
        assert_int_equal(end_of(whole), end_of(traced_record(trace, CORE_PACK, "input_time", 0)));
        assert_int_equal(trace->collection.unpaired, 0);
    }
}

static void an_input_whose_start_is_gone_is_counted_and_gets_no_time(void **state)
{
    static const char inputs[] = "PERF_KERNEL_SCOPED(); REPEAT(70) PERF_INPUT_BEGIN(i, 70);";
    const struct model_trace *trace = traced_run(
        traced_bench(inputs, "", arena_printf(&test_arena, "perf_barrier(); %s", inputs)),
        (struct trace_options){.inputs = INPUT_ALL});

    (void)state;
    assert_int_equal(trace->collection.unpaired, 70 - PERF_SPANS_AHEAD);
    assert_int_equal(traced_record(trace, CORE_PACK, "input_unpack_to_pack", 0).value, 6);
}

static void a_wait_lasts_until_the_other_core_lets_it_end(void **state)
{
    const struct model_trace *trace = traced_run(
        traced_bench("PUSH(SEMINIT(2, 0, 1)) PUSH(SEMINIT(3, 1, 1)) tensix_sync(); perf_barrier();"
                     "NOPS(500) PUSH(SEMPOST(2)) NOPS(300) PUSH(SEMGET(3))",
                     "perf_barrier();"
                     "PERF_WAIT_FOR_FREE_TILES(tensix_push(TENSIX_SEMWAIT(3, TENSIX_NOT_FULL)));"
                     "PUSH(SEMPOST(3))",
                     "perf_barrier();"
                     "PERF_WAIT_FOR_TILES(tensix_push(TENSIX_SEMWAIT(2, TENSIX_NOT_EMPTY)));"
                     "PUSH(SEMGET(2))"),
        usual);

    (void)state;
    assert_in_range(traced_record(trace, CORE_PACK, "wait_for_tiles", 0).duration, 475, 510);
    assert_in_range(traced_record(trace, CORE_MATH, "wait_for_free_tiles", 0).duration, 775, 810);
}

static void every_nth_and_a_summary_agree_with_every_value(void **state)
{
    static const char steps[] = "REPEAT(10) { PERF_COUNTER_SCOPED(\"step\", i); "
                                "if (i == 4) NOPS(200) }";
    const struct model_trace *trace = traced_run(traced_bench("", steps, ""), usual);
    const struct counter_total all = trace->collection.totals[0];

    (void)state;
    assert_string_equal(listing(trace, CORE_MATH, "step"), "0,1,2,3,4,5,6,7,8,9");
    assert_in_range(all.longest, 200, 230);
    assert_in_range(all.shortest, 1, 20);

    trace = traced_run(traced_bench("", steps, ""), (struct trace_options){.every = 3});
    assert_string_equal(listing(trace, CORE_MATH, "step"), "0,3,6,9");
    assert_int_equal(trace->collection.totals[0].seen, 10);
    assert_int_equal(trace->collection.totals[0].kept, 4);
    assert_in_range(trace->collection.totals[0].longest, 1, 20);

    trace =
        traced_run(traced_bench("", steps, ""), (struct trace_options){.collector.summary = true});
    const struct counter_total summary = trace->collection.totals[0];
    assert_string_equal(listing(trace, CORE_MATH, "step"), "");
    assert_int_equal(summary.kept, 10);
    assert_int_equal(summary.last_value, 9);
    assert_int_equal(summary.shortest, all.shortest);
    assert_int_equal(summary.longest, all.longest);
    assert_in_range(summary.cycles, all.cycles - 10, all.cycles + 10);
}

static void a_summary_has_the_last_value_of_all_marks_with_one_name(void **state)
{
    const struct model_trace *trace = traced_run(
        traced_bench(
            "",
            "REPEAT(2) { { PERF_COUNTER_SCOPED(\"s\", 1); }"
            "{ PERF_COUNTER_SCOPED(\"s\", 2); } if (!i) { PERF_COUNTER_SCOPED(\"s\", 3); } }",
            ""),
        (struct trace_options){.collector.summary = true});

    (void)state;
    assert_int_equal(trace->collection.totals[0].last_value, 2);
}

static void dprint_arrives_with_its_core_and_cycle_even_before_a_deadlock(void **state)
{
    const struct model_trace *trace = NULL;
    struct kernel_bench *bench = traced_bench(
        "DPRINT(\"bare\\n\");", "",
        "while (tensix_clock() < 5000); DPRINT(\"%d %#x %c\", -3, 255, 'k');"
        "DPRINT(\"%u%u%u%u%u%u%u%u\", 1, 2, 3, 4, 5, 6, 7, 8); PUSH(SEMWAIT(2, TENSIX_NOT_EMPTY))");

    (void)state;
    assert_fails(traced_try(&trace, bench, usual), ERR_RUN, "deadlock");
    assert_string_equal(listing(trace, CORE_UNPACK, NULL), "bare");
    assert_string_equal(listing(trace, CORE_PACK, NULL), "-3 0xff k,12345678");
    assert_in_range(traced_record(trace, CORE_PACK, "-3 0xff k", 0).start, 5000, 5060);
}

static void zones_that_a_trap_leaves_open_are_no_overflow(void **state)
{
    const struct model_trace *trace = NULL;
    struct kernel_bench *bench =
        traced_bench("", "ZONE_SCOPED(\"a\"); ZONE_SCOPED(\"b\"); __builtin_trap();", "");

    (void)state;
    assert_fails(traced_try(&trace, bench, usual), ERR_RUN, "trap");
    assert_int_equal(trace->collection.lost[CORE_MATH][PLACE_L1][RECORD_ZONE], 0);
}

static void dprint_shows_a_hardware_counter_or_that_it_is_empty(void **state)
{
    const struct model_trace *trace = traced_run(
        traced_bench("",
                     "init_counter(PERF_HW_SFPU_COUNTER, PERF_MODE_PERIOD, 200);"
                     "start_counter(PERF_HW_SFPU_COUNTER); REPEAT(12) PUSH(SFPIADD(0, 1, 2))"
                     "NOPS(300) DPRINT_COUNTER(PERF_HW_SFPU_COUNTER);"
                     "DPRINT_COUNTER(PERF_HW_AVAILABLE_MATH);",
                     ""),
        usual);

    (void)state;
    assert_string_equal(listing(trace, CORE_MATH, NULL),
                        "PERF_HW_SFPU_COUNTER = 12 in 200 cycles,PERF_HW_AVAILABLE_MATH is empty");
}

#define ASSERT_AS_PRINTF(format, value)                                             \
    assert_string_equal(dprint_format(&test_arena, format, (uint32_t[]){value}, 1), \
                        arena_printf(&test_arena, format, value))

static void a_line_is_formatted_as_by_printf_and_a_bad_format_hides_no_value(void **state)
{
    static const uint32_t values[] = {16, 2};

    (void)state;
    ASSERT_AS_PRINTF("%6d|", 0xFFFFFFF0U);
    ASSERT_AS_PRINTF("%06d", 0xFFFFFFF0U);
    ASSERT_AS_PRINTF("%i", 0x80000000U);
    ASSERT_AS_PRINTF("%+d", 5U);
    ASSERT_AS_PRINTF("%-5u|%%", 42U);
    ASSERT_AS_PRINTF("%#010X", 0xBEEFU);
    ASSERT_AS_PRINTF("%#x", 0U);
    ASSERT_AS_PRINTF("%#o", 8U);
    assert_string_equal(dprint_format(&test_arena, "%lu %zu %u %", values, 2), "16 2 %u %");
    assert_string_equal(dprint_format(&test_arena, "%s %u", values, 2), "%s[0x10] 2");
    assert_string_equal(dprint_format(&test_arena, "none", values, 2), "none [16] [2]");
}

static void a_zone_that_is_drained_costs_no_more_than_one_that_is_not(void **state)
{
    const struct model_trace *trace = traced_run(
        traced_bench(
            "", "{ ZONE_SCOPED(\"BARE\"); } { ZONE_SCOPED(\"OUTER\"); ZONE_SCOPED(\"IN\"); }", ""),
        usual);

    (void)state;
    assert_int_equal(traced_record(trace, CORE_MATH, "OUTER", 0).duration -
                         traced_record(trace, CORE_MATH, "BARE", 0).duration,
                     23);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_template_gives_an_id_a_duration_and_a_value),
        cmocka_unit_test(run_time_and_the_gap_between_kernels_follow_the_work),
        cmocka_unit_test(run_time_includes_instructions_that_are_still_queued),
        cmocka_unit_test(the_middle_input_is_followed_unless_others_are_chosen),
        cmocka_unit_test(an_input_whose_start_is_gone_is_counted_and_gets_no_time),
        cmocka_unit_test(a_wait_lasts_until_the_other_core_lets_it_end),
        cmocka_unit_test(every_nth_and_a_summary_agree_with_every_value),
        cmocka_unit_test(a_summary_has_the_last_value_of_all_marks_with_one_name),
        cmocka_unit_test(dprint_arrives_with_its_core_and_cycle_even_before_a_deadlock),
        cmocka_unit_test(zones_that_a_trap_leaves_open_are_no_overflow),
        cmocka_unit_test(dprint_shows_a_hardware_counter_or_that_it_is_empty),
        cmocka_unit_test(a_line_is_formatted_as_by_printf_and_a_bad_format_hides_no_value),
        cmocka_unit_test(a_zone_that_is_drained_costs_no_more_than_one_that_is_not),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
