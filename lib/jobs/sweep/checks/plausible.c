/* Numbers that a run can report without failing, and that working handshakes do not give. */
#include <math.h>

#include "base/text.h"
#include "jobs/sweep/checks/parts.h"
#include "results/tensix/per_tile.h"
#include "results/tensix/run_types.h"

/* No tile passes through the pipeline in less. */
static const double LEAST_PIPELINE_CYCLES = 1;

struct flaw exam_implausible(const char *cause, const char *next)
{
    return exam_error(CHECK_PLAUSIBILITY, cause, next);
}

double loops_cost(const struct loops *loops, size_t n, size_t metric)
{
    const struct table *table = loops->exam->table;
    if (metric == TABLE_NONE)
        return NAN;
    const struct value value = table_value(table, loops->rows.items[n], metric);
    if (value.state != VALUE_NUMBER || isnan(loops->tiles[n]))
        return NAN;
    return table_is_normalised(table) ? value.number : value.number / loops->tiles[n];
}

size_t loops_metric(const struct loops *loops, const char *name)
{
    return table_find_metric(loops->exam->table, name);
}

bool loops_is_operation(const char *column)
{
    return text_equal(column, "op") || text_ends_with(column, "_op") ||
           text_ends_with(column, "mathop") || text_ends_with(column, "operation");
}

bool loops_have_operation(const struct loops *loops)
{
    const struct table *table = loops->exam->table;
    for (size_t column = TABLE_FIRST_AXIS; column < table_columns(table); column++)
        if (loops_is_operation(table_column_name(table, column)))
            return true;
    return false;
}

static bool holds_cycles(const struct table *table, size_t metric)
{
    const struct metric *about = table_metric(table, metric);
    return !about->carried && text_equal(about->unit, "cycles");
}

static void check_some_work(const struct loops *loops)
{
    struct rows zero = {0};
    struct rows little = {0};
    const size_t metric = loops_metric(loops, "L1_TO_L1");
    for (size_t n = 0; n < loops->rows.count; n++)
        if (loops_cost(loops, n, metric) < LEAST_PIPELINE_CYCLES)
            exam_pick(loops->exam, loops_cost(loops, n, metric) == 0 ? &zero : &little,
                      loops->rows.items[n]);
    exam_report_rows(
        loops->exam, &zero,
        exam_implausible("the zone was not timed, or holds no work",
                         "check that the loop is inside TILE_LOOP, and ends with a sync"),
        "mean(L1_TO_L1) is zero");
    exam_report_rows(
        loops->exam, &little,
        exam_implausible("the zone holds less work than loop_factor x tile_cnt tiles, or the "
                         "report was divided by them already",
                         "check the loop's bounds; a per-tile report's name must end in .post.csv"),
        "mean(L1_TO_L1) is less than one cycle a tile");
}

/* Marks the loops whose `name` cannot be a count, so that they have no cost. */
static void check_count(const struct loops *loops, const char *name)
{
    const struct table *table = loops->exam->table;
    const size_t column = heading_column(table, name);
    struct rows rows = {0};
    for (size_t n = 0; column != TABLE_NONE && n < loops->rows.count; n++) {
        const char *text = table_cell(table, loops->rows.items[n], column);
        double count = 0;
        if (*text && !(text_to_number(&count, text) && count > 0)) {
            exam_pick(loops->exam, &rows, loops->rows.items[n]);
            loops->tiles[n] = NAN;
        }
    }
    exam_report_rows(
        loops->exam, &rows,
        exam_implausible("the test does not record its count, so the cost of a tile is unknown",
                         "give the variant the count that its loop runs"),
        "%s is not a positive number", name);
}

