/* Each limit of base/limits.h that is cheap to reach: an input at it, and one just past it. */
#include "support/check.h"

#include <sys/mman.h>

#include "base/buffer.h"
#include "base/limits.h"
#include "base/process.h"
#include "config/config.h"
#include "config/node.h"
#include "config/sweep/sweep.h"
#include "results/read/reader.h"

static struct buffer text;

static void start(const char *beginning)
{
    buffer_clear(&text);
    buffer_puts(&text, beginning);
}

/* A '#' in `piece` stands for its number. */
static void repeat(const char *piece, size_t count)
{
    const size_t before = strcspn(piece, "#");
    for (size_t i = 0; i < count; i++) {
        buffer_append(&text, piece, before);
        if (piece[before])
            buffer_printf(&text, "%zu%s", i, piece + before + 1);
    }
}

static void fill(char byte, size_t count)
{
    memset(buffer_reserve(&text, count), byte, count);
    text.size += count;
    text.data[text.size] = '\0';
}

/* `attempt` makes an input of that size and reads it. */
static void check_limit(int (*attempt)(size_t size), size_t limit, const char *message)
{
    assert_ok(attempt(limit));
    assert_fails(attempt(limit + 1), ERR_INPUT, message);
    assert_true(*test_error.hint);
}

static int read_yaml(void)
{
    struct arena arena = {0};
    struct node root;
    const int rc = yaml_read(&root, &arena, text.data, text.size, "in", &test_error);
    arena_free(&arena);
    return rc;
}

static int yaml_of_bytes(size_t size)
{
    start("#");
    fill('x', size - 1);
    return read_yaml();
}

static int yaml_of_levels(size_t levels)
{
    start("");
    fill('[', levels);
    fill(']', levels);
    return read_yaml();
}

static int yaml_of_levels_by_alias(size_t levels)
{
    start("a: &a [[x], y]\nb: &b [*a]\nc: ");
    fill('[', levels - 4);
    buffer_puts(&text, "*b");
    fill(']', levels - 4);
    return read_yaml();
}

/* The outer list, then lists of a thousand values with the list itself, then single values. */
static int yaml_of_values(size_t values)
{
    start("[&a [");
    repeat("x,", 999);
    buffer_puts(&text, "],");
    repeat("*a,", (values - 1) / 1000 - 1);
    repeat("x,", (values - 1) % 1000);
    buffer_puts(&text, "]");
    return read_yaml();
}

static int yaml_of_expanded_bytes(size_t size)
{
    enum { PIECE = 65536 };
    start("[&a ");
    fill('x', PIECE);
    repeat(",*a", size / PIECE - 1);
    repeat(",x", size % PIECE);
    buffer_puts(&text, "]");
    return read_yaml();
}

static void yaml_has_limits_that_aliases_do_not_evade(void **state)
{
    (void)state;
    check_limit(yaml_of_bytes, MEBIBYTES(LIMIT_YAML_MIB), "larger than the limit of 4 MiB");
    check_limit(yaml_of_levels, LIMIT_YAML_DEPTH, "line 1: the file nests deeper than the limit");
    check_limit(yaml_of_levels_by_alias, LIMIT_YAML_DEPTH, "line 3: the file nests deeper");
    check_limit(yaml_of_values, LIMIT_YAML_VALUES, "over the limit of 200000 values");
    check_limit(yaml_of_expanded_bytes, MEBIBYTES(LIMIT_YAML_EXPANDED_MIB), "limit of 64 MiB");
}

static void yaml_is_refused_where_it_passes_a_limit_and_read_no_further(void **state)
{
    (void)state;
    start("");
    fill('[', MEBIBYTES(LIMIT_YAML_MIB));
    assert_fails(read_yaml(), ERR_INPUT, "nests deeper");
}

static void a_repeated_key_is_found_among_as_many_as_fit(void **state)
{
    (void)state;
    start("");
    repeat("k#: 1\n", LIMIT_YAML_VALUES / 2 - 2);
    buffer_puts(&text, "K7: 1\n");
    assert_fails(read_yaml(), ERR_INPUT, "'k7' was already given on line 8");
}

static int config_of_items(size_t items)
{
    struct config config;
    start("ignore:\n");
    repeat("- BM_#\n", items);
    const int rc = config_parse(&config, &test_arena, text.data, text.size, "in", &test_error);
    assert_true(rc < 0 || config.shared.rule.ignore.count == items);
    return rc;
}

