/* The measuring loop on simulated runs. `./dev bench verdict` has the error rates in full. */
#include "support/check.h"

#include <math.h>
#include <string.h>

#include "measure/loop.h"
#include "measure/reuse.h"
#include "results/unit.h"
#include "support/simulation.h"

struct outcomes {
    unsigned failed;
    unsigned silent; /* passes without an undecided point */
};

static struct outcomes compare(struct scenario scenario, double factor, unsigned times)
{
    struct outcomes outcomes = {0};
    scenario.commits = 2;
    scenario.slowdowns[0] = (struct slowdown){.at = 1, .factor = factor};
    for (scenario.seed = 1; scenario.seed <= times; scenario.seed++) {
        struct simulation simulation;
        struct comparison comparison;
        simulation_start(&simulation, scenario);
        simulation_compare(&comparison, &simulation, 0, 1, (struct comparison_options){0});
        outcomes.failed += comparison.verdict.fails;
        outcomes.silent += !comparison.verdict.fails && !verdict_undecided(&comparison.verdict);
        comparison_free(&comparison);
        simulation_free(&simulation);
    }
    return outcomes;
}

static void no_kind_of_noise_raises_alarms_or_hides_a_slowdown(void **state)
{
    (void)state;
    for (enum profile profile = 0; profile < PROFILE_COUNT && profile_load(profile); profile++) {
        const struct scenario scenario = {.profile = profile, .points = 1};
        const struct outcomes slowed = compare(scenario, 1.1, 50);
        assert_in_range(compare(scenario, 1, 50).failed, 0, 2);
        assert_in_range(slowed.silent, 0, 3);
        if (profile <= PROFILE_BURSTS)
            assert_in_range(slowed.failed, 46, 50);
    }
}

static void many_points_fail_the_plain_rule_but_not_the_loop(void **state)
{
    (void)state;
    struct scenario scenario = {.profile = PROFILE_SHARED_CI, .points = 20};
    assert_int_equal(compare(scenario, 1, 20).failed, 0);
    scenario.iterations = 3;
    assert_in_range(compare(scenario, 1, 20).failed, 10, 20);
}

/* Two points whose runs go round 70, 100 and 130, so that no number of them decides either. */
static struct {
    double seconds;
    double second_factor; /* of the second point, on the current side */
    bool is_level;        /* the sides take turns to be a step ahead, so the pairs' ratios cancel */
    bool second_waits;    /* it is of the metric blocked_time */
    size_t runs[2];       /* that held each point */
    size_t starts[2];     /* the pairs that each side began, of those made at once */
} script;

static int do_nothing(struct comparison *comparison, struct error *err)
{
    (void)comparison, (void)err;
    return 0;
}

static int prepare(struct comparison *comparison, size_t target, struct error *err)
{
    (void)target;
    return do_nothing(comparison, err);
}

static int add_scripted_run(struct comparison *comparison, enum side side, const struct table *only,
                            struct error *err)
{
    struct run_list *runs = &comparison->record.runs[side];
    struct table *table = table_new("run");
    table_add_metric(table, &(struct metric){.name = "time", .unit = "ns"});
    const size_t second = table_add_metric(
        table,
        &(struct metric){.name = script.second_waits ? METRIC_BLOCKED_TIME : "time", .unit = "ns"});
    for (size_t i = 0; i < (only ? table_rows(only) : 2); i++) {
        const size_t point = only ? (size_t)(*table_cell(only, i, TABLE_MARKER) - '0') : i;
        const size_t lead = script.is_level && runs->count % 2 ? !side : side;
        const double value = 70 + 30 * (double)((runs->count + lead) % 3);
        table_set_cell(table, table_add_row(table, 0), TABLE_MARKER, point ? "1" : "0");
        table_set_value(
            table, i, point ? second : 0,
            (struct value){VALUE_NUMBER, point && side ? value * script.second_factor : value});
        script.runs[point]++;
    }
    *ARENA_PUSH(&comparison->arena, runs->items, runs->count) =
        (struct run){.invocation = "", .seconds = script.seconds, .table = table};
    return do_nothing(comparison, err);
}

static int add_scripted_pair(struct comparison *comparison, size_t pair, enum side first,
                             const struct table *const only[SIDE_COUNT], struct error *err)
{
    (void)pair;
    script.starts[first]++;
    add_scripted_run(comparison, first, only[first], err);
    return add_scripted_run(comparison, !first, only[!first], err);
}

/* How many runs held each point. A replay must judge them alike. */
static const char *runs_made(double seconds, double second_factor, double max_time)
{
    struct experiment experiment = {
        .settings = settings_default(),
        .job = {.driver = &(struct driver){0}, .recipe.times_the_host = true}};
    struct comparison comparison = {
        .experiment = &experiment, .settings = &experiment.settings, .record.full = 3};
    experiment.settings.max_time = max_time;
    script.seconds = seconds;
    script.second_factor = second_factor;
    script.runs[0] = script.runs[1] = 0;
    for (int replay = 0; replay < 2; replay++) {
        assert_ok(loop_measure(&comparison,
                               &(struct runner){prepare, add_scripted_run, do_nothing, NULL, NULL},
                               &test_error));
        assert_int_equal(comparison.verdict.counts[POINT_UNDECIDED], 2);
        for (size_t i = 0; i < 2; i++) {
            const struct point *point = &comparison.verdict.points[i];
            assert_int_equal(2 * point->runs[SIDE_CURRENT], script.runs[point->id.row]);
        }
    }
    comparison_free(&comparison);
    return arena_printf(&test_arena, "%zu %zu", script.runs[0], script.runs[1]);
}

