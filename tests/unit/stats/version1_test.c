/* The decision that replays the records of releases up to 0.2.0. It must never change. */
#include "support/check.h"

#include "stats/judge/version1.h"

#define assert_rise(before, after, unsteady, last, expected) \
    assert_int_equal(version1_rise(before, after, five_percent, unsteady, last), expected)

static const struct limits five_percent = {.threshold = 0.05};

static void three_runs_decide_only_while_no_point_is_unsteady(void **state)
{
    (void)state;
    const struct numbers before = SAMPLE(100, 100, 100);
    assert_rise(before, SAMPLE(106, 106, 106), 0, false, RISE_CONFIRMED);
    assert_rise(before, SAMPLE(106, 106, 106), 1, false, RISE_OPEN);
    assert_rise(before, SAMPLE(104, 104, 104), 9, false, RISE_NONE);
    assert_rise(before, SAMPLE(102, 102, 150), 9, false, RISE_NONE);
    assert_rise(before, SAMPLE(103, 103, 106), 0, false, RISE_OPEN);
}

/* Five runs a side, wholly apart, have a chance of 1 in 252: under 0.05 / 12, over 0.05 / 13. */
static void more_unsteady_points_ask_for_more_evidence(void **state)
{
    (void)state;
    const struct numbers before = SAMPLE(98, 99, 100, 101, 102);
    const struct numbers after = SAMPLE(108, 109, 110, 111, 112);
    assert_rise(before, after, 11, false, RISE_CONFIRMED);
    assert_rise(before, after, 12, false, RISE_OPEN);
}

static void a_pair_has_risen_only_past_a_fifth_of_the_threshold(void **state)
{
    (void)state;
    const struct numbers before = SAMPLE(100, 100, 100);
    assert_rise(before, SAMPLE(101, 110, 110), 0, false, RISE_OPEN);
    assert_rise(before, SAMPLE(101.1, 110, 110), 0, false, RISE_CONFIRMED);
}

static void at_the_cap_runs_that_are_wholly_over_the_threshold_fail(void **state)
{
    (void)state;
    assert_rise(SAMPLE(100), SAMPLE(106), 0, true, RISE_CONFIRMED);
    const struct numbers before = SAMPLE(96, 100);
    assert_rise(before, SAMPLE(106, 120), 500, true, RISE_CONFIRMED);
    assert_rise(before, SAMPLE(105, 120), 500, true, RISE_NOISY);
    assert_rise(before, SAMPLE(99, 104), 500, true, RISE_NONE);
}

static void overlapping_runs_are_given_up_from_the_seventh(void **state)
{
    (void)state;
    assert_rise(SAMPLE(87, 87, 87, 92, 92), SAMPLE(87, 87, 92, 92, 92), 1, false, RISE_OPEN);
    assert_rise(SAMPLE(87, 87, 87, 87, 92, 92, 92), SAMPLE(87, 87, 87, 92, 92, 92, 92), 1, false,
                RISE_NOISY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(three_runs_decide_only_while_no_point_is_unsteady),
        cmocka_unit_test(more_unsteady_points_ask_for_more_evidence),
        cmocka_unit_test(a_pair_has_risen_only_past_a_fifth_of_the_threshold),
        cmocka_unit_test(at_the_cap_runs_that_are_wholly_over_the_threshold_fail),
        cmocka_unit_test(overlapping_runs_are_given_up_from_the_seventh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
