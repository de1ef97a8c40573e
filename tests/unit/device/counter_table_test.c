/* The tables of counters, and the files that are generated from them. With REGENERATE set in the
 * environment, this writes those files. */
#include <stdlib.h>

#include "base/fs.h"
#include "base/text.h"
#include "device/counter_table.h"
#include "support/check.h"

#define ORIGIN \
    "Generated from lib/device/counter_table.c by REGENERATE=1 build/tests/counter_table_test."

static const struct counter_table *table_of(const char *arch)
{
    return counter_table_of(arch_find(arch));
}

static void check_generated(const char *name, struct buffer *wanted)
{
    const char *path = fs_join(&test_arena, SOURCE_DIR, name);
    const char *text = buffer_finish(wanted, &test_arena);
    struct buffer found = {0};

    if (getenv("REGENERATE"))
        test_write(SOURCE_DIR, name, text);
    assert_ok(fs_read(&found, path, &test_error));
    if (!text_equal(buffer_finish(&found, &test_arena), text))
        fail_msg("%s is stale: run this test with REGENERATE=1", name);
}

static void put_ids(struct buffer *out, const struct counter_table *table)
{
    for (const struct counter *at = table->counters; at < table->counters + table->count; at++)
        buffer_printf(out, "#define PERF_HW_%s PERF_HW_WORD(%uU, %uU, %uU)%s\n", at->name, at->bank,
                      at->event, at->mux, at->signal == SIGNAL_NONE ? " /* not simulated */" : "");
}

static void the_firmware_header_is_that_of_the_tables(void **state)
{
    struct buffer text = {0};

    (void)state;
    buffer_puts(&text, "/* Each chip's counters, for counters.h. Do not edit.\n * " ORIGIN " */\n"
                       "#ifndef FIRMWARE_COUNTER_IDS_H\n#define FIRMWARE_COUNTER_IDS_H\n\n"
                       "/* clang-format off */\n#if PERF_ARCH == PERF_WORMHOLE\n");
    put_ids(&text, table_of("wormhole"));
    buffer_puts(&text, "#else /* Blackhole's, so that calls that are switched off compile on "
                       "Quasar too */\n");
    put_ids(&text, table_of("blackhole"));
    buffer_puts(&text, "#endif\n/* clang-format on */\n\n#endif\n");
    check_generated("sweeps/firmware/counter_ids.h", &text);
}

static void put_reference(struct buffer *out, const char *chip, const struct counter_table *table)
{
    buffer_printf(out, "\n## %s\n\nNames and ids follow %s.\n", chip, table->source);
    for (const struct counter *at = table->counters; at < table->counters + table->count; at++) {
        if (at == table->counters || at->bank != at[-1].bank || at->mux != at[-1].mux)
            buffer_printf(
                out,
                "\n### %s: %s%s\n\n| Id | Counter | Simulated | Cycles in which "
                "|\n|---|---|---|---|\n",
                chip, counter_bank_name(at->bank),
                at->bank == PERF_BANK_L1 ? arena_printf(&test_arena, ", group %u", at->mux) : "");
        buffer_printf(out, "| %u | `%s` | %s | %s |\n", at->event, at->name,
                      at->signal == SIGNAL_NONE ? "no" : "yes", at->meaning);
    }
}

static void the_reference_page_is_that_of_the_tables(void **state)
{
    struct buffer text = {0};

    (void)state;
    buffer_puts(&text,
                "# Counter reference\n\n<!-- " ORIGIN " -->\n\n"
                "Every [hardware counter](counters.md) of each chip. In a kernel, a counter is "
                "`PERF_HW_<counter>`.\nThreads 0, 1 and 2 are unpack, math and pack. One that is "
                "not simulated is empty in reports, and reads\nas `PERF_HW_EMPTY`. Quasar has no "
                "counters.\n");
    put_reference(&text, "Wormhole", table_of("wormhole"));
    put_reference(&text, "Blackhole", table_of("blackhole"));
    check_generated("docs/tenstorrent/counter-reference.md", &text);
}

static void each_bank_has_as_many_distinct_counters_as_its_source(void **state)
{
    static const struct {
        const char *arch;
        size_t counts[PERF_BANKS];
    } chips[] = {{"wormhole", {113, 3, 19, 32, 14}}, {"blackhole", {59, 3, 18, 80, 5}}};

    (void)state;
    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        const struct counter_table *table = table_of(chips[i].arch);
        size_t counts[PERF_BANKS] = {0};

        for (const struct counter *at = table->counters; at < table->counters + table->count;
             at++) {
            assert_ptr_equal(counter_find(table, at->name), at);
            assert_ptr_equal(counter_find_event(table, at->bank, at->event, at->mux), at);
            counts[at->bank]++;
        }
        assert_memory_equal(counts, chips[i].counts, sizeof counts);
    }
    assert_null(table_of("quasar"));
}

static void ids_differ_between_the_chips_as_published(void **state)
{
    (void)state;
    assert_int_equal(counter_find(table_of("wormhole"), "WAITING_FOR_SRCA_VALID")->event, 33);
    assert_int_equal(counter_find(table_of("blackhole"), "WAITING_FOR_SRCA_VALID")->event, 29);
    assert_int_equal(counter_find(table_of("wormhole"), "WAITING_FOR_NONZERO_SEM_2")->event, 61);
    assert_int_equal(counter_find(table_of("blackhole"), "WAITING_FOR_NONZERO_SEM_2")->event, 53);
    assert_int_equal(counter_find(table_of("blackhole"), "THREAD_INSTRUCTIONS_2")->event, 272);
    assert_null(counter_find(table_of("blackhole"), "PACKER_BUSY_0"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_firmware_header_is_that_of_the_tables),
        cmocka_unit_test(the_reference_page_is_that_of_the_tables),
        cmocka_unit_test(each_bank_has_as_many_distinct_counters_as_its_source),
        cmocka_unit_test(ids_differ_between_the_chips_as_published),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
