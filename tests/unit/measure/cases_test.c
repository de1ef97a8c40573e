/* When narrowed runs may stand in for whole ones. */
#include "support/check.h"

#include "measure/cases.h"
#include "report/comparison/wording.h"

/* A whole run has a second row. */
static void add_runs(struct run_list *runs, struct numbers values, bool whole)
{
    for (size_t i = 0; i < values.count; i++) {
        struct table *table = table_new("a run");
        const size_t metric =
            table_add_metric(table, &(struct metric){.name = "L1_TO_L1", .unit = "cycles"});
        for (size_t row = 0; row < (whole ? 2U : 1U); row++) {
            table_add_row(table, 0);
            table_set_cell(table, row, TABLE_MARKER, row ? "b" : "a");
            table_set_value(table, row, metric,
                            (struct value){VALUE_NUMBER, row ? 1 : values.items[i]});
        }
        table_add_metric(table, &(struct metric){METRIC_CASE "1", "", .carried = true});
        *ARENA_PUSH(&test_arena, runs->items, runs->count) = (struct run){.table = table};
    }
}

/* The whole runs of the two sides, then the narrowed ones. */
static bool shows(struct numbers before, struct numbers after, struct numbers narrowed_before,
                  struct numbers narrowed_after)
{
    const struct settings settings = settings_default();
    struct comparison comparison = {.settings = &settings, .record.full = before.count};
    struct run_list more[SIDE_COUNT] = {0};
    add_runs(&comparison.record.runs[SIDE_BASELINE], before, true);
    add_runs(&comparison.record.runs[SIDE_CURRENT], after, true);
    add_runs(&more[SIDE_BASELINE], narrowed_before, false);
    add_runs(&more[SIDE_CURRENT], narrowed_after, false);
    const struct focus first = {.ids = &(struct point_id){0, 0}, .count = 1};
    const bool shown = cases_show_slowdowns(&comparison, &first, more);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        run_list_clear(&more[side]);
    comparison_free(&comparison);
    return shown;
}

#define STEADY SAMPLE(100, 100, 100)

static void a_point_that_is_not_slower_has_nothing_to_show(void **state)
{
    (void)state;
    assert_true(shows(SAMPLE(100, 108, 100), STEADY, SAMPLE(80), SAMPLE(80)));
}

static void a_slowdown_may_show_at_another_level(void **state)
{
    (void)state;
    assert_true(shows(STEADY, SAMPLE(150, 150, 150), SAMPLE(80), SAMPLE(120)));
    assert_false(shows(STEADY, SAMPLE(150, 150, 150), SAMPLE(150), SAMPLE(150)));
}

static void noise_in_narrowed_runs_does_not_pass_for_the_slowdown(void **state)
{
    (void)state;
    assert_false(shows(STEADY, SAMPLE(150, 100, 150), SAMPLE(100, 100), SAMPLE(108, 108)));
    assert_false(shows(STEADY, SAMPLE(108, 108, 108), STEADY, SAMPLE(100, 108, 100)));
}

static void a_slowdown_that_comes_and_goes_must_show_once(void **state)
{
    (void)state;
    assert_true(shows(STEADY, SAMPLE(108, 100, 108), STEADY, SAMPLE(100, 108, 100)));
    assert_false(shows(STEADY, SAMPLE(108, 100, 108), STEADY, STEADY));
    assert_false(shows(STEADY, SAMPLE(104, 100, 107), STEADY, STEADY));
}

/* Of a point whose baseline is steady, after the whole runs and then the narrowed ones. */
static const char *headline_after(struct numbers whole, struct numbers narrowed_before,
                                  struct numbers narrowed_after)
{
    const struct settings settings = settings_default();
    struct comparison comparison = {.settings = &settings, .record.full = whole.count};
    add_runs(&comparison.record.runs[SIDE_BASELINE], STEADY, true);
    add_runs(&comparison.record.runs[SIDE_CURRENT], whole, true);
    add_runs(&comparison.record.runs[SIDE_BASELINE], narrowed_before, false);
    add_runs(&comparison.record.runs[SIDE_CURRENT], narrowed_after, false);
    assert_ok(comparison_judge(&comparison, (struct procedure){.paired = true, .max_runs = 25},
                               &test_error));
    const char *headline = wording_headline(&test_arena, &comparison);
    comparison_free(&comparison);
    return headline;
}

#define CALM SAMPLE(100, 100, 100, 100, 100, 100, 100, 100, 100, 100, 100, 100, 100)
#define SLOW_ONCE SAMPLE(150, 100, 100, 100, 100, 100, 100, 100, 100, 100, 100, 100, 100)

static void narrowed_runs_do_not_pass_what_only_a_whole_run_showed(void **state)
{
    (void)state;
    assert_string_equal(headline_after(SAMPLE(100, 150, 100), CALM, CALM),
                        "1 of 2 points undecided: a slowdown of up to 50.0% is not ruled out; more "
                        "runs of the whole test may settle it (--iterations 9)");
    assert_string_equal(headline_after(SAMPLE(100, 150, 100), SLOW_ONCE, CALM),
                        "no regression in 2 points");
    assert_string_equal(headline_after(SAMPLE(100, 104, 100), CALM, CALM),
                        "no regression in 2 points");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_point_that_is_not_slower_has_nothing_to_show),
        cmocka_unit_test(a_slowdown_may_show_at_another_level),
        cmocka_unit_test(noise_in_narrowed_runs_does_not_pass_for_the_slowdown),
        cmocka_unit_test(a_slowdown_that_comes_and_goes_must_show_once),
        cmocka_unit_test(narrowed_runs_do_not_pass_what_only_a_whole_run_showed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
