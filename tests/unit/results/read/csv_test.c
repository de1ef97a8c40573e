#include "support/check.h"

#include "base/fs.h"
#include "support/results.h"

static void means_are_compared_and_other_measurements_are_carried(void **state)
{
    (void)state;
    struct table *table =
        results_from("fill_ratio,marker,mean(L1_CONGESTION[PACK]),std(X),TEXT_SIZE(X),"
                     "L1_TO_L1_fpu_utilization_pct,L1_TO_L1_FPU.FPU_COUNTER\n"
                     "0.5,INIT,300.5,2,1024,12.5,7\n",
                     NULL);
    assert_true(table_value(table, 0, table_find_metric(table, "TEXT_SIZE(X)")).number == 1024);
    assert_string_equal(results_show(table),
                        "INIT fill_ratio=0.5: L1_CONGESTION[PACK]=300.5 cycles");
}

static void metrics_choose_among_the_columns_of_a_sweep(void **state)
{
    (void)state;
    const char *text = "marker,mean(X),mean(Y),TEXT_SIZE(X),score\nM,1,2,3,4\n";
    assert_reads(text, "Y", "M score=4: Y=2 cycles");
    assert_reads(text, "mean(X),TEXT_SIZE(X),score:higher",
                 "M: X=1 cycles, TEXT_SIZE(X)=3 B, score=4 up");
    assert_reads(text, "X:ignore,score:ignore", "M: Y=2 cycles");
    assert_refuses(text, "Z", "no metric 'Z'");
    assert_refuses(text, "X:hihger", "not a direction");
}

static void a_bad_value_spoils_only_itself(void **state)
{
    (void)state;
    assert_reads("marker,mean(X),mean(Y)\na,-nan,1\nb,inf,\nc,-5,n/a\nd,1e999,0\n", NULL,
                 "a: X=invalid, Y=1 cycles\nb: X=invalid\nc: X=invalid\nd: X=invalid, Y=0 cycles");
}

static void a_repeated_key_gives_its_median_and_names_the_lines(void **state)
{
    (void)state;
    struct table *table = results_from("n,mean(X)\n8,10\n\n4,1\n8.0,30\n8,11\n", NULL);
    assert_string_equal(results_notes(table),
                        "in: lines 2, 5 and 6 have the same key; their median is used");
    assert_string_equal(results_show(table), "n=8: X=11 cycles\nn=4: X=1 cycles");
    assert_reads("n,mean(X)\n8,10\n8,nan\n8,11\n", NULL, "n=8: X=invalid");
}

static void notes_on_repeated_keys_are_bounded(void **state)
{
    (void)state;
    struct buffer text = {0};
    buffer_puts(&text, "n,mean(X)\n");
    for (int i = 0; i < 1000; i++)
        buffer_printf(&text, "%d,1\n", i % 100);
    struct table *table = results_from(buffer_finish(&text, &test_arena), NULL);
    assert_int_equal(table_notes(table)->count, 6);
    assert_contains(results_notes(table), "502 and 4 more have");
    assert_contains(results_notes(table), "95 more keys");
    table_free(table);
}

static void broken_rows_are_errors_that_name_the_line(void **state)
{
    (void)state;
    assert_refuses("title\nn,mean(X)\n1,2\n3\n", NULL,
                   "line 4 has 1 cell, but the header on line 2 has 2");
    assert_refuses("n,mean(X)\n1,2,5\n", NULL, "line 2 has 3 cells");
    assert_refuses("n,mean(X)\n\"a\nb\",2\nc\"d,3\n", NULL, "line 4: a quote is out of place");
    assert_refuses("n,mean(X)\n\"a,2\nb,3\n", NULL, "line 2: a quote is never closed");
    assert_refuses("n,mean(X)\n1,12x\n", NULL, "line 2: '12x' in 'mean(X)' is not a number");
    assert_refuses("n,n,mean(X)\n1,2,3\n", NULL, "columns 1 and 2 are both 'n'");
    assert_refuses("n,mean(X),\n1,2,3\n", NULL, "column 3 holds '3', but has no name");
    assert_refuses("n,mean(X)\n", NULL, "no results");
}

static void numbers_are_read_as_their_file_writes_them(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "n;mean(X)\n0,5;1.234,5\n1.024;2.000\n",
        "n,mean(X)\n0.5,\"1,234.5\"\n\"1,024\",\"2,000\"\n",
        "n,mean(X)\n\"0,5\",\"1234,5\"\n1024,2000\n",
        "n\tmean(X)\n0,5\t1\302\240234,5\n1 024\t2 000\n",
        "n;mean(X)\n0.5;1'234.5\n1024;2E+03\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_reads(texts[i], NULL, "n=0.5: X=1234.5 cycles\nn=1024: X=2000 cycles");
    assert_reads("shape,mean(X)\n\"64,128\",1.234\n", NULL, "shape=64,128: X=1.234 cycles");
    assert_reads("n\tmean(X)\n1\t1.234\n", NULL, "n=1: X=1.234 cycles");
}

