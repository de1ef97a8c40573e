#include "support/check.h"

#include <math.h>
#include <stdlib.h>

#include "base/fs.h"
#include "measure/comparison.h"
#include "stats/judge/look.h"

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
    procedure.paired = true;
    procedure.max_runs = procedure.max_runs ? procedure.max_runs : 25;
    assert_ok(comparison_judge(&comparison, procedure, &test_error));
    const struct point point = comparison.verdict.points[0];
    comparison_free(&comparison);
    return point;
}

#define assert_judged(expected, baseline, current, ...)                                            \
    assert_int_equal(judge_runs(baseline, current, false, (struct procedure){__VA_ARGS__}).status, \
                     expected)

static void each_side_goes_first_once_in_two_pairs_and_in_no_rhythm(void **state)
{
    (void)state;
    for (size_t pair = 0; pair < PAIRS_MOST; pair += 2)
        assert_int_not_equal(pairs_first_side(pair), pairs_first_side(pair + 1));
    /* Whichever of every `period` runs is disturbed, neither side has over three quarters of them.
     */
    for (size_t period = 2; period <= 4; period++) {
        for (size_t phase = 0; phase < period; phase++) {
            size_t hits[SIDE_COUNT] = {0};
            for (size_t run = phase; run < 50; run += period)
                hits[(pairs_first_side(run / 2) + run) % 2]++;
            assert_true(hits[0] <= 3 * hits[1] && hits[1] <= 3 * hits[0]);
        }
    }
}

static void the_interval_of_three_pairs_is_students(void **state)
{
    (void)state;
    const struct pairs pairs = {3, {{1, 1, 1}, {exp(0.01), exp(0.02), exp(0.03)}}, {0, 1, 0}};
    const struct interval interval = pairs_interval(&pairs, 200);
    assert_close(interval.low, 200 * exp(0.02 - 6.965 * 0.01 / sqrt(3)));
    assert_close(interval.high, 200 * exp(0.02 + 6.965 * 0.01 / sqrt(3)));
}

static void a_pass_needs_an_interval_below_the_rule(void **state)
{
    (void)state;
    assert_judged(POINT_UNCHANGED, SAMPLE(100, 100, 100), SAMPLE(105, 105, 105), 0);
    assert_judged(POINT_UNCHANGED, SAMPLE(100, 101, 100), SAMPLE(101, 101, 100), 0);
    assert_judged(POINT_OPEN, SAMPLE(100, 110, 90), SAMPLE(110, 90, 100), 0);
    assert_judged(POINT_UNDECIDED, SAMPLE(100, 110, 90), SAMPLE(110, 90, 100), .is_over = true);
    assert_judged(POINT_UNDECIDED, SAMPLE(100, 110, 90), SAMPLE(110, 90, 100), .max_runs = 3);
    assert_judged(POINT_UNCHANGED, SAMPLE(0, 0, 0), SAMPLE(0, 0, 0), 0);
}

/* Three runs a side of a point with two states look like that once in 64 comparisons. */
static void a_clean_step_takes_five_pairs_unless_the_driver_is_exact(void **state)
{
    (void)state;
    assert_judged(POINT_OPEN, SAMPLE(100, 100, 100), SAMPLE(106, 106, 106), 0);
    assert_judged(POINT_REGRESSION, SAMPLE(100, 100, 100), SAMPLE(106, 106, 106), .exact = true);
    assert_judged(POINT_REGRESSION, SAMPLE(100, 100, 100, 100, 100),
                  SAMPLE(106, 106, 106, 106, 106), 0);
    assert_judged(POINT_REGRESSION, SAMPLE(0, 0, 0, 0, 0), SAMPLE(1, 1, 1, 1, 1), 0);
    assert_judged(POINT_REGRESSION, SAMPLE(100, 100, 100), SAMPLE(106, 106, 106), .is_over = true);
    assert_judged(POINT_NOISY, SAMPLE(100, 100, 108), SAMPLE(106, 106, 106), .is_over = true);
}

