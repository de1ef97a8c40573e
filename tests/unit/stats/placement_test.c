#include "support/check.h"

#include <math.h>

#include "stats/placement.h"

static const struct limits limits = {.threshold = 0.02, .floor = 1};

#define STEADY SAMPLE(100, 100, 100)

/* CURRENT: the runs that made it a regression against a steady baseline. */
#define EXPLAINS_RUNS(CURRENT, ...) \
    placement_explains(&(struct placed_runs){{__VA_ARGS__}}, STEADY, CURRENT, limits)
#define EXPLAINS(...) EXPLAINS_RUNS(SAMPLE(106, 106, 106), __VA_ARGS__)
#define AT_ZERO_ONLY(CURRENT, ELSEWHERE)                                                       \
    EXPLAINS_RUNS((CURRENT), {100, 116}, {100, ELSEWHERE}, {100, ELSEWHERE}, {100, ELSEWHERE}, \
                  {100, ELSEWHERE})

static void a_slowdown_at_few_offsets_is_placement(void **state)
{
    (void)state;
    assert_true(EXPLAINS({100, 116}, {100, 100}, {100, 100}, {100, 100}, {100, 100}));
    assert_true(EXPLAINS({100, 116}, {100, 116}, {100, 101}, {100, 100}, {100, 100}));
    assert_true(EXPLAINS({100, 116}, {116, 100}, {116, 100}, {100, 116}, {100, 116}));
}

static void a_slowdown_at_most_offsets_holds(void **state)
{
    (void)state;
    assert_false(EXPLAINS({100, 106}, {100, 106}, {100, 106}, {100, 106}, {100, 106}));
    assert_false(EXPLAINS({100, 116}, {100, 116}, {100, 116}, {100, 100}, {100, 100}));
}

static void a_slowdown_that_placement_masks_at_most_offsets_holds(void **state)
{
    (void)state;
    assert_false(EXPLAINS({100, 106}, {116, 106}, {116, 106}, {116, 116}, {116, 116}));
}

static void runs_that_lack_the_slowdown_or_an_offset_excuse_nothing(void **state)
{
    (void)state;
    assert_false(EXPLAINS({100, 100}, {100, 116}, {100, 100}, {100, 100}, {100, 100}));
    assert_false(EXPLAINS({100, 116}, {100, 100}, {100, 100}, {100, 100}, {100, NAN}));
}

static void a_slowdown_that_comes_and_goes_is_not_excused_by_lucky_runs(void **state)
{
    (void)state;
    assert_false(AT_ZERO_ONLY(SAMPLE(116, 100, 116), 100));
}

static void only_the_part_of_a_slowdown_that_offset_0_shows_is_excused(void **state)
{
    (void)state;
    assert_true(AT_ZERO_ONLY(SAMPLE(116, 116.5, 116), 100));
    assert_false(AT_ZERO_ONLY(SAMPLE(130, 130, 130), 100));
    assert_false(AT_ZERO_ONLY(SAMPLE(130, 116, 116), 100));
}

static void an_unsteady_point_must_be_within_half_the_rule(void **state)
{
    (void)state;
    assert_true(AT_ZERO_ONLY(SAMPLE(116, 116, 116), 101.5));
    assert_false(AT_ZERO_ONLY(SAMPLE(116, 112, 116), 101.5));
    assert_true(AT_ZERO_ONLY(SAMPLE(116, 112, 116), 100));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slowdown_at_few_offsets_is_placement),
        cmocka_unit_test(a_slowdown_at_most_offsets_holds),
        cmocka_unit_test(a_slowdown_that_placement_masks_at_most_offsets_holds),
        cmocka_unit_test(runs_that_lack_the_slowdown_or_an_offset_excuse_nothing),
        cmocka_unit_test(a_slowdown_that_comes_and_goes_is_not_excused_by_lucky_runs),
        cmocka_unit_test(only_the_part_of_a_slowdown_that_offset_0_shows_is_excused),
        cmocka_unit_test(an_unsteady_point_must_be_within_half_the_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