static void a_setting_has_a_limit_on_its_items(void **state)
{
    (void)state;
    check_limit(config_of_items, LIMIT_SETTING_ITEMS, "'ignore' has more than the limit of 10000");
}

static struct sweep sweep;

static void start_sweep(void)
{
    start("run_types: L1_TO_L1\naxes:\n");
}

static void put_axis(const char *name, size_t values)
{
    buffer_printf(&text, "  %s: [", name);
    repeat("#,", values);
    buffer_puts(&text, "]\n");
}

static int select_variants(void)
{
    const int rc = sweep_parse(&sweep, &test_arena, text.data, text.size, "in", &test_error);
    return rc < 0 ? rc : sweep_select(&sweep, &test_arena, (struct sweep_scope){0}, &test_error);
}

static int sweep_of_axes(size_t axes)
{
    start_sweep();
    repeat("  a#: 1\n", axes);
    return select_variants();
}

static int sweep_of_values(size_t values)
{
    start_sweep();
    put_axis("a", values - 2);
    put_axis("b", 2);
    return select_variants();
}

static int sweep_of_variants(size_t variants)
{
    start_sweep();
    buffer_puts(&text, "  a, b:\n");
    for (size_t i = 0; i < variants; i++)
        buffer_printf(&text, "  - [%zu, %zu]\n", i / 150, i % 150);
    const int rc = select_variants();
    assert_true(rc < 0 || sweep.variant_count == variants);
    return rc;
}

/* 1,000,000 is 100 x 10,000, and 1,000,001 is 101 x 9,901. All but one value of "a" is excluded. */
static int sweep_of_combinations(size_t combinations)
{
    const size_t values = combinations % 100 ? 101 : 100;
    start_sweep();
    put_axis("a", values);
    buffer_puts(&text, "  b, c:\n");
    for (size_t i = 0; i < combinations / values; i++)
        buffer_printf(&text, "  - [%zu, %zu]\n", i / 100, i % 100);
    buffer_puts(&text, "exclude:\n- a: [");
    repeat("#,", values - 1);
    buffer_puts(&text, "]\n");
    return select_variants();
}

static int sweep_of_exclusions(size_t entries)
{
    start_sweep();
    put_axis("a", 2);
    buffer_puts(&text, "exclude:\n");
    repeat("- a: 0\n", entries);
    return select_variants();
}

static void a_sweep_has_limits(void **state)
{
    (void)state;
    check_limit(sweep_of_axes, LIMIT_AXES, "more than the limit of 32 axes");
    check_limit(sweep_of_values, LIMIT_AXIS_VALUES, "more than the limit of 4096 values");
    check_limit(sweep_of_variants, LIMIT_VARIANTS, "more than the limit of 20000 variants");
    check_limit(sweep_of_combinations, LIMIT_COMBINATIONS, "limit of 1000000 combinations");
    check_limit(sweep_of_exclusions, LIMIT_EXCLUSIONS, "more than the limit of 1000 entries");
}

static int read_result(const char *parse)
{
    struct table *table = NULL;
    const int rc = read_bytes(&table, text.data, text.size, "in",
                              &(struct read_options){.parse = parse}, &test_error);
    table_free(table);
    return rc;
}

#define HYPERFINE "\"results\": [{\"command\": \"a\", \"median\": 1"

static int json_of_levels(size_t levels)
{
    start("{\"extra\": ");
    fill('[', levels - 1);
    fill(']', levels - 1);
    buffer_puts(&text, ", " HYPERFINE "}]}");
    return read_result(NULL);
}

/* The size is of pages that are never touched, as the reader stops at the NUL after the document.
 */
