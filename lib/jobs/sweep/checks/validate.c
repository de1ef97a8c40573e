#include "jobs/sweep/checks/parts.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/groups.h"
#include "base/text.h"
#include "results/tensix/per_tile.h"
#include "results/tensix/run_types.h"
#include "results/tensix/sweep_csv.h"

enum { MOST_LINES_NAMED = 4 };

const char *validate_check_name(enum check check)
{
    static const char *const names[CHECK_COUNT] = {"schema",       "row-count", "duplicates",
                                                   "plausibility", "freshness", "completeness"};
    return names[check];
}

const char *validate_severity_name(enum severity severity)
{
    return severity == SEVERITY_ERROR ? "error" : "warning";
}

const char *validate_kind_name(enum report_kind kind)
{
    static const char *const names[] = {[REPORT_OTHER] = "benchmark",
                                        [REPORT_TIMING] = "timing",
                                        [REPORT_COUNTERS] = "counter",
                                        [REPORT_RAW_COUNTERS] = "raw-counter"};
    return names[kind];
}

const char *validate_message(struct arena *arena, const struct flaw *flaw)
{
    return arena_printf(arena, "%s%s%s; likely cause: %s; next: %s",
                        flaw->module ? flaw->module : "", flaw->module ? ": " : "", flaw->what,
                        flaw->cause, flaw->next);
}

void validate_add(struct validation *validation, struct arena *arena, struct flaw flaw)
{
    *ARENA_PUSH(arena, validation->flaws, validation->flaw_count) = flaw;
}

size_t validate_count(const struct validation *validation, enum check check, enum severity severity)
{
    size_t count = 0;
    for (size_t i = 0; i < validation->flaw_count; i++)
        count += validation->flaws[i].severity == severity &&
                 (check == CHECK_COUNT || validation->flaws[i].check == check);
    return count;
}

struct strlist validate_run_types(struct arena *arena, const struct table *table)
{
    struct strlist names = {0};
    for (size_t i = 0; i < table_metrics(table); i++) {
        const struct metric *metric = table_metric(table, i);
        const char *run_type = heading_run_type_of(metric->name);
        if (run_type || !metric->carried)
            strlist_add(&names, arena, run_type ? run_type : arena_strdup(arena, metric->name));
    }
    strlist_sort(&names);
    return names;
}

void exam_pick(struct exam *exam, struct rows *rows, size_t row)
{
    *ARENA_PUSH(&exam->scratch, rows->items, rows->count) = row;
}

const char *exam_cell(const struct exam *exam, size_t row, const char *column)
{
    const size_t index = heading_column(exam->table, column);
    return index == TABLE_NONE ? "" : table_cell(exam->table, row, index);
}

const char *exam_heading(struct exam *exam, size_t metric)
{
    return sweep_csv_heading(&exam->scratch, table_metric(exam->table, metric));
}

bool exam_is_counter(const struct table *table, size_t metric)
{
    /* By its name alone, the time L1_CONGESTION[PACK] would be one. */
    const struct metric *about = table_metric(table, metric);
    return !*about->unit && heading_in_sweep(about->name) == SWEEP_COUNTER;
}

bool exam_is_standard_marker(const char *marker)
{
    return text_equal(marker, "INIT") || text_equal(marker, TILE_LOOP) ||
           text_equal(marker, "KERNEL");
}

const char *exam_variant(struct arena *arena, const struct table *table, size_t row)
{
    struct strlist cells = {0};
    for (size_t column = TABLE_FIRST_AXIS; column < table_columns(table); column++)
        if (table_codes(table, column) > 2 && table_code(table, row, column))
            strlist_pushf(&cells, arena, "%s=%s", table_column_name(table, column),
                          table_cell(table, row, column));
    return strlist_join(&cells, arena, ", ");
}

