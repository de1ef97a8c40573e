/* Whether a report has the columns and cells that one of its kind should. */
#include <string.h>

#include "base/text.h"
#include "jobs/sweep/checks/parts.h"
#include "results/tensix/run_types.h"

#define CONGESTION "L1_CONGESTION"
#define CYCLES ".cycles"

static struct flaw incomplete(const char *cause, const char *next)
{
    return exam_error(CHECK_COMPLETENESS, cause, next);
}

static struct flaw missing_column(void)
{
    return incomplete("that run type did not run, or the column was removed",
                      "run the sweep again with all its run types");
}

static bool has_metric(const struct exam *exam, const char *name)
{
    for (size_t metric = 0; metric < table_metrics(exam->table); metric++)
        if (heading_is(table_metric(exam->table, metric)->name, name))
            return true;
    return false;
}

static const char *size_column(struct exam *exam, const char *run_type)
{
    return arena_printf(&exam->scratch, "TEXT_SIZE(%s)", run_type);
}

/* The harness reports the size of the code for these alone. */
static const char *const sized[] = {"L1_TO_L1", "UNPACK_ISOLATE", "MATH_ISOLATE", "PACK_ISOLATE"};

static void check_means(struct exam *exam)
{
    struct strlist wanted = {0};
    strlist_extend(&wanted, &exam->scratch, &exam->expected->run_types);
    for (size_t i = 0; i < COUNT_OF(sized); i++)
        if (has_metric(exam, size_column(exam, sized[i])))
            strlist_add(&wanted, &exam->scratch, sized[i]);
    /* Either half of a congestion run calls for the other. */
    if (strlist_has(&wanted, CONGESTION) || has_metric(exam, CONGESTION "[UNPACK]") ||
        has_metric(exam, CONGESTION "[PACK]"))
        strlist_pushv(&wanted, &exam->scratch, CONGESTION "[UNPACK]", CONGESTION "[PACK]", NULL);
    for (size_t i = 0; i < wanted.count; i++)
        if (!text_equal(wanted.items[i], CONGESTION) && !has_metric(exam, wanted.items[i]))
            exam_report(exam, missing_column(), "there is no column mean(%s)", wanted.items[i]);
}

static void check_sizes(struct exam *exam)
{
    struct strlist lacking = {0};
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(sized); i++) {
        const char *column = size_column(exam, sized[i]);
        any = any || has_metric(exam, column);
        if (has_metric(exam, sized[i]) && !has_metric(exam, column))
            strlist_push(&lacking, &exam->scratch, column);
    }
    struct flaw flaw = incomplete("the report is an extract, or was not written by a harness",
                                  "use the report as the sweep wrote it");
    /* A merge of modules, or a report without KERNEL rows, never claimed to be a harness's own. */
    if (!any && (exam->module || !exam_marker_rows(exam, "KERNEL").count))
        flaw.severity = SEVERITY_WARNING;
    /* The harness's fused tests report no sizes. */
    const bool is_fused = text_ends_with(table_cell(exam->table, 0, TABLE_MODULE), "_fused_test");
    if (lacking.count && (any || !is_fused))
        exam_report(exam, flaw, "there is no column %s",
                    strlist_join(&lacking, &exam->scratch, ", "));
}

static bool may_be_empty(const struct exam *exam, size_t row, const char *run_type)
{
    if (!exam_is_standard_marker(table_cell(exam->table, row, TABLE_MARKER)))
        return true;
    return text_equal(run_type, "MATH_ISOLATE") &&
           text_equal(exam_cell(exam, row, "unpack_to_dest"), "True");
}

/* Takes out the rows of any shape that has no other rows: that is another test function, with run
 * types of its own, and the schema's finding says so. */
static void drop_other_tests(struct exam *exam, struct rows *empty)
{
    if (!exam->shapes)
        return;
    size_t *filled = arena_alloc(&exam->scratch, table_rows(exam->table), sizeof *filled);
    size_t kept = 0;
    for (size_t row = 0; row < table_rows(exam->table); row++)
        filled[exam->shapes[row]] +=
            exam_is_standard_marker(table_cell(exam->table, row, TABLE_MARKER));
    for (size_t i = 0; i < empty->count; i++)
        filled[exam->shapes[empty->items[i]]]--;
    for (size_t i = 0; i < empty->count; i++)
        if (filled[exam->shapes[empty->items[i]]])
            empty->items[kept++] = empty->items[i];
    empty->count = kept;
}

static void check_cells(struct exam *exam)
{
    const struct table *table = exam->table;
    for (size_t metric = 0; metric < table_metrics(table); metric++) {
        struct rows rows = {0};
        for (size_t row = 0; !table_metric(table, metric)->carried && row < table_rows(table);
             row++)
            if (table_value(table, row, metric).state == VALUE_ABSENT &&
                !may_be_empty(exam, row, table_metric(table, metric)->name))
                exam_pick(exam, &rows, row);
        drop_other_tests(exam, &rows);
        exam_report_rows(exam, &rows,
                         incomplete("the run type was skipped there, or its core does not open "
                                    "that zone",
                                    "give the kernel a path for every run type, with each zone on "
                                    "each core"),
                         "%s is empty", exam_heading(exam, metric));
    }
}

