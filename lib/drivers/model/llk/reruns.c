/* From a row of the harness's report to the launch that gave it. A launch counts as the one only if
 * repeating it gives the row's very number. */
#include <math.h>

#include "base/text.h"
#include "device/tracing/profile.h"
#include "drivers/model/llk/side.h"

/* Over the zones of that name. NaN unless both cores have equally many. */
static double mean_cycles(const struct profile *first, const struct profile *last,
                          const char *marker)
{
    double starts = 0;
    double ends = 0;
    double cycles = 0;

    for (const struct zone *zone = first->zones; zone < first->zones + first->count; zone++) {
        starts += text_equal(zone->name, marker);
        cycles -= text_equal(zone->name, marker) ? zone->start : 0;
    }
    for (const struct zone *zone = last->zones; zone < last->zones + last->count; zone++) {
        ends += text_equal(zone->name, marker);
        cycles += text_equal(zone->name, marker) ? zone->end : 0;
    }
    return starts > 0 && starts == ends ? cycles / starts : NAN;
}

static int measure(double *out, const struct model_point *point, struct error *err)
{
    SCOPED(arena) arena = {0};
    struct profile *profiles = arena_alloc(&arena, 2, sizeof *profiles);
    struct machine *machine = model_rerun_machine(NULL, &point->rerun);
    int rc = machine_run(machine, &(struct machine_limits){.cycles = UINT32_MAX}, err);

    if (rc == 0)
        rc = profile_read(&profiles[0], machine, point->span.first, err);
    if (rc == 0)
        rc = profile_read(&profiles[1], machine, point->span.last, err);
    *out = rc == 0 ? mean_cycles(&profiles[0], &profiles[1], point->marker) : NAN;
    machine_free(machine);
    return rc;
}

static struct value value_of(const struct table *table, size_t row, const char *metric)
{
    const size_t index = table_find_metric(table, metric);

    return index == TABLE_NONE ? (struct value){VALUE_ABSENT, 0} : table_value(table, row, index);
}

/* `which` is among the run type's metrics. Close `launch` afterwards, after a failure too. */
static int open_point(struct model_point *out, struct launch *launch,
                      const struct harness_side *own, size_t row, enum run_type run_type,
                      size_t which, struct error *err)
{
    const char *metric = sweep_metric_name(run_type, which);
    const struct records records =
        records_of_case(&own->records, value_of(own->rows, row, METRIC_CASE "1").number);

    *out = (struct model_point){{arch_find("wormhole"), run_type, .launch = launch},
                                table_cell(own->rows, row, TABLE_MARKER),
                                model_span(run_type, which)};
    for (size_t i = 0; i < records.count; i++) {
        const char *named = records.items[i].run_type;
        double cycles = NAN;

        if (*named && !text_equal(named, sweep_run_type_name(run_type)))
            continue;
        record_close(launch);

        int rc = record_open(launch, &records.items[i], err);
        if (rc == 0)
            rc = measure(&cycles, out, err);
        if (rc < 0 || fabs(cycles - value_of(own->rows, row, metric).number) < 0.01)
            return rc;
    }
    return error_set(err, ERR_RUN, "the harness makes its rows in a way that is not known here",
                     NULL, "no launch on the model repeats the %s of %s", metric, out->marker);
}

static bool has_cells_of(const struct table *rows, size_t row, const struct table *point)
{
    for (size_t i = TABLE_MARKER; i < table_columns(point); i++) {
        const size_t column = table_find_column(rows, table_column_name(point, i));

        if (column != TABLE_NONE &&
            !text_equal(table_cell(rows, row, column), table_cell(point, 0, i)))
            return false;
    }
    return true;
}

static size_t row_of(const struct table *rows, const struct table *point)
{
    for (size_t row = 0; rows && row < table_rows(rows); row++)
        if (has_cells_of(rows, row, point))
            return row;
    return TABLE_NONE;
}

