#include "drivers/model/trace.h"

#include <string.h>

#include "base/clock.h"
#include "drivers/model/check.h"
#include "drivers/model/run.h"

struct tracer {
    const struct job *job;
    double started;
    struct machine *machine;
    struct collector *collector;
    struct tracks *tracks;
};

void model_trace_plan(struct job *job, const struct trace_options *options)
{
    struct model_plan *plan = job->recipe.state;
    struct strlist *switches = &plan->switches;
    struct arena *arena = job->arena;
    const bool hardware = !(options->without & TRACE_HARDWARE_COUNTERS);

    plan->traced = true;
    strlist_push(switches, arena, "-DPROFILER_RING");
    strlist_pushf(switches, arena, "-DPERF_ZONES=%d", !(options->without & TRACE_ZONES));
    strlist_pushf(switches, arena, "-DPERF_DPRINT=%d", !(options->without & TRACE_DPRINT));
    strlist_pushf(switches, arena, "-DPERF_SOFTWARE_COUNTERS=%d",
                  !(options->without & TRACE_SOFTWARE_COUNTERS));
    if (hardware && counter_table_of(plan->arch))
        strlist_push(switches, arena, "-DPERF_COUNTERS_COMPILED");
    else if (hardware)
        observer_note(job->observer, "%s has no hardware counters, so the trace has none",
                      plan->arch->name);
    if (options->inputs)
        strlist_pushf(switches, arena, "-DPERF_FOLLOWED_INPUTS=%u", options->inputs);
    if (options->collector.summary) {
        strlist_push(switches, arena, "-DPERF_COLLECT=PERF_COLLECT_SUMMARY");
    } else if (options->every > 1) {
        strlist_push(switches, arena, "-DPERF_COLLECT=PERF_COLLECT_NTH");
        strlist_pushf(switches, arena, "-DPERF_COLLECT_EVERY=%uu", options->every);
    }
}

void model_trace_narrow(struct sweep *sweep, const struct job *job)
{
    if (sweep->variant_count > 1)
        observer_note(job->observer, "this is the first of %zu variants; choose another with -k",
                      sweep->variant_count);
    sweep->variant_count = 1;
    for (size_t i = 0; i < sweep->run_type_count; i++)
        if (sweep->run_types[i] == RUN_L1_TO_L1)
            sweep->run_types[0] = RUN_L1_TO_L1;
    sweep->run_type_count = 1;
}

static int poll_time(void *context, struct error *err)
{
    const struct tracer *tracer = context;

    observer_tick(tracer->job->observer);
    return model_check_time(tracer->job, tracer->started, err);
}

static int poll_machine(void *context, struct error *err)
{
    struct tracer *tracer = context;

    collector_poll(tracer->collector);
    tracks_poll(tracer->tracks, tracer->machine);
    return poll_time(tracer, err);
}

static int run_traced(struct model_trace *trace, struct tracer *tracer, enum run_type run_type,
                      struct error *err)
{
    const struct machine_limits limits = {MOST_CYCLES, poll_machine, tracer,
                                          model_forbidden(run_type), COLLECTOR_PERIOD};
    struct error second;

    tracer->collector =
        collector_new(&trace->collection, tracer->machine, &trace->options.collector);

    const int rc = machine_run(tracer->machine, &limits, err);
    const int collected = collector_finish(tracer->collector, rc < 0 ? &second : err);

    tracks_take(tracer->tracks, tracer->machine);
    trace->cycles = machine_cycles(tracer->machine);
    return rc < 0 ? rc : collected;
}

int model_trace_run(struct model_trace *out, const struct job *job, const struct driver_side *side,
                    const struct trace_options *options, struct error *err)
{
    const struct model_plan *plan = job->recipe.state;
    const struct model_programs *built = side->state;
    const char *words = model_variant_words(job->arena, &built->sweep, 0, 0);
    const char *filter = strchr(words, ' ');
    struct tracer tracer = {job, clock_steady(), model_machine(NULL, plan->arch, built, 0, 0),
                            .tracks = &out->hardware};

    *out = (struct model_trace){.test = job->test->name,
                                .arch = plan->arch->name,
                                .run_type = sweep_run_type_name(built->sweep.run_types[0]),
                                .variant = filter ? filter + 1 : "",
                                .caveat = plan->arch->caveat,
                                .cores = plan->arch->cores,
                                .options = *options};

    if (!(options->without & TRACE_HARDWARE_COUNTERS))
        tracks_start(&out->hardware, tracer.machine, plan->arch);

    const int rc = run_traced(out, &tracer, built->sweep.run_types[0], err);
    machine_free(tracer.machine);
    if (rc == ERR_RUN)
        return error_wrap(err, rc, "the model stopped in %s (%s)", job->test->name, words);
    return rc;
}

int model_trace_run_plain(struct model_trace *trace, const struct job *job,
                          const struct driver_side *side, struct error *err)
{
    const struct model_programs *traced = side->state;
    struct model_programs built = {traced->sweep, .speed_of_light = traced->speed_of_light};
    struct model_plan plan = *(const struct model_plan *)job->recipe.state;
    struct job plain = *job;
    struct tracer tracer = {job, .started = clock_steady()};
    const struct machine_limits limits = {MOST_CYCLES, poll_time, .context = &tracer};

    plan.switches = (struct strlist){0};
    plain.recipe.state = &plan;

    int rc = model_build(&built, &plain, side, err);
    if (rc == 0) {
        tracer.machine = model_machine(NULL, plan.arch, &built, 0, 0);
        rc = machine_run(tracer.machine, &limits, err);
        trace->plain_cycles = rc == 0 ? machine_cycles(tracer.machine) : 0;
    }
    machine_free(tracer.machine);
    model_programs_release(&built);
    return rc == ERR_BUILD || rc == ERR_RUN ? 0 : rc;
}

void model_trace_free(struct model_trace *trace)
{
    collection_free(&trace->collection);
    tracks_free(&trace->hardware);
}