static void check_size_cells(struct exam *exam, const char *run_type)
{
    const struct table *table = exam->table;
    const size_t mean = table_find_metric(table, run_type);
    const size_t size = table_find_metric(table, size_column(exam, run_type));
    struct rows rows = {0};
    for (size_t row = 0; mean != TABLE_NONE && size != TABLE_NONE && row < table_rows(table); row++)
        if (table_value(table, row, size).state == VALUE_ABSENT &&
            table_value(table, row, mean).state != VALUE_ABSENT)
            exam_pick(exam, &rows, row);
    exam_report_rows(
        exam, &rows,
        incomplete("the size was not read from the kernel's files, or the cell was emptied",
                   "run the sweep again"),
        "TEXT_SIZE(%s) is empty", run_type);
}

static void check_no_counters(struct exam *exam)
{
    for (size_t metric = 0; metric < table_metrics(exam->table); metric++) {
        if (!exam_is_counter(exam->table, metric))
            continue;
        struct flaw flaw = incomplete("a timing run and a counter run were merged, or the "
                                      "counters were on while it was timed",
                                      "measure time and counters in separate sweeps");
        flaw.severity = SEVERITY_WARNING;
        exam_report(exam, flaw, "a timing report has counter columns, such as %s",
                    exam_heading(exam, metric));
        return;
    }
}

/* One empty cell is a ratio that is undefined; a row of them is a run that counted nothing. */
static void check_counted(struct exam *exam, const char *run_type)
{
    const struct table *table = exam->table;
    bool *counted = arena_alloc(&exam->scratch, table_rows(table), sizeof *counted);
    size_t columns = 0;
    for (size_t metric = 0; metric < table_metrics(table); metric++) {
        if (!text_equal(heading_run_type_of(table_metric(table, metric)->name), run_type))
            continue;
        columns++;
        for (size_t row = 0; row < table_rows(table); row++)
            counted[row] |= table_value(table, row, metric).state == VALUE_NUMBER;
    }
    if (!columns) {
        exam_report(exam, missing_column(), "there are no %s_... counter columns", run_type);
        return;
    }
    struct rows rows = {0};
    for (size_t row = 0; row < table_rows(table); row++)
        if (!counted[row] && !may_be_empty(exam, row, run_type) &&
            !text_equal(table_cell(table, row, TABLE_MARKER), "KERNEL"))
            exam_pick(exam, &rows, row);
    drop_other_tests(exam, &rows);
    exam_report_rows(exam, &rows,
                     incomplete("the counters were not started and stopped in that zone",
                                "check the kernel's zones, and run the sweep again"),
                     "every %s counter is empty", run_type);
}

static void check_counter_pairs(struct exam *exam)
{
    struct strlist lacking = {0};
    for (size_t metric = 0; metric < table_metrics(exam->table); metric++) {
        const char *name = table_metric(exam->table, metric)->name;
        if (!exam_is_counter(exam->table, metric) || text_ends_with(name, ")"))
            continue;
        const char *partner =
            text_ends_with(name, CYCLES)
                ? arena_strndup(&exam->scratch, name, strlen(name) - strlen(CYCLES))
                : arena_printf(&exam->scratch, "%s" CYCLES, name);
        if (!has_metric(exam, partner))
            strlist_push(&lacking, &exam->scratch, partner);
    }
    if (lacking.count)
        exam_report(exam, incomplete("columns were removed", "use the file as the sweep wrote it"),
                    "%zu count%s and cycles do not pair up: there is no column %s", lacking.count,
                    text_plural(lacking.count), lacking.items[0]);
}

static void check_counter_report(struct exam *exam)
{
    struct strlist run_types = validate_run_types(&exam->scratch, exam->table);
    for (size_t i = 0; i < exam->expected->run_types.count; i++)
        strlist_add(&run_types, &exam->scratch, exam->expected->run_types.items[i]);
    for (size_t i = 0; i < run_types.count; i++)
        check_counted(exam, run_types.items[i]);
    if (exam->kind == REPORT_RAW_COUNTERS)
        check_counter_pairs(exam);
    const struct rows rows = exam_marker_rows(exam, "KERNEL");
    exam_report_rows(exam, &rows,
                     incomplete("rows of a timing run were merged into it",
                                "measure time and counters in separate sweeps"),
                     "a counter report has only INIT and TILE_LOOP, but KERNEL stands");
}

void exam_completeness(struct exam *exam)
{
    if (exam->kind != REPORT_TIMING) {
        check_counter_report(exam);
        return;
    }
    check_means(exam);
    check_sizes(exam);
    check_cells(exam);
    for (size_t i = 0; i < COUNT_OF(sized); i++)
        check_size_cells(exam, sized[i]);
    check_no_counters(exam);
}
