#include <math.h>

#include "base/text.h"
#include "jobs/impact/impact.h"
#include "jobs/impact/report/wording.h"
#include "stats/sample.h"
#include "support/check.h"

#define L1 "mean(L1_TO_L1)"
#define STAGES L1 ",mean(UNPACK_ISOLATE),mean(MATH_ISOLATE),mean(PACK_ISOLATE)"
#define assert_near(actual, expected) assert_true(fabs((actual) / (expected)-1) < 1e-12)

static struct impact impact;

/* `parameters` and `restates` are separated by spaces. */
static int try_with(const char *csv, const char *parameters, const char *restates)
{
    const char *dir = test_dir();
    struct impact_request request = {.path = test_write(dir, "in.csv", csv), .out_dir = dir};
    strlist_split(&request.parameters, &test_arena, parameters, " ");
    strlist_split(&request.restates, &test_arena, restates, " ");
    impact_free(&impact);
    return impact_analyse(&impact, &request, &test_error);
}

static void analyse(const char *csv)
{
    assert_ok(try_with(csv, "", ""));
}

static const struct contrast *contrast_of(const char *name, const char *treatment)
{
    static const struct contrast none;
    const struct parameters *parameters = &impact.evidence.parameters;
    for (size_t i = 0; i < parameters->count; i++) {
        for (size_t j = 0; j < parameters->items[i].count; j++) {
            const struct match *match = &parameters->items[i].contrasts[j].match;
            if (text_equal(match->factor->name, name) &&
                text_equal(match->arms[ARM_TREATMENT].level->label, treatment))
                return &parameters->items[i].contrasts[j];
        }
    }
    fail_msg("no contrast for %s=%s", name, treatment);
    return &none;
}

static const struct ratios *speedups_of(const char *name, const char *treatment)
{
    return contrast_speedups(contrast_of(name, treatment), &impact.study, impact.study.primary);
}

static const char *joined(struct strlist texts)
{
    return strlist_join(&texts, &test_arena, "; ");
}

static const char *names(const struct factor_list *factors)
{
    return joined(impact_factor_names(&test_arena, factors));
}

/* "2x 3/4" or "2x 3/4 with a; b": the geometric mean, the coverage and the bundle. */
static const char *effect(const char *name, const char *treatment)
{
    const struct match *match = &contrast_of(name, treatment)->match;
    const struct spread *speedup = &speedups_of(name, treatment)->spread;
    return arena_printf(&test_arena, "%.12gx %zu/%zu%s%s", speedup->geomean, speedup->count,
                        match->possible, match->bundle.count ? " with " : "",
                        names(&match->bundle));
}

static const char *actions(void)
{
    struct recommendation *items = NULL;
    struct strlist texts = {0};
    for (size_t i = 0, count = impact_recommendations(&items, &test_arena, &impact); i < count; i++)
        strlist_push(&texts, &test_arena, items[i].action);
    return strlist_join(&texts, &test_arena, "\n");
}

static void quartiles_are_those_of_the_sorted_values(void **state)
{
    (void)state;
    uint32_t random = 1;
    for (size_t count = 1; count < 400; count += 4) {
        double values[400];
        for (size_t i = 0; i < count; i++) {
            random = random * 1664525 + 1013904223;
            values[i] = 1 + (random >> 16) % (count % 3 ? 1000 : 3);
        }
        const struct spread spread = spread_of(values, count);
        sample_sort((struct numbers){values, count});
        assert_true(spread.min == values[0] && spread.max == values[count - 1]);
        assert_true(spread.lower_quartile == values[count / 4]);
        assert_true(spread.median == values[count / 2]);
        assert_true(spread.upper_quartile == values[count / 4 * 3]);
    }
    const struct spread even = spread_of((double[]){8, NAN, 1, 4, 2}, 5);
    assert_true(even.lower_quartile == 1.75 && even.median == 3 && even.upper_quartile == 5);
    assert_near(even.geomean, sqrt(8));
}

static void a_paired_effect_has_its_median_wins_ties_and_losses(void **state)
{
    (void)state;
    analyse("on,n," L1 "\nNo,1,800\nNo,2,400\nNo,3,100\nNo,4,50\n"
            "Yes,1,100\nYes,2,100\nYes,3,100\nYes,4,100\n");
    assert_string_equal(effect("on", "Yes"), "2x 4/4");
    const struct ratios *speedups = speedups_of("on", "Yes");
    assert_true(speedups->spread.median == 2.5);
    assert_true(speedups->spread.min == 0.5 && speedups->spread.max == 8);
    assert_true(speedups->above == 2 && speedups->ties == 1 && speedups->below == 1);
    assert_contains(actions(), "Choose between on=Yes and No case by case");
}