/* The machine is twice as slow in the second half. In the middle pair, that hides the slowdown. */
static void pairs_show_at_the_last_look_what_medians_miss(void **state)
{
    (void)state;
    const struct numbers before =
        SAMPLE(100, 100, 100, 100, 100, 100, 150, 200, 200, 200, 200, 200, 200);
    const struct numbers after =
        SAMPLE(110, 110, 110, 110, 110, 110, 152, 220, 220, 220, 220, 220, 220);
    struct pairs pairs = {.count = before.count};
    for (size_t i = 0; i < pairs.count; i++) {
        pairs.costs[SIDE_BASELINE][i] = before.items[i];
        pairs.costs[SIDE_CURRENT][i] = after.items[i];
        pairs.first[i] = pairs_first_side(i);
    }
    struct look look = {.pairs = &pairs, .from = 150, .to = 152, .limits.threshold = 0.05};
    assert_int_equal(look_decide(&look), POINT_OPEN);
    look.is_last = true;
    assert_int_equal(look_decide(&look), POINT_REGRESSION);
    /* One inversion, in six blocks of two pairs and a lone pair. */
    assert_close(pairs_chance(&pairs, SIDE_CURRENT, 0.01), (0.5 + 0.5 * 7) / pow(6, 6));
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
    assert_true(0.18 < fell.low && fell.low < 0.2 && 0.2 < fell.high && fell.high < 0.21);
    assert_int_equal(judge_runs(low, high, true, (struct procedure){0}).status, POINT_IMPROVEMENT);
    assert_judged(POINT_IMPROVEMENT, high, low, 0);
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
    const struct numbers slower = SAMPLE(108, 108, 108, 108, 108, 108, 108, 108);
    const struct numbers masking = SAMPLE(108, 108, 108, 100, 100, 100, 100, 100);
    assert_judged(POINT_OPEN, SAMPLE(100, 100, 100), slower, .stale = true);
    assert_judged(POINT_NOISY, SAMPLE(100, 100, 100), slower, .stale = true, .is_over = true);
    assert_judged(POINT_UNCHANGED, SAMPLE(100, 100, 100, 108, 108, 108), slower, .stale = true);
    assert_judged(POINT_UNCHANGED, masking, slower, .stale = true);
    assert_judged(POINT_REGRESSION, masking, slower, .stale = true, .doubts_all = true);
    assert_judged(POINT_UNDECIDED, SAMPLE(108, 108, 108), slower, .stale = true, .doubts_all = true,
                  .is_over = true);
}

static void an_old_pass_that_its_runs_do_not_bear_out_is_undecided(void **state)
{
    (void)state;
    const struct numbers steady = SAMPLE(100, 100, 100);
    assert_judged(POINT_UNCHANGED, steady, steady, .version1 = true);
    assert_judged(POINT_UNDECIDED, steady, steady, .version1 = true, .passes_are_unsure = true);
    assert_judged(POINT_UNDECIDED, SAMPLE(100, 110, 90), SAMPLE(110, 90, 100), .version1 = true);
    assert_judged(POINT_REGRESSION, steady, SAMPLE(106, 106, 106), .version1 = true);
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
                            (struct procedure){.paired = true, .max_runs = max_runs}, &test_error));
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