/* A side whose run came from the cache has yet to launch anything. */
static int find_point(struct model_point *out, struct launch *launch, const struct job *job,
                      struct driver_side *side, const struct table *point, struct error *err)
{
    const struct harness_side *own = side->state;
    const char *metric = table_metric(point, 0)->name;
    const int rc = row_of(own->rows, point) == TABLE_NONE ? harness_run(job, side, err) : 0;
    const size_t row = row_of(own->rows, point);

    if (rc < 0)
        return rc;
    for (enum run_type type = 0; row != TABLE_NONE && type < RUN_TYPE_COUNT; type++)
        for (size_t which = 0; sweep_metric_name(type, which); which++)
            if (text_equal(sweep_metric_name(type, which), metric))
                return open_point(out, launch, own, row, type, which, err);
    return error_set(err, ERR_RUN, NULL, NULL, "the harness at %.12s launches nothing for %s",
                     side->commit, metric);
}

int harness_explain(struct reason *out, struct arena *arena, const struct job *job,
                    struct driver_side *const sides[SIDE_COUNT],
                    struct table *const points[SIDE_COUNT], double by, struct error *err)
{
    struct stage_counts stages[SIDE_COUNT][STAGES];

    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct launch launch = {0};
        struct model_point point;
        int rc = find_point(&point, &launch, job, sides[side], points[side], err);

        if (rc == 0)
            rc = model_count_stages(stages[side], &point, err);
        record_close(&launch);
        if (rc < 0)
            return rc;
    }
    *out = stages_explain(arena, stages[SIDE_BASELINE], stages[SIDE_CURRENT], points[SIDE_CURRENT],
                          by);
    return 0;
}

int harness_profile(struct stacks *out, const struct job *job, struct driver_side *side,
                    const struct table *only, struct error *err)
{
    struct launch launch = {0};
    struct model_point point;
    int rc = find_point(&point, &launch, job, side, only, err);

    if (rc == 0)
        rc = model_profile_point(out, &point, err);
    record_close(&launch);
    return rc;
}

struct counted_rows {
    const struct harness_side *own;
    enum run_type run_types[RUN_TYPE_COUNT];
    size_t *first_rows; /* of each variant */
};

static int count_row(struct run_counts *out, struct arena *arena, const void *context,
                     size_t variant, size_t index, struct error *err)
{
    const struct counted_rows *counted = context;
    const enum run_type run_type = counted->run_types[index];
    const size_t row = counted->first_rows[variant];
    struct launch launch = {0};
    struct model_point point;

    if (value_of(counted->own->rows, row, sweep_metric_name(run_type, 0)).state != VALUE_NUMBER)
        return 0;

    int rc = open_point(&point, &launch, counted->own, row, run_type, 0, err);
    if (rc == 0)
        rc = model_count(out, arena, &point.rerun, err);
    record_close(&launch);
    return rc;
}

static bool starts_variant(const struct table *rows, size_t row)
{
    for (size_t column = TABLE_FIRST_AXIS; row > 0 && column < table_columns(rows); column++)
        if (table_code(rows, row, column) != table_code(rows, row - 1, column))
            return true;
    return row == 0;
}

int harness_counter_report(struct table **out, const struct job *job, struct driver_side *side,
                           struct error *err)
{
    SCOPED(arena) arena = {0};
    struct counted_rows counted = {.own = side->state};
    const struct table *rows = counted.own->rows;
    size_t *variants = arena_alloc(&arena, table_rows(rows), sizeof *variants);
    struct counted_runs runs = {
        arch_find("wormhole"), counted.run_types, 0, 0, variants, count_row, &counted};

    for (enum run_type type = 0; type < RUN_TYPE_COUNT; type++)
        if (table_find_metric(rows, sweep_metric_name(type, 0)) != TABLE_NONE)
            counted.run_types[runs.run_type_count++] = type;
    for (size_t row = 0; row < table_rows(rows); row++) {
        if (starts_variant(rows, row))
            *ARENA_PUSH(&arena, counted.first_rows, runs.variant_count) = row;
        variants[row] = runs.variant_count - 1;
    }
    return model_counter_tables(out, job->test->dump_counters ? &side->raw_counters : NULL, job,
                                &runs, rows, err);
}