static void an_unbalanced_sweep_gets_the_sign_that_its_group_averages_lack(void **state)
{
    (void)state;
    analyse("on,n," L1 "\nNo,1,10\nNo,2,20\nNo,3,100\nYes,3,80\nYes,4,800\nYes,5,8000\n");
    assert_string_equal(effect("on", "Yes"), "1.25x 1/5");
    assert_string_equal(joined(contrast_of("on", "Yes")->region), "n=3");
}

static void dest_acc_with_no_geometry_in_common_is_a_bundle(void **state)
{
    (void)state;
    analyse("dest_acc,high,wide,k," L1 "\nNo,1,8,1,100\nNo,8,1,1,400\nNo,1,8,4,10\nNo,8,1,4,40\n"
            "Yes,1,4,1,200\nYes,4,1,1,800\nYes,1,4,4,20\nYes,4,1,4,80\n");
    assert_string_equal(effect("dest_acc", "Yes"), "0.5x 2/2 with high; wide");
    assert_true(contrast_of("dest_acc", "Yes")->match.pooled);
    assert_string_equal(joined(contrast_of("dest_acc", "Yes")->wanted),
                        "dest_acc=No, high=1, wide=4; dest_acc=No, high=4, wide=1; "
                        "dest_acc=Yes, high=1, wide=8; dest_acc=Yes, high=8, wide=1");
    assert_string_equal(effect("k", "4"), "10x 4/4");
    assert_null(strstr(actions(), "Prefer dest_acc"));
    assert_contains(actions(), "add to the sweep: dest_acc=No, high=1, wide=4.");
}

static void one_geometry_in_common_gives_the_effect_of_dest_acc_alone(void **state)
{
    (void)state;
    analyse("dest_acc,tiles," L1 "\nNo,8,10\nNo,4,100\nYes,4,125\nYes,2,1000\n");
    assert_string_equal(effect("dest_acc", "Yes"), "0.8x 1/3");
}

static void a_bundle_keeps_to_the_values_that_both_arms_have(void **state)
{
    (void)state;
    analyse("mode,path,fidelity," L1 "\na,x,LoFi,100\na,x,HiFi4,400\nb,y,LoFi,50\n");
    assert_string_equal(effect("mode", "b"), "2x 1/2 with path");
    assert_ptr_equal(contrast_of("path", "y")->same_as, contrast_of("mode", "b"));
}

static void values_without_a_pair_at_the_baseline_are_held_against_each_other(void **state)
{
    (void)state;
    analyse("mode,path," L1 "\na,x,100\nb,y,50\nc,y,25\n");
    assert_contains(joined(impact.notes), "no exact pair with its baseline a");
    assert_contains(impact_headline(&test_arena, &impact), "mode=c is 2.00x as fast as b");
    assert_contains(joined(impact_findings(&test_arena, &impact)), "effect of path cannot be");
}

static void no_sweep_is_requested_that_breaks_the_product_of_the_dimensions(void **state)
{
    (void)state;
    const char *csv = "ct_dim,kt_dim,tile_cnt," L1 "\n2,1,2,60\n2,4,8,30\n";
    analyse(csv);
    assert_string_equal(effect("kt_dim", "4"), "2x 1/1 with tile_cnt");
    assert_int_equal(contrast_of("kt_dim", "4")->wanted.count, 0);
    assert_contains(actions(), "--restates tile_cnt");
    assert_ok(try_with(csv, "", "tile_cnt"));
    assert_string_equal(effect("kt_dim", "4"), "2x 1/1");
    assert_string_equal(names(&contrast_of("kt_dim", "4")->match.restated), "tile_cnt");
}

static void formats_are_held_against_float16_b_and_registers_follow_them(void **state)
{
    (void)state;
    analyse("formats.input_A,formats.input_B,formats.register_A," L1 "\nBfp8_b,Bfp8_b,Bfp8_b,50\n"
            "Float16,Float16,Float16,400\nFloat16_b,Float16_b,Float16_b,100\n");
    assert_int_equal(impact.evidence.parameters.count, 1);
    assert_string_equal(effect("formats.input_A", "Bfp8_b"), "2x 1/1");
    assert_string_equal(effect("formats.input_A", "Float16"), "0.25x 1/1");
    assert_string_equal(names(&contrast_of("formats.input_A", "Bfp8_b")->match.restated),
                        "formats.input_B; formats.register_A");
}

static void a_register_format_that_was_chosen_is_an_axis_of_its_own(void **state)
{
    (void)state;
    analyse("formats.input_A,formats.register_A," L1 "\nFloat16_b,Float16_b,120\n"
            "Bfp8_b,Bfp8_b,100\nMxFp4,Float16_b,60\nMxFp4,MxFp4_2x,15\n");
    assert_string_equal(effect("formats.input_A", "MxFp4"), "2x 1/2");
    assert_string_equal(effect("formats.input_A", "Bfp8_b"), "1.2x 1/1");
    assert_string_equal(effect("formats.register_A", "MxFp4_2x"), "4x 1/2");
}