static void pairs_made_at_once_are_confirmed_by_their_ratios(void **state)
{
    (void)state;
    double runs[SIDE_COUNT][6] = {{100, 140, 90, 170, 120, 80}};
    const double rises[] = {0.07, 0.08, 0.09, 0.10, 0.11, 0.09};
    struct pairs pairs = {.count = COUNT_OF(rises)};
    for (size_t i = 0; i < COUNT_OF(rises); i++) {
        pairs.costs[SIDE_BASELINE][i] = runs[SIDE_BASELINE][i];
        pairs.costs[SIDE_CURRENT][i] = runs[SIDE_CURRENT][i] = runs[0][i] * exp(rises[i]);
    }
    /* The tables have 3.365 for five degrees of freedom, and 3.747 for four. */
    const double six = pairs_ratio_chance(&pairs, SIDE_CURRENT, expm1(0.09 - 3.365 * 0.0057735));
    pairs.count = 5;
    const double five = pairs_ratio_chance(&pairs, SIDE_CURRENT, expm1(0.09 - 3.747 * 0.0070711));
    assert_true(fabs(six - 0.01) < 1e-5 && fabs(five - 0.01) < 1e-5);
    assert_true(pairs_ratio_chance(&pairs, SIDE_BASELINE, 0) > 0.999);

    const struct numbers baseline = {runs[SIDE_BASELINE], 5};
    const struct numbers current = {runs[SIDE_CURRENT], 5};
    assert_judged(POINT_REGRESSION, baseline, current, .at_once = true);
    assert_judged(POINT_OPEN, baseline, current, .at_once = false);
}

/* Of 200 unchanged points with two states, one gives these runs in every sixth comparison. */
static void equal_ratios_take_more_pairs_among_many_points(void **state)
{
    (void)state;
    struct pairs pairs = {0};
    for (size_t i = 0; i < 12; i++) {
        const double speed = 100 + 20 * (double)(i % 4);
        pairs.costs[SIDE_BASELINE][i] = speed;
        pairs.costs[SIDE_CURRENT][i] = speed * (1.3 + 0.001 * (double)i);
        pairs.first[i] = pairs_first_side(i);
    }
    const struct look look = {&pairs, 120, 156, {.threshold = 0.05}, 200, .at_once = true};
    pairs.count = 5;
    assert_int_equal(look_decide(&look), POINT_OPEN);
    pairs.count = 12;
    assert_int_equal(look_decide(&look), POINT_REGRESSION);
}

static void unchanged_pairs_made_at_once_seldom_fail(void **state)
{
    (void)state;
    unsigned short seed[3] = {1, 2, 3};
    size_t alarms = 0;
    for (size_t trial = 0; trial < 1000; trial++) {
        double runs[SIDE_COUNT][25];
        /* Each run is up to four thresholds slower than its pair's shared speed. */
        for (size_t i = 0; i < COUNT_OF(*runs); i++) {
            const double speed = 1 + erand48(seed);
            for (enum side side = 0; side < SIDE_COUNT; side++)
                runs[side][i] = speed * (1 + 0.2 * erand48(seed));
        }
        const struct point point =
            judge_runs((struct numbers){runs[0], 25}, (struct numbers){runs[1], 25}, false,
                       (struct procedure){.at_once = true});
        alarms += point.status == POINT_REGRESSION;
    }
    assert_in_range(alarms, 0, 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_side_goes_first_once_in_two_pairs_and_in_no_rhythm),
        cmocka_unit_test(the_interval_of_three_pairs_is_students),
        cmocka_unit_test(a_pass_needs_an_interval_below_the_rule),
        cmocka_unit_test(a_clean_step_takes_five_pairs_unless_the_driver_is_exact),
        cmocka_unit_test(pairs_show_at_the_last_look_what_medians_miss),
        cmocka_unit_test(pairs_made_at_once_are_confirmed_by_their_ratios),
        cmocka_unit_test(equal_ratios_take_more_pairs_among_many_points),
        cmocka_unit_test(unchanged_pairs_made_at_once_seldom_fail),
        cmocka_unit_test(a_rate_regresses_when_it_falls),
        cmocka_unit_test(later_runs_do_not_reopen_a_decision),
        cmocka_unit_test(stale_runs_can_pass_a_point_but_not_fail_it),
        cmocka_unit_test(an_old_pass_that_its_runs_do_not_bear_out_is_undecided),
        cmocka_unit_test(ten_runs_of_one_commit_on_a_card_fail_the_fixed_rule_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
