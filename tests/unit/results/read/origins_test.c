/* No result is merged or dropped in silence. */
#include "support/check.h"

#include "base/utf8.h"
#include "support/results.h"

#define RUN(family, time) "{\"name\":\"a\",\"family_index\":" family ",\"real_time\":" time "}"
#define DOCUMENT(executable, runs) \
    "{\"context\":{\"executable\":\"" executable "\"},\"benchmarks\":[" runs "]}\n"

static void google_benchmarks_of_one_name_differ_by_family_or_executable(void **state)
{
    (void)state;
    assert_reads(DOCUMENT("x", RUN("3", "1") "," RUN("3", "3") "," RUN("7", "50")), NULL,
                 "a: real_time=2 ns\na place=2: real_time=50 ns");
    assert_reads(DOCUMENT("/w/x", RUN("0", "1")) DOCUMENT("/w/y", RUN("0", "50")), NULL,
                 "a executable=x: real_time=1 ns\na executable=y: real_time=50 ns");
    struct table *table =
        results_from(DOCUMENT("x", RUN("0", "1")) DOCUMENT("x", RUN("4", "3")), NULL);
    assert_contains(results_notes(table), "taken for repeats");
    assert_string_equal(results_show(table), "a: real_time=2 ns");
}

#define HEADER "name,iterations,real_time,cpu_time,time_unit\n"

static void rows_of_its_csv_are_repeats_only_above_their_aggregates(void **state)
{
    (void)state;
    assert_reads(HEADER "a,9,50,,ns\na,9,1,,ns\na,9,3,,ns\na_mean,2,2,,ns\na_stddev,2,1,,ns\n",
                 NULL, "a: real_time=50 ns\na place=2: real_time=2 ns");
    assert_reads(HEADER "a_mean,2,2,,ns\na_stddev,2,1,,ns\na_mean,2,50,,ns\na_stddev,2,1,,ns\n",
                 NULL, "a: real_time=2 ns\na place=2: real_time=50 ns");
    assert_reads(HEADER "a,9,1,,ns\n" HEADER "a,9,3,,ns\n", NULL, "a: real_time=2 ns");
}

static void a_command_that_is_listed_twice_is_two_points(void **state)
{
    (void)state;
    assert_reads(
        "{\"results\":[{\"command\":\"x\",\"median\":1},{\"command\":\"x\",\"median\":2}]}", NULL,
        "x: median=1000000000 ns\nx place=2: median=2000000000 ns");
}

static void go_lines_of_configuration_count_only_where_names_collide(void **state)
{
    (void)state;
    assert_reads("os: a\ncodec: x\nBenchmarkA 1 1 ns/op\nBenchmarkB 1 7 ns/op\ncodec: y\n"
                 "BenchmarkA 1 4 ns/op\ndate: today\nseed: 5\nBenchmarkA 1 6 ns/op\n",
                 NULL,
                 "BenchmarkA codec=x: ns/op=1 ns\nBenchmarkB: ns/op=7 ns\n"
                 "BenchmarkA codec=y: ns/op=5 ns");
    assert_reads("BenchmarkA\nport: 1\nBenchmarkA \t1\t1 ns/op\nport: 2\nBenchmarkA \t1\t3 ns/op\n",
                 NULL, "BenchmarkA: ns/op=2 ns");
}

static void go_results_are_found_among_what_is_printed(void **state)
{
    (void)state;
    assert_reads("goos: linux\nexit status 1\n..BenchmarkA-2 \t..   10\t5 ns/op\t3 rows/s\n"
                 "BenchmarkB-2 \tone\ntwo10000000\t6 ns/op\nBenchmarkBare-2 \t10\nPASS\n",
                 NULL, "BenchmarkA-2: ns/op=5 ns, rows/s=3 rows/s up\nBenchmarkB-2: ns/op=6 ns");
    assert_refuses("goos: linux\nBenchmarkA 1 5 ns/op\nexit status 2\n", NULL, "exit status 2");
    struct table *table = results_from("BenchmarkA 1 5 ns/op\nBenchmarkB oops 1 5 ns/op\n", NULL);
    assert_contains(results_notes(table), "line 2 looks like a result");
    table_free(table);
}

static const char *read_with(struct read_options options, const char *text)
{
    struct table *table = NULL;
    assert_ok(read_bytes(&table, text, strlen(text), "in", &options, &test_error));
    return results_show(table);
}

