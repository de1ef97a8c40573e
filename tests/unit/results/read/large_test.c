/* Results that are large: the quick ways of reading them, and the limits. */
#include "support/check.h"

#include <unistd.h>

#include "base/fs.h"
#include "base/limits.h"
#include "results/read/blocks.h"
#include "support/results.h"

enum { MANY_ROWS = BLOCKS_SIZE / 10 };

static void repeat(struct buffer *text, char c, size_t count)
{
    memset(buffer_reserve(text, count), c, count);
    text->size += count;
    text->data[text->size] = '\0';
}

/* A header and enough rows for several blocks. */
static struct buffer many_rows(const char *line_end)
{
    struct buffer text = {0};
    buffer_printf(&text, "f,n,marker,mean(X)%s", line_end);
    for (int row = 0; row < MANY_ROWS; row++)
        buffer_printf(&text, "Format.Float%d,%d,M%d,%d%s", row / 7, row % 7 / 3, row % 7 % 3, row,
                      line_end);
    assert_true(text.size > (size_t)2 * BLOCKS_SIZE);
    return text;
}

static const char *outcome(int rc, struct table *table)
{
    if (rc < 0)
        return arena_printf(&test_arena, "%d %s", rc, test_error.cause);
    const char *notes = results_notes(table);
    const size_t last_line = table_line(table, table_rows(table) - 1);
    return arena_printf(&test_arena, "%s\n%s\nline %zu", notes, results_show(table), last_line);
}

/* Returns what both gave, and frees the text. */
static const char *file_reads_as_its_bytes_do(struct buffer text, const char *metric)
{
    struct read_options options = {0};
    if (metric)
        strlist_push(&options.metrics, &test_arena, metric);
    const char *path = fs_join(&test_arena, test_dir(), "in.csv");
    assert_ok(fs_write(path, text.data, text.size, 0, &test_error));
    struct table *table = NULL;
    int rc = read_bytes(&table, text.data, text.size, path, &options, &test_error);
    const char *whole = outcome(rc, table);
    rc = read_file(&table, path, &options, &test_error);
    assert_true(strcmp(outcome(rc, table), whole) == 0);
    buffer_free(&text);
    return whole;
}