void exam_timings(struct exam *exam)
{
    const struct table *table = exam->table;
    struct loops loops = {.exam = exam, .rows = exam_marker_rows(exam, TILE_LOOP)};
    if (!loops.rows.count)
        return;
    loops.tiles = arena_alloc(&exam->scratch, loops.rows.count, sizeof *loops.tiles);
    for (size_t n = 0; n < loops.rows.count; n++)
        loops.tiles[n] = per_tile_count(table, loops.rows.items[n]);
    check_count(&loops, "tile_cnt");
    check_count(&loops, "loop_factor");

    /* 2048 cycles in all are 32 healthy tiles of 64. */
    const bool per_tile =
        table_is_normalised(table) || *exam_cell(exam, loops.rows.items[0], "tile_cnt");
    if (!per_tile)
        exam->validation->limits[CHECK_PLAUSIBILITY] =
            "the cost of a tile is unknown without a tile_cnt column";
    for (size_t metric = 0; metric < table_metrics(table); metric++) {
        if (!holds_cycles(table, metric))
            continue;
        if (!table_is_normalised(table))
            loops_check_totals(&loops, metric, per_tile);
        if (per_tile) {
            loops_check_timeouts(&loops, metric);
            loops_check_variants(&loops, metric);
        }
    }
    loops_check_stages(&loops);
    check_some_work(&loops);
    exam_nesting(exam);
}

static void check_numbers(struct exam *exam, size_t metric)
{
    struct rows rows = {0};
    for (size_t row = 0; row < table_rows(exam->table); row++) {
        const enum value_state state = table_value(exam->table, row, metric).state;
        if (state == VALUE_INVALID || state == VALUE_FAILED)
            exam_pick(exam, &rows, row);
    }
    exam_report_rows(
        exam, &rows,
        exam_implausible("the measurement failed, or its end was read before its start",
                         "run those alone, and look at the log"),
        "%s is failed, negative or not a number", exam_heading(exam, metric));
}

static void check_size(struct exam *exam, size_t metric)
{
    struct rows rows = {0};
    for (size_t row = 0; row < table_rows(exam->table); row++) {
        const struct value size = table_value(exam->table, row, metric);
        if (size.state != VALUE_ABSENT && (size.state != VALUE_NUMBER || size.number <= 0))
            exam_pick(exam, &rows, row);
    }
    exam_report_rows(
        exam, &rows,
        exam_implausible("the size was not read from the kernel's files, or the cell was edited",
                         "run the sweep again"),
        "%s is not a positive number of bytes", exam_heading(exam, metric));
}

/* A count is bounded by its window, and a share by 100%, unless several units add to it. */
static void check_counter(struct exam *exam, size_t metric)
{
    const struct table *table = exam->table;
    const char *name = table_metric(table, metric)->name;
    const bool share = text_ends_with(name, "_pct") || text_ends_with(name, "_pct)");
    const size_t window = table_find_metric(table, arena_printf(&exam->scratch, "%s.cycles", name));
    struct rows negative = {0};
    struct rows above = {0};
    for (size_t row = 0; row < table_rows(table); row++) {
        const double number = table_value(table, row, metric).number;
        if (number < 0)
            exam_pick(exam, &negative, row);
        else if (share ? number > 100
                       : window != TABLE_NONE && number > table_value(table, row, window).number)
            exam_pick(exam, &above, row);
    }
    struct flaw flaw =
        exam_implausible("a counter wrapped, or was not reset between two zones",
                         "lower loop_factor, and check where the counters start and stop");
    exam_report_rows(exam, &negative, flaw, "%s is negative", name);
    flaw.severity = SEVERITY_WARNING;
    exam_report_rows(exam, &above, flaw, "%s is above %s", name, share ? "100%" : "its cycles");
}

void exam_plausibility(struct exam *exam)
{
    for (size_t i = 0; i < table_metrics(exam->table); i++) {
        const struct metric *metric = table_metric(exam->table, i);
        if (!metric->carried)
            check_numbers(exam, i);
        if (heading_in_sweep(metric->name) == SWEEP_SIZE)
            check_size(exam, i);
        if (exam->kind != REPORT_OTHER && exam_is_counter(exam->table, i))
            check_counter(exam, i);
    }
    if (exam->kind == REPORT_TIMING)
        exam_timings(exam);
}
