/* Each harness's output, from the samples that also seed the fuzzer. */
#include "support/check.h"

#include "base/fs.h"
#include "support/results.h"

#define SAMPLES SOURCE_DIR "/tests/fuzz/seeds/harness"

static const char *const expected[][2] = {
    {"action_benchmark", "pack: time=2000000 ns\n"
                         "serve: rate=70 1/s up"},
    {"asv", "b.Codec.time_pack(1, x): time=1000 ns\n"
            "b.Codec.time_pack(2, x): time=failed\n"
            "b.Codec.time_pack(2, y): time=4000 ns\n"
            "b.peakmem_all: size=2048 B\n"
            "b.time_broken: time=failed"},
    {"asv_1", "b.time_pack: time=2000 ns\n"
              "b.time_sizes(1): time=1000000000 ns\n"
              "b.time_sizes(2): time=2000000000 ns\n"
              "b.time_broken: time=failed"},
    {"bencher", "pack: latency=12.5 ns, throughput=80 1/s up"},
    {"benchmark_dotnet",
     "App.Codec Pack N=8 job=Short(IterationCount=3): Mean=13 ns, Allocated=40 B\n"
     "App.Codec Pack N=8 job=Dry: Mean=900 ns, Allocated=0 B\n"
     "Codec Throws: Mean=failed"},
    {"benchmark_dotnet_csv", "Pack N=8: Mean=1250500 ns, Allocated=1536 B\n"
                             "Skip: Mean=3000 ns, Allocated=0 B\n"
                             "Throws N=8: Mean=failed"},
    {"benchmark_js", "pack x 2 rows: ops/sec=1250000 1/s up\n"
                     "unpack: ops/sec=12.5 1/s up"},
    {"catch2", "Codec packing/size 8: mean=1250 ns\n"
               "Codec packing/a name that goes on and on, over two lines: mean=120000000000 ns\n"
               "Codec unpacking/size 8: mean=40 ns\n"
               "Codec unpacking/throws: mean=failed"},
    {"catch2_xml", "Codec & more packing/size 8: mean=1250 ns\n"
                   "Codec & more throws: mean=failed"},
    {"criterion", "pack/8 executable=codec: time=1050 ns, throughput=2097152 B/s up\n"
                  "unpack/a name that is too long: time=3000000 ns, rate=1500000 1/s up\n"
                  "pack/8 executable=other: time=0.5 ns"},
    {"criterion_csv", "pack/fast/8: time=110 ns"},
    {"criterion_json", "pack/8: time=12.5 ns"},
    {"divan",
     "codec pack/8: time=20.5 ns, throughput=2000000000 B/s up\n"
     "codec pack/a b: time=2000 ns, rate=1000000 1/s up, alloc count=3 allocs, alloc size=1500 B\n"
     "codec talks: time=2000000 ns\n"
     "codec slow/all: time=90000000000 ns"},
    {"gbench", "BM_map<int, int>: real_time=12500 ns, cpu_time=12000 ns, bytes_per_second=2097152 "
               "B/s up, items_per_second=1500 1/s up\n"
               "BM_twice: real_time=10 ns, cpu_time=10 ns\n"
               "BM_twice place=2: real_time=500 ns, cpu_time=500 ns\n"
               "BM_again: real_time=2000000 ns, cpu_time=2000000 ns\n"
               "BM_open: real_time=failed, cpu_time=failed"},
    {"go_json", "p BenchmarkPack-2: ns/op=12.5 ns"},
    {"gungraun",
     "codec::packing::pack small: Instructions=1500 instructions, Estimated Cycles=2100 cycles\n"
     "codec::packing::unpack: Instructions=900 instructions, Total bytes=64 B"},
    {"gungraun_json", "codec::packing::pack small: Instructions=1500 instructions"},
    {"hyperfine_2", "./pack: median=250000000 ns\n"
                    "./broken: median=failed"},
    {"jmh", "Codec.pack mode=thrpt size=8: rate=2500 1/s up, gc.alloc.rate.norm=24 B\n"
            "Codec.pack mode=avgt: time=1250 ns"},
    {"jmh_csv", "org.Codec.pack mode=thrpt size=8: rate=2500 1/s up\n"
                "org.Codec.pack mode=avgt: time=1250 ns"},
    {"jmh_json", "org.Codec.pack mode=thrpt size=8: rate=2500 1/s up, gc.alloc.rate.norm=24 B\n"
                 "org.Codec.pack mode=avgt: time=1250 ns"},
    {"libtest", "codec::pack: ns/iter=1234.5 ns\n"
                "codec::talks: ns/iter=70 ns\n"
                "codec::broken: ns/iter=failed\n"
                "radio::send: MS/s=120 MS/s up\n"
                "codec::pack place=2: ns/iter=9 ns"},
    {"nanobench", "Codec pack: elapsed=1250 ns\n"
                  "Codec unpack: elapsed=2500 ns\n"
                  "Codec empty: elapsed=failed"},
    {"nanobench_bitcoin", "Pack: elapsed=25000 ns"},
    {"nanobench_csv", "pack: elapsed=2500 ns"},
    {"nanobench_json", "Codec pack: elapsed=1250 ns"},
    {"nvbench", "copy N=8 device=0: gpu_time=2000 ns, batch_gpu_time=1000 ns\n"
                "copy N=8 device=1: gpu_time=3000 ns, batch_gpu_time=2000 ns\n"
                "copy: gpu_time=failed"},
    {"perf_stat", "./pack 8: task-clock:u=1250500000 ns, cycles:u=2000000000 cycles, "
                  "instructions:u=3000 instructions, elapsed=1263000000 ns"},
    {"perf_stat_csv", "perf stat: task-clock=2500000 ns, instructions=7000 instructions"},
    {"perf_stat_json", "perf stat: task-clock=2500000 ns"},
    {"pyperf", "pack: time=1250 ns"},
    {"pyperf_json", "pack: time=2000000000 ns\n"
                    "heap: size=4096 B"},
    {"vitest", "codec.bench.js packing > size 8: mean=400 ns\n"
               "old.bench.ts sums > add: mean=2000000 ns\n"
               "codec.bench.js packing > throws: mean=failed"},
    {"vitest_json", "codec.bench.js packing > size 8: mean=400 ns\n"
                    "codec.bench.js packing > throws: mean=failed"},
};