static void an_output_format_that_equals_the_input_is_no_restatement(void **state)
{
    (void)state;
    analyse("formats.input_A,formats.output," L1 "\nFloat16_b,Float16_b,100\nBfp8_b,Bfp8_b,50\n");
    assert_string_equal(effect("formats.input_A", "Bfp8_b"), "2x 1/1 with formats.output");
}

static void a_restatement_holds_for_its_own_parameter_only(void **state)
{
    (void)state;
    assert_ok(try_with("a,b,name," L1 "\n1,1,p,80\n2,1,q,40\n1,2,r,20\n", "", "name=a"));
    assert_string_equal(effect("a", "2"), "2x 1/2");
    assert_string_equal(effect("b", "2"), "4x 1/2 with name");
}

static void a_column_that_varies_by_itself_cannot_be_a_restatement(void **state)
{
    (void)state;
    assert_fails(try_with("a,b," L1 "\n1,1,80\n2,1,40\n2,2,20\n", "", "b=a"), ERR_INPUT,
                 "nothing else tells lines 3 and 4 apart");
}

static void repeats_count_once_as_their_median(void **state)
{
    (void)state;
    analyse("on," L1 "\nNo,100\nNo,9000\nNo,120\nYes,50\nYes,70\n");
    assert_string_equal(effect("on", "Yes"), "2x 1/1");
    assert_true(impact.study.repeated == 2 && impact.study.most_repeats == 3);
    assert_contains(joined(impact.notes), "lines 2, 3 and 4");

    analyse("on,run," L1 "\nNo,1,100\nNo,2,9000\nNo,3,120\nYes,4,50\nYes,5,70\n");
    assert_string_equal(effect("on", "Yes"), "2x 1/1");
    assert_int_equal(impact.notes.count, 0);
}

static void a_missing_or_zero_cost_is_in_no_pair(void **state)
{
    (void)state;
    analyse("on,n," L1
            "\nNo,1,30\nNo,2,\nNo,3,10\nNo,4,nan\nYes,1,10\nYes,2,1\nYes,3,0\nYes,4,1\n");
    assert_string_equal(effect("on", "Yes"), "3x 1/4");
    assert_contains(joined(impact.notes), "no positive value in 3 of 8");
}

static void equality_is_told_from_a_negligible_change(void **state)
{
    (void)state;
    analyse("mode," L1 "\na,1000\nb,1000\nc,1001\nd,1010\n");
    assert_int_equal(speedups_of("mode", "b")->lean, LEAN_EQUAL);
    assert_int_equal(speedups_of("mode", "c")->lean, LEAN_NEGLIGIBLE);
    assert_int_equal(speedups_of("mode", "d")->lean, LEAN_BELOW);
}

static void a_higher_rate_is_a_speedup(void **state)
{
    (void)state;
    analyse("on,mean(rate [1/s]:higher)\nNo,100\nYes,300\n");
    assert_string_equal(effect("on", "Yes"), "3x 1/1");
}

static void an_interaction_is_found_with_its_strength(void **state)
{
    (void)state;
    analyse("a,b,c," L1 "\n1,1,1,60\n2,1,1,60\n1,2,1,60\n2,2,1,20\n"
            "1,1,2,6\n2,1,2,6\n1,2,2,6\n2,2,2,2\n");
    assert_int_equal(impact.interactions.count, 1);
    const struct interaction *found = &impact.interactions.items[0];
    assert_string_equal(found->parameter->factor->name, "a");
    assert_string_equal(found->modifier->name, "b");
    assert_int_equal(found->matched, 2);
    assert_near(found->strength, 3);
    assert_near(found->cells[1].geomean, 3);
}

static void an_unbalanced_column_is_not_taken_for_an_interaction(void **state)
{
    (void)state;
    /* The effect of a depends on b alone, but c=2 was measured only at b=2. */
    assert_ok(try_with("a,b,c," L1 "\n1,1,1,60\n2,1,1,60\n1,2,1,60\n2,2,1,20\n1,2,2,6\n2,2,2,2\n",
                       "a", ""));
    assert_int_equal(impact.interactions.count, 1);
    assert_string_equal(impact.interactions.items[0].modifier->name, "b");
}

