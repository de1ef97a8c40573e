#include "support/check.h"

#include <stdlib.h>

#include "stats/rule.h"
#include "stats/sample.h"

static const struct limits five_percent = {.threshold = 0.05};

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
    assert_false(rule_exceeds(100, 105, five_percent));
    assert_false(rule_exceeds(1.1, 1.155, five_percent));
    assert_true(rule_exceeds(100, 105.001, five_percent));
    assert_false(rule_exceeds(20, 50, (struct limits){0.05, 30}));
    assert_true(rule_exceeds(20, 51, (struct limits){0.05, 30}));
    assert_true(rule_exceeds(0, 3, five_percent));
    assert_false(rule_exceeds(0, 0.1 + 0.2, (struct limits){0.05, 0.3}));
    assert_false(rule_exceeds(0, 0, five_percent));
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

static void the_lower_half_distribution_equals_enumeration(void **state)
{
    (void)state;
    for (unsigned n = 1; n <= 8; n++) {
        for (unsigned score = 0; score <= n * (n + 1) / 5; score++) {
            double within = 0;
            double all = 0;
            for (unsigned ordering = 0; ordering < 1U << 2 * n; ordering++) {
                unsigned own = 0;
                for (unsigned at = 0; at < n; at++)
                    own += (ordering >> at & 1) * (n - at);
                all += (unsigned)__builtin_popcount(ordering) == n;
                within += (unsigned)__builtin_popcount(ordering) == n && own <= score;
            }
            assert_close(sample_lower_rank_p(n, score), within / all);
        }
    }
}

static void selecting_gives_what_sorting_would(void **state)
{
    (void)state;
    const struct numbers sorted = SAMPLE(1, 2, 2, 2, 3, 5, 8, 8, 9);
    for (size_t i = 0; i < sorted.count; i++)
        assert_close(sample_select(SAMPLE(8, 2, 9, 1, 2, 8, 5, 2, 3), i), sorted.items[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rank_distribution_equals_enumeration),
        cmocka_unit_test(rank_distribution_holds_at_the_most_runs_allowed),
        cmocka_unit_test(a_change_must_be_over_both_the_threshold_and_the_floor),
        cmocka_unit_test(bistable_means_two_tight_clusters_that_one_side_visits),
        cmocka_unit_test(the_lower_half_distribution_equals_enumeration),
        cmocka_unit_test(selecting_gives_what_sorting_would),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