static void a_number_with_two_readings_is_refused(void **state)
{
    (void)state;
    assert_refuses("n;mean(X)\n1;999\n2;1.234\n", NULL,
                   "line 3: '1.234' in 'mean(X)' is ambiguous");
    assert_refuses("n,mean(X)\n1,\"1,234\"\n", NULL, "ambiguous");
    assert_refuses("n;mean(X)\n1;1,5\n2;1.5\n3;1,234\n", NULL, "line 4");
}

static void row_numbers_comments_totals_and_a_second_header_are_not_rows(void **state)
{
    (void)state;
    assert_reads(",op,marker,mean(X)\n0,a,M,1\n# more\n,op,marker,mean(X)\n1,b,M,2\n,Total,,3\n",
                 NULL, "M op=a: X=1 cycles\nM op=b: X=2 cycles");
}

static void a_plain_csv_takes_units_from_header_cell_or_row(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "name,time (ms)\nsort,1.5\n", "Name,Time [us]\nsort,1500\n",
        "name,time_ms\nsort,1.5\n",   "name,time in s\nsort,0.0015\n",
        "name,time\nsort,1.5 ms\n",   "name,time,unit\nsort,1.5,ms\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_reads(texts[i], "time", "sort: time=1500000 ns");
    assert_reads("name,time_us\nsort,2\n", "time_ms", "sort: time_ms=2000 ns");
    assert_reads("name,mb_per_s,hits\nsort,2,3\n", "mb_per_s,hits:higher",
                 "sort: mb_per_s=2000000 B/s up, hits=3 up");
}

static void a_plain_column_with_several_kinds_of_unit_gives_a_metric_for_each(void **state)
{
    (void)state;
    assert_reads("name,value,unit\nb,7,ops/s\na,2,us\na,1,KiB\n", "value",
                 "b: value (1/s)=7 1/s up\na: value=2000 ns, value (B)=1024 B");
    assert_refuses("name,value\na,2 us\nb,3\n", "value", "line 3: 'value' is in 'no unit' here");
    assert_refuses("name,value\na,1m30s\n", "value", "not a number");
}

static void a_metric_must_name_exactly_one_column(void **state)
{
    (void)state;
    assert_refuses("name,time\na,1\n", "time,sped", "no column 'sped'");
    assert_refuses("name,time_ms,time_us\na,1,2\n", "time", "'time_ms' or 'time_us'");
    assert_refuses("name,time\na,1\n", NULL, "--metric");
}

static void other_measurements_in_a_plain_csv_do_not_identify_a_row(void **state)
{
    (void)state;
    assert_reads("name,size,fill,t,stddev,cpu_ms,iterations,gain,date\n"
                 "a,8,0.25,1,2,3,41234,1.2345,2026-01-01\n",
                 "t", "a size=8: t=1");
    assert_reads("name,stddev,fill,t,hits\na,0.1,0.25,1,0.9\na,0.2,0.5,2,0.8\n", "t",
                 "a fill=0.25: t=1\na fill=0.5: t=2");
    assert_reads("name,iterations,t\na,100,1\na,4096,2\n", "t",
                 "a iterations=100: t=1\na iterations=4096: t=2");
    assert_reads("name,max,run,t\na,1234,1,1\na,1234,2,3\n", "t,max:key,run:ignore",
                 "a max=1234: t=2");
}

static void words_are_settings_whatever_the_column_is_called(void **state)
{
    (void)state;
    assert_reads("name,system,t\nq,pg,1\nq,duck,2\n", "t", "q system=pg: t=1\nq system=duck: t=2");
    assert_reads("name,memory,time_source,run,t\nq,heap,tsc,cold,1\n", "t",
                 "q memory=heap time_source=tsc run=cold: t=1");
    assert_reads("name,host,t\nq,x,1\nq,y,2\n", "t", "q host=x: t=1\nq host=y: t=2");
    assert_reads("name,host,elapsed,date,t\nq,x,0:01:30,Mon,1\n", "t", "q: t=1");
}

static void round_numbers_that_tell_rows_apart_are_settings(void **state)
{
    (void)state;
    assert_reads("name,max_time,t\na,1,10\na,2,20\n", "t",
                 "a max_time=1: t=10\na max_time=2: t=20");
    assert_reads("name,load,t\na,0.0625,1\na,0.3125,2\n", "t",
                 "a load=0.0625: t=1\na load=0.3125: t=2");
}