static void the_end_of_a_large_file_counts_as_much_as_its_start(void **state)
{
    (void)state;
    static const struct {
        const char *ending;
        const char *shown;
    } cases[] = {
        {"z,1,M,42", "M f=z n=1: X=42 cycles\nline 13109"},
        {"\033[1mz,1,M,42\n\x1A", "M f=z n=1: X=42 cycles"},
        {"\"z\nz\",1,M,42\n", "M f=z\nz n=1: X=42 cycles"},
        {"z,1,M,\"4,5\"\n", "X=4.5 cycles"},
        {"z,1,M\n", "line 13109 has 3 cells"},
        {"Format.Float0,0,M0,8\n", "lines 2 and 13109 have the same key"},
        {"z,1,M,4\xFF\n", "is not a number"},
        {"PK\x03\x04,1,M,42\n", "X=42 cycles"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct buffer text = many_rows(i % 2 ? "\r\n" : "\n");
        buffer_puts(&text, cases[i].ending);
        assert_contains(file_reads_as_its_bytes_do(text, NULL), cases[i].shown);
    }
    struct buffer damaged = many_rows("\n");
    repeat(&damaged, '\0', 3);
    assert_contains(file_reads_as_its_bytes_do(damaged, NULL), "NUL bytes");

    struct buffer long_line = many_rows("\n");
    repeat(&long_line, 'z', BLOCKS_SIZE);
    buffer_puts(&long_line, ",1,M,42\n");
    assert_contains(file_reads_as_its_bytes_do(long_line, NULL), "z n=1: X=42 cycles");
}

/* With lines of one length, any block looks like a sound one at the place of another. */
static struct buffer even_rows(const char *header)
{
    enum { LINE_SIZE = 16, LINES_A_BLOCK = BLOCKS_SIZE / LINE_SIZE };
    const char delimiter = header[1];
    struct buffer text = {0};
    buffer_printf(&text, "%s\n", header);
    for (int line = 1; line < 3 * LINES_A_BLOCK; line++)
        buffer_printf(&text, "%c%c%05d%c%07d\n", 'a' + line / LINES_A_BLOCK, delimiter, line,
                      delimiter, line);
    assert_int_equal(text.size, 3 * BLOCKS_SIZE);
    return text;
}

static void no_block_is_taken_for_another(void **state)
{
    (void)state;
    assert_contains(file_reads_as_its_bytes_do(even_rows("f,count,mean(X)"), NULL), "X=7 cycles");
    assert_contains(file_reads_as_its_bytes_do(even_rows("f;count;mean(X)"), NULL), "X=7 cycles");
    assert_contains(file_reads_as_its_bytes_do(even_rows("f,count,time_ns"), "time_ns"),
                    "time_ns=7 ns");
}

static void a_row_takes_from_the_one_above_only_what_is_the_same(void **state)
{
    (void)state;
    assert_reads("a,b,mean(X)\n x ,1,1\n x ,12,2\n x ,1,\n xy,1,3\n\" x\",7,4\n xy,2,5\n", NULL,
                 "a=x b=1: X=1 cycles\na=x b=12: X=2 cycles\na=xy b=1: X=3 cycles\n"
                 "a=x b=7: X=4 cycles\na=xy b=2: X=5 cycles");
    /* Neither a comment nor a row of totals is the row above. */
    assert_reads("a,marker,mean(X)\nlong,M,1\n#q,M\n#q,M,2\nTotal,,3\nTotal,M,4\n", NULL,
                 "M a=long: X=1 cycles\nM a=#q: X=2 cycles\nM a=Total: X=4 cycles");
}

static void cells_end_at_any_place_in_a_long_line(void **state)
{
    (void)state;
    struct buffer text = {0};
    buffer_puts(&text, "a,b,mean(X)\n");
    for (size_t length = 1; length <= 200; length++) {
        buffer_puts(&text, "k,");
        repeat(&text, '-', length);
        buffer_printf(&text, ",%zu\n", length);
    }
    struct table *table = results_from(text.data, NULL);
    assert_int_equal(table_rows(table), 200);
    for (size_t row = 0; row < 200; row++) {
        assert_string_equal(table_cell(table, row, TABLE_FIRST_AXIS), "k");
        assert_int_equal(strlen(table_cell(table, row, TABLE_FIRST_AXIS + 1)), row + 1);
        assert_true(table_value(table, row, 0).number == (double)row + 1);
    }
    table_free(table);
    buffer_free(&text);
}

static const char *wide_csv(size_t columns, bool mean_first, size_t cells, const char *cell)
{
    struct buffer text = {0};
    for (size_t i = 0; i < columns; i++) {
        if (i == (mean_first ? 0 : columns - 1))
            buffer_puts(&text, "mean(X)");
        else
            buffer_printf(&text, "c%zu", i);
        buffer_putc(&text, i + 1 < columns ? ',' : '\n');
    }
    for (size_t i = 0; i < cells; i++)
        buffer_printf(&text, "%s%c", cell, i + 1 < cells ? ',' : '\n');
    return buffer_finish(&text, &test_arena);
}

static void columns_are_read_up_to_the_limit(void **state)
{
    (void)state;
    const size_t most = LIMIT_COLUMNS;
    for (int quoted = 0; quoted < 2; quoted++) {
        const char *cell = quoted ? "\"1\"" : "1";
        assert_ok(results_try(wide_csv(most, false, most, cell), NULL));
        assert_refuses(wide_csv(most, true, most + 1, cell), NULL,
                       "line 2: it has more than the limit of 16384 columns");
    }
    const char *refusal = "line 1: it has more than the limit of 16384 columns";
    assert_refuses(wide_csv(most + 1, true, 1, "1"), NULL, refusal);
    assert_refuses(wide_csv(2 * most, false, 1, "1"), NULL, refusal);
    /* A list in the log above the header is no CSV. */
    assert_reads(arena_printf(&test_arena, "%sn,mean(X)\n1,2\n", wide_csv(0, true, 2 * most, "7")),
                 NULL, "n=1: X=2 cycles");
}

static int try_long(const char *before, size_t length, const char *after)
{
    struct buffer text = {0};
    buffer_puts(&text, before);
    repeat(&text, 'z', length);
    buffer_puts(&text, after);
    const int rc = results_try(text.data, NULL);
    buffer_free(&text);
    return rc;
}

static void a_row_is_read_up_to_the_limit_on_its_length(void **state)
{
    (void)state;
    const size_t most = MEBIBYTES(LIMIT_LINE_MIB);
    const char *refusal = "line 2: the row is longer than the limit of 16 MiB";
    assert_ok(try_long("mean(X),a\n1,", most - 2, "\n"));
    assert_fails(try_long("mean(X),a\n1,", most - 1, "\n"), ERR_INPUT, refusal);
    assert_fails(try_long("mean(X),a\n1,\"\n", most - 4, "\"\n"), ERR_INPUT, refusal);
    assert_fails(try_long("title\nmean(X),", most, "\n1,a\n"), ERR_INPUT, refusal);
}

/* The pipe stays open, so reading to its end would never return. */
static void a_binary_stream_is_refused_by_its_start(void **state)
{
    (void)state;
    static const char zeros[1024];
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], zeros, sizeof zeros), sizeof zeros);
    struct table *table = NULL;
    alarm(60);
    assert_fails(
        read_file(&table, arena_printf(&test_arena, "/dev/fd/%d", ends[0]), NULL, &test_error),
        ERR_INPUT, "NUL bytes");
    alarm(0);
    close(ends[0]);
    close(ends[1]);
    assert_fails(read_file(&table, "/dev/zero", NULL, &test_error), ERR_INPUT, "NUL bytes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_end_of_a_large_file_counts_as_much_as_its_start),
        cmocka_unit_test(no_block_is_taken_for_another),
        cmocka_unit_test(a_row_takes_from_the_one_above_only_what_is_the_same),
        cmocka_unit_test(cells_end_at_any_place_in_a_long_line),
        cmocka_unit_test(columns_are_read_up_to_the_limit),
        cmocka_unit_test(a_row_is_read_up_to_the_limit_on_its_length),
        cmocka_unit_test(a_binary_stream_is_refused_by_its_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
