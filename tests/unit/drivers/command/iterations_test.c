#include "support/check.h"

#include "drivers/command/iterations.h"

/* The text before, between and after a harness's figure of work and one of its times. */
static double checksum(const char *const parts[3], int work, int time)
{
    return iterations_checksum(
        arena_printf(&test_arena, "%s%d%s%d%s", parts[0], work, parts[1], time, parts[2]));
}

static void the_checksum_follows_the_iterations_and_not_the_times(void **state)
{
    (void)state;
    static const char *const outputs[][3] = {
        {"BenchmarkPack-2   \t     ", "\t        ", ".5 ns/op\n"},
        {"{\"Action\":\"output\",\"Output\":\"     ", "\\t        ", " ns/op\\n\"}\n"},
        {"Benchmark Time CPU Iterations\npack/8   12.5 us   12.4 us   ",
         " bytes_per_second=", "M/s\n"},
        {"\"iterations\": ", ",\n      \"real_time\": ", ".5e+03,\n"},
        {"name,iterations,real_time,cpu_time\n\"pack\",", ",", ",7\n"},
        {"Outliers  OPS  Rounds  Iterations\ntest_pack 1.5 (1.0) 12;34  5.6 (1.0)  ", "  1\nin ",
         "s\n"},
        {"pack/8   time:   [990.12 ns ", " ns 1.1 us]\nFound ", " outliers\n"},
        {"test pack ... bench:   ", " ns/iter (+/- 1)\nfinished in ", "s\n"},
        {"pack x 1,", " ops/sec ±0.80% (", " runs sampled)\n"},
    };
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        assert_true(checksum(outputs[i], 100, 12) == checksum(outputs[i], 100, 13));
        assert_true(checksum(outputs[i], 100, 12) != checksum(outputs[i], 101, 12));
    }
}

static void the_iterations_of_other_programs_do_not_count(void **state)
{
    (void)state;
    assert_true(iterations_checksum("{\"iterations\": 12, \"residual\": 1e-9}\n\xff") == 0);
    assert_true(iterations_checksum("Iterations: 12, time: 3 ms\n") == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_checksum_follows_the_iterations_and_not_the_times),
        cmocka_unit_test(the_iterations_of_other_programs_do_not_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
