#include "support/check.h"

#include <math.h>

#include "config/config.h"

static int parse(struct config *out, const char *text)
{
    return config_parse(out, &test_arena, text, strlen(text), "test.yml", &test_error);
}

static struct config parsed(const char *text)
{
    struct config config;
    assert_ok(parse(&config, text));
    return config;
}

static const char *joined(const struct strlist *list)
{
    return strlist_join(list, &test_arena, "|");
}

static void a_test_inherits_the_top_level_wherever_that_stands(void **state)
{
    (void)state;
    const struct config config = parsed("tests:\n"
                                        "  a: {threshold: 0.1, ignore: INIT, run_types: [X]}\n"
                                        "  b:\n"
                                        "threshold: 2,5 %\n"
                                        "ignore: [KERNEL]\n"
                                        "run_types: Y, Z\n");
    const struct settings *a = config_find(&config, "a");
    const struct settings *b = config_find(&config, "b");
    assert_true(a->rule.threshold == 0.1 && b->rule.threshold == 0.025);
    assert_string_equal(joined(&a->rule.ignore), "KERNEL|INIT");
    assert_string_equal(joined(&b->rule.ignore), "KERNEL");
    assert_string_equal(joined(&a->rule.run_types), "X");
    assert_string_equal(joined(&b->rule.run_types), "Y|Z");
}

static void floors_are_kept_by_kind_in_base_units(void **state)
{
    (void)state;
    const struct config config = parsed("min_cycles: 30\nmin_delta: [2ms, 1 KiB, 3us]\n");
    const struct rule *rule = &config.shared.rule;
    assert_true(rule_limits(rule, "", "m", "cycles").floor == 30);
    assert_true(rule_limits(rule, "", "m", "ns").floor == 3000);
    assert_true(rule_limits(rule, "", "m", "B").floor == 1024);
    assert_true(rule_limits(rule, "", "m", "allocs").floor == 0);
}

static void a_point_with_two_thresholds_of_its_own_gets_the_larger(void **state)
{
    (void)state;
    const struct config config = parsed("module_threshold: {perf_*: 1%, perf_a: 25%}\n"
                                        "metric_threshold: {L1_CONGESTION: 10%}\n");
    const struct rule *rule = &config.shared.rule;
    assert_true(rule_limits(rule, "other", "X", "").threshold == 0.05);
    assert_true(rule_limits(rule, "perf_b", "X", "").threshold == 0.01);
    assert_true(rule_limits(rule, "perf_b", "L1_CONGESTION[PACK]", "").threshold == 0.1);
    assert_true(rule_limits(rule, "perf_a", "L1_CONGESTION[PACK]", "").threshold == 0.25);
}

static void run_type_presets_are_the_llk_harness_s(void **state)
{
    (void)state;
    const struct config all = parsed("run_types: ALL_MODES");
    const struct config isolates = parsed("run_types: ALL_ISOLATION_MODES");
    assert_true(rule_selects(&all.shared.rule.run_types, "L1_TO_L1"));
    assert_false(rule_selects(&all.shared.rule.run_types, "L1_CONGESTION[PACK]"));
    assert_true(rule_selects(&isolates.shared.rule.run_types, "MATH_ISOLATE"));
    assert_false(rule_selects(&isolates.shared.rule.run_types, "L1_TO_L1"));
    assert_false(rule_selects(&isolates.shared.rule.run_types, "SFPU_ISOLATE"));
}

static void paths_are_normalised(void **state)
{
    (void)state;
    const struct config config = parsed("paths: [./src/, a//b/./c, .]\nmax_age: none\ntime: YES\n");
    assert_string_equal(joined(&config.shared.paths), "src|a/b/c|.");
    assert_true(isinf(config.shared.max_age) && config.shared.time);
}

static void anchors_and_merge_keys_work(void **state)
{
    (void)state;
    const struct config config = parsed("tests:\n"
                                        "  a: &base {build: make, run: ./a}\n"
                                        "  b: {run: ./b, <<: *base}\n"
                                        "  c: &slow {timeout: 9, run: ./c}\n"
                                        "  d: {<<: *base, <<: *slow}\n"
                                        "  e: {<<: [*base, *slow]}\n");
    assert_string_equal(config_find(&config, "d")->build, "make");
    assert_string_equal(config_find(&config, "d")->run, "./c");
    assert_string_equal(config_find(&config, "e")->run, "./a");
    assert_true(config_find(&config, "e")->timeout == 9);
    assert_string_equal(config_find(&config, "b")->build, "make");
    assert_string_equal(config_find(&config, "b")->run, "./b");
}