static const char *sample(const char *name)
{
    struct buffer bytes = {0};
    assert_ok(fs_read(&bytes, fs_join(&test_arena, SAMPLES, name), &test_error));
    return buffer_finish(&bytes, &test_arena);
}

/* The sample up to the end of the first `mark`. */
static const char *sample_until(const char *name, const char *mark)
{
    const char *text = sample(name);
    assert_non_null(strstr(text, mark));
    return arena_strndup(&test_arena, text, (size_t)(strstr(text, mark) - text) + strlen(mark));
}

static void each_sample_gives_its_names_units_and_directions(void **state)
{
    (void)state;
    struct strlist names = {0};
    assert_ok(fs_list(&names, &test_arena, SAMPLES, &test_error));
    assert_int_equal(names.count, COUNT_OF(expected));
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        struct table *table = results_from(sample(expected[i][0]), NULL);
        assert_null(strstr(results_notes(table), "was not read"));
        assert_null(strstr(results_notes(table), "is taken to be better"));
        assert_string_equal(results_show(table), expected[i][1]);
    }
}

static void output_that_stops_inside_a_result_is_refused(void **state)
{
    (void)state;
    static const char *const cuts[][2] = {{"libtest", "829 MB/s\n"},
                                          {"divan", "hello\n"},
                                          {"catch2", "1.25 u"},
                                          {"catch2_xml", "</Section>"},
                                          {"perf_stat", "instructions:u\n"},
                                          {"go_json", "12.5"},
                                          {"jmh_json", "counts\"}}},"},
                                          {"action_benchmark", "1\"},"},
                                          {"bencher", "20},"}};
    for (size_t i = 0; i < COUNT_OF(cuts); i++)
        assert_refuses(sample_until(cuts[i][0], cuts[i][1]), NULL, "cut off");
    assert_refuses(arena_printf(&test_arena, "%serror: bench failed\n", sample("criterion")), NULL,
                   "the run failed");
}

static void a_line_that_looks_like_a_result_gets_a_note(void **state)
{
    (void)state;
    static const char *const lines[][2] = {{"criterion", "late  time:   [1.0 ns 2."},
                                           {"libtest", "test late ... bench: 1"},
                                           {"gbench", "BM_late 1.0 ns 2"},
                                           {"benchmark_js", "late x 5 ops/sec"},
                                           {"nanobench", "| 1.00 | 0.4% | 0."},
                                           {"vitest", "   · late 5.00 1.0000"},
                                           {"jmh", "Codec.late 8 avgt 5 ≈ 10⁻⁴ ms/op"},
                                           {"pyperf", "late: Mean +- std dev: 1"}};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        struct table *table = results_from(
            arena_printf(&test_arena, "%s%s\n", sample(lines[i][0]), lines[i][1]), NULL);
        assert_contains(results_notes(table), "looks like a result, but was not read");
        assert_contains(results_notes(table), lines[i][1]);
        table_free(table);
    }
}