static void rows_that_may_be_repeats_or_different_points_are_refused(void **state)
{
    (void)state;
    assert_refuses("name,load,t\na,0.3333,1\na,0.6667,2\n", "t", "only in 'load'");
    assert_contains(test_error.hint, "'load:key'");
    assert_contains(test_error.hint, "'load:ignore'");
    assert_refuses("name,fill,t\na,0.5,1\na,0.5,2\na,0.25,3\n", "t", "only in 'fill'");
    assert_refuses("name,avg_length,t\na,10,1\na,100,2\n", "t", "only in 'avg_length'");
    assert_refuses("name,repeat,t\na,10,1\na,100,2\n", "t", "only in 'repeat'");
    assert_reads("name,load,t\na,0.3333,1\na,0.6667,2\n", "t,load:ignore", "a: t=1.5");
    assert_reads("name,cpu_ms,stddev,date,t\na,1.2345,0.1,Mon,1\na,1.3456,0.2,Tue,2\n", "t",
                 "a: t=1.5");
}

static void numbered_repeats_are_one_point(void **state)
{
    (void)state;
    static const char *const names[] = {"run", "Rep", "repeat", "trial", "iteration", "run_id"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct table *table = results_from(
            arena_printf(&test_arena,
                         "name,%s,cpu_ms,fill,t_ns\na,1,7,0.5,10\na,2,8,0.5,30\na,3,9,0.5,11\n",
                         names[i]),
            "t_ns");
        assert_string_equal(results_notes(table), "");
        assert_string_equal(results_show(table), "a: t_ns=11 ns");
    }
    assert_reads("name,run,fill,t\na,0,0.5,1\na,1,0.5,3\na,0,0.25,5\n", "t",
                 "a fill=0.5: t=2\na fill=0.25: t=5");
    assert_reads("name,run,t\na,1,1\na,2,3\n", "t,run:key", "a run=1: t=1\na run=2: t=3");
}

static void a_part_of_a_run_is_keyed_like_the_whole(void **state)
{
    (void)state;
    struct table *whole = results_from("name,ratio,gain,t\na,0.25,1.234,1\na,0.5,2.345,2\n", "t");
    struct read_options options = {.keyed_like = whole};
    strlist_push(&options.metrics, &test_arena, "t");
    const char *text = "name,ratio,gain,t\na,0.5,2,3\n";
    struct table *part = NULL;
    assert_ok(read_bytes(&part, text, strlen(text), "in", &options, &test_error));
    assert_string_equal(results_show(part), "a ratio=0.5: t=3");
    table_free(whole);
}

static void a_metric_without_a_unit_takes_its_direction_from_its_name(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"throughput", " up"},
                                           {"Bandwidth", " up"},
                                           {"speedup", " up"},
                                           {"score", " up"},
                                           {"ops", " 1/s up"},
                                           {"qps", " 1/s up"},
                                           {"fps_avg", " up"},
                                           {"throughput (Mpps)", " Mpps up"},
                                           {"tokens per cycle", " up"},
                                           {"bandwidth (B)", " B up"},
                                           {"score (ns)", " ns"},
                                           {"error_score", ""},
                                           {"misses", ""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_reads(arena_printf(&test_arena, "name,%s\na,2\n", cases[i][0]), cases[i][0],
                     arena_printf(&test_arena, "a: %s=2%s", cases[i][0], cases[i][1]));

    struct table *table =
        results_from("name,score,hits,loss,t_ns\na,1,2,3,4\n", "score:lower,hits,loss:lower,t_ns");
    assert_string_equal(
        results_notes(table),
        "lower is taken to be better for 'hits'; if it is not, give the metric 'hits:higher'");
    assert_string_equal(results_show(table), "a: score=1, hits=2, loss=3, t_ns=4 ns");
}

static void counter_reports_are_refused_by_name_unless_their_columns_are_chosen(void **state)
{
    (void)state;
    const char *text = "marker,L1_TO_L1_mean(fpu_utilization_pct)\nM,12.5\n";
    assert_refuses(text, NULL, "a counter report, not a timing report");
    assert_reads(text, "L1_TO_L1_mean(fpu_utilization_pct):higher",
                 "M: L1_TO_L1_mean(fpu_utilization_pct)=12.5 up");
    assert_refuses("thread,bank,counter_name,cycles\nMATH,FPU,BUSY,5\n", NULL, "hardware counters");
}

static void unreduced_rows_keep_their_lines_and_module(void **state)
{
    (void)state;
    const char *path = test_write(test_dir(), "m/m.csv", "n,mean(X)\n8,1\n\n8,3\n");
    struct table *table = NULL;
    assert_ok(read_file_unreduced(&table, path, &(struct read_options){0}, &test_error));
    assert_int_equal(table_line(table, 1), 4);
    assert_string_equal(results_show(table), "m n=8: X=1 cycles\nm n=8: X=3 cycles");
}