static void files_as_editors_save_them_mean_the_same(void **state)
{
    (void)state;
    static const char clean[] = "tests:\n  caf\xC3\xA9:\n    run: |\n      a\n      b\n";
    static const struct {
        const char *bytes;
        size_t size;
    } forms[] = {
#define FORM(text) {text, sizeof(text) - 1}
        FORM(clean),
        FORM("\xEF\xBB\xBFtests:\r\n  caf\xC3\xA9:\r\n    run: |\r\n      a\r\n      b\r\n"),
        FORM("---\n\ntests:  \n  'caf\xC3\xA9' : # mine\n    run: \"a\\nb\\n\"\n...\n"),
        FORM("tests:\n\xC2\xA0 caf\xC3\xA9:\n    run:\xC2\xA0\"a\\nb\\n\"\n"),
        FORM("Tests:\n  caf\xE9:\n    RUN: \"a\\nb\\n\"\n"),
    };
    char wide[2 * sizeof clean] = "\xFF\xFE";
    size_t size = 2;
    for (const char *c = clean; *c; c++, size += 2) {
        wide[size] = *c;
        if (*c == '\xC3')
            wide[size] = '\xE9', c++;
    }
    for (size_t i = 0; i <= COUNT_OF(forms); i++) {
        struct config config;
        const bool last = i == COUNT_OF(forms);
        assert_ok(config_parse(&config, &test_arena, last ? wide : forms[i].bytes,
                               last ? size : forms[i].size, "test.yml", &test_error));
        assert_int_equal(config.count, 1);
        assert_string_equal(config.tests[0].name, "caf\xC3\xA9");
        assert_string_equal(config.tests[0].run, "a\nb\n");
    }
    assert_int_equal(parsed("# nothing\n").count, 0);
}

static void each_mistake_is_named_with_its_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"arch: a\ntreshold: 5%", "line 2: unknown key 'treshold'; did you mean 'threshold'?"},
        {"threshold: 5", "line 1: threshold: '5' is ambiguous; write 5% or 0.05"},
        {"threshold: -5%", "'-5%' is not a threshold"},
        {"threshold: 5%\nThreshold: 6%", "line 2: 'threshold' was already given on line 1"},
        {"tests:\n\ta: {}", "line 2"},
        {"tests: [a]", "'tests' takes a mapping"},
        {"tests:\n  a: ./bench", "line 2: the test 'a' takes settings"},
        {"tests:\n  a:\n  run: ./bench", "line 3: the test 'run' takes settings"},
        {"run:", "'run' has no value"},
        {"run: [a, b]", "'run' takes a single value"},
        {"args: --mode perf", "one item for each word"},
        {"keep: [.]", "the whole repository"},
        {"overlay: [/etc]", "not a path inside the repository"},
        {"env: [A=1]", "not the name of a variable"},
        {"timeout: soon", "not a duration"},
        {"threshold=5%", "does not hold settings"},
        {"arch: a\n---\narch: b", "line 3: a second document"},
        {"paths: &p [*p]", "line 1: the alias '*p' refers to itself"},
        {"arch: a\nignore: *_slow", "line 2: the alias '*_slow' has no anchor before it"},
        {"<<: a", "'<<' takes a mapping"},
        {"fail_on: both", "use noisy, undecided, missing"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct config config;
        assert_fails(parse(&config, cases[i][0]), ERR_INPUT, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_test_inherits_the_top_level_wherever_that_stands),
        cmocka_unit_test(floors_are_kept_by_kind_in_base_units),
        cmocka_unit_test(a_point_with_two_thresholds_of_its_own_gets_the_larger),
        cmocka_unit_test(run_type_presets_are_the_llk_harness_s),
        cmocka_unit_test(paths_are_normalised),
        cmocka_unit_test(anchors_and_merge_keys_work),
        cmocka_unit_test(files_as_editors_save_them_mean_the_same),
        cmocka_unit_test(each_mistake_is_named_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
