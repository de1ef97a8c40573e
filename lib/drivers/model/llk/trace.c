/* One launch as a timeline. The kernel is the very one that a sweep measures. */
#include <jansson.h>
#include <stdlib.h>

#include "base/process.h"
#include "base/text.h"
#include "device/tracing/profile.h"
#include "drivers/model/llk/harness.h"
#include "drivers/model/llk/side.h"

/* The same one each time, of those that the build has listed. Returns how many there are. */
static size_t choose_case(double *out, const struct driver_side *side)
{
    json_t *listed = json_load_file(llk_pytest_session_file(side, "cases.json"), 0, NULL);
    const json_t *cases = json_object_get(listed, "cases");
    size_t count = 0;

    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *one = json_array_get(cases, i);
        const double number = json_number_value(json_object_get(one, "id"));

        if (text_equal(json_string_value(json_object_get(one, "outcome")), "passed") &&
            (count++ == 0 || number < *out))
            *out = number;
    }
    json_decref(listed);
    return count;
}

/* Of the run type that was asked for; else of L1_TO_L1, or the first. NULL when there is none. */
static const struct record *choose_launch(const struct records *records,
                                          const struct strlist *asked)
{
    for (size_t i = 0; i < records->count; i++)
        if (text_equal(records->items[i].run_type, asked->count ? asked->items[0] : "L1_TO_L1"))
            return &records->items[i];
    return asked->count ? NULL : records->items;
}

static int by_start(const void *left, const void *right)
{
    const struct collected *a = left;
    const struct collected *b = right;

    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (int)a->core - (int)b->core;
}

static int collect_zones(struct collection *out, const struct machine *machine, struct error *err)
{
    SCOPED(arena) arena = {0};
    struct profile *profile = arena_alloc(&arena, 1, sizeof *profile);

    out->records = heap_alloc((size_t)LAUNCH_CORES * PROFILE_ENTRIES, sizeof *out->records);
    for (unsigned core = 0; core < LAUNCH_CORES; core++) {
        if (profile_read(profile, machine, core, err) < 0)
            return ERR_RUN;
        for (const struct zone *zone = profile->zones; zone < profile->zones + profile->count;
             zone++)
            out->records[out->count++] =
                (struct collected){RECORD_ZONE, core, arena_strdup(&out->arena, zone->name),
                                   zone->start, .duration = zone->end - zone->start};
    }
    qsort(out->records, out->count, sizeof *out->records, by_start);
    return 0;
}

struct sampling {
    struct tracks *tracks;
    struct machine *machine;
};

static int sample(void *context, struct error *err)
{
    const struct sampling *sampling = context;

    tracks_poll(sampling->tracks, sampling->machine);
    return process_check_interrupt(err);
}

static int trace_launch(struct model_trace *trace, const struct launch *launch, struct error *err)
{
    struct sampling sampling = {&trace->hardware, launch_machine(launch)};
    const struct machine_limits limits = {UINT32_MAX, sample, &sampling,
                                          .poll_cycles = COLLECTOR_PERIOD};

    if (!(trace->options.without & TRACE_HARDWARE_COUNTERS))
        tracks_start(&trace->hardware, sampling.machine, arch_find(trace->arch));

    int rc = machine_run(sampling.machine, &limits, err);
    tracks_take(&trace->hardware, sampling.machine);
    trace->cycles = trace->plain_cycles = machine_cycles(sampling.machine);
    if (rc == 0 && !(trace->options.without & TRACE_ZONES))
        rc = collect_zones(&trace->collection, sampling.machine, err);
    machine_free(sampling.machine);
    return rc;
}

int model_llk_trace(struct model_trace *out, const struct job *job, struct driver_side *side,
                    const struct trace_options *options, struct error *err)
{
    const struct harness_side *own = side->state;
    double number = 0;
    const size_t cases = choose_case(&number, side);

    if (cases > 1)
        observer_note(job->observer, "this is one of %zu cases; choose another with -k", cases);
    side->cases = (struct cases){&number, cases > 0};

    int rc = harness_run(job, side, err);
    side->cases = (struct cases){0};
    if (rc < 0)
        return rc;

    const struct record *record = choose_launch(&own->records, &job->test->rule.run_types);
    if (!record)
        return error_set(err, ERR_INPUT, "the case has no such run type", "leave out --run-type",
                         "cannot trace %s", job->test->rule.run_types.items[0]);
    *out = (struct model_trace){.test = job->test->name,
                                .arch = job->recipe.arch,
                                .run_type = arena_strdup(job->arena, record->run_type),
                                .variant = arena_strdup(job->arena, record->node),
                                .cores = LAUNCH_CORES,
                                .is_plain = true,
                                .options = *options};

    struct launch launch;
    rc = record_open(&launch, record, err);
    if (rc == 0)
        rc = trace_launch(out, &launch, err);
    record_close(&launch);
    return rc;
}