static void lenient_reading_needs_no_pass_and_no_exit_code_of_zero(void **state)
{
    (void)state;
    const struct read_options lenient = {.lenient = true};
    assert_refuses("goos: linux\nBenchmarkA 1 5 ns/op\n", NULL, "cut off");
    assert_string_equal(read_with(lenient, "goos: linux\nBenchmarkA 1 5 ns/op\n"),
                        "BenchmarkA: ns/op=5 ns");
    assert_string_equal(
        read_with(lenient, "{\"results\":[{\"command\":\"x\",\"median\":1,\"exit_codes\":[1]}]}"),
        "x: median=1000000000 ns");
    assert_string_equal(
        read_with(lenient, "{\"schema_version\":2,\"results\":[{\"command\":\"x\",\"measurements\":"
                           "[{\"exit_code\":1}],\"summary\":{\"time_wall_clock\":"
                           "{\"unit\":\"second\",\"median\":1}}}]}"),
        "x: median=1000000000 ns");
}

static void words_before_a_match_tell_lines_apart_but_progress_does_not(void **state)
{
    (void)state;
    const struct read_options options = {.parse = "([a-z]+): (\\S+) (\\S+)"};
    assert_string_equal(read_with(options, "n 10 sort: 1 ns\nn 20 sort: 9 ns\nfast sum: 2 ns\n"),
                        "sort prefix=n 10: time=1 ns\nsort prefix=n 20: time=9 ns\nsum: time=2 ns");
    assert_string_equal(read_with(options, "12:00:01 [1/2] run 1 sort: 1 ns\n"
                                           "12:00:02 [2/2] run 2 sort: 3 ns\nheap sort: 8 B\n"),
                        "sort: time=2 ns, size=8 B");
    assert_string_equal(read_with(options, "a: 1 MS/s\nb: 2 Mpps\nc: 3 TOPS\nd: 4 ms/s\n"),
                        "a: MS/s=1 MS/s up\nb: Mpps=2 Mpps up\nc: TOPS=3 TOPS up\nd: ms/s=4 ms/s");
}

static void versions_that_are_one_number_stay_apart(void **state)
{
    (void)state;
    assert_reads("name,v,ns\na,3.10,1\na,3.1,9\nb,0.50,2\nb,8.0,3\nb,8,5\n", "ns,v:key",
                 "a v=3.10: ns=1 ns\na v=3.1: ns=9 ns\nb v=0.5: ns=2 ns\nb v=8: ns=4 ns");
}

static void the_allocations_of_benchmark_dotnet_are_binary_and_no_key(void **state)
{
    (void)state;
    const char *text = "Method,Mean,Rank,Allocated\nA,1 ns,1,2 KB\nB,2 ns,2,-\n";
    assert_reads(text, "Allocated", "Method=A: Allocated=2048 B\nMethod=B: Allocated=0 B");
    assert_reads(text, "Mean", "Method=A: Mean=1 ns\nMethod=B: Mean=2 ns");
}

static void a_quoted_line_is_cut_between_characters(void **state)
{
    (void)state;
    const char *text = "x";
    for (int i = 0; i < 1500; i++)
        text = arena_printf(&test_arena, "%s語", text);
    assert_refuses(text, NULL, "語'");
    assert_null(strstr(test_error.cause, "sweep"));
    assert_refuses(arena_printf(&test_arena, "name,ms\na,%s\n", text), "ms", "語' in");
    error_fill(&test_error, text, text + 1 + 3, "x%s", text);
    assert_true(utf8_is_valid(test_error.what) && utf8_is_valid(test_error.cause) &&
                utf8_is_valid(test_error.hint));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(google_benchmarks_of_one_name_differ_by_family_or_executable),
        cmocka_unit_test(rows_of_its_csv_are_repeats_only_above_their_aggregates),
        cmocka_unit_test(a_command_that_is_listed_twice_is_two_points),
        cmocka_unit_test(go_lines_of_configuration_count_only_where_names_collide),
        cmocka_unit_test(go_results_are_found_among_what_is_printed),
        cmocka_unit_test(lenient_reading_needs_no_pass_and_no_exit_code_of_zero),
        cmocka_unit_test(words_before_a_match_tell_lines_apart_but_progress_does_not),
        cmocka_unit_test(versions_that_are_one_number_stay_apart),
        cmocka_unit_test(the_allocations_of_benchmark_dotnet_are_binary_and_no_key),
        cmocka_unit_test(a_quoted_line_is_cut_between_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
