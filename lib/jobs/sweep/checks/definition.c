/* A report against the variants that its sweep defines now: freshness, and the count of rows. */
#include "base/text.h"
#include "jobs/sweep/checks/parts.h"
#include "results/keys.h"

struct flaw exam_stale(void)
{
    return exam_error(CHECK_FRESHNESS, "the report is older than the last change to the sweep",
                      "run the sweep again rather than analyse this report");
}

/* The axes of `table` that have values there, and that `other` lacks. */
static const char *axes_not_in(struct exam *exam, const struct table *table,
                               const struct table *other)
{
    struct strlist names = {0};
    for (size_t column = TABLE_FIRST_AXIS; column < table_columns(table); column++) {
        const char *name = table_column_name(table, column);
        if (table_codes(table, column) > 1 && table_find_column(other, name) == TABLE_NONE &&
            !text_equal(name, "speed_of_light"))
            strlist_push(&names, &exam->scratch, name);
    }
    return strlist_join(&names, &exam->scratch, ", ");
}

static bool check_axes(struct exam *exam)
{
    const struct expectation *expected = exam->expected;
    const char *added = axes_not_in(exam, expected->variants, exam->table);
    const char *removed = axes_not_in(exam, exam->table, expected->variants);
    if (*added)
        exam_report(exam, exam_stale(), "the report lacks these axes of %s: %s",
                    expected->definition, added);
    if (*removed)
        exam_report(exam, exam_stale(), "the report has axes that %s does not: %s",
                    expected->definition, removed);
    return !*added && !*removed;
}

/* A key for each row of `table`, from the axes of the definition. */
static struct digest *variant_keys(struct exam *exam, const struct table *table)
{
    const struct table *variants = exam->expected->variants;
    struct digest *keys = arena_alloc(&exam->scratch, table_rows(table), sizeof *keys);
    for (size_t column = TABLE_FIRST_AXIS; column < table_columns(variants); column++) {
        const char *name = table_column_name(variants, column);
        if (table_find_column(table, name) != TABLE_NONE)
            keys_add_column(keys, table, table_find_column(table, name), name, NULL);
    }
    return keys;
}

/* The rows of `table` whose variant `other` lacks. */
static struct rows rows_not_in(struct exam *exam, const struct table *table,
                               const struct table *other)
{
    const struct digest *keys = variant_keys(exam, table);
    const struct digest *other_keys = variant_keys(exam, other);
    SCOPED(key_set) known = {0};
    struct rows rows = {0};
    for (size_t row = 0; row < table_rows(other); row++)
        key_set_add(&known, other_keys[row]);
    for (size_t row = 0; row < table_rows(table); row++)
        if (key_set_find(&known, keys[row], row) == KEY_NONE)
            exam_pick(exam, &rows, row);
    return rows;
}

static bool check_loop_factor(struct exam *exam)
{
    const struct table *variants = exam->expected->variants;
    const size_t column = table_find_column(variants, "loop_factor");
    if (column == TABLE_NONE || !table_rows(variants))
        return true;
    const char *wanted = table_cell(variants, 0, column);
    struct rows rows = {0};
    for (size_t row = 0; row < table_rows(exam->table); row++)
        if (!text_equal(exam_cell(exam, row, "loop_factor"), wanted))
            exam_pick(exam, &rows, row);
    exam_report_rows(exam, &rows, exam_stale(), "loop_factor is %s in %s, but not", wanted,
                     exam->expected->definition);
    return !rows.count;
}

void exam_definition(struct exam *exam)
{
    const struct expectation *expected = exam->expected;
    if (!check_axes(exam) || !check_loop_factor(exam)) {
        exam->validation->limits[CHECK_ROW_COUNT] = "variants are not counted in a stale report";
        return;
    }
    const struct rows extra = rows_not_in(exam, exam->table, expected->variants);
    exam_report_rows(exam, &extra, exam_stale(), "a variant that %s does not have stands",
                     expected->definition);

    const struct rows missing = rows_not_in(exam, expected->variants, exam->table);
    if (!missing.count)
        return;
    struct flaw shortfall = exam_stale();
    shortfall.check = CHECK_ROW_COUNT;
    if (!expected->untouched)
        shortfall.cause = "the sweep was aborted, narrowed or partly skipped, or has grown since";
    exam_report(exam, shortfall, "there are no rows for %zu of the %zu variants of %s, such as %s",
                missing.count, table_rows(expected->variants), expected->definition,
                exam_variant(&exam->scratch, expected->variants, missing.items[0]));
    if (expected->untouched && !extra.count)
        exam_report(exam, exam_stale(), "%s has gained %zu variant%s since the run",
                    expected->definition, missing.count, text_plural(missing.count));
}
