#include "support/check.h"

#include "support/simulation.h"

static size_t commits_measured;

/* The steps as "culprit 4-5 (2)", with the number of points, over 64 commits after the good one. */
static const char *search(struct scenario scenario)
{
    static const char *const kinds[] = {[STEP_CULPRIT] = "culprit",
                                        [STEP_UNDONE] = "undone",
                                        [STEP_RECOVERY] = "recovery",
                                        [STEP_CREEP] = "creep",
                                        [STEP_UNDECIDED] = "undecided"};
    struct simulation simulation;
    scenario.commits = 65;
    scenario.points = 3;
    simulation_start(&simulation, scenario);
    const struct steps steps = simulation_bisect(&simulation);
    struct strlist words = {0};
    for (size_t i = 0; i < steps.count; i++)
        strlist_pushf(&words, &test_arena, "%s %zu-%zu (%zu)", kinds[steps.items[i].kind],
                      steps.items[i].from, steps.items[i].to, steps.items[i].readings.count);
    commits_measured = simulation.commits_measured;
    simulation_free(&simulation);
    return strlist_join(&words, &test_arena, ", ");
}

#define assert_finds(expected, ...) \
    assert_string_equal(search((struct scenario){__VA_ARGS__}), expected)

static const char *sole_culprit(size_t at)
{
    return arena_printf(&test_arena, "culprit %zu-%zu (1)", at - 1, at);
}

static void one_culprit_anywhere_takes_eight_commits(void **state)
{
    (void)state;
    for (size_t at = 1; at <= 64; at++) {
        assert_finds(sole_culprit(at), .slowdowns = {{at, 0, 1.06}});
        assert_int_equal(commits_measured, 8);
    }
}

static void points_share_a_culprit_or_have_their_own(void **state)
{
    (void)state;
    assert_finds("culprit 8-9 (2), culprit 9-10 (1)",
                 .slowdowns = {{9, 0, 1.2}, {9, 1, 1.5}, {10, 2, 1.1}});
}

static void a_partial_recovery_clears_no_culprit(void **state)
{
    (void)state;
    assert_finds("culprit 9-10 (1), culprit 19-20 (1), recovery 49-50 (1)",
                 .slowdowns = {{10, 0, 1.2}, {20, 0, 1.2}, {50, 0, 1 / 1.2}});
}

static void a_culprit_behind_a_recovery_is_found(void **state)
{
    (void)state;
    assert_finds("undone 9-10 (1), recovery 39-40 (1), culprit 49-50 (1)",
                 .slowdowns = {{10, 0, 1.5}, {40, 0, 1 / 1.5}, {50, 0, 1.2}});
}

static void a_creep_is_told_from_a_culprit_within_it(void **state)
{
    (void)state;
    assert_finds("creep 0-64 (1)", .creep = 0.002);
    assert_finds("creep 0-49 (1), culprit 49-50 (1)", .creep = 0.002, .slowdowns = {{50, 0, 1.2}});
    assert_finds("creep 0-64 (1)", .slowdowns = {{10, 0, 1.04}, {11, 0, 1.04}});
}

static void a_small_gain_beside_a_culprit_does_not_hide_it(void **state)
{
    (void)state;
    assert_finds("culprit 9-10 (1)", .slowdowns = {{10, 0, 1.08}, {20, 0, 0.97}, {60, 0, 1.01}});
}

static void a_step_beside_an_improvement_is_no_creep(void **state)
{
    (void)state;
    for (size_t at = 1; at < 31; at++) {
        assert_finds(sole_culprit(at),
                     .slowdowns = {{at, 0, 1.08}, {at + 1, 0, 0.96}, {50, 0, 1.03}});
        assert_non_null(strstr(search((struct scenario){
                                   .slowdowns = {{at, 0, 1.1}, {at + 1, 0, 0.94}, {50, 0, 1.03}}}),
                               sole_culprit(at)));
    }
    assert_finds("culprit 9-10 (1)", .slowdowns = {{10, 0, 1.06}, {14, 0, 0.96}, {50, 0, 1.04}});
}

static void a_creep_outlasts_a_slowdown_that_was_taken_back(void **state)
{
    (void)state;
    assert_finds("creep 0-64 (1), undone 9-10 (1), recovery 13-14 (1)", .creep = 0.002,
                 .slowdowns = {{10, 0, 1.5}, {14, 0, 1 / 1.5}});
    assert_finds("creep 0-64 (1), undone 9-10 (1), recovery 39-40 (1)",
                 .slowdowns = {{10, 0, 1.2}, {40, 0, 0.85}, {50, 0, 1.04}});
}

static void a_slowdown_that_was_taken_back_after_a_creep_is_no_culprit(void **state)
{
    (void)state;
    assert_finds("creep 0-29 (1), undone 29-30 (1), recovery 33-34 (1), creep 34-64 (1)",
                 .creep = 0.002, .slowdowns = {{30, 0, 1.2}, {34, 0, 1 / 1.2}});
}

static void a_large_slowdown_need_not_be_taken_back_exactly(void **state)
{
    (void)state;
    assert_finds("undone 9-10 (1), recovery 39-40 (1), culprit 49-50 (1)",
                 .slowdowns = {{10, 0, 1.5}, {40, 0, 1.04 / 1.5}, {50, 0, 1.2}});
}

static void a_step_found_within_a_creep_does_not_hide_the_creep(void **state)
{
    (void)state;
    assert_finds("recovery 9-10 (1), culprit 13-14 (1), creep 14-64 (1)", .creep = 0.002,
                 .slowdowns = {{10, 0, 0.8}, {14, 0, 1.25}});
}