static const char *notes;

/* The tables that `where` names below `dir`, with "|" between them. Sets `notes`. */
static const char *read_below(const char *dir, const char *where)
{
    struct table_list list;
    assert_ok(
        read_all(&list, fs_join(&test_arena, dir, where), &(struct read_options){0}, &test_error));
    notes = results_notes(list.items[0]);
    struct strlist shown = {0};
    for (size_t i = 0; i < list.count; i++) {
        strlist_push(&shown, &test_arena, results_show(list.items[i]));
        list.items[i] = NULL;
    }
    table_list_free(&list);
    return strlist_join(&shown, &test_arena, "|");
}

static const char *make_perf_data(void)
{
    const char *dir = test_dir();
    test_write(dir, "runs/1/a/a.csv", "marker,mean(X)\nM,1\n");
    test_write(dir, "runs/1/a/a.post.csv", "marker,mean(X)\nM,2\n");
    test_write(dir, "runs/1/a/a.counters.csv", "marker,L1_TO_L1_FPU.BUSY\nM,3\n");
    test_write(dir, "runs/1/b/b.csv", "marker,mean(X)\nM,4\n");
    test_write(dir, "runs/1/.partial.csv", "marker,mean(X)\nM\n");
    test_write(dir, "runs/1/notes.md", "marker,mean(X)\nM,5\n");
    test_write(dir, "runs/1/owners.csv", "test,owner\na,me\n");
    test_shell(dir, "ln -s runs/1 latest && ln -s .. runs/up");
    return dir;
}

static void a_folder_gives_each_raw_report_once(void **state)
{
    (void)state;
    assert_string_equal(read_below(make_perf_data(), ""), "a M: X=1 cycles|b M: X=4 cycles");
    assert_contains(notes, "owners.csv");
}

static void a_glob_gives_companions_only_when_it_asks_for_nothing_else(void **state)
{
    (void)state;
    const char *dir = make_perf_data();
    assert_string_equal(read_below(dir, "latest/*/*.csv"), "a M: X=1 cycles|b M: X=4 cycles");
    assert_string_equal(read_below(dir, "latest/*/*.post.csv"), "a M: X=2 cycles");
}

static void a_broken_result_in_a_folder_is_an_error(void **state)
{
    (void)state;
    static const char *const files[][2] = {{"x.csv", "marker,mean(X)\nM\n"},
                                           {"x.json", "{\"context\": {\"da"},
                                           {"x.csv", ""},
                                           {"x/x.csv", "n,mark"}};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *dir = make_perf_data();
        const char *path = test_write(dir, files[i][0], files[i][1]);
        struct table_list list;
        assert_fails(read_all(&list, dir, &(struct read_options){0}, &test_error), ERR_INPUT, path);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(means_are_compared_and_other_measurements_are_carried),
        cmocka_unit_test(metrics_choose_among_the_columns_of_a_sweep),
        cmocka_unit_test(a_bad_value_spoils_only_itself),
        cmocka_unit_test(a_repeated_key_gives_its_median_and_names_the_lines),
        cmocka_unit_test(notes_on_repeated_keys_are_bounded),
        cmocka_unit_test(broken_rows_are_errors_that_name_the_line),
        cmocka_unit_test(numbers_are_read_as_their_file_writes_them),
        cmocka_unit_test(a_number_with_two_readings_is_refused),
        cmocka_unit_test(row_numbers_comments_totals_and_a_second_header_are_not_rows),
        cmocka_unit_test(a_plain_csv_takes_units_from_header_cell_or_row),
        cmocka_unit_test(a_plain_column_with_several_kinds_of_unit_gives_a_metric_for_each),
        cmocka_unit_test(a_metric_must_name_exactly_one_column),
        cmocka_unit_test(other_measurements_in_a_plain_csv_do_not_identify_a_row),
        cmocka_unit_test(counter_reports_are_refused_by_name_unless_their_columns_are_chosen),
        cmocka_unit_test(unreduced_rows_keep_their_lines_and_module),
        cmocka_unit_test(a_folder_gives_each_raw_report_once),
        cmocka_unit_test(a_glob_gives_companions_only_when_it_asks_for_nothing_else),
        cmocka_unit_test(a_broken_result_in_a_folder_is_an_error),
        cmocka_unit_test(words_are_settings_whatever_the_column_is_called),
        cmocka_unit_test(round_numbers_that_tell_rows_apart_are_settings),
        cmocka_unit_test(rows_that_may_be_repeats_or_different_points_are_refused),
        cmocka_unit_test(numbered_repeats_are_one_point),
        cmocka_unit_test(a_part_of_a_run_is_keyed_like_the_whole),
        cmocka_unit_test(a_metric_without_a_unit_takes_its_direction_from_its_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
