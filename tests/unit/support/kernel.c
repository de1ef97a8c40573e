#include "support/kernel.h"

#include <stdlib.h>

#include "base/fs.h"
#include "base/text.h"
#include "support/check.h"

const char *const kernel_sweeps[KERNEL_SWEEPS] = {"perf_datacopy", "perf_eltwise_binary",
                                                  "perf_matmul", "perf_sfpu_unary"};
const char *const kernel_archs[KERNEL_ARCHS] = {"wormhole", "blackhole", "quasar"};

static struct table *tables[256];
static size_t table_count;

static void free_tables(void)
{
    while (table_count > 0)
        table_free(tables[--table_count]);
}

static const char *shared_home(void)
{
    static const char *home;

    if (!home)
        home = getenv("SWEEPDIFF_TEST_BUILDS");
    if (!home)
        home = test_dir();
    return home;
}

static struct kernel_bench *empty_bench(const char *test)
{
    struct kernel_bench *bench = arena_alloc(&test_arena, 1, sizeof *bench);

    bench->test.name = test;
    bench->tree = test_dir();
    bench->home = shared_home();
    return bench;
}

struct kernel_bench *kernel_bench_new(const char *sweep_yml, const char *source)
{
    struct kernel_bench *bench = empty_bench("perf_x");

    test_write(bench->tree, "sweeps/perf_x/sweep.yml", sweep_yml);
    test_write(bench->tree, "sweeps/perf_x/kernel.c",
               arena_printf(&test_arena, "#include \"perf.h\"\n%s", source));
    return bench;
}

struct kernel_bench *kernel_bench_bundled(const char *test)
{
    struct kernel_bench *bench = empty_bench(test);

    test_shell(bench->tree, "cp -R %s/sweeps .", text_shell_word(&test_arena, SOURCE_DIR));
    return bench;
}

const char *kernel_source(const char *globals, const char *unpack, const char *math,
                          const char *pack)
{
    return arena_printf(
        &test_arena,
        "%s\n"
        "void unpack_main(void) { ZONE_SCOPED(\"TILE_LOOP\"); %s PROFILER_SYNC(); }\n"
        "void math_main(void) { ZONE_SCOPED(\"TILE_LOOP\"); %s PROFILER_SYNC(); }\n"
        "void pack_main(void) { ZONE_SCOPED(\"TILE_LOOP\"); %s PROFILER_SYNC(); }\n",
        globals, unpack, math, pack);
}

int kernel_bench_plan(struct kernel_bench *bench)
{
    const struct strlist commits = {0};

    bench->job = (struct job){
        .test = &bench->test, .driver = &driver_model, .home = bench->home, .arena = &test_arena};
    bench->side = (struct driver_side){.tree = bench->tree,
                                       .scratch = test_dir(),
                                       .log = fs_join(&test_arena, test_dir(), "build.log"),
                                       .arena = &test_arena};
    return driver_model.plan(&bench->job, &commits, &test_error);
}

int kernel_bench_build(struct kernel_bench *bench)
{
    const int rc = kernel_bench_plan(bench);

    return rc < 0 ? rc : driver_model.build(&bench->job, &bench->side, &test_error);
}

int kernel_bench_run(struct table **out, struct kernel_bench *bench)
{
    int rc = kernel_bench_build(bench);

    if (rc == 0)
        rc = driver_model.run(out, &bench->job, &bench->side, NULL, &test_error);
    driver_model.leave(&bench->side);
    if (rc < 0)
        return rc;
    assert_true(table_count < COUNT_OF(tables));
    if (table_count == 0)
        atexit(free_tables);
    tables[table_count++] = *out;
    return 0;
}

struct table *kernel_bench_table(struct kernel_bench *bench)
{
    struct table *table = NULL;

    assert_ok(kernel_bench_run(&table, bench));
    return table;
}

static bool row_matches(const struct table *table, size_t row, const struct strlist *where)
{
    for (size_t i = 0; i < where->count; i += 2) {
        const size_t column = table_find_column(table, where->items[i]);

        if (column == TABLE_NONE ||
            !text_equal(table_cell(table, row, column), where->items[i + 1]))
            return false;
    }
    return true;
}

double kernel_value(const struct table *table, const char *marker, const char *metric,
                    const char *where)
{
    const size_t index = table_find_metric(table, metric);
    struct strlist words = {0};
    struct value value = {0};
    size_t rows = 0;

    assert_int_not_equal(index, TABLE_NONE);
    strlist_pushv(&words, &test_arena, "marker", marker, NULL);
    strlist_split(&words, &test_arena, where, ",=");
    for (size_t row = 0; row < table_rows(table); row++) {
        if (!row_matches(table, row, &words))
            continue;
        value = table_value(table, row, index);
        rows++;
    }
    assert_in_range(rows, 0, 1);
    return value.state == VALUE_NUMBER ? value.number : -1;
}

const char *kernel_table_text(const struct table *table)
{
    struct buffer text = {0};

    for (size_t row = 0; row < table_rows(table); row++) {
        for (size_t i = 0; i < table_columns(table); i++)
            buffer_printf(&text, "%s ", table_cell(table, row, i));
        for (size_t i = 0; i < table_metrics(table); i++)
            buffer_printf(&text, "%g ", table_value(table, row, i).number);
        buffer_putc(&text, '\n');
    }
    return buffer_finish(&text, &test_arena);
}