static int json_of_bytes(size_t size)
{
    char *bytes = mmap(NULL, size + 1, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_true(bytes != MAP_FAILED);
    static const char document[] = "{\"benchmarks\": [{\"name\": \"a\", \"real_time\": 1}]}";
    memcpy(bytes, document, sizeof document);
    struct reader reader = {.text = bytes,
                            .size = size,
                            .options = &(struct read_options){.parse = NULL},
                            .table = table_new("in"),
                            .err = &test_error};
    const int rc = reader_json(&reader);
    table_free(reader.table);
    arena_free(&reader.arena);
    munmap(bytes, size + 1);
    return rc;
}

static int json_of_parameters(size_t count)
{
    start("{" HYPERFINE ", \"parameters\": {\"p\": 1");
    repeat(", \"p#\": 1", count - 1);
    buffer_puts(&text, "}}]}");
    return read_result(NULL);
}

static void json_has_limits(void **state)
{
    (void)state;
    check_limit(json_of_levels, LIMIT_JSON_DEPTH, "nests deeper than the limit of 2048 levels");
    check_limit(json_of_bytes, MEBIBYTES(LIMIT_JSON_MIB), "larger than the limit of 1024 MiB");
    check_limit(json_of_parameters, LIMIT_COLUMNS, "more than the limit of 16384 parameters");
}

static int go_of_metrics(size_t metrics)
{
    start("BenchmarkA 1 5 ns/op");
    repeat(" 1 unit#", metrics - 1);
    buffer_puts(&text, "\n");
    return read_result(NULL);
}

static void metrics_have_a_limit(void **state)
{
    (void)state;
    check_limit(go_of_metrics, LIMIT_METRICS, "1000 metrics");
}

static void start_log(size_t longest_line)
{
    start("BenchmarkA 1 5 ns/op\n");
    fill('.', longest_line);
}

static int go_of_line(size_t length)
{
    start_log(length);
    return read_result(NULL);
}

static int text_of_line(size_t length)
{
    start_log(length);
    return read_result("^(\\w+) 1 (\\d+)");
}

/* read_large_test.c has those of a CSV. */
static void lines_have_a_limit(void **state)
{
    (void)state;
    check_limit(go_of_line, MEBIBYTES(LIMIT_LINE_MIB), "line 2: it is longer than the limit of 16");
    check_limit(text_of_line, MEBIBYTES(LIMIT_LINE_MIB),
                "line 2: it is longer than the limit of 16");
}

/* From each letter this passes over all that follow, so 63,000 make nearly 2,000 million bytes. It
 * is quick to test, as PCRE2 skips them at once. */
static int search_word(size_t letters, const char *anchor)
{
    start("");
    fill('a', letters);
    buffer_puts(&text, ": \nb: 5\n");
    return read_result(arena_printf(&test_arena, "(?s)%s(?:a.*+|b): (\\d+)", anchor));
}

static void a_search_that_grows_with_the_square_of_a_word_is_stopped(void **state)
{
    (void)state;
    assert_ok(search_word(63000, ""));
    assert_fails(search_word(64000, ""), ERR_INPUT, "the limit of 200 million steps");
    assert_contains(test_error.hint, "start the expression with ^");
    assert_ok(search_word(64000, "^"));
}

static void a_search_that_grows_exponentially_is_stopped(void **state)
{
    (void)state;
    start("b: 5\n");
    fill('a', 40);
    buffer_puts(&text, " : \n");
    assert_fails(read_result("(?:a+|b)+: (\\d+)"), ERR_INPUT, "line 2: the parse expression takes");
}

static int run_printing(const char *script)
{
    buffer_clear(&text);
    const struct process process = {.argv = process_shell(&test_arena, script, NULL),
                                    .output = &text,
                                    .errors = &text,
                                    .most_output = MEBIBYTES(1)};
    return process_check(NULL, &process, ERR_INPUT, "it failed", &test_error);
}

static int command_of_output(size_t size)
{
    return run_printing(arena_printf(&test_arena, "echo >&2; head -c %zu /dev/zero", size - 1));
}

/* With a smaller limit; limits_bench.sh takes the real one. */
static void a_command_that_prints_without_end_is_stopped(void **state)
{
    (void)state;
    check_limit(command_of_output, MEBIBYTES(1), "more than the limit of 1 MiB");
    assert_fails(run_printing("yes"), ERR_INPUT, "more than the limit of 1 MiB");
    assert_true(text.size < MEBIBYTES(2));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(yaml_has_limits_that_aliases_do_not_evade),
        cmocka_unit_test(yaml_is_refused_where_it_passes_a_limit_and_read_no_further),
        cmocka_unit_test(a_repeated_key_is_found_among_as_many_as_fit),
        cmocka_unit_test(a_setting_has_a_limit_on_its_items),
        cmocka_unit_test(a_sweep_has_limits),
        cmocka_unit_test(json_has_limits),
        cmocka_unit_test(lines_have_a_limit),
        cmocka_unit_test(metrics_have_a_limit),
        cmocka_unit_test(a_search_that_grows_with_the_square_of_a_word_is_stopped),
        cmocka_unit_test(a_search_that_grows_exponentially_is_stopped),
        cmocka_unit_test(a_command_that_prints_without_end_is_stopped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