static void put_rows(struct buffer *out, struct exam *exam, const struct rows *rows)
{
    const struct table *table = exam->table;
    const size_t first = rows->items[0];
    const size_t named = rows->count < MOST_LINES_NAMED ? rows->count : MOST_LINES_NAMED;
    if (table_line(table, first) && !exam->expected->no_file) {
        buffer_printf(out, " on line%s ", text_plural(rows->count));
        for (size_t i = 0; i < named; i++)
            buffer_printf(out, "%s%zu", i ? ", " : "", table_line(table, rows->items[i]));
        if (named < rows->count)
            buffer_printf(out, " and %zu more", rows->count - named);
    } else {
        buffer_printf(out, " in %zu row%s", rows->count, text_plural(rows->count));
    }
    const char *marker = table_cell(table, first, TABLE_MARKER);
    const char *variant = exam_variant(&exam->scratch, table, first);
    if (*marker || *variant)
        buffer_printf(out, " (%s%s%s%s)", rows->count > 1 ? "the first is " : "", marker,
                      *marker && *variant ? " at " : "", variant);
}

void exam_report(struct exam *exam, struct flaw flaw, const char *fmt, ...)
{
    va_list args;
    va_start(args, fmt);
    flaw.what = arena_vprintf(exam->arena, fmt, args);
    va_end(args);
    flaw.module = exam->module;
    validate_add(exam->validation, exam->arena, flaw);
}

void exam_report_rows(struct exam *exam, const struct rows *rows, struct flaw flaw, const char *fmt,
                      ...)
{
    if (!rows->count)
        return;
    SCOPED(buffer) what = {0};
    va_list args;
    va_start(args, fmt);
    buffer_puts(&what, arena_vprintf(&exam->scratch, fmt, args));
    va_end(args);
    put_rows(&what, exam, rows);
    for (size_t i = 0; i < rows->count; i++)
        if (table_line(exam->table, rows->items[i]))
            *ARENA_PUSH(exam->arena, flaw.lines, flaw.line_count) =
                table_line(exam->table, rows->items[i]);
    exam_report(exam, flaw, "%s", buffer_text(&what));
}

struct flaw exam_error(enum check check, const char *cause, const char *next)
{
    return (struct flaw){.check = check, .severity = SEVERITY_ERROR, .cause = cause, .next = next};
}

struct rows exam_marker_rows(struct exam *exam, const char *marker)
{
    struct rows rows = {0};
    for (size_t row = 0; row < table_rows(exam->table); row++)
        if (text_equal(table_cell(exam->table, row, TABLE_MARKER), marker))
            exam_pick(exam, &rows, row);
    return rows;
}

bool exam_has_marker(const struct table *table, const char *marker)
{
    for (size_t code = 1; code < table_codes(table, TABLE_MARKER); code++)
        if (text_equal(table_code_text(table, TABLE_MARKER, code), marker))
            return true;
    return false;
}

static enum report_kind kind_of(const struct table *table)
{
    enum report_kind kind = REPORT_OTHER;
    for (size_t i = 0; i < table_metrics(table); i++) {
        const struct metric *metric = table_metric(table, i);
        const bool of_run_type = heading_run_type_of(metric->name) != NULL;
        if (text_equal(metric->unit, "cycles") &&
            (of_run_type || exam_has_marker(table, TILE_LOOP)))
            return REPORT_TIMING;
        if (of_run_type && exam_is_counter(table, i) && kind != REPORT_COUNTERS)
            kind = strchr(metric->name, '.') ? REPORT_RAW_COUNTERS : REPORT_COUNTERS;
    }
    return kind;
}

static void check_all(struct exam *exam)
{
    if (exam->kind != REPORT_OTHER) {
        exam_schema(exam);
        exam_markers(exam);
        exam_duplicates(exam);
        exam_completeness(exam);
    }
    if (exam->expected->variants)
        exam_definition(exam);
    exam_plausibility(exam);
}

static void examine(struct exam exam)
{
    exam.kind = kind_of(exam.table);
    if (!exam.only_timings)
        check_all(&exam);
    else if (exam.kind == REPORT_TIMING)
        exam_timings(&exam);
    arena_free(&exam.scratch);
}

/* With just the metrics that those rows have: modules in one file need not share run types. */
static struct table *part_of(const struct table *table, const uint32_t *rows, size_t count)
{
    struct table *part = table_new(table_source(table));
    table_set_normalised(part, table_is_normalised(table));
    for (size_t column = 0; column < table_columns(table); column++)
        table_add_column(part, table_column_name(table, column));
    for (size_t i = 0; i < count; i++)
        table_add_row_like(part, table, rows[i]);
    for (size_t metric = 0; metric < table_metrics(table); metric++) {
        size_t index = TABLE_NONE;
        for (size_t i = 0; i < count; i++) {
            const struct value value = table_value(table, rows[i], metric);
            if (value.state != VALUE_ABSENT && index == TABLE_NONE)
                index = table_add_metric(part, table_metric(table, metric));
            if (index != TABLE_NONE)
                table_set_value(part, i, index, value);
        }
    }
    return part;
}

