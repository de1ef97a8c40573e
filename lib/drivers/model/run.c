#include "drivers/model/run.h"

#include <pthread.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/parallel.h"
#include "base/process.h"
#include "base/text.h"
#include "drivers/model/check.h"
#include "drivers/model/timing.h"
#include "drivers/model/watch.h"

struct outcome {
    struct timing timings[MODEL_METRICS];
    struct tally tally;
    double work;
};

struct measurement {
    size_t variant;
    struct outcome outcomes[RUN_TYPE_COUNT]; /* as the sweep orders its run types */
    struct arena arena;
};

struct runner {
    const struct job *job;
    const struct model_programs *built;
    struct measurement *measurements;
    double started;

    pthread_mutex_t mutex; /* guards the machines that no thread is using */
    struct machine **idle;
    size_t idle_count;
};

int model_check_time(const struct job *job, double started, struct error *err)
{
    const double timeout = job->test->timeout;
    SCOPED(arena) arena = {0};

    if (timeout <= 0 || clock_steady() - started < timeout)
        return process_check_interrupt(err);
    error_set(err, ERR_RUN, NULL, "if it needs longer, raise 'timeout' or pass --timeout",
              "the sweep was still running after its timeout of %s, and was stopped",
              text_from_seconds(&arena, timeout));
    return ERR_RUN;
}

static int check_time(void *context, struct error *err)
{
    const struct runner *runner = context;

    return model_check_time(runner->job, runner->started, err);
}

static bool unpacks_to_dest(const struct sweep *sweep, size_t variant)
{
    const size_t axis = sweep_find_axis(sweep, "unpack_to_dest");

    return axis < sweep->axis_count && text_equal(sweep_value(sweep, variant, axis)->text, "True");
}

/* Only a sweep with an operation promises that its stages work on the same tiles. */
static int check_pipeline(const struct runner *runner, struct measurement *measurement,
                          const struct lineage *lineage, struct error *err)
{
    const struct sweep *sweep = &runner->built->sweep;

    if (sweep->operation != OPERATION_NONE && lineage->race)
        return error_set(
            err, ERR_RUN,
            arena_printf(&measurement->arena, "Dst tile %u %s", lineage->race_tile, lineage->race),
            "under L1_TO_L1 each stage must wait for its section of Dst, and let its unit finish "
            "before it hands the section on",
            "a race over Dst");
    if (!runner->job->test->check)
        return 0;
    return model_check_outputs(lineage, sweep, measurement->variant, err);
}

static struct machine *take_machine(struct runner *runner, size_t variant, size_t run_type)
{
    const struct model_plan *plan = runner->job->recipe.state;

    pthread_mutex_lock(&runner->mutex);

    struct machine *used = runner->idle_count > 0 ? runner->idle[--runner->idle_count] : NULL;
    pthread_mutex_unlock(&runner->mutex);
    return model_machine(used, plan->arch, runner->built, variant, run_type);
}

static void give_machine_back(struct runner *runner, struct machine *machine)
{
    pthread_mutex_lock(&runner->mutex);
    runner->idle[runner->idle_count++] = machine;
    pthread_mutex_unlock(&runner->mutex);
}

static int measure_run_type(struct runner *runner, struct measurement *measurement, size_t index,
                            struct error *err)
{
    const struct model_plan *plan = runner->job->recipe.state;
    const struct model_programs *built = runner->built;
    const enum run_type run_type = built->sweep.run_types[index];
    const struct machine_limits limits = {MOST_CYCLES, check_time, runner,
                                          .forbidden = model_forbidden(run_type)};
    struct outcome *outcome = &measurement->outcomes[index];
    struct machine *machine = take_machine(runner, measurement->variant, index);
    const struct lineage *lineage = machine_lineage(machine);
    const struct timed_run run = {machine, plan->arch, run_type,
                                  unpacks_to_dest(&built->sweep, measurement->variant)};
    int rc = plan->watcher ? model_watch_run(machine, &limits, runner->job,
                                             model_variant_words(&measurement->arena, &built->sweep,
                                                                 measurement->variant, index),
                                             err)
                           : machine_run(machine, &limits, err);

    if (rc == 0)
        rc = model_timing(outcome->timings, &measurement->arena, &run, err);
    if (rc == 0 && run_type == RUN_L1_TO_L1)
        rc = check_pipeline(runner, measurement, lineage, err);
    if (rc == 0 && runner->job->test->check)
        rc = model_check_modes(lineage, &built->sweep, measurement->variant, err);
    if (rc == 0 && runner->job->test->check)
        rc = model_check_timed(outcome->timings, lineage->tally, err);
    outcome->tally = lineage->tally;
    outcome->work = model_work(run_type, lineage, outcome->timings);
    give_machine_back(runner, machine);
    return rc;
}

/* A check always has an L1_TO_L1 run. */
static struct tally whole_tally(const struct sweep *sweep, const struct measurement *measurement)
{
    size_t index = 0;

    while (sweep->run_types[index] != RUN_L1_TO_L1)
        index++;
    return measurement->outcomes[index].tally;
}

static int name_point(const struct runner *runner, struct measurement *measurement, size_t run_type,
                      int rc, struct error *err)
{
    if (rc != ERR_RUN)
        return rc;
    return error_wrap(err, rc, "the model stopped in %s (%s)", runner->job->test->name,
                      model_variant_words(&measurement->arena, &runner->built->sweep,
                                          measurement->variant, run_type));
}