static void scatter_in_both_directions_is_no_interaction(void **state)
{
    (void)state;
    /* At b=2, the effect of a is three times as large for one c, and half as large for the other.
     */
    assert_ok(try_with("a,b,c," L1 "\n1,1,1,60\n2,1,1,60\n1,2,1,60\n2,2,1,20\n"
                       "1,1,2,60\n2,1,2,60\n1,2,2,60\n2,2,2,120\n",
                       "a", ""));
    assert_int_equal(impact.interactions.count, 1);
    assert_string_equal(impact.interactions.items[0].modifier->name, "c");
}

static void a_tie_or_an_incomplete_row_counts_for_no_stage(void **state)
{
    (void)state;
    analyse("n," STAGES
            "\n1,50,40,20,10\n2,90,40,80,10\n3,90,40,80,10\n4,50,40,40,10\n5,50,40,,10\n");
    const struct bottlenecks *found = &impact.evidence.bottlenecks;
    assert_true(found->complete == 4 && found->tied == 1);
    assert_true(found->stages[0].rows == 1 && found->stages[1].rows == 2 && !found->stages[2].rows);
    assert_true(found->residual.min == 1.125 && found->residual.max == 1.25);
}

static void a_gain_behind_another_stage_is_headroom_and_not_a_choice(void **state)
{
    (void)state;
    analyse("out," STAGES "\nbig,100,30,100,40\nsmall,100,30,100,20\n");
    assert_string_equal(
        actions(), "Optimise math: it limits 2 of 2 (100%) configurations.\n"
                   "Count out=small over big as latent headroom in pack, not as a gain today.\n"
                   "Leave unpack alone until the other stages are faster.\n"
                   "Leave pack alone until the other stages are faster.");
}

static void a_choice_names_the_bottleneck_under_which_it_pays(void **state)
{
    (void)state;
    analyse("out,n," STAGES "\nbig,1,40,5,10,40\nsmall,1,20,5,10,20\n"
            "big,2,90,5,90,40\nsmall,2,90,5,90,20\n");
    assert_contains(actions(), "Prefer out=small to big when pack limits, if the workload allows "
                               "(2.00x over 1 pair).");
}

static void absolute_costs_split_dest_acc_only_where_both_were_measured(void **state)
{
    (void)state;
    analyse("formats.output,dest_acc,n," L1 "\nA,No,1,10\nA,No,2,1000\nA,Yes,1,20\nB,No,1,7\n");
    const struct cost_category *categories = impact.costs.views[0].categories;
    assert_true(categories[0].rows == 3 && categories[0].common == 2 && !categories[1].common);
    assert_true(categories[0].cells->min == 10 && categories[0].cells->max == 1000);
    assert_true(categories[0].split[ARM_BASELINE]->max == 10);
    assert_true(categories[0].split[ARM_TREATMENT]->geomean == 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quartiles_are_those_of_the_sorted_values),
        cmocka_unit_test(a_paired_effect_has_its_median_wins_ties_and_losses),
        cmocka_unit_test(an_unbalanced_sweep_gets_the_sign_that_its_group_averages_lack),
        cmocka_unit_test(dest_acc_with_no_geometry_in_common_is_a_bundle),
        cmocka_unit_test(one_geometry_in_common_gives_the_effect_of_dest_acc_alone),
        cmocka_unit_test(a_bundle_keeps_to_the_values_that_both_arms_have),
        cmocka_unit_test(values_without_a_pair_at_the_baseline_are_held_against_each_other),
        cmocka_unit_test(no_sweep_is_requested_that_breaks_the_product_of_the_dimensions),
        cmocka_unit_test(formats_are_held_against_float16_b_and_registers_follow_them),
        cmocka_unit_test(a_register_format_that_was_chosen_is_an_axis_of_its_own),
        cmocka_unit_test(an_output_format_that_equals_the_input_is_no_restatement),
        cmocka_unit_test(a_restatement_holds_for_its_own_parameter_only),
        cmocka_unit_test(a_column_that_varies_by_itself_cannot_be_a_restatement),
        cmocka_unit_test(repeats_count_once_as_their_median),
        cmocka_unit_test(a_missing_or_zero_cost_is_in_no_pair),
        cmocka_unit_test(equality_is_told_from_a_negligible_change),
        cmocka_unit_test(a_higher_rate_is_a_speedup),
        cmocka_unit_test(an_interaction_is_found_with_its_strength),
        cmocka_unit_test(an_unbalanced_column_is_not_taken_for_an_interaction),
        cmocka_unit_test(scatter_in_both_directions_is_no_interaction),
        cmocka_unit_test(a_tie_or_an_incomplete_row_counts_for_no_stage),
        cmocka_unit_test(a_gain_behind_another_stage_is_headroom_and_not_a_choice),
        cmocka_unit_test(a_choice_names_the_bottleneck_under_which_it_pays),
        cmocka_unit_test(absolute_costs_split_dest_acc_only_where_both_were_measured),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    impact_free(&impact);
    return failed;
}
