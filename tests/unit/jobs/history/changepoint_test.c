#include <math.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "jobs/history/series/changepoint.h"
#include "jobs/history/series/segment.h"
#include "support/check.h"

static const struct limits FIVE_PERCENT = {.threshold = 0.05};

/* `count` values of `level`; a count of 0 ends a list. */
struct stretch {
    size_t count;
    double level;
};

static struct numbers series_of(const struct stretch *stretches)
{
    struct numbers series = {0};
    for (; stretches->count; stretches++)
        for (size_t i = 0; i < stretches->count; i++)
            *ARENA_PUSH(&test_arena, series.items, series.count) = stretches->level;
    return series;
}

#define SERIES(...) series_of((const struct stretch[]){__VA_ARGS__, {0}})

/* Moves each value by up to `part` of it, in a pattern without a trend. */
static struct numbers shaken(struct numbers series, double part)
{
    for (size_t i = 0; i < series.count; i++)
        series.items[i] *= 1 + part * sin(2.4 * (double)i);
    return series;
}

/* Such as "step 20, suspected 41". */
static const char *found_in(struct numbers series, struct limits limits)
{
    static const char *const names[] = {"step", "suspected", "creep"};
    const struct changepoints shifts = changepoint_find(&test_arena, series, limits);
    struct buffer text = {0};
    for (size_t i = 0; i < shifts.count; i++)
        buffer_printf(&text, "%s%s %zu", i ? ", " : "", names[shifts.items[i].kind],
                      shifts.items[i].at);
    return buffer_finish(&text, &test_arena);
}

#define assert_finds(series, expected) assert_string_equal(found_in(series, FIVE_PERCENT), expected)

static void steps_are_found_at_their_first_value_with_their_medians(void **state)
{
    (void)state;
    const struct numbers series = SERIES({40, 100}, {30, 120}, {50, 90});
    const struct changepoints shifts = changepoint_find(&test_arena, series, FIVE_PERCENT);
    assert_int_equal(shifts.count, 2);
    assert_true(shifts.items[1].from == 69 && shifts.items[1].before == 120 &&
                shifts.items[1].after == 90);
    assert_finds(shaken(series, 0.03), "step 40, step 70");
}

static void a_step_must_pass_the_threshold_and_the_floor(void **state)
{
    (void)state;
    assert_finds(SERIES({40, 100}, {40, 105}), "");
    assert_finds(SERIES({40, 100}, {40, 105.5}), "step 40");
    assert_string_equal(
        found_in(SERIES({40, 100}, {40, 120}), (struct limits){.threshold = 0.05, .floor = 20}),
        "");
}

static void spikes_and_a_second_state_are_not_steps(void **state)
{
    (void)state;
    assert_finds(SERIES({1, 300}, {30, 100}, {2, 200}, {30, 100}, {1, 50}, {30, 100}), "");
    assert_finds(SERIES({6, 100}, {3, 120}, {9, 100}, {4, 120}, {2, 100}, {1, 120}, {7, 100},
                        {2, 120}, {5, 100}, {2, 120}),
                 "");
}

static void three_values_between_long_stretches_are_two_steps(void **state)
{
    (void)state;
    assert_finds(SERIES({40, 100}, {3, 150}, {40, 100}), "step 40, step 43");
}

static void zero_and_negative_values_have_steps_too(void **state)
{
    (void)state;
    assert_finds(SERIES({20, 0}, {20, 3}), "step 20");
    assert_finds(SERIES({20, -10}, {20, -20}), "step 20");
    assert_finds(SERIES({40, 0}), "");
}

static void the_newest_step_is_suspected_only_when_it_stands_clear_of_the_noise(void **state)
{
    (void)state;
    assert_finds(SERIES({40, 100}, {1, 107}), "suspected 40");
    assert_finds(SERIES({20, 100}, {30, 150}, {2, 100}), "step 20, suspected 50");
    assert_finds(shaken(SERIES({40, 100}, {1, 110}), 0.04), "");
    assert_finds(shaken(SERIES({40, 100}, {1, 160}), 0.04), "suspected 40");
}

