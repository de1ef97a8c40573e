#include "results/tensix/per_tile.h"
#include "results/tensix/sweep_csv.h"
#include "support/check.h"
#include "support/results.h"

/* Frees the table. */
static const char *written(struct table *table)
{
    struct buffer text = {0};
    sweep_csv_write(&text, table);
    table_free(table);
    return buffer_finish(&text, &test_arena);
}

static void the_order_of_rows_and_columns_does_not_reach_the_file(void **state)
{
    (void)state;
    static const char sorted[] = "fmt,n,marker,mean(L1_TO_L1),TEXT_SIZE(L1_TO_L1)\n"
                                 "\"a,b\",8,INIT,2,\n"
                                 "\"a,b\",16,INIT,1.5,90\n"
                                 "c,8,INIT,nan,70\n";
    assert_string_equal(written(results_from("TEXT_SIZE(L1_TO_L1),marker,n,mean(L1_TO_L1),fmt\n"
                                             "70,INIT,8.0,nan,c\n"
                                             "90,INIT,16,1.5,\"a,b\"\n"
                                             ",INIT,8,2.0,\"a,b\"\n",
                                             NULL)),
                        sorted);
    assert_string_equal(written(results_from(sorted, NULL)), sorted);
}

static void any_metric_reads_back_with_its_unit_and_direction(void **state)
{
    (void)state;
    const char *text =
        written(results_from("name,time (ms),score,stddev\nsort,2,7,0.1\n", "time,score:higher"));
    assert_string_equal(text, "marker,mean(score []:higher),mean(time [ns]),carried(stddev [])\n"
                              "sort,7,2000000,0.1\n");
    struct table *table = results_from(text, NULL);
    assert_true(table_metric(table, table_find_metric(table, "score"))->higher_is_better);
    assert_true(table_metric(table, table_find_metric(table, "stddev"))->carried);
    assert_string_equal(table_metric(table, table_find_metric(table, "time"))->unit, "ns");
    assert_string_equal(written(table), text);
}

static void a_run_type_that_is_not_compared_keeps_its_heading(void **state)
{
    (void)state;
    static const char text[] =
        "marker,mean(L1_CONGESTION[PACK]),mean(L1_TO_L1)\nINIT,1,0.30000000000000004\n";
    assert_string_equal(written(results_from(text, "L1_TO_L1")), text);
}

static void only_the_cycles_of_tile_loop_rows_are_divided_and_only_once(void **state)
{
    (void)state;
    struct table *raw = results_from(
        "loop_factor,tile_cnt,marker,mean(L1_TO_L1),TEXT_SIZE(L1_TO_L1),std(L1_TO_L1)\n"
        "4,8,INIT,320,640,32\n4,8,TILE_LOOP,1360,640,16\n,8,TILE_LOOP,80,640,\n",
        NULL);
    struct table *post = per_tile_table(raw);
    assert_string_equal(
        written(per_tile_table(post)),
        "loop_factor,tile_cnt,marker,mean(L1_TO_L1),TEXT_SIZE(L1_TO_L1),std(L1_TO_L1)\n"
        "4,8,INIT,320,640,32\n4,8,TILE_LOOP,42.5,640,0.5\n,8,TILE_LOOP,10,640,\n");
    table_free(post);
    table_free(raw);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_order_of_rows_and_columns_does_not_reach_the_file),
        cmocka_unit_test(any_metric_reads_back_with_its_unit_and_direction),
        cmocka_unit_test(a_run_type_that_is_not_compared_keeps_its_heading),
        cmocka_unit_test(only_the_cycles_of_tile_loop_rows_are_divided_and_only_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
