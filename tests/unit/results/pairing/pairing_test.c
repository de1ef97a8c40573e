#include "support/check.h"

#include "base/text.h"
#include "results/pairing/pairing.h"
#include "support/results.h"

enum { MOST_RUNS = 4 };

/* Each side is its runs' texts, with "~" between them; "+" before a text makes it a confirming run.
 * One that starts with "name," is a plain CSV with the metric t. */
struct fixture {
    struct table *tables[SIDE_COUNT][MOST_RUNS];
    struct pairing *pairing;
};

static int build(struct fixture *out, const char *baseline, const char *current,
                 const char *aliases)
{
    *out = (struct fixture){0};
    struct run_set sides[SIDE_COUNT] = {0};
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        struct strlist texts = {0};
        strlist_split(&texts, &test_arena, side == SIDE_BASELINE ? baseline : current, "~");
        for (size_t run = 0; run < texts.count; run++) {
            const bool confirming = texts.items[run][0] == '+';
            const char *text = texts.items[run] + confirming;
            out->tables[side][run] =
                results_from(text, text_starts_with(text, "name,") ? "t" : NULL);
            sides[side].full += !confirming;
        }
        sides[side].tables = (const struct table *const *)out->tables[side];
        sides[side].count = texts.count;
    }
    struct strlist list = {0};
    strlist_split(&list, &test_arena, aliases, " ");
    return pairing_build(&out->pairing, sides, &list, &test_error);
}

static void release(struct fixture *fixture)
{
    pairing_free(fixture->pairing);
    for (size_t side = 0; side < SIDE_COUNT; side++)
        for (size_t run = 0; run < MOST_RUNS; run++)
            table_free(fixture->tables[side][run]);
}

static const char *samples_of(const struct pairing *pairing, struct point_id point, enum side side)
{
    struct sample samples[MOST_RUNS];
    struct strlist numbers = {0};
    const size_t count = pairing_samples(samples, pairing, point, side);
    for (size_t i = 0; i < count; i++)
        strlist_pushf(&numbers, &test_arena, "%g", samples[i].value.number);
    return strlist_join(&numbers, &test_arena, ",");
}

static const char *notes;

/* Each point as "baseline samples>current samples", sorted. Sets `notes`. */
static const char *pair(const char *baseline, const char *current, const char *aliases)
{
    struct fixture fixture;
    assert_ok(build(&fixture, baseline, current, aliases));
    struct strlist points = {0};
    for (uint32_t row = 0; row < pairing_rows(fixture.pairing); row++) {
        for (uint32_t metric = 0; metric < pairing_metrics(fixture.pairing); metric++) {
            const struct point_id point = {row, metric};
            const char *before = samples_of(fixture.pairing, point, SIDE_BASELINE);
            const char *after = samples_of(fixture.pairing, point, SIDE_CURRENT);
            if (*before || *after)
                strlist_pushf(&points, &test_arena, "%s>%s", before, after);
        }
    }
    notes = strlist_join(pairing_notes(fixture.pairing), &test_arena, "\n");
    release(&fixture);
    strlist_sort(&points);
    return strlist_join(&points, &test_arena, " ");
}

static int refusal(const char *baseline, const char *current, const char *aliases)
{
    struct fixture fixture;
    const int rc = build(&fixture, baseline, current, aliases);
    release(&fixture);
    return rc;
}

#define TWO_ROWS "n,marker,mean(X)\n8,M,1\n16,M,2\n"

static void order_spelling_and_empty_columns_do_not_matter(void **state)
{
    (void)state;
    assert_string_equal(pair(TWO_ROWS, "mean(X),unused,marker,n\n4,,M,16.0\n3,,M,8.0", ""),
                        "1>3 2>4");
    assert_string_equal(notes, "");
}

static void values_that_trade_columns_are_another_row(void **state)
{
    (void)state;
    assert_string_equal(pair("a,b,mean(X)\n1,2,5", "a,b,mean(X)\n2,1,6", ""), "5> >6");
}

static void integers_beyond_a_double_stay_distinct(void **state)
{
    (void)state;
    assert_string_equal(
        pair("seed,mean(X)\n9007199254740992,1", "seed,mean(X)\n9007199254740993,2", ""), "1> >2");
}

static void names_match_in_any_case_unless_one_file_has_both(void **state)
{
    (void)state;
    assert_string_equal(pair("größe,marker,mean(x)\n8,M,1", "GRÖßE,MARKER,MEAN(X)\n8,M,2", ""),
                        "1>2");
    assert_string_equal(pair("n,N,mean(X)\n1,2,5\n2,1,6", "N,n,mean(X)\n1,2,8\n2,1,7", ""),
                        "5>7 6>8");
}

