/* What must hold for any table that a reader gives. */
#include <string.h>

#include "base/utf8.h"
#include "fuzz.h"
#include "report/comparison/json.h"
#include "report/comparison/junit.h"
#include "report/comparison/terminal.h"
#include "report/comparison/text.h"
#include "results/codec.h"

static void check_round_trip(const struct table *table)
{
    struct buffer bytes = {0};
    struct table *decoded = NULL;
    struct error err;
    codec_encode(&bytes, table);
    FUZZ_REQUIRE(codec_decode(&decoded, bytes.data, bytes.size, "stored", &err) == 0);
    FUZZ_REQUIRE(table_rows(decoded) == table_rows(table));
    for (size_t row = 0; row < table_rows(table); row++) {
        for (size_t column = 0; column < table_columns(table); column++)
            FUZZ_REQUIRE(!strcmp(table_cell(table, row, column), table_cell(decoded, row, column)));
        for (size_t metric = 0; metric < table_metrics(table); metric++) {
            const struct value before = table_value(table, row, metric);
            const struct value after = table_value(decoded, row, metric);
            FUZZ_REQUIRE(before.state == after.state);
            FUZZ_REQUIRE(before.state != VALUE_NUMBER || before.number == after.number);
        }
    }
    table_free(decoded);
    buffer_free(&bytes);
}

static void check_against_itself(const struct table *table)
{
    const struct run_set side = {.tables = &table, .count = 1, .full = 1};
    const struct rule strictest = {.fail_on = FAIL_ON_MISSING};
    struct pairing *pairing = NULL;
    struct verdict verdict;
    struct error err;
    int rc = pairing_build(&pairing, (struct run_set[]){side, side}, &(struct strlist){0}, &err);
    if (!fuzz_accepted(rc, ERR_INPUT, &err))
        return;
    rc = verdict_judge(&verdict, pairing, &strictest, (struct procedure){0}, &err);
    if (fuzz_accepted(rc, ERR_INPUT, &err)) {
        FUZZ_REQUIRE(verdict.counts[POINT_UNCHANGED] + verdict.counts[POINT_INVALID] ==
                     verdict.count);
        FUZZ_REQUIRE(!verdict.fails);
        verdict_free(&verdict);
    }
    pairing_free(pairing);
}

void fuzz_check_table(const struct table *table)
{
    check_round_trip(table);
    check_against_itself(table);
}

static void check_reports(struct comparison *comparison)
{
    struct buffer text = {0};
    terminal_report(&text, comparison, NULL, false);
    markdown_report(&text, comparison);
    junit_report(&text, comparison);
    report_json_dump(&text, report_json_comparison(comparison, NULL));
    FUZZ_REQUIRE(utf8_is_valid(buffer_text(&text)));
    buffer_free(&text);
}

void fuzz_compare(struct table *baseline, struct table *current, const struct settings *settings)
{
    struct run runs[SIDE_COUNT] = {{.table = baseline}, {.table = current}};
    struct comparison comparison = {.settings = settings,
                                    .sides = {{.label = "old"}, {.label = "new"}},
                                    .record.runs = {{&runs[0], 1}, {&runs[1], 1}}};
    struct error err;
    if (fuzz_accepted(comparison_judge(&comparison, (struct procedure){0}, &err), ERR_INPUT, &err))
        check_reports(&comparison);
    /* The tables stay the caller's. */
    comparison.record = (struct record){0};
    comparison_free(&comparison);
}
