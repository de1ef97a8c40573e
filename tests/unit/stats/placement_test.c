#include "support/check.h"

#include <math.h>

#include "stats/placement.h"

static const struct limits limits = {.threshold = 0.02, .floor = 1};

#define EXPLAINS(...) placement_explains(&(struct placed_runs){{__VA_ARGS__}}, limits)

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slowdown_at_few_offsets_is_placement),
        cmocka_unit_test(a_slowdown_at_most_offsets_holds),
        cmocka_unit_test(a_slowdown_that_placement_masks_at_most_offsets_holds),
        cmocka_unit_test(runs_that_lack_the_slowdown_or_an_offset_excuse_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