static void lack_of_evidence_gets_a_minute_or_as_long_again(void **state)
{
    (void)state;
    assert_string_equal(runs_made(1, 1, -1), "50 50");
    assert_string_equal(runs_made(6, 1, -1), "16 16");
    assert_string_equal(runs_made(7, 1, -1), "14 14");
    assert_string_equal(runs_made(600, 1, -1), "12 12");
}

static void only_a_stated_time_cuts_a_suspect_short(void **state)
{
    (void)state;
    assert_string_equal(runs_made(7, 1.04, -1), "14 50");
    assert_string_equal(runs_made(7, 1.04, 30), "10 10");
    assert_string_equal(runs_made(7, 1.04, 0), "6 6");
    assert_string_equal(runs_made(600, 1, INFINITY), "50 50");
}

/* The same for runs made at once, with one setting unless `key` is NULL. */
static const char *runs_made_at_once(bool is_suspect, double seconds, const char *key,
                                     const char *value)
{
    struct experiment experiment = {.settings = settings_default(),
                                    .job = {.driver = &(struct driver){0},
                                            .recipe = {.times_the_host = true, .at_once = true}}};
    const struct settings *settings = &experiment.settings;
    if (key)
        assert_ok(settings_set_texts(&experiment.settings, &test_arena, key,
                                     &(struct strlist){.items = &value, .count = 1}, &test_error));
    experiment_set_runs(&experiment);
    struct comparison comparison = {.experiment = &experiment,
                                    .settings = settings,
                                    .record.full = settings->iterations ? settings->iterations : 3};
    memset(&script, 0, sizeof script);
    script.seconds = seconds;
    script.second_factor = 1;
    script.is_level = !is_suspect;
    assert_ok(loop_measure(&comparison,
                           &(struct runner){.prepare = prepare,
                                            .add_pair = add_scripted_pair,
                                            .save_record = do_nothing},
                           &test_error));
    comparison_free(&comparison);
    script.is_level = false;
    return arena_printf(&test_arena, "%zu", script.runs[0]);
}

static void runs_made_at_once_go_past_the_usual_number_while_there_is_time(void **state)
{
    (void)state;
    assert_string_equal(runs_made_at_once(true, 0.1, NULL, NULL), "198");
    assert_string_equal(runs_made_at_once(true, 0.5, NULL, NULL), "126");
    assert_string_equal(runs_made_at_once(false, 60, NULL, NULL),
                        "20"); /* a suspect only at first */
    assert_string_equal(runs_made_at_once(true, 60, NULL, NULL), "100");
    assert_string_equal(runs_made_at_once(true, 0.1, "max_iterations", "25"), "50");
    assert_string_equal(runs_made_at_once(true, 60, "max_iterations", "40"), "80");
}

static void runs_made_at_once_take_turns_to_start_under_the_plain_rule(void **state)
{
    (void)state;
    assert_string_equal(runs_made_at_once(true, 1, "iterations", "10"), "20");
    assert_int_equal(script.starts[SIDE_CURRENT], 5);
}

/* Makes both points 4% slower, so that the first is a suspect which no number of runs decides. */
static int add_suspect_run(struct comparison *comparison, enum side side, const struct table *only,
                           struct error *err)
{
    const int rc = add_scripted_run(comparison, side, only, err);
    const struct run_list *runs = &comparison->record.runs[side];
    struct table *table = runs->items[runs->count - 1].table;
    for (size_t row = 0; side == SIDE_CURRENT && row < table_rows(table); row++)
        if (table_value(table, row, 0).state == VALUE_NUMBER)
            table_set_value(table, row, 0,
                            (struct value){VALUE_NUMBER, table_value(table, row, 0).number * 1.04});
    return rc;
}

static size_t runs_of_suspect(bool ends_at_regression, double second_factor)
{
    struct experiment experiment = {
        .settings = settings_default(),
        .job = {.driver = &(struct driver){0}, .recipe.times_the_host = true}};
    struct comparison comparison = {
        .experiment = &experiment, .settings = &experiment.settings, .record.full = 3};
    experiment.settings.ends_at_regression = ends_at_regression;
    script.seconds = 30;
    script.second_factor = second_factor;
    script.runs[0] = script.runs[1] = 0;
    assert_ok(loop_measure(
        &comparison,
        &(struct runner){.prepare = prepare, .add_run = add_suspect_run, .save_record = do_nothing},
        &test_error));
    assert_int_equal(comparison.verdict.fails, second_factor > 1);
    comparison_free(&comparison);
    return script.runs[0];
}

static void a_first_verdict_waits_for_suspects_only_until_it_has_failed(void **state)
{
    (void)state;
    assert_int_equal(runs_of_suspect(false, 10), 50);
    assert_int_equal(runs_of_suspect(true, 1), 50);
    assert_in_range(runs_of_suspect(true, 10), 12, 20);
}

static void a_rise_of_blocked_time_may_be_taken_back_and_so_ends_nothing(void **state)
{
    (void)state;
    script.second_waits = true;
    const size_t runs = runs_of_suspect(true, 10);
    script.second_waits = false;
    assert_int_equal(runs, 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_kind_of_noise_raises_alarms_or_hides_a_slowdown),
        cmocka_unit_test(many_points_fail_the_plain_rule_but_not_the_loop),
        cmocka_unit_test(lack_of_evidence_gets_a_minute_or_as_long_again),
        cmocka_unit_test(only_a_stated_time_cuts_a_suspect_short),
        cmocka_unit_test(runs_made_at_once_go_past_the_usual_number_while_there_is_time),
        cmocka_unit_test(runs_made_at_once_take_turns_to_start_under_the_plain_rule),
        cmocka_unit_test(a_first_verdict_waits_for_suspects_only_until_it_has_failed),
        cmocka_unit_test(a_rise_of_blocked_time_may_be_taken_back_and_so_ends_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
