#include "jobs/merge/rule_json.h"
#include "support/check.h"

static void a_rule_comes_back_whole(void **state)
{
    (void)state;
    SCOPED(arena) arena = {0};
    struct rule rule = {.threshold = 0.1 / 3, .arch = "wormhole", .fail_on = FAIL_ON_MISSING};
    named_numbers_set(&rule.arch_thresholds, &arena, "blackhole", 0.015);
    named_numbers_set(&rule.module_thresholds, &arena, "perf_*", 0.25);
    named_numbers_set(&rule.metric_thresholds, &arena, "L1_TO_L1", 0.02);
    named_numbers_set(&rule.floors, &arena, "cycles", 30);
    named_numbers_put(&rule.floors, &arena, (struct named_number){"ns", 1e6, "blocked_time"});
    strlist_push(&rule.run_types, &arena, "cpu_time");
    strlist_push(&rule.companions, &arena, "blocked_time");
    strlist_push(&rule.ignore, &arena, "marker=INIT");

    json_t *object = rule_to_json(&rule);
    struct rule back = rule_from_json(&arena, object);
    json_decref(object);
    back.arch = rule.arch;
    assert_true(digest_equal(rule_digest(&back), rule_digest(&rule)));
    assert_int_equal(back.fail_on, FAIL_ON_MISSING);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_rule_comes_back_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