static void a_short_series_can_only_be_suspected(void **state)
{
    (void)state;
    assert_finds(SERIES({1, 100}), "");
    assert_finds(SERIES({1, 100}, {1, 200}), "suspected 1");
    assert_finds(SERIES({7, 100}, {7, 200}), "suspected 7");
    assert_finds(SERIES({7, 100}, {CHANGEPOINT_FEWEST_VALUES - 7, 200}), "step 7");
}

static void small_steps_add_up_to_creep(void **state)
{
    (void)state;
    assert_finds(SERIES({50, 100}, {50, 103}, {50, 106}), "creep 149");
    assert_finds(SERIES({50, 100}, {50, 102}, {50, 104}), "");
}

/* Adds `slope` a night from `start` to `end`, and keeps the sum after that. */
static struct numbers sloped(struct numbers series, size_t start, size_t end, double slope)
{
    for (size_t i = start; i < series.count; i++)
        series.items[i] += slope * (double)((i < end ? i : end) - start);
    return series;
}

static void a_ramp_is_one_creep_and_no_step(void **state)
{
    (void)state;
    static const double slopes[] = {1, 3, 5, 10, 30, -3};
    for (size_t i = 0; i < COUNT_OF(slopes); i++) {
        assert_finds(sloped(SERIES({100, 1000}), 0, 100, slopes[i]), "creep 99");
        assert_finds(shaken(sloped(SERIES({100, 1000}), 0, 100, slopes[i]), 0.005), "creep 99");
    }
    assert_finds(sloped(SERIES({200, 1000}), 50, 150, 3), "creep 199");
}

static void a_step_on_a_ramp_is_still_named(void **state)
{
    (void)state;
    assert_finds(sloped(SERIES({50, 1000}, {50, 1200}), 0, 100, 3), "step 50, creep 49, creep 99");
}

static double squared_error(const double *values, size_t start, size_t end)
{
    double sum = 0;
    double squares = 0;
    for (size_t i = start; i < end; i++) {
        sum += values[i];
        squares += values[i] * values[i];
    }
    return squares - sum * sum / (double)(end - start);
}

static void pruning_keeps_the_best_of_all_segmentations(void **state)
{
    (void)state;
    enum { COUNT = 80 };
    unsigned short seed[3] = {1, 2, 3};
    for (unsigned trial = 0; trial < 200; trial++) {
        double values[COUNT];
        double level = 0;
        for (size_t i = 0; i < COUNT; i++) {
            level += erand48(seed) < 0.06 ? 2 * erand48(seed) - 1 : 0.01 * (trial % 3);
            values[i] = trial % 4 ? level + erand48(seed) : round(level);
        }
        const double penalty = 0.01 + erand48(seed);
        double best[COUNT + 1] = {0};
        for (size_t end = 1; end <= COUNT; end++) {
            best[end] = INFINITY;
            for (size_t start = 0; start + SEGMENT_SHORTEST <= end; start++)
                best[end] =
                    fmin(best[end], best[start] + squared_error(values, start, end) + penalty);
        }

        size_t bounds[COUNT];
        const size_t count = segment_optimal(bounds, (struct numbers){values, COUNT}, penalty);
        double cost = 0;
        for (size_t i = 1; i < count; i++)
            cost += squared_error(values, bounds[i - 1], bounds[i]) + penalty;
        assert_true(bounds[0] == 0 && bounds[count - 1] == COUNT);
        assert_true(fabs(cost - best[COUNT]) < 1e-9);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pruning_keeps_the_best_of_all_segmentations),
        cmocka_unit_test(steps_are_found_at_their_first_value_with_their_medians),
        cmocka_unit_test(a_step_must_pass_the_threshold_and_the_floor),
        cmocka_unit_test(spikes_and_a_second_state_are_not_steps),
        cmocka_unit_test(three_values_between_long_stretches_are_two_steps),
        cmocka_unit_test(zero_and_negative_values_have_steps_too),
        cmocka_unit_test(the_newest_step_is_suspected_only_when_it_stands_clear_of_the_noise),
        cmocka_unit_test(a_short_series_can_only_be_suspected),
        cmocka_unit_test(small_steps_add_up_to_creep),
        cmocka_unit_test(a_ramp_is_one_creep_and_no_step),
        cmocka_unit_test(a_step_on_a_ramp_is_still_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