static void broken_commits_widen_only_a_step_among_them(void **state)
{
    (void)state;
    assert_finds("culprit 4-5 (1)", .slowdowns = {{5, 0, 1.2}}, .broken_from = 20, .broken_to = 60);
    assert_finds("culprit 19-60 (1)", .slowdowns = {{33, 0, 1.2}}, .broken_from = 20,
                 .broken_to = 60);
    assert_finds("culprit 0-64 (1)", .slowdowns = {{33, 0, 1.2}}, .broken_from = 1,
                 .broken_to = 64);
}

static void a_later_slowdown_of_another_size_is_left_over(void **state)
{
    (void)state;
    static const double sizes[] = {1.15, 1.195, 1.205, 1.24};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        assert_finds("undone 9-10 (1), recovery 40-41 (1), culprit 41-42 (1)",
                     .slowdowns = {{10, 0, 1.2}, {41, 0, 1 / 1.2}, {42, 0, sizes[i]}});
    assert_finds("undone 9-10 (1), recovery 40-41 (1), culprit 41-42 (1)",
                 .slowdowns = {{10, 0, 1.051}, {41, 0, 1 / 1.051}, {42, 0, 1.07}});
}

static void a_revert_clears_its_own_commit_alone(void **state)
{
    (void)state;
    assert_finds("undone 9-10 (1), culprit 19-20 (1), recovery 40-41 (1), culprit 41-42 (1)",
                 .slowdowns = {{10, 0, 1.2}, {20, 0, 1.2}, {41, 0, 1 / 1.2, 10}, {42, 0, 1.2}});
    assert_finds("culprit 9-10 (1)", .slowdowns = {{10, 0, 1.2}, {41, 0, 1, 10}});
    assert_finds("undone 9-10 (1), recovery 39-43 (1), culprit 43-44 (1)", .broken_from = 40,
                 .broken_to = 43, .slowdowns = {{10, 0, 1.2}, {41, 0, 1 / 1.2, 10}, {44, 0, 1.2}});
}

static void a_revert_of_a_revert_is_followed_in_its_turn(void **state)
{
    (void)state;
    assert_finds("undone 9-10 (1), recovery 34-35 (1), undone 35-36 (1), recovery 60-61 (1), "
                 "culprit 61-62 (1)",
                 .slowdowns = {{10, 0, 1.2},
                               {35, 0, 1 / 1.2, 10},
                               {36, 0, 1.2, 35},
                               {61, 0, 1 / 1.2, 36},
                               {62, 0, 1.2}});
}

static void thousands_of_broken_commits_take_few_tries(void **state)
{
    (void)state;
    static const struct {
        size_t at, from, to;
    } cases[] = {{2000, 12, 4013}, {5, 4, 5}, {4020, 4019, 4020}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct simulation simulation;
        simulation_start(&simulation, (struct scenario){.commits = 4030,
                                                        .points = 1,
                                                        .slowdowns = {{cases[i].at, 0, 1.2}},
                                                        .broken_from = 13,
                                                        .broken_to = 4013});
        const struct steps steps = simulation_bisect(&simulation);
        assert_int_equal(steps.count, 1);
        assert_int_equal(steps.items[0].from, cases[i].from);
        assert_int_equal(steps.items[0].to, cases[i].to);
        assert_in_range(simulation.failed_builds, 1, 90);
        simulation_free(&simulation);
    }
}

static void a_change_of_the_machine_at_any_time_moves_no_blame(void **state)
{
    (void)state;
    static const double shifts[] = {-0.09, 0.08};
    for (size_t i = 0; i < COUNT_OF(shifts); i++)
        for (size_t after = 6; after <= 24; after += 3)
            for (size_t at = 1; at <= 64; at += 9)
                assert_finds(sole_culprit(at), .slowdowns = {{at, 0, 1.1}}, .shift_after = after,
                             .shift = shifts[i]);
}

static void a_culprit_is_named_on_a_shared_machine(void **state)
{
    (void)state;
    unsigned named = 0;
    for (size_t at = 1; at <= 64; at++)
        named += strstr(search((struct scenario){.profile = PROFILE_SHARED_CI,
                                                 .seed = 1000 + at,
                                                 .slowdowns = {{at, 0, 1.2}}}),
                        sole_culprit(at)) != NULL;
    assert_in_range(named, 61, 64);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_culprit_anywhere_takes_eight_commits),
        cmocka_unit_test(points_share_a_culprit_or_have_their_own),
        cmocka_unit_test(a_partial_recovery_clears_no_culprit),
        cmocka_unit_test(a_culprit_behind_a_recovery_is_found),
        cmocka_unit_test(a_creep_is_told_from_a_culprit_within_it),
        cmocka_unit_test(a_small_gain_beside_a_culprit_does_not_hide_it),
        cmocka_unit_test(a_step_beside_an_improvement_is_no_creep),
        cmocka_unit_test(a_creep_outlasts_a_slowdown_that_was_taken_back),
        cmocka_unit_test(a_slowdown_that_was_taken_back_after_a_creep_is_no_culprit),
        cmocka_unit_test(a_large_slowdown_need_not_be_taken_back_exactly),
        cmocka_unit_test(a_step_found_within_a_creep_does_not_hide_the_creep),
        cmocka_unit_test(broken_commits_widen_only_a_step_among_them),
        cmocka_unit_test(a_later_slowdown_of_another_size_is_left_over),
        cmocka_unit_test(a_revert_clears_its_own_commit_alone),
        cmocka_unit_test(a_revert_of_a_revert_is_followed_in_its_turn),
        cmocka_unit_test(thousands_of_broken_commits_take_few_tries),
        cmocka_unit_test(a_change_of_the_machine_at_any_time_moves_no_blame),
        cmocka_unit_test(a_culprit_is_named_on_a_shared_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
