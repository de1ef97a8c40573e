#include "support/check.h"

#include <math.h>
#include <stdlib.h>

#include "base/fs.h"
#include "stats/confirm.h"
#include "support/simulation.h"

#define SAMPLE(...) \
    ((struct numbers){(double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double)})
#define assert_rise(before, after, unsteady, last, expected) \
    assert_int_equal(confirm_rise(before, after, five_percent, unsteady, last), expected)

static const struct limits five_percent = {.threshold = 0.05};

static void assert_close(double actual, double expected)
{
    if (!(fabs(actual - expected) <= 1e-9 * expected))
        fail_msg("%.17g is not %.17g", actual, expected);
}

/* Each set bit of an ordering is a value of the first sample. */
static double enumerated_p(unsigned n, unsigned m, unsigned u)
{
    double within = 0;
    double all = 0;
    for (unsigned ordering = 0; ordering < 1U << (n + m); ordering++) {
        if ((unsigned)__builtin_popcount(ordering) != n)
            continue;
        unsigned pairs = 0;
        for (unsigned at = 0; at < n + m; at++)
            if (!(ordering >> at & 1))
                pairs += (unsigned)__builtin_popcount(ordering >> at);
        within += pairs <= u;
        all++;
    }
    return within / all;
}

static void rank_distribution_equals_enumeration(void **state)
{
    (void)state;
    for (unsigned n = 1; n <= 6; n++)
        for (unsigned m = 1; m <= 7; m++)
            for (unsigned u = 0; u <= n * m; u++)
                assert_close(sample_rank_p(n, m, u), enumerated_p(n, m, u));
}

/* The reference only adds, so it loses nothing to cancellation: the largest value is in one sample
 * or the other. */
static void rank_distribution_holds_at_the_most_runs_allowed(void **state)
{
    (void)state;
    enum { RUNS = 99, MOST_PAIRS = 4400 };
    double(*ways)[MOST_PAIRS + 1] = heap_alloc(RUNS + 1, sizeof *ways);
    double orderings = 1;
    for (size_t m = 0; m <= RUNS; m++)
        ways[m][0] = 1;
    for (size_t n = 1; n <= RUNS; n++) {
        orderings = orderings * (double)(RUNS + n) / (double)n;
        for (size_t m = 1; m <= RUNS; m++)
            for (size_t u = MOST_PAIRS + 1; u-- > 0;)
                ways[m][u] = ways[m - 1][u] + (u >= m ? ways[m][u - m] : 0);
    }
    double total = 0;
    for (size_t u = 0; u <= MOST_PAIRS; u++) {
        total += ways[RUNS][u];
        if (u % 400 == 0)
            assert_close(sample_rank_p(RUNS, RUNS, u), total / orderings);
    }
    free(ways);
}

static void a_change_must_be_over_both_the_threshold_and_the_floor(void **state)
{
    (void)state;
    assert_false(confirm_exceeds(100, 105, five_percent));
    assert_false(confirm_exceeds(1.1, 1.155, five_percent));
    assert_true(confirm_exceeds(100, 105.001, five_percent));
    assert_false(confirm_exceeds(20, 50, (struct limits){0.05, 30}));
    assert_true(confirm_exceeds(20, 51, (struct limits){0.05, 30}));
    assert_true(confirm_exceeds(0, 3, five_percent));
    assert_false(confirm_exceeds(0, 0.1 + 0.2, (struct limits){0.05, 0.3}));
    assert_false(confirm_exceeds(0, 0, five_percent));
}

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

static void bistable_means_two_tight_clusters_that_one_side_visits(void **state)
{
    (void)state;
    assert_true(sample_is_bistable(SAMPLE(87, 87, 92), SAMPLE(87.2, 92, 92), 0.025));
    assert_false(sample_is_bistable(SAMPLE(87, 87, 87), SAMPLE(92, 92, 92), 0.025));
    assert_false(sample_is_bistable(SAMPLE(87, 87, 87), SAMPLE(87, 87, 92), 0.025));
    assert_false(sample_is_bistable(SAMPLE(80, 86, 95), SAMPLE(83, 92, 98), 0.025));
    assert_false(sample_is_bistable(SAMPLE(87, 87, 88), SAMPLE(87, 88, 88), 0.025));
}

