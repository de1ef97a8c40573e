#include "drivers/model_run.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/parallel.h"
#include "base/process.h"
#include "base/text.h"
#include "drivers/model_timing.h"

/* Thousands of times a usual point, and still only seconds to reach. */
enum { MOST_CYCLES = 200 * 1000 * 1000 };

struct measurement {
    size_t variant;
    struct timing timings[RUN_TYPE_COUNT];
    struct arena arena;
};

struct runner {
    const struct job *job;
    const struct model_side *side;
    struct measurement *measurements;
    double started;
};

static int check_time(void *context, struct error *err)
{
    const struct runner *runner = context;
    const double timeout = runner->job->test->timeout;
    struct arena arena = {0};

    if (timeout <= 0 || clock_steady() - runner->started < timeout)
        return process_check_interrupt(err);
    error_set(err, ERR_RUN, NULL, "if it needs longer, raise 'timeout' or pass --timeout",
              "the sweep was still running after its timeout of %s, and was stopped",
              text_from_seconds(&arena, timeout));
    arena_free(&arena);
    return ERR_RUN;
}

static int measure_run_type(struct runner *runner, struct measurement *measurement, size_t run_type,
                            struct error *err)
{
    const struct model_plan *plan = runner->job->recipe.state;
    const struct model_side *side = runner->side;
    const struct machine_limits limits = {MOST_CYCLES, check_time, runner};
    const struct program *program = model_program(side, measurement->variant, run_type);
    uint32_t parameters[1 + SWEEP_MOST_AXES];
    const size_t count = model_parameters(parameters, side, measurement->variant, program);
    struct machine *machine = machine_new(plan->arch, program, parameters, count);
    int rc = machine_run(machine, &limits, err);

    if (rc == 0)
        rc = model_timing(&measurement->timings[run_type], &measurement->arena, machine, plan->arch,
                          side->sweep.run_types[run_type], err);
    machine_free(machine);
    if (rc != ERR_RUN)
        return rc;
    return error_wrap(
        err, rc, "the model stopped in %s (%s)", runner->job->test->name,
        model_variant_words(&measurement->arena, &side->sweep, measurement->variant, run_type));
}

static int measure_variant(void *context, size_t index, struct error *err)
{
    struct runner *runner = context;
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < runner->side->sweep.run_type_count; i++)
        rc = measure_run_type(runner, &runner->measurements[index], i, err);
    return rc;
}

static bool is_wanted(const struct table *only, const struct sweep *sweep, size_t variant)
{
    size_t columns[SWEEP_MOST_AXES];
    const char *texts[SWEEP_MOST_AXES];

    for (size_t i = 0; i < sweep->axis_count; i++) {
        columns[i] = table_find_column(only, sweep->axes[i].name);
        texts[i] = sweep_value(sweep, variant, i)->text;
    }
    for (size_t row = 0; row < table_rows(only); row++) {
        size_t i = 0;

        while (i < sweep->axis_count && (columns[i] == TABLE_NONE ||
                                         text_equal(table_cell(only, row, columns[i]), texts[i])))
            i++;
        if (i == sweep->axis_count)
            return true;
    }
    return false;
}

static void set_cell(struct table *table, size_t row, const char *column, const char *text)
{
    table_set_cell(table, row, table_add_column(table, column), text);
}

static size_t add_row(struct table *table, const struct runner *runner,
                      struct measurement *measurement, const char *marker)
{
    const struct sweep *sweep = &runner->side->sweep;
    const size_t row = table_add_row(table, 0);

    table_set_cell(table, row, TABLE_MODULE, runner->job->test->name);
    table_set_cell(table, row, TABLE_MARKER, marker);
    for (size_t i = 0; i < sweep->axis_count; i++)
        set_cell(table, row, sweep->axes[i].name,
                 sweep_value(sweep, measurement->variant, i)->text);
    set_cell(table, row, "loop_factor",
             arena_printf(&measurement->arena, "%u", sweep->loop_factor));
    set_cell(table, row, "speed_of_light", runner->side->speed_of_light ? "True" : "False");
    return row;
}

static void set_values(struct table *table, size_t row, struct arena *arena, enum run_type run_type,
                       const struct timing *timing)
{
    const struct metric time = {.name = sweep_run_type_name(run_type), .unit = "cycles"};
    const struct metric size = {
        .name = arena_printf(arena, "TEXT_SIZE(%s)", time.name), .unit = "B", .carried = true};
    const size_t time_index = table_add_metric(table, &time);
    const size_t size_index = table_add_metric(table, &size);

    for (size_t i = 0; i < timing->count; i++) {
        if (!text_equal(timing->markers[i].marker, table_cell(table, row, TABLE_MARKER)))
            continue;
        table_set_value(table, row, time_index,
                        (struct value){VALUE_NUMBER, timing->markers[i].cycles});
        table_set_value(table, row, size_index, (struct value){VALUE_NUMBER, timing->text_size});
    }
}

static void add_rows(struct table *table, const struct runner *runner,
                     struct measurement *measurement)
{
    const struct sweep *sweep = &runner->side->sweep;
    struct arena *arena = &measurement->arena;
    struct strlist markers = {0};

    for (size_t i = 0; i < sweep->run_type_count; i++)
        for (size_t j = 0; j < measurement->timings[i].count; j++)
            strlist_add(&markers, arena, measurement->timings[i].markers[j].marker);
    strlist_sort(&markers);
    for (size_t j = 0; j < markers.count; j++) {
        const size_t row = add_row(table, runner, measurement, markers.items[j]);

        for (size_t i = 0; i < sweep->run_type_count; i++)
            set_values(table, row, arena, sweep->run_types[i], &measurement->timings[i]);
    }
}

int model_run(struct table **out, const struct job *job, const struct model_side *side,
              const struct table *only, size_t workers, struct error *err)
{
    const size_t variants = sweep_variants(&side->sweep);
    struct runner runner = {job, side, heap_alloc(variants, sizeof(struct measurement)),
                            clock_steady()};
    struct arena arena = {0};
    size_t count = 0;

    for (size_t variant = 0; variant < variants; variant++)
        if (!only || is_wanted(only, &side->sweep, variant))
            runner.measurements[count++].variant = variant;

    const int rc = parallel_for(count, workers, measure_variant, &runner, job->observer, err);
    if (rc == 0)
        *out = table_new(arena_printf(&arena, "the model's run of '%s'", job->test->name));
    for (size_t i = 0; i < count; i++) {
        if (rc == 0)
            add_rows(*out, &runner, &runner.measurements[i]);
        arena_free(&runner.measurements[i].arena);
    }
    free(runner.measurements);
    arena_free(&arena);
    return rc;
}