static void examine_modules(struct exam exam)
{
    const struct table *table = exam.table;
    const size_t modules = table_codes(table, TABLE_MODULE);
    if (modules <= 2) {
        examine(exam);
        return;
    }
    uint32_t *labels = heap_alloc(table_rows(table), sizeof *labels);
    for (size_t row = 0; row < table_rows(table); row++)
        labels[row] = table_code(table, row, TABLE_MODULE);
    struct groups groups = groups_gather(labels, table_rows(table), modules);
    for (size_t code = 0; code < modules; code++) {
        const size_t count = groups.start[code + 1] - groups.start[code];
        struct table *part = part_of(table, groups.items + groups.start[code], count);
        exam.table = part;
        exam.module =
            code ? arena_strdup(exam.arena, table_code_text(table, TABLE_MODULE, code)) : NULL;
        if (count)
            examine(exam);
        table_free(part);
    }
    groups_free(&groups);
    free(labels);
}

static void state_limits(struct validation *validation, struct arena *arena,
                         const struct expectation *expected)
{
    const char **limits = validation->limits;
    if (validation->kind == REPORT_OTHER) {
        limits[CHECK_SCHEMA] = "only that the file can be read: it has no run types";
        limits[CHECK_DUPLICATES] = "not checked: a benchmark's repeats are reduced to their median";
        limits[CHECK_PLAUSIBILITY] = "only that each value is a number: it has no run types";
        limits[CHECK_COMPLETENESS] = "not checked: it has no run types";
    }
    if (expected->variants || expected->collection)
        return;
    const char *lack = arena_printf(arena, "without the sweep's definition (%s)",
                                    expected->definition ? expected->definition : "none is given");
    if (!expected->census.selected)
        limits[CHECK_ROW_COUNT] = arena_printf(arena, "variants are not counted %s", lack);
    if (expected->census.selected && !expected->is_current)
        limits[CHECK_FRESHNESS] = arena_printf(arena, "axes are not checked %s", lack);
    else if (!expected->census.selected)
        limits[CHECK_FRESHNESS] = "axes are not checked without the sweep's definition";
    if (!expected->run_types.count && !limits[CHECK_COMPLETENESS])
        limits[CHECK_COMPLETENESS] =
            "the run types requested are unknown without the sweep's definition";
}

struct validation validate_table(struct arena *arena, const struct table *table,
                                 const struct expectation *expected)
{
    struct validation validation = {.source = arena_strdup(arena, table_source(table)),
                                    .kind = kind_of(table),
                                    .rows = table_rows(table)};
    struct exam exam = {
        .validation = &validation, .arena = arena, .table = table, .expected = expected};
    const struct flaw shortfall = {.check = CHECK_ROW_COUNT,
                                   .severity = SEVERITY_ERROR,
                                   .cause = "the sweep was aborted or skipped, or the file was cut "
                                            "off or edited",
                                   .next = "run the sweep again"};
    state_limits(&validation, arena, expected);
    if (!validation.rows) {
        exam_report(&exam, shortfall, "the report has no rows");
        return validation;
    }
    if (expected->rows && expected->rows != validation.rows)
        exam_report(&exam, shortfall, "the report has %zu row%s, but its provenance says %zu",
                    validation.rows, text_plural(validation.rows), expected->rows);
    examine_modules(exam);
    exam_census(&exam);
    if (expected->collection)
        exam_collection(&exam);
    arena_free(&exam.scratch);
    return validation;
}

struct validation validate_timings(struct arena *arena, const struct table *table)
{
    struct validation validation = {0};
    const struct expectation nothing = {0};
    examine_modules((struct exam){.validation = &validation,
                                  .arena = arena,
                                  .table = table,
                                  .expected = &nothing,
                                  .only_timings = true});
    return validation;
}