static void a_console_copy_of_json_is_read_once(void **state)
{
    (void)state;
    assert_reads("Benchmark   Time   CPU   Iterations\na  10.0 ns  10.0 ns  5\nb  2 ns  2 ns  5\n"
                 "{\"context\": {}, \"benchmarks\": [{\"name\": \"a\", \"real_time\": 10.04}]}\n",
                 NULL, "a: real_time=10.04 ns\nb: real_time=2 ns, cpu_time=2 ns");
}

static void several_tools_in_one_text_are_all_read(void **state)
{
    (void)state;
    assert_reads(arena_printf(&test_arena, "%sBenchmarkA-2 1 NaN ns/op\nBenchmarkInf 1 5 ns/op\n%s",
                              sample("criterion_json"), sample("pyperf")),
                 NULL,
                 "pack/8: time=12.5 ns\nBenchmarkA-2: ns/op=invalid\nBenchmarkInf: ns/op=5 ns\n"
                 "pack: time=1250 ns");
    assert_reads("BenchmarkA 1 5 ns/op\nmarker,mean(X)\nM,7\n", NULL,
                 "M: X=7 cycles\nBenchmarkA: ns/op=5 ns");
    struct table *table = results_from(
        arena_printf(&test_arena, "%smarker,mean(X)\nM,7\n", sample("criterion_json")), NULL);
    assert_contains(results_notes(table), "the CSV from line 2 on is not read");
    table_free(table);
}

static int try_jq(struct table **out, const char *program, const char *text)
{
    return read_bytes(out, text, strlen(text), "in", &(struct read_options){.jq = program},
                      &test_error);
}

static const char *jq(const char *program, const char *text)
{
    struct table *table = NULL;
    assert_ok(try_jq(&table, program, text));
    return results_show(table);
}

static void a_jq_program_reads_any_json(void **state)
{
    (void)state;
    assert_string_equal(
        jq(".t[] | {name: .id, value: .v, unit: .u}",
           "[1/2] make {all}\n{\"t\": [{\"id\": \"a\", \"v\": 2, \"u\": \"ms\"},"
           "{\"id\": \"a\", \"v\": \"3 MB/s\"}, {\"id\": 7, \"v\": NaN, \"u\": \"s\"},"
           "{\"id\": \"a\", \"v\": [1, 9, 4], \"u\": \"ms\"}]}"),
        "a: time=2000000 ns, throughput=3000000 B/s up\n7: time=invalid\n"
        "a place=2: time=4000000 ns");
    assert_string_equal(jq(".[] | {module: \"m\", name: .[0], metric: \"hits\", value: .[1], "
                           "better: \"higher\", configuration: {n: 8}, failed: (.[1] == 0)}",
                           "[[\"a\", 5], [\"b\", 0]]"),
                        "m a n=8: hits=5 up\nm b n=8: hits=failed");
}

static void a_jq_program_that_does_not_fit_says_why(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {".[", "{}", "syntax error"},
        {"import \"x\" as x; .", "{}", "module not found"},
        {".t[]", "{}", "Cannot iterate over null"},
        {".t", "{\"t\": 5}", "the result 5 is not an object"},
        {"{value: 1}", "{}", "has no name"},
        {"{name: 1}", "{}", "has no value"},
        {"{name: 1, value: true}", "{}", "'true' in '1' is not a number"},
        {"{name: 1, value: 1, better: 1}", "{}", "neither"},
        {"empty", "{}", "finds no result"},
        {".", "{\"name\": \"a\", \"val", "cut off"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct table *table = NULL;
        assert_fails(try_jq(&table, cases[i][0], cases[i][1]), ERR_INPUT, cases[i][2]);
    }
    assert_fails(read_check_options(&(struct read_options){.jq = ".["}, &test_error), ERR_INPUT,
                 "cannot use the jq program");
    assert_fails(read_check_options(&(struct read_options){.jq = ".", .parse = "(.)"}, &test_error),
                 ERR_INPUT, "both");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_sample_gives_its_names_units_and_directions),
        cmocka_unit_test(output_that_stops_inside_a_result_is_refused),
        cmocka_unit_test(a_line_that_looks_like_a_result_gets_a_note),
        cmocka_unit_test(a_console_copy_of_json_is_read_once),
        cmocka_unit_test(several_tools_in_one_text_are_all_read),
        cmocka_unit_test(a_jq_program_reads_any_json),
        cmocka_unit_test(a_jq_program_that_does_not_fit_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