static int measure_variant(void *context, size_t index, struct error *err)
{
    struct runner *runner = context;
    struct measurement *measurement = &runner->measurements[index];
    const struct sweep *sweep = &runner->built->sweep;
    int rc = 0;

    for (size_t i = 0; rc == 0 && i < sweep->run_type_count; i++)
        rc = name_point(runner, measurement, i, measure_run_type(runner, measurement, i, err), err);
    for (size_t i = 0; rc == 0 && runner->job->test->check && i < sweep->run_type_count; i++) {
        rc = model_check_stages(sweep->run_types[i], measurement->outcomes[i].tally,
                                whole_tally(sweep, measurement), err);
        rc = name_point(runner, measurement, i, rc, err);
    }
    return rc;
}

static bool is_wanted(const struct table *only, const struct sweep *sweep, size_t variant)
{
    size_t columns[LIMIT_AXES];
    const char *texts[LIMIT_AXES];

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
    const struct sweep *sweep = &runner->built->sweep;
    const size_t row = table_add_row(table, 0);

    table_set_cell(table, row, TABLE_MODULE, runner->job->test->name);
    table_set_cell(table, row, TABLE_MARKER, marker);
    for (size_t i = 0; i < sweep->axis_count; i++)
        set_cell(table, row, sweep->axes[i].name,
                 sweep_value(sweep, measurement->variant, i)->text);
    set_cell(table, row, "loop_factor",
             arena_printf(&measurement->arena, "%u", sweep->loop_factor));
    set_cell(table, row, "speed_of_light", runner->built->speed_of_light ? "True" : "False");
    return row;
}

static struct value time_of(const struct timing *timing, const char *marker)
{
    for (size_t i = 0; i < timing->count; i++)
        if (text_equal(timing->markers[i].marker, marker))
            return (struct value){VALUE_NUMBER, timing->markers[i].cycles};
    return (struct value){VALUE_ABSENT, 0};
}

static void set_value(struct table *table, size_t row, struct metric metric, struct value value)
{
    table_set_value(table, row, table_add_metric(table, &metric), value);
}

static void set_values(struct table *table, size_t row, struct arena *arena, enum run_type run_type,
                       const struct outcome *outcome)
{
    const char *name = sweep_run_type_name(run_type);
    const struct metric size = {arena_printf(arena, "TEXT_SIZE(%s)", name), "B", .carried = true};
    const struct metric work = {arena_printf(arena, "WORK(%s)", name), "", .carried = true};
    enum value_state state = VALUE_ABSENT;

    for (size_t i = 0; sweep_metric_name(run_type, i); i++) {
        const struct value time =
            time_of(&outcome->timings[i], table_cell(table, row, TABLE_MARKER));

        set_value(table, row,
                  (struct metric){.name = sweep_metric_name(run_type, i), .unit = "cycles"}, time);
        state = time.state == VALUE_NUMBER ? VALUE_NUMBER : state;
    }
    if (run_type != RUN_L1_CONGESTION)
        set_value(table, row, size, (struct value){state, outcome->timings[0].text_size});
    set_value(table, row, work, (struct value){state, outcome->work});
}

static void add_markers(struct strlist *markers, struct arena *arena, const struct outcome *outcome)
{
    for (size_t i = 0; i < MODEL_METRICS; i++)
        for (size_t j = 0; j < outcome->timings[i].count; j++)
            strlist_add(markers, arena, outcome->timings[i].markers[j].marker);
}

static void add_rows(struct table *table, const struct runner *runner,
                     struct measurement *measurement)
{
    const struct sweep *sweep = &runner->built->sweep;
    struct arena *arena = &measurement->arena;
    struct strlist markers = {0};

    for (size_t i = 0; i < sweep->run_type_count; i++)
        add_markers(&markers, arena, &measurement->outcomes[i]);
    strlist_sort(&markers);
    for (size_t j = 0; j < markers.count; j++) {
        const size_t row = add_row(table, runner, measurement, markers.items[j]);

        for (size_t i = 0; i < sweep->run_type_count; i++)
            set_values(table, row, arena, sweep->run_types[i], &measurement->outcomes[i]);
    }
}

int model_run(struct table **out, const struct job *job, const struct model_programs *built,
              const struct table *only, size_t workers, struct error *err)
{
    const struct model_plan *plan = job->recipe.state;
    const size_t variants = built->sweep.variant_count;
    struct runner runner = {job,
                            built,
                            heap_alloc(variants, sizeof(struct measurement)),
                            clock_steady(),
                            PTHREAD_MUTEX_INITIALIZER,
                            .idle = heap_alloc(variants, sizeof(struct machine *))};
    SCOPED(arena) arena = {0};
    size_t count = 0;

    for (size_t variant = 0; variant < variants; variant++)
        if (!only || is_wanted(only, &built->sweep, variant))
            runner.measurements[count++].variant = variant;

    workers = plan->watcher ? 1 : workers;

    const int rc = parallel_for(count, workers, measure_variant, &runner, job->observer, err);
    if (rc == 0)
        *out = table_new(arena_printf(&arena, "the model's run of '%s'", job->test->name));
    if (rc == 0 && plan->arch->caveat)
        table_add_note(*out, "%s", plan->arch->caveat);
    for (size_t i = 0; i < count; i++) {
        if (rc == 0)
            add_rows(*out, &runner, &runner.measurements[i]);
        arena_free(&runner.measurements[i].arena);
    }
    while (runner.idle_count > 0)
        machine_free(runner.idle[--runner.idle_count]);
    free(runner.idle);
    free(runner.measurements);
    return rc;
}