/* One point; the first three runs of each side are full ones. */
static struct point judge_runs(struct numbers baseline, struct numbers current, bool is_rate,
                               struct procedure procedure)
{
    const struct numbers values[SIDE_COUNT] = {baseline, current};
    const struct metric metric = {.name = "m", .unit = "", .higher_is_better = is_rate};
    struct comparison comparison = {.settings = &(struct settings){.rule.threshold = 0.05},
                                    .record.full = 3};
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct run_list *runs = &comparison.record.runs[side];
        for (size_t i = 0; i < values[side].count; i++) {
            const double number = values[side].items[i];
            struct table *table = table_new("run");
            table_set_value(table, table_add_row(table, 0), table_add_metric(table, &metric),
                            (struct value){isnan(number) ? VALUE_FAILED : VALUE_NUMBER, number});
            *ARENA_PUSH(&comparison.arena, runs->items, runs->count) = (struct run){.table = table};
        }
    }
    procedure.max_runs = 25;
    assert_ok(comparison_judge(&comparison, procedure, &test_error));
    const struct point point = comparison.verdict.points[0];
    comparison_free(&comparison);
    return point;
}

static void a_rate_regresses_when_it_falls(void **state)
{
    (void)state;
    const struct numbers high = SAMPLE(1000, 1040, 1000, 1040, 1000);
    const struct numbers low = SAMPLE(800, 840, 800, 840, 800);
    const struct point fell = judge_runs(high, low, true, (struct procedure){0});
    assert_int_equal(fell.status, POINT_REGRESSION);
    assert_int_equal(fell.runs[SIDE_CURRENT], 5);
    assert_close(fell.worse, 0.2);
    assert_int_equal(judge_runs(low, high, true, (struct procedure){0}).status, POINT_IMPROVEMENT);
    assert_int_equal(judge_runs(high, low, false, (struct procedure){0}).status, POINT_IMPROVEMENT);
}

static void later_runs_do_not_reopen_a_decision(void **state)
{
    (void)state;
    const struct point point =
        judge_runs(SAMPLE(100, 100, 100, 100, 100), SAMPLE(100, 100, 100, 900, NAN), false,
                   (struct procedure){0});
    assert_int_equal(point.status, POINT_UNCHANGED);
    assert_int_equal(point.runs[SIDE_CURRENT], 3);
}

static void stale_runs_can_pass_a_point_but_not_fail_it(void **state)
{
    (void)state;
    struct procedure stale = {.stale = true};
    const struct numbers slower = SAMPLE(108, 108, 108, 108, 108, 108);
    assert_int_equal(judge_runs(SAMPLE(100, 100, 100), slower, false, stale).status, POINT_OPEN);
    assert_int_equal(judge_runs(SAMPLE(100, 100, 100, 108, 108, 108), slower, false, stale).status,
                     POINT_UNCHANGED);
    const struct numbers masking = SAMPLE(108, 108, 108, 100, 100, 100);
    assert_int_equal(judge_runs(masking, slower, false, stale).status, POINT_UNCHANGED);
    stale.doubts_all = true;
    assert_int_equal(judge_runs(masking, slower, false, stale).status, POINT_REGRESSION);
}

static unsigned count_failures(struct scenario scenario)
{
    unsigned failures = 0;
    for (scenario.seed = 1; scenario.seed <= 100; scenario.seed++) {
        struct simulation simulation;
        struct comparison comparison;
        simulation_start(&simulation, scenario);
        simulation_compare(&comparison, &simulation, 0, 1, (struct comparison_options){0});
        failures += comparison.verdict.fails;
        comparison_free(&comparison);
        simulation_free(&simulation);
    }
    return failures;
}

static void shared_machines_fail_the_fixed_rule_but_not_confirmation(void **state)
{
    (void)state;
    struct scenario scenario = {.profile = PROFILE_SHARED_CI, .points = 20, .commits = 2};
    assert_in_range(count_failures(scenario), 0, 2);
    scenario.iterations = 3;
    assert_in_range(count_failures(scenario), 60, 100);
    scenario.iterations = 0;
    scenario.slowdowns[0] = (struct slowdown){.at = 1, .factor = 1.1};
    assert_in_range(count_failures(scenario), 93, 100);
}

enum { CARD_RUNS = 10 };

