/* The way from L1 through DRAM to the host, and what is lost on it. */
#include "base/text.h"
#include "device/state.h"
#include "device/tracing/profile.h"
#include "drivers/model/watch.h"
#include "support/check.h"
#include "support/traced.h"

/* A zone, a counter value and a line on each pass. */
static const char *flood(unsigned passes)
{
    return arena_printf(&test_arena,
                        "REPEAT(%u) { ZONE_SCOPED(\"pass\"); PERF_COUNTER_SCOPED(\"step\", i);"
                        "DPRINT(\"%%u\", i); }",
                        passes);
}

/* The records of `flood` that arrived, which must be whole and in order, and those counted lost. */
static void assert_all_accounted_for(const struct collection *collection, unsigned core,
                                     uint64_t passes)
{
    uint64_t counts[RECORD_KINDS] = {0};
    uint64_t next[RECORD_KINDS] = {0};

    for (size_t i = 0; i < collection->count; i++) {
        const struct collected *record = &collection->records[i];
        uint64_t number = record->value;

        if (record->core != core ||
            (record->kind == RECORD_PRINT && !text_to_unsigned(&number, record->name)))
            continue;
        counts[record->kind]++;
        if (record->kind == RECORD_ZONE)
            continue;
        assert_in_range(number, next[record->kind], passes - 1);
        next[record->kind] = number + 1;
    }
    for (size_t place = 0; place < PLACES; place++)
        for (size_t kind = 0; kind < RECORD_KINDS; kind++)
            counts[kind] += collection->lost[core][place][kind];
    assert_int_equal(counts[RECORD_ZONE], passes + 1); /* and KERNEL */
    assert_int_equal(counts[RECORD_SAMPLE], passes);
    assert_int_equal(counts[RECORD_PRINT], passes);
}

static uint64_t lost_at(const struct collection *collection, unsigned core, enum place place)
{
    const uint64_t *lost = collection->lost[core][place];

    return lost[RECORD_ZONE] + lost[RECORD_SAMPLE] + lost[RECORD_PRINT];
}

static void four_cores_at_full_rate_lose_only_what_each_drain_has_no_room_for(void **state)
{
    enum { PASSES = 6000, RECORDS = 3 * PASSES + 1 };
    /* A pass takes 7 of the ring's 2048 words, and the last 4 hold one more line. */
    enum { IN_L1 = 2 * (PERF_RING_WORDS / 7) + 1 + PROFILE_ZONES };
    struct kernel_bench *bench = traced_bench(flood(PASSES), flood(PASSES), flood(PASSES));

    (void)state;
    bench->test.arch = "quasar";
    for (enum drain drain = DRAIN_DURING; drain <= DRAIN_AFTER; drain++) {
        const struct collection *collection =
            &traced_run(bench, (struct trace_options){.collector.drain = drain})->collection;

        for (unsigned core = 0; core < MAX_CORES; core++) {
            assert_all_accounted_for(collection, core, PASSES);
            assert_int_equal(lost_at(collection, core, PLACE_L1),
                             drain == DRAIN_AFTER ? RECORDS - IN_L1 : 0);
            assert_int_equal(lost_at(collection, core, PLACE_DRAM),
                             drain == DRAIN_DRAM ? RECORDS - COLLECTOR_DRAM_RECORDS : 0);
            assert_int_equal(collection->totals[core].seen, PASSES);
        }
    }
}

static void the_host_counts_what_it_has_no_room_for(void **state)
{
    const struct collection *collection =
        &traced_run(traced_bench("", "REPEAT(262200) { ZONE_SCOPED(\"pass\"); }", ""),
                    (struct trace_options){.without = TRACE_HARDWARE_COUNTERS})
             ->collection;

    (void)state;
    assert_int_equal(lost_at(collection, CORE_MATH, PLACE_L1), 0);
    assert_int_equal(lost_at(collection, CORE_MATH, PLACE_HOST), 262201 - COLLECTOR_HOST_RECORDS);
}

struct storm {
    struct machine *machine;
    struct collector *collector;
    const struct counter *counter;
    unsigned polls;
};

/* A drain that comes too seldom, and a count that leaps to just below its wrap. */
static int poll_storm(void *context, struct error *err)
{
    struct storm *storm = context;

    (void)err;
    if (++storm->polls == 10)
        storm->machine->counters.sampler.totals.counts[storm->counter->signal] += UINT32_MAX - 999;
    if (storm->polls % 400 == 0)
        collector_poll(storm->collector);
    return 0;
}

/* Puts the clock and the rings' indices just below 2^32. */
static void start_late(struct machine *machine)
{
    machine->now = UINT32_MAX - 150000;
    for (unsigned core = 0; core < machine->arch->cores; core++) {
        uint8_t *stream = machine->l1 + TENSIX_MAP_COLLECTION + core * sizeof(struct perf_stream);

        machine->cores[core].time = machine->now;
        bytes_put(stream + offsetof(struct perf_stream, head), 4, UINT32_MAX - 3000);
        bytes_put(stream + offsetof(struct perf_stream, tail), 4, UINT32_MAX - 3000);
    }
}

