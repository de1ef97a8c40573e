#include "support/check.h"

#include "support/results.h"

/* JSON is written here with single quotes, to stay readable. */
static const char *json(const char *text)
{
    char *copy = arena_strdup(&test_arena, text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return copy;
}

static const char *gbench(const char *runs)
{
    return json(arena_printf(&test_arena, "{\n'context': {},\n'benchmarks': [\n%s\n]\n}\n", runs));
}

#define AGGREGATE(name, time) \
    "{'name':'a_" name "','run_type':'aggregate','aggregate_name':'" name "','real_time':" time "}"

static void repetitions_and_aggregates_are_one_point(void **state)
{
    (void)state;
    assert_reads(gbench("{'name':'a','real_time':1,'time_unit':'us'}, {'name':'a','real_time':9,"
                        "'time_unit':'us'}, {'name':'a','real_time':2,'time_unit':'us'}," AGGREGATE(
                            "median", "7") "," AGGREGATE("cv", "NaN") ",{'name':'a_RMS','rms':1}"),
                 NULL, "a: real_time=2000 ns");
    assert_reads(
        gbench(AGGREGATE("mean", "4") "," AGGREGATE("median", "2") "," AGGREGATE("stddev", "1")),
        NULL, "a: real_time=2 ns");
}

#define GBENCH_HEADER \
    "name,iterations,real_time,cpu_time,time_unit,error_occurred,error_message,\"hits\"\n"

static void csv_aggregates_are_told_from_benchmarks_with_such_names(void **state)
{
    (void)state;
    assert_reads("Running ./b\n" GBENCH_HEADER "a_mean,3,4,4,ns,,,1\na_median,3,2,3,ns,,,1\n"
                 "a_stddev,3,1,1,ns,,,0\na_max,3,9,9,ns,,,1\na_BigO,,1,1,N,,,\na_RMS,,1,1,,,,\n"
                 "roll_mean,900,5,5,ns,,,1\nroll_stddev,700,6,6,ns,,,1\nbad,,,,,true,\"no card\"\n",
                 "real_time",
                 "a: real_time=2 ns\nroll_mean: real_time=5 ns\n"
                 "roll_stddev: real_time=6 ns\nbad: real_time=failed");
    assert_refuses(GBENCH_HEADER "a,3,4,4,ns,,\n", NULL, "line 2 has 7 cells");
}

static void bare_nan_and_infinity_spoil_only_their_own_value(void **state)
{
    (void)state;
    assert_reads(
        gbench("{'name':'NaN inf','real_time':NaN,'cpu_time':5},"
               "{'name':'b','real_time':-Infinity,'cpu_time':-nan}"),
        NULL, "NaN inf: real_time=invalid, cpu_time=5 ns\nb: real_time=invalid, cpu_time=invalid");
}

static void a_failure_is_never_a_time_of_zero(void **state)
{
    (void)state;
    const char *text = gbench("{'name':'a','real_time':5},{'name':'a','error_occurred':true,"
                              "'real_time':0},{'name':'b','skipped':true,'real_time':0}");
    assert_reads(text, NULL, "a: real_time=failed, cpu_time=failed\nb: ");
    assert_reads(text, "hits", "a: hits=failed\nb: ");
    assert_reads(json("{'results':[{'command':'x','median':1,'exit_codes':[0,1]},"
                      "{'command':'y','median':1,'exit_codes':[null]}]}"),
                 NULL, "x: median=failed\ny: median=failed");
}

static void numbers_and_flags_in_quotes_count(void **state)
{
    (void)state;
    assert_reads(
        gbench("{'name':'a','real_time':'5','items_per_second':'2e3','os':'6 bis',"
               "'error_occurred':'false'},{'name':'b','error_occurred':'true','real_time':0},"
               "{'name':'c','skipped':1,'real_time':0}"),
        NULL,
        "a: real_time=5 ns, items_per_second=2000 1/s up\n"
        "b: real_time=failed, cpu_time=failed\nc: ");
}

static void a_counter_without_a_direction_is_carried_until_it_is_named(void **state)
{
    (void)state;
    const char *text = gbench("{'name':'a','real_time':1,'items_per_second':2,'hits':3}");
    struct table *table = results_from(text, NULL);
    assert_contains(results_notes(table), "which way is better: hits");
    assert_string_equal(results_show(table), "a: real_time=1 ns, items_per_second=2 1/s up");
    assert_reads(text, "hits:higher,items_per_second", "a: items_per_second=2 1/s up, hits=3 up");
}

static void hyperfine_and_pytest_give_their_medians(void **state)
{
    (void)state;
    const char *text = json("{'results':[{'command':'run','mean':3,'median':0.002,'user':1,"
                            "'exit_codes':[0],'parameters':{'n':'8'}}]}");
    assert_reads(text, NULL, "run n=8: median=2000000 ns");
    assert_reads(text, "user", "run n=8: user=1000000000 ns");
    assert_reads(json("{'benchmarks':[{'name':'t','fullname':'a.py::C::t','stats':{'min':1e-7,"
                      "'median':2e-6}}]}"),
                 NULL, "a.py C::t: median=2000 ns");
}

static void documents_are_found_in_a_log(void **state)
{
    (void)state;
    const char *text =
        arena_printf(&test_arena,
                     json("make {all} 'x\n{'level':'info'}\n\033[32m50%%\r%s"
                          "next: %sdone {\n"),
                     gbench("{'name':'a','real_time':1}"), gbench("{'name':'b','real_time':2}"));
    assert_reads(text, NULL, "a: real_time=1 ns\nb: real_time=2 ns");
}

static void a_document_cut_at_any_byte_is_refused_even_after_a_whole_one(void **state)
{
    (void)state;
    const char *whole =
        gbench("{'name':'a','real_time':1.5,'ok':true},\n{'name':'b','real_time':2}");
    for (int size = 1; size < (int)strlen(whole) - 1; size++) {
        assert_int_equal(results_try(arena_printf(&test_arena, "%.*s", size, whole), NULL),
                         ERR_INPUT);
        assert_refuses(arena_printf(&test_arena, "%s%.*s", whole, size, whole), NULL,
                       "line 8: the JSON document that starts here is cut off");
    }
}

static void output_inside_a_document_is_an_error_with_its_line(void **state)
{
    (void)state;
    assert_refuses(gbench("{'name':'a','real_time':1}\nhello\n"), NULL,
                   "line 5: the JSON is broken");
}

#define GO_RUN                                                                       \
    "goos: linux\npkg: p\nBenchmarkA-2 \t 10\t 100 ns/op\t 5.5 MB/s\t 0 allocs/op\n" \
    "BenchmarkB-2 \t 10\t 7 ns/op\n"

static void go_packages_are_modules_and_counts_are_repeats(void **state)
{
    (void)state;
    assert_reads(
        GO_RUN
        "PASS\ngoos: linux\npkg: q\nBenchmarkB-2 1 1 ns/op\nBenchmarkB-2 1 4 ns/op\nok  \tq\t1s\n",
        NULL,
        "p BenchmarkA-2: ns/op=100 ns, MB/s=5500000 B/s up, allocs/op=0 allocs\n"
        "p BenchmarkB-2: ns/op=7 ns\nq BenchmarkB-2: ns/op=2.5 ns");
}

static void go_results_survive_what_the_benchmark_prints(void **state)
{
    (void)state;
    assert_reads(
        "goos: linux\nBenchmarkA\nBenchmarkA/x\nBenchmarkA/x-2 \thello\n3 of 4\n   10\t 5 ns/op\n"
        "BenchmarkS-2 \t--- SKIP: BenchmarkS-2\nBenchmarking done\nPASS\n",
        NULL, "BenchmarkA/x-2: ns/op=5 ns");
}

static void a_custom_go_unit_is_compared_only_with_a_direction(void **state)
{
    (void)state;
    assert_reads("BenchmarkA 1 1 hits/op 2 ops/s 3 p99-us 4 score\nUnit score better=higher\n",
                 NULL, "BenchmarkA: ops/s=2 1/s up, p99-us=3000 ns, score=4 score up");
}

static void a_go_run_that_fails_or_stops_is_refused(void **state)
{
    (void)state;
    assert_refuses(GO_RUN "--- FAIL: BenchmarkC\nFAIL\n", NULL,
                   "line 5: the Go run failed: --- FAIL: BenchmarkC");
    assert_refuses(GO_RUN "BenchmarkC-2 \tpanic: boom\n", NULL, "panic: boom");
    assert_refuses(GO_RUN "PASS\nFAIL\tq [build failed]\n", NULL, "build failed");
    assert_refuses(GO_RUN GO_RUN "PASS\n", NULL, "cut off");
    assert_refuses("BenchmarkA 1 5 ns/op\nBenchmarkB 1 5 ns/o", NULL, "'BenchmarkB' has no result");
    for (int size = 1; size < (int)sizeof GO_RUN; size++)
        assert_int_equal(results_try(arena_printf(&test_arena, "%.*s", size, GO_RUN), NULL),
                         ERR_INPUT);
}

static int try_parse(struct table **out, const char *pattern, const char *text)
{
    return read_bytes(out, text, strlen(text), "in", &(struct read_options){.parse = pattern},
                      &test_error);
}

static const char *parse(const char *pattern, const char *text)
{
    struct table *table = NULL;
    assert_ok(try_parse(&table, pattern, text));
    return results_show(table);
}

static void free_text_is_read_between_progress_lines_and_colours(void **state)
{
    (void)state;
    assert_string_equal(parse("^(\\w+): (\\S+) (\\S+)$",
                              "10%\r90%\r\033[K\033[1mgröße\033[0m: 1.1 \xB5s\r\n"
                              "io: 1,200 ops/s\nio: nan ms\n"),
                        "größe: time=1100 ns\nio: time=invalid, rate=1200 1/s up");
}

static void spaces_at_the_end_of_a_line_hide_no_result(void **state)
{
    (void)state;
    assert_string_equal(parse("^(\\w+): (\\S+)$", "a: 1\nb: 2 \t\n"), "a: value=1\nb: value=2");
    assert_string_equal(parse("^(\\w+): (\\S+) $", "a: 1\nb: 2 \n"), "b: value=2");
}

static void groups_may_have_names_and_further_ones_are_settings(void **state)
{
    (void)state;
    assert_string_equal(
        parse("(?P<value>\\S+) for (?<name>\\w+)/(?<n>\\d+)", "2ms for a/8 3ms for a/16\n"),
        "a n=8: time=2000000 ns\na n=16: time=3000000 ns");
    assert_string_equal(parse("(?<metric>\\w+)=(?<value>\\S+)", "read=1,5s write=2,000s"),
                        ": read=1500000000 ns, write=2000000000 ns");
    assert_string_equal(parse("took (\\d+)", "took 5\n"), ": value=5");
}

static void a_match_crosses_lines_only_when_the_expression_says_so(void **state)
{
    (void)state;
    assert_string_equal(parse("([a-z]+)\\s+(\\d+)", "title\n3\na 4\n"), "a: value=4");
    assert_string_equal(parse("([a-z]+)\\n(\\d+)", "title\n3\na 4\n"), "title: value=3");
}

#define NARROW "(\\w+): ([\\d.]+) (\\w+)"

static void a_unit_is_read_to_its_end(void **state)
{
    (void)state;
    assert_string_equal(
        parse(NARROW, "a: 1 MB/s\nb: 2 MB / s\nc: 3 ops per second\nd: 4 ns/op\ne: 5 ns per run\n"),
        "a: throughput=1000000 B/s up\nb: throughput=2000000 B/s up\n"
        "c: rate=3 1/s up\nd: time/op=4 ns\ne: time=5 ns");
    assert_string_equal(parse("(\\w+): (\\d+) (\\w)", "a: 1 ms\n"), "a: time=1000000 ns");
    assert_string_equal(parse("(\\w+): (\\S+) (\\S+)", "a: 1 kB/s, ok\n"),
                        "a: throughput=1000 B/s up");
    assert_string_equal(parse("(\\w+): (\\d+) (\\w+)/s", "a: 1 kB/s\n"),
                        "a: throughput=1000 B/s up");
    assert_string_equal(parse("(\\w+): (\\w+)", "a: 1kB/s\n"), "a: throughput=1000 B/s up");
    assert_string_equal(parse("(\\w+): (\\d+)", "a: 2 us\nb: 5 min 3\n"),
                        "a: time=2000 ns\nb: value=5");
}

static void a_number_is_never_cut_short_or_passed_over(void **state)
{
    (void)state;
    static const char *const cases[][3] = {{NARROW, "a: 1.2e3 ms", "1.2e3"},
                                           {NARROW, "a: 1e-3 s", "1e-3"},
                                           {NARROW, "a: 1,234 ms", "1,234"},
                                           {NARROW, "a: 1,5 ms", "1,5"},
                                           {"(\\w+): (\\d+) (\\w+)", "a: 1.5 ms", "1.5"},
                                           {"([\\d.]+) ms", "a: 1,234 ms", "1,234"},
                                           {".*(\\d+) ms", "a: 12 ms", "12"},
                                           {": ([\\d.]+)", "a: 1.2e3 ms", "1.2e3"},
                                           {": ([\\d.]+)", "a: 1:30", "1:30"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct table *table = NULL;
        assert_fails(
            try_parse(&table, cases[i][0], arena_printf(&test_arena, "b: 5 ms\n%s\n", cases[i][1])),
            ERR_INPUT,
            arena_printf(&test_arena,
                         "line 2: the parse expression does not take all of the number '%s'",
                         cases[i][2]));
    }
    assert_string_equal(parse("(\\w+): (\\S+) (\\S+)", "a: 1.2e3 ns\nb: 1,234 ns\n"),
                        "a: time=1200 ns\nb: time=1234 ns");
    assert_string_equal(parse("^(\\w+),\\d+,(\\d+)", "a,10,200,300\n"), "a: value=200");
    assert_string_equal(parse(NARROW, "gcc 12.2, 1,024 rows\na: 1.5 ns, 2.5 before\n"),
                        "a: time=1.5 ns");
}

static void repeats_in_free_text_get_one_note(void **state)
{
    (void)state;
    struct table *table = NULL;
    assert_ok(try_parse(&table, NARROW, "a: 1 ns\nb: 1 ns\na: 3 ns\nb: 5 ns\n"));
    assert_string_equal(results_notes(table),
                        "in: some points are printed more than once; their median is used");
    assert_string_equal(results_show(table), "a: time=2 ns\nb: time=3 ns");
}

static void a_stated_direction_overrules_the_name(void **state)
{
    (void)state;
    assert_reads("Unit score better=lower\nBenchmarkA 1 2 score 3 speedup\n", "score,speedup",
                 "BenchmarkA: score=2 score, speedup=3 speedup up");
}

static void a_bad_expression_is_refused_before_anything_is_read(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"(\\d+", "missing closing parenthesis"},
                                           {"\\d+", "no group captures the value"},
                                           {"(?<name>a)(?<val>b)", "no group captures the value"},
                                           {"(a)(b)(c)(d)", "more than three"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(read_check_options(&(struct read_options){.parse = cases[i][0]}, &test_error),
                     ERR_INPUT, cases[i][1]);
}

static void text_that_the_expression_does_not_fit_is_an_error(void **state)
{
    (void)state;
    struct table *table = NULL;
    assert_fails(try_parse(&table, "(\\w+): (\\d+)", "hello\n"), ERR_INPUT, "matches nothing");
    assert_fails(try_parse(&table, "(\\w+): (\\S+)", "a: 1\nb: soon\n"), ERR_INPUT,
                 "line 2: 'soon' in 'b' is not a number");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(repetitions_and_aggregates_are_one_point),
        cmocka_unit_test(csv_aggregates_are_told_from_benchmarks_with_such_names),
        cmocka_unit_test(bare_nan_and_infinity_spoil_only_their_own_value),
        cmocka_unit_test(a_failure_is_never_a_time_of_zero),
        cmocka_unit_test(numbers_and_flags_in_quotes_count),
        cmocka_unit_test(a_counter_without_a_direction_is_carried_until_it_is_named),
        cmocka_unit_test(hyperfine_and_pytest_give_their_medians),
        cmocka_unit_test(documents_are_found_in_a_log),
        cmocka_unit_test(a_document_cut_at_any_byte_is_refused_even_after_a_whole_one),
        cmocka_unit_test(output_inside_a_document_is_an_error_with_its_line),
        cmocka_unit_test(go_packages_are_modules_and_counts_are_repeats),
        cmocka_unit_test(go_results_survive_what_the_benchmark_prints),
        cmocka_unit_test(a_custom_go_unit_is_compared_only_with_a_direction),
        cmocka_unit_test(a_go_run_that_fails_or_stops_is_refused),
        cmocka_unit_test(free_text_is_read_between_progress_lines_and_colours),
        cmocka_unit_test(spaces_at_the_end_of_a_line_hide_no_result),
        cmocka_unit_test(groups_may_have_names_and_further_ones_are_settings),
        cmocka_unit_test(a_match_crosses_lines_only_when_the_expression_says_so),
        cmocka_unit_test(a_bad_expression_is_refused_before_anything_is_read),
        cmocka_unit_test(text_that_the_expression_does_not_fit_is_an_error),
        cmocka_unit_test(a_unit_is_read_to_its_end),
        cmocka_unit_test(a_number_is_never_cut_short_or_passed_over),
        cmocka_unit_test(repeats_in_free_text_get_one_note),
        cmocka_unit_test(a_stated_direction_overrules_the_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