/* The last ten cells of each line are one point's runs. */
static void read_card_runs(struct table *runs[CARD_RUNS], const char *path)
{
    struct buffer text = {0};
    struct strlist lines = {0};
    assert_ok(fs_read(&text, path, &test_error));
    strlist_split(&lines, &test_arena, buffer_finish(&text, &test_arena), "\n");
    for (size_t run = 0; run < CARD_RUNS; run++) {
        struct table *table = runs[run] = table_new("run");
        table_add_metric(table, &(struct metric){.name = "L1_TO_L1", .unit = "cycles"});
        for (size_t line = 1; line < lines.count; line++) {
            struct strlist cells = {0};
            strlist_split(&cells, &test_arena, lines.items[line], ",");
            const double cycles = strtod(cells.items[cells.count - CARD_RUNS + run], NULL);
            const size_t row = table_add_row(table, line);
            table_set_cell(table, row, TABLE_MARKER, arena_printf(&test_arena, "%zu", line));
            table_set_value(table, row, 0, (struct value){VALUE_NUMBER, cycles});
        }
    }
}

/* Each bit of `split` gives a run to the current side. The threshold is within the card's noise. */
static bool split_fails(struct table *const runs[CARD_RUNS], unsigned split, unsigned max_runs)
{
    const struct table *tables[SIDE_COUNT][CARD_RUNS];
    struct run_set sets[SIDE_COUNT] = {{tables[0], 0, 3}, {tables[1], 0, 3}};
    for (size_t run = 0; run < CARD_RUNS; run++)
        tables[split >> run & 1][sets[split >> run & 1].count++] = runs[run];
    if (!max_runs)
        sets[0].count = sets[1].count = 3;
    struct pairing *pairing = NULL;
    struct verdict verdict;
    assert_ok(pairing_build(&pairing, sets, NULL, &test_error));
    assert_ok(verdict_judge(&verdict, pairing, &(struct rule){.threshold = 0.0025},
                            (struct procedure){.max_runs = max_runs}, &test_error));
    const bool fails = verdict.fails;
    verdict_free(&verdict);
    pairing_free(pairing);
    return fails;
}

static void ten_runs_of_one_commit_on_a_card_fail_the_fixed_rule_alone(void **state)
{
    (void)state;
    const char *path = SOURCE_DIR "/../shared/data/wormhole-noise/matmul_ten_runs.csv";
    if (!fs_exists(path))
        skip();
    struct table *runs[CARD_RUNS];
    read_card_runs(runs, path);
    unsigned confirmed = 0;
    unsigned fixed = 0;
    for (unsigned split = 0; split < 1U << CARD_RUNS; split++) {
        if (__builtin_popcount(split) == CARD_RUNS / 2) {
            confirmed += split_fails(runs, split, CARD_RUNS / 2);
            fixed += split_fails(runs, split, 0);
        }
    }
    for (size_t run = 0; run < CARD_RUNS; run++)
        table_free(runs[run]);
    assert_int_equal(fixed, 143);
    assert_int_equal(confirmed, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rank_distribution_equals_enumeration),
        cmocka_unit_test(rank_distribution_holds_at_the_most_runs_allowed),
        cmocka_unit_test(a_change_must_be_over_both_the_threshold_and_the_floor),
        cmocka_unit_test(three_runs_decide_only_while_no_point_is_unsteady),
        cmocka_unit_test(more_unsteady_points_ask_for_more_evidence),
        cmocka_unit_test(a_pair_has_risen_only_past_a_fifth_of_the_threshold),
        cmocka_unit_test(at_the_cap_runs_that_are_wholly_over_the_threshold_fail),
        cmocka_unit_test(overlapping_runs_are_given_up_from_the_seventh),
        cmocka_unit_test(bistable_means_two_tight_clusters_that_one_side_visits),
        cmocka_unit_test(a_rate_regresses_when_it_falls),
        cmocka_unit_test(later_runs_do_not_reopen_a_decision),
        cmocka_unit_test(stale_runs_can_pass_a_point_but_not_fail_it),
        cmocka_unit_test(shared_machines_fail_the_fixed_rule_but_not_confirmation),
        cmocka_unit_test(ten_runs_of_one_commit_on_a_card_fail_the_fixed_rule_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