static void full_buffers_and_wrapping_counters_lose_nothing_unreported(void **state)
{
    enum { PASSES = 1500 };
    const char *stage = arena_printf(
        &test_arena,
        "start_all_counters(); perf_barrier();"
        "REPEAT(%u) { ZONE_SCOPED(\"pass\"); PERF_COUNTER_SCOPED(\"step\", i); DPRINT(\"%%u\", i);"
        "PUSH(SFPIADD(0, 1, 2)) if (i %% 50 == 0) read_counter_value(PERF_HW_FPU_COUNTER); }"
        "tensix_sync(); perf_barrier(); NOPS(600)"
        "if (read_counter_value(PERF_HW_SFPU_COUNTER) != 3 * %u - 1000) __builtin_trap();",
        PASSES, PASSES);
    struct kernel_bench *bench = traced_bench(stage, stage, stage);
    const struct arch *arch = arch_find("wormhole");
    struct collection collection = {0};
    struct storm storm = {
        machine_new(arch, traced_build(bench, (struct trace_options){0}), NULL, 0),
        .counter = counter_find(counter_table_of(arch), "SFPU_COUNTER")};
    const struct machine_limits limits = {1ULL << 33, poll_storm, &storm, 0, COLLECTOR_PERIOD};
    uint64_t events = 0;

    (void)state;
    start_late(storm.machine);
    storm.collector = collector_new(&collection, storm.machine, &(struct collector_options){0});
    assert_ok(machine_run(storm.machine, &limits, &test_error));
    assert_ok(collector_finish(storm.collector, &test_error));
    assert_true(machine_read_counter(&events, storm.machine, storm.counter));
    assert_int_equal(events, (1ULL << 32) + 3ULL * PASSES - 1000);
    for (unsigned core = 0; core < arch->cores; core++) {
        assert_all_accounted_for(&collection, core, PASSES);
        for (size_t kind = 0; kind < RECORD_KINDS; kind++)
            assert_in_range(collection.lost[core][PLACE_L1][kind], 1, PASSES - 1);
        assert_in_range(collection.totals[core].longest, 1, 2000);
    }
    assert_true(collection.records[0].start < UINT32_MAX);
    assert_true(collection.records[collection.count - 1].start > UINT32_MAX);
    collection_free(&collection);
    machine_free(storm.machine);
    driver_model.leave(&bench->side);
}

static void a_summary_adds_up_beyond_32_bits(void **state)
{
    const struct counter_total *total =
        traced_run(traced_bench("", "REPEAT(5) PERF_RECORD(\"long\", 7, 7 + 0xC0000000, i);", ""),
                   (struct trace_options){.collector.summary = true})
            ->collection.totals;

    (void)state;
    assert_int_equal(total->cycles, 5 * 0xC0000000ULL);
}

static void a_buffer_that_the_kernel_overwrote_is_an_error(void **state)
{
    static const char *const strays[] = {
        "perf_stream()->head = 5000;",
        "DPRINT(\"x\"); TENSIX_REGISTER(TENSIX_MAP_RINGS) = 0x2000FFFF;",
        "perf_stream()->counters = 0x7FFFFFF0;",
        "{ ZONE_SCOPED(\"z\"); TENSIX_REGISTER(TENSIX_MAP_PROFILER + 8) = 0; }",
    };
    const struct trace_options options = {.collector.drain = DRAIN_AFTER};
    const struct model_trace *trace = NULL;

    (void)state;
    for (size_t i = 0; i < COUNT_OF(strays); i++)
        assert_fails(traced_try(&trace, traced_bench(strays[i], "", ""), options), ERR_RUN,
                     "what the unpack core recorded was overwritten");
}

static void a_long_run_has_fewer_samples_of_a_track_but_every_event(void **state)
{
    const struct tracks *tracks =
        &traced_run(traced_bench("", "REPEAT(20000) { PUSH(SFPIADD(0, 1, 2)) NOPS(30) }", ""),
                    (struct trace_options){0})
             ->hardware;
    size_t counter = 0;

    (void)state;
    while (!text_equal(tracks->counters[counter].name, "SFPU_COUNTER"))
        counter++;
    assert_in_range(tracks->sample_count, TRACKS_MOST_SAMPLES / 2, TRACKS_MOST_SAMPLES);
    assert_int_equal(tracks_events(tracks, tracks->sample_count - 1, counter), 20000);
    for (size_t i = 1; i + 1 < tracks->sample_count; i++)
        assert_in_range(tracks->cycles[i] - tracks->cycles[i - 1], 1000, 5000);
}

static void count_look(void *looks, const struct model_view *view)
{
    *(size_t *)looks += text_equal(view->cores[CORE_MATH].zone, "TILE_LOOP");
}

static void watching_changes_no_number(void **state)
{
    struct kernel_bench *bench = kernel_bench_bundled("perf_datacopy");
    size_t looks = 0;
    struct model_watcher watcher = {97, count_look, .context = &looks};
    struct table *watched = NULL;

    (void)state;
    bench->test.filter = "formats.input_A=Float32,formats.output=Float32";

    const char *plain = kernel_table_text(kernel_bench_table(bench));
    assert_ok(kernel_bench_build(bench));
    model_watch_plan(&bench->job, &watcher);
    assert_ok(driver_model.run(&watched, &bench->job, &bench->side, NULL, &test_error));
    assert_string_equal(kernel_table_text(watched), plain);
    assert_true(looks > 100);
    table_free(watched);
    driver_model.leave(&bench->side);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(four_cores_at_full_rate_lose_only_what_each_drain_has_no_room_for),
        cmocka_unit_test(the_host_counts_what_it_has_no_room_for),
        cmocka_unit_test(full_buffers_and_wrapping_counters_lose_nothing_unreported),
        cmocka_unit_test(a_summary_adds_up_beyond_32_bits),
        cmocka_unit_test(a_buffer_that_the_kernel_overwrote_is_an_error),
        cmocka_unit_test(a_long_run_has_fewer_samples_of_a_track_but_every_event),
        cmocka_unit_test(watching_changes_no_number),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