static void a_gained_column_is_left_out_while_rows_stay_unique(void **state)
{
    (void)state;
    assert_string_equal(pair(TWO_ROWS, "n,new,marker,mean(X)\n8,a,M,3\n16,a,M,4", ""), "1>3 2>4");
    assert_contains(notes, "only the current side has the column 'new'");
    assert_string_equal(pair("n,old,marker,mean(X)\n8,a,M,3\n16,b,M,4", TWO_ROWS, ""), "3>1 4>2");
    assert_contains(notes, "only the baseline side has the column 'old'");
}

static void a_gained_axis_makes_new_points(void **state)
{
    (void)state;
    assert_string_equal(pair(TWO_ROWS, "n,new,marker,mean(X)\n8,a,M,3\n8,b,M,4\n16,a,M,5", ""),
                        "1> 2> >3 >4 >5");
}

static void just_the_constant_columns_go_when_rows_need_the_others(void **state)
{
    (void)state;
    assert_string_equal(pair(TWO_ROWS, "n,fixed,new,marker,mean(X)\n8,c,,M,3\n8,c,b,M,4", ""),
                        "1>3 2> >4");
}

static void columns_are_dropped_module_by_module(void **state)
{
    (void)state;
    assert_string_equal(pair("test_module,n,mean(X)\na,8,1\nb,8,2",
                             "test_module,n,new,mean(X)\na,8,x,3\nb,8,x,4\nb,8,y,5", ""),
                        "1>3 2> >4 >5");
}

static void a_module_that_one_side_lacks_is_left_out_while_rows_stay_unique(void **state)
{
    (void)state;
    assert_string_equal(pair(TWO_ROWS, "test_module,n,marker,mean(X)\na,8,M,3\nb,16,M,4", ""),
                        "1>3 2>4");
    assert_string_equal(pair(TWO_ROWS, "test_module,n,marker,mean(X)\na,8,M,3\nb,8,M,4", ""),
                        "1> 2> >3 >4");
}

static void renames_are_missing_and_new_until_an_alias_joins_them(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"test_module,size,marker,mean(X)\nm,8,M,2", "n=size"},
        {"test_module,n,marker,mean(X)\nk,8,M,2", "m=k"},
        {"test_module,n,marker,mean(X)\nm,8,a=b,2", "M=a=b"},
        {"test_module,n,marker,mean(Z)\nm,8,M,2", "Y=Z X=Y"},
    };
    const char *baseline = "test_module,n,marker,mean(X)\nm,8,M,1";
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_string_equal(pair(baseline, cases[i][0], ""), "1> >2");
        assert_string_equal(pair(baseline, cases[i][0], cases[i][1]), "1>2");
    }
}

static void an_alias_renames_a_whole_family_of_benchmarks(void **state)
{
    (void)state;
    assert_string_equal(pair("marker,mean(X)\nold/8,1\nold-4,2\nolder,3",
                             "marker,mean(X)\nnew/8,4\nnew-4,5\nnewer,6", "old=new"),
                        "1>4 2>5 3> >6");
}

static void an_alias_may_not_merge_two_rows_or_columns_of_one_run(void **state)
{
    (void)state;
    assert_fails(refusal("marker,mean(X)\na,1\nb,2", TWO_ROWS, "a=b"), ERR_INPUT, "'a' and 'b'");
    assert_fails(refusal("a,b,mean(X)\n1,2,3", TWO_ROWS, "a=b"), ERR_INPUT, "two columns");
}

static void full_runs_may_each_cover_some_points(void **state)
{
    (void)state;
    assert_string_equal(
        pair("n,marker,mean(X)\n16,M,5~n,marker,mean(X)\n8,M,6~" TWO_ROWS, TWO_ROWS, ""),
        "5,2>2 6,1>1");
}

static void confirming_runs_add_samples_but_no_points(void **state)
{
    (void)state;
    assert_string_equal(pair("n,marker,mean(X),mean(Y)\n8,M,1,\n16,M,2,3~"
                             "+n,marker,mean(X),mean(Y),mean(Z)\n8,M,4,5,6\n32,M,7,8,9",
                             TWO_ROWS, ""),
                        "1,4>1 2>2 3>");
}

static void speed_of_light_rows_are_never_paired_with_normal_ones(void **state)
{
    (void)state;
    const char *light = "speed_of_light,n,marker,mean(X)\nTRUE,8,M,1";
    const char *normal = "speed_of_light,n,marker,mean(X)\nFalse,8,M,1";
    assert_fails(refusal(light, normal, ""), ERR_INPUT, "speed-of-light");
    assert_fails(refusal(TWO_ROWS, light, ""), ERR_INPUT, "speed-of-light");
    assert_string_equal(pair(light, light, ""), "1>1");
    assert_string_equal(pair(TWO_ROWS, normal, ""), "1>1 2>");
}

