/* What a report's rows say of each other: its schema, repeated keys and missing markers. */
#include <stdlib.h>

#include "base/groups.h"
#include "base/text.h"
#include "jobs/sweep/checks/parts.h"
#include "results/heading.h"
#include "results/keys.h"
#include "results/tensix/per_tile.h"

static struct rows rows_with(struct exam *exam, size_t column, uint32_t code)
{
    struct rows rows = {0};
    for (size_t row = 0; row < table_rows(exam->table); row++)
        if (table_code(exam->table, row, column) == code)
            exam_pick(exam, &rows, row);
    return rows;
}

static void check_one_mode(struct exam *exam)
{
    const size_t column = heading_column(exam->table, "speed_of_light");
    if (column == TABLE_NONE || table_codes(exam->table, column) <= 2)
        return;
    const struct rows first = rows_with(exam, column, 1);
    const struct rows second = rows_with(exam, column, 2);
    const struct rows *fewer = first.count < second.count ? &first : &second;
    exam_report_rows(exam, fewer,
                     exam_error(CHECK_SCHEMA, "runs with and without --speed-of-light were merged",
                                "run the whole sweep in one mode"),
                     "speed-of-light and normal rows are mixed: speed_of_light is %s",
                     table_code_text(exam->table, column, fewer == &first ? 1 : 2));
}

/* Returns how many shapes there are. */
static size_t find_shapes(struct exam *exam, struct strlist *partial)
{
    const struct table *table = exam->table;
    const size_t rows = table_rows(table);
    struct digest *keys = arena_alloc(&exam->scratch, rows, sizeof *keys);
    SCOPED(key_set) shapes = {0};
    for (size_t column = TABLE_FIRST_AXIS; column < table_columns(table); column++) {
        const struct rows empty = rows_with(exam, column, 0);
        if (!empty.count || empty.count == rows)
            continue;
        strlist_pushf(partial, &exam->scratch, "'%s'", table_column_name(table, column));
        for (size_t i = 0; i < empty.count; i++)
            digest_add_number(&keys[empty.items[i]], (double)column);
    }
    if (!partial->count)
        return 1;
    exam->shapes = arena_alloc(&exam->scratch, rows, sizeof *exam->shapes);
    key_set_add_all(exam->shapes, &shapes, keys, rows);
    return shapes.count;
}

static void check_one_shape(struct exam *exam)
{
    const struct flaw flaw =
        exam_error(CHECK_SCHEMA,
                   "a parameter is None for some variants, or two test functions share one module",
                   "give every variant the same parameters, or split the module");
    struct strlist partial = {0};
    const size_t shapes = find_shapes(exam, &partial);
    struct rows rows = {0};
    for (size_t row = 0; partial.count > 1 && row < table_rows(exam->table); row++)
        if (exam->shapes[row] != exam->shapes[0])
            exam_pick(exam, &rows, row);
    exam_report_rows(exam, &rows, flaw,
                     "the rows have %zu different sets of columns, since only some have %s; they "
                     "differ from the first row's",
                     shapes, strlist_join(&partial, &exam->scratch, ", "));
    for (size_t column = TABLE_FIRST_AXIS;
         partial.count == 1 && column < table_columns(exam->table); column++) {
        rows = rows_with(exam, column, 0);
        if (rows.count < table_rows(exam->table))
            exam_report_rows(exam, &rows, flaw, "%s has a value in other rows, but none",
                             partial.items[0]);
    }
}

void exam_schema(struct exam *exam)
{
    const struct rows unmarked = rows_with(exam, TABLE_MARKER, 0);
    exam_report_rows(exam, &unmarked,
                     exam_error(CHECK_SCHEMA, "the column 'marker' was removed or edited",
                                "use the report as the sweep wrote it"),
                     "there is no marker");
    check_one_shape(exam);
    check_one_mode(exam);
}

/* Gathers the rows by key, or by key without the marker. Returns the number of groups. */
static size_t group_rows(struct groups *out, const struct table *table, size_t first_column)
{
    const size_t count = table_rows(table);
    struct digest *keys = heap_alloc(count, sizeof *keys);
    uint32_t *labels = heap_alloc(count, sizeof *labels);
    SCOPED(key_set) seen = {0};
    for (size_t column = first_column; column < table_columns(table); column++)
        keys_add_column(keys, table, column, table_column_name(table, column), NULL);
    for (size_t row = 0; row < count; row++)
        labels[row] = key_set_add(&seen, keys[row]);
    const size_t groups = seen.count;
    *out = groups_gather(labels, count, groups);
    free(labels);
    free(keys);
    return groups;
}

size_t exam_count_variants(const struct table *table)
{
    struct groups groups;
    const size_t count = group_rows(&groups, table, TABLE_FIRST_AXIS);
    groups_free(&groups);
    return count;
}

static bool values_differ(const struct table *table, const uint32_t *rows, size_t count)
{
    for (size_t metric = 0; metric < table_metrics(table); metric++) {
        const struct value first = table_value(table, rows[0], metric);
        for (size_t i = 1; i < count; i++) {
            const struct value other = table_value(table, rows[i], metric);
            if (other.state != first.state || other.number != first.number)
                return true;
        }
    }
    return false;
}