static void a_row_that_changes_only_in_a_guessed_column_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"name,n,t,steps\na,8,1,37\nb,8,1,5\n", "name,n,t,steps\na,8,2,74\nb,8,1,5\n",
         "for 'steps' going from '37' to '74'"},
        {"name,t,status\na,1,ok\nb,2,ok\n", "name,t,status\na,1,ok\nb,0,FAILED\n",
         "from 'ok' to 'FAILED'"},
        {"name,n,t,x,y\na,8,1,1,1\na,9,1,2,2\n", "name,n,t,x,y\na,8,1,1,1\na,9,2,3,4\n",
         "for 'x' going from '2' to '3' and 'y'"},
        {"name,t,x\na,1,1\n~name,t,x\na,1,2\n", "name,t,x\na,2,2\n~name,t,x\na,2,3\n", "'x'"},
        {"name,t,x\na,1,1\n", "name,X,t,more\na,2,2,m\n", "'X'"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(refusal(cases[i][0], cases[i][1], ""), ERR_INPUT, cases[i][2]);
    assert_contains(test_error.hint, "'X:ignore'");
    assert_contains(test_error.hint, "'X:key'");
}

static void a_plain_csv_may_change_its_names_and_the_values_of_an_axis(void **state)
{
    (void)state;
    assert_string_equal(pair("name,n,t\na,8,1\na,16,2\n", "name,n,t\na,8,3\na,32,4\n", ""),
                        "1>3 2> >4");
    assert_string_equal(pair("name,n,t\na,8,1\nb,8,2\n", "name,n,t\na,8,3\nc,8,4\n", ""),
                        "1>3 2> >4");
}

static void a_column_has_one_role_in_all_runs(void **state)
{
    (void)state;
    const char *needed = "name,ratio,t\na,0.25,1\na,0.5,2\n";
    const char *spare = "name,ratio,t\na,0.5,3\n";
    assert_fails(refusal(needed, spare, ""), ERR_INPUT, "the column 'ratio'");
    assert_fails(refusal(spare, needed, ""), ERR_INPUT, "the column 'ratio'");
}

static void a_selection_uses_the_names_of_its_own_side(void **state)
{
    (void)state;
    struct fixture fixture;
    assert_ok(build(&fixture, "n,marker,mean(X),mean(Y)\n8,M,1,2\n16,M,3,4",
                    "size,new,marker,mean(X),mean(Y)\n8,a,N,5,6", "n=size M=N"));
    assert_string_equal(pairing_column_name(fixture.pairing, TABLE_FIRST_AXIS + 1), "size");
    assert_string_equal(pairing_cell(fixture.pairing, 1, TABLE_MARKER), "N");
    const struct point_id points[] = {{0, 1}, {1, 0}, {0, 0}};
    assert_string_equal(results_show(pairing_select(fixture.pairing, SIDE_BASELINE, points, 3)),
                        "M n=8: Y=2 cycles, X=1 cycles\nM n=16: X=3 cycles");
    assert_string_equal(results_show(pairing_select(fixture.pairing, SIDE_CURRENT, points, 2)),
                        "N size=8 new=a: Y=6 cycles");
    release(&fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(order_spelling_and_empty_columns_do_not_matter),
        cmocka_unit_test(values_that_trade_columns_are_another_row),
        cmocka_unit_test(integers_beyond_a_double_stay_distinct),
        cmocka_unit_test(names_match_in_any_case_unless_one_file_has_both),
        cmocka_unit_test(a_gained_column_is_left_out_while_rows_stay_unique),
        cmocka_unit_test(a_gained_axis_makes_new_points),
        cmocka_unit_test(just_the_constant_columns_go_when_rows_need_the_others),
        cmocka_unit_test(columns_are_dropped_module_by_module),
        cmocka_unit_test(a_module_that_one_side_lacks_is_left_out_while_rows_stay_unique),
        cmocka_unit_test(renames_are_missing_and_new_until_an_alias_joins_them),
        cmocka_unit_test(an_alias_renames_a_whole_family_of_benchmarks),
        cmocka_unit_test(an_alias_may_not_merge_two_rows_or_columns_of_one_run),
        cmocka_unit_test(full_runs_may_each_cover_some_points),
        cmocka_unit_test(confirming_runs_add_samples_but_no_points),
        cmocka_unit_test(speed_of_light_rows_are_never_paired_with_normal_ones),
        cmocka_unit_test(a_selection_uses_the_names_of_its_own_side),
        cmocka_unit_test(a_row_that_changes_only_in_a_guessed_column_is_refused),
        cmocka_unit_test(a_plain_csv_may_change_its_names_and_the_values_of_an_axis),
        cmocka_unit_test(a_column_has_one_role_in_all_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