void exam_duplicates(struct exam *exam)
{
    struct groups groups;
    const size_t count = group_rows(&groups, exam->table, TABLE_MARKER);
    struct rows equal = {0};
    struct rows differing = {0};
    for (size_t group = 0; group < count; group++) {
        const uint32_t *rows = groups.items + groups.start[group];
        const size_t size = groups.start[group + 1] - groups.start[group];
        struct rows *list = values_differ(exam->table, rows, size) ? &differing : &equal;
        for (size_t i = 0; size > 1 && i < size; i++)
            exam_pick(exam, list, rows[i]);
    }
    groups_free(&groups);
    exam_report_rows(exam, &differing,
                     exam_error(CHECK_DUPLICATES,
                                "a parameter changes the kernel but is not a column, or a variant "
                                "ran twice and differs by noise",
                                "record that parameter as a column, or drop the repeated variant"),
                     "a key is repeated with different values");
    exam_report_rows(exam, &equal,
                     exam_error(CHECK_DUPLICATES,
                                "the sweep lists a variant twice, or files were joined",
                                "drop the repeated variant and run the sweep again"),
                     "a key is repeated with the same values");
}

/* The last row of a variant with that marker, or TABLE_NONE. */
static size_t row_of(const struct table *table, const struct groups *variants, size_t group,
                     const char *marker)
{
    size_t row = TABLE_NONE;
    for (size_t at = variants->start[group]; at < variants->start[group + 1]; at++)
        if (text_equal(table_cell(table, variants->items[at], TABLE_MARKER), marker))
            row = variants->items[at];
    return row;
}

/* A row of each variant that has no row with `marker`. */
static struct rows variants_without(struct exam *exam, const struct groups *variants, size_t count,
                                    const char *marker)
{
    struct rows rows = {0};
    for (size_t group = 0; group < count; group++)
        if (row_of(exam->table, variants, group, marker) == TABLE_NONE)
            exam_pick(exam, &rows, variants->items[variants->start[group]]);
    return rows;
}

void exam_markers(struct exam *exam)
{
    static const char *const markers[] = {"INIT", TILE_LOOP, "KERNEL"};
    struct groups variants;
    const size_t count = group_rows(&variants, exam->table, TABLE_FIRST_AXIS);
    /* KERNEL comes from the profiler, which a build with counters leaves out. */
    const size_t wanted = COUNT_OF(markers) - (exam->kind != REPORT_TIMING);
    for (size_t i = 0; i < wanted; i++) {
        const struct rows rows = variants_without(exam, &variants, count, markers[i]);
        if (rows.count == count)
            exam_report(exam,
                        (struct flaw){.check = CHECK_ROW_COUNT,
                                      .severity = text_equal(markers[i], TILE_LOOP)
                                                      ? SEVERITY_ERROR
                                                      : SEVERITY_WARNING,
                                      .cause = "the kernel has no such zone, or its rows were "
                                               "filtered out",
                                      .next = "add the zone, or use the unfiltered report"},
                        "there are no %s rows", markers[i]);
        else
            exam_report_rows(
                exam, &rows,
                exam_error(CHECK_ROW_COUNT,
                           "the sweep was aborted, the file was cut off, "
                           "or the kernel skips that zone",
                           "run the sweep again"),
                "the %s row is missing for %zu of %zu variants, whose other rows start", markers[i],
                rows.count, count);
    }
    groups_free(&variants);
}

/* The first time that is shorter in the outer zone than in the loop, or TABLE_NONE. */
static size_t shorter_outside(const struct table *table, size_t kernel, size_t loop)
{
    /* Per-tile figures may have been rounded. */
    const double least = table_is_normalised(table) ? 0.95 * per_tile_count(table, loop) : 1;
    for (size_t metric = 0; metric < table_metrics(table); metric++) {
        const struct metric *about = table_metric(table, metric);
        const struct value outer = table_value(table, kernel, metric);
        const struct value inner = table_value(table, loop, metric);
        if (outer.state == VALUE_NUMBER && inner.state == VALUE_NUMBER && !about->carried &&
            outer.number < inner.number * least && text_equal(about->unit, "cycles"))
            return metric;
    }
    return TABLE_NONE;
}

void exam_nesting(struct exam *exam)
{
    const struct table *table = exam->table;
    if (!exam_has_marker(table, "KERNEL"))
        return;
    struct groups variants;
    const size_t count = group_rows(&variants, table, TABLE_FIRST_AXIS);
    struct rows rows = {0};
    size_t first = TABLE_NONE;
    for (size_t group = 0; group < count; group++) {
        const size_t kernel = row_of(table, &variants, group, "KERNEL");
        const size_t loop = row_of(table, &variants, group, TILE_LOOP);
        const size_t metric = kernel == TABLE_NONE || loop == TABLE_NONE
                                  ? TABLE_NONE
                                  : shorter_outside(table, kernel, loop);
        first = rows.count ? first : metric;
        if (metric != TABLE_NONE)
            exam_pick(exam, &rows, kernel);
    }
    groups_free(&variants);
    if (rows.count)
        exam_report_rows(
            exam, &rows,
            exam_implausible(
                table_is_normalised(table)
                    ? "the file holds totals, though its name says per tile; "
                      "or rows of two runs were joined"
                    : "rows of two runs were joined, or the clock wrapped",
                "use the report under the name that the sweep gave it, or run the sweep again"),
            "%s is less for KERNEL than for the TILE_LOOP inside it", exam_heading(exam, first));
}
