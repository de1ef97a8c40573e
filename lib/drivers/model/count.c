#include "drivers/model/count.h"

#include <stdlib.h>

#include "base/process.h"
#include "base/text.h"
#include "device/counters/counters.h"
#include "device/tracing/profile.h"

struct counting {
    const struct model_rerun *rerun;
    struct machine *machine;
    struct profile profiles[STAGES];
    struct counter_mark *marks;
    size_t mark_count;
};

/* The marks at one end of all of a core's zones of one name, added up. */
struct edge {
    size_t zones;
    uint64_t time, retired, barrier_cycles;
    struct signals signals;
};

struct model_rerun model_rerun_of(const struct job *job, const struct model_programs *built,
                                  size_t variant, size_t index)
{
    const struct model_plan *plan = job->recipe.state;

    return (struct model_rerun){plan->arch, built->sweep.run_types[index], NULL, built, variant,
                                index};
}

struct machine *model_rerun_machine(struct machine *used, const struct model_rerun *rerun)
{
    if (!rerun->launch)
        return model_machine(used, rerun->arch, rerun->built, rerun->variant, rerun->index);
    machine_free(used);
    return launch_machine(rerun->launch);
}

static int check_interrupt(void *context, struct error *err)
{
    (void)context;
    return process_check_interrupt(err);
}

/* Without marks it reads the zones, and with them the counters. */
static int run_once(struct counting *counting, struct error *err)
{
    const struct machine_limits limits = {.cycles = UINT32_MAX, .poll = check_interrupt};
    struct machine *machine = model_rerun_machine(counting->machine, counting->rerun);

    counting->machine = machine;
    if (counting->marks)
        machine_count_at(machine, counting->marks, counting->mark_count);

    int rc = machine_run(machine, &limits, err);
    for (unsigned core = 0; rc == 0 && !counting->marks && core < STAGES; core++)
        rc = profile_read(&counting->profiles[core], machine, core, err);
    return rc;
}

static int by_moment(const void *left, const void *right)
{
    const struct counter_mark *a = left;
    const struct counter_mark *b = right;

    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (int)a->core - (int)b->core;
}

static int take_marks(struct counting *counting, struct error *err)
{
    size_t zones = 0;

    for (unsigned core = 0; core < STAGES; core++)
        zones += counting->profiles[core].count;
    counting->marks = heap_alloc(2 * zones + 1, sizeof *counting->marks);
    for (unsigned core = 0; core < STAGES; core++) {
        for (size_t i = 0; i < counting->profiles[core].count; i++) {
            const struct zone *zone = &counting->profiles[core].zones[i];
            struct counter_mark *ends = &counting->marks[counting->mark_count];

            ends[0].core = ends[1].core = core;
            ends[0].time = zone->start;
            ends[1].time = zone->end;
            counting->mark_count += 2;
        }
    }
    qsort(counting->marks, counting->mark_count, sizeof *counting->marks, by_moment);

    const int rc = run_once(counting, err);
    if (rc == 0 && zones > 0 && !counting->marks[counting->mark_count - 1].reached)
        return error_set(err, ERR_RUN,
                         "its core did not read the clock at a time that a zone holds",
                         "look for a stray pointer into the profiler's buffers",
                         "cannot count the events of a zone");
    return rc;
}

static struct edge edge_of(const struct counting *counting, unsigned core, const char *marker,
                           bool at_end)
{
    const struct profile *profile = &counting->profiles[core];
    struct edge edge = {0};

    for (const struct zone *zone = profile->zones; zone < profile->zones + profile->count; zone++) {
        if (!text_equal(zone->name, marker))
            continue;

        const struct counter_mark key = {.time = at_end ? zone->end : zone->start, .core = core};
        const struct counter_mark *mark =
            bsearch(&key, counting->marks, counting->mark_count, sizeof key, by_moment);
        edge.zones++;
        edge.time += mark->time;
        edge.retired += mark->retired;
        edge.barrier_cycles += mark->barrier_cycles;
        for (size_t i = 0; i < SIGNALS; i++)
            edge.signals.counts[i] += mark->signals.counts[i];
    }
    return edge;
}

static double mean(uint64_t start, uint64_t end, size_t zones)
{
    return zones > 0 ? (double)(end - start) / (double)zones : 0;
}

static double mean_signal(const struct edge *start, const struct edge *end, size_t signal)
{
    return mean(start->signals.counts[signal], end->signals.counts[signal], start->zones);
}

static struct stage_counts stage_of(const struct edge *start, const struct edge *end, unsigned core)
{
    struct stage_counts stage = {
        .cycles = mean(start->time, end->time, start->zones),
        .barrier = mean(start->barrier_cycles, end->barrier_cycles, start->zones),
        .retired = mean(start->retired, end->retired, start->zones),
        .issued = mean_signal(start, end, SIGNAL_ISSUED + core),
    };

    for (unsigned stall = 0; stall < STALLS; stall++)
        stage.waits[stall] = mean_signal(start, end, SIGNAL_OF(SIGNAL_WAITS, stall) + core);
    return stage;
}

/* A run type with two spans is counted from the earlier start to the later end. False when it does
 * not time the marker. */
static bool count_zone(struct zone_counts *out, const struct counting *counting,
                       enum run_type run_type)
{
    struct edge starts[STAGES];
    struct edge ends[STAGES];
    const struct edge *start = NULL;
    const struct edge *end = NULL;

    for (unsigned core = 0; core < STAGES; core++) {
        starts[core] = edge_of(counting, core, out->marker, false);
        ends[core] = edge_of(counting, core, out->marker, true);
        out->stages[core] = stage_of(&starts[core], &ends[core], core);
    }
    for (size_t i = 0; sweep_metric_name(run_type, i); i++) {
        const struct span span = model_span(run_type, i);
        const size_t zones = starts[span.first].zones;

        if (zones == 0 || ends[span.last].zones != zones || (start && start->zones != zones))
            continue;
        if (!start || starts[span.first].time < start->time)
            start = &starts[span.first];
        if (!end || ends[span.last].time > end->time)
            end = &ends[span.last];
    }
    if (!start || !end)
        return false;
    out->cycles = mean(start->time, end->time, start->zones);
    for (size_t i = 0; i < SIGNALS; i++)
        out->signals[i] = mean_signal(start, end, i);
    return true;
}

int model_count(struct run_counts *out, struct arena *arena, const struct model_rerun *rerun,
                struct error *err)
{
    struct counting *counting = heap_alloc(1, sizeof *counting);
    struct strlist markers = {0};

    counting->rerun = rerun;

    int rc = run_once(counting, err);
    if (rc == 0)
        rc = take_marks(counting, err);
    for (unsigned core = 0; rc == 0 && core < STAGES; core++)
        for (size_t i = 0; i < counting->profiles[core].count; i++)
            strlist_add(&markers, arena, counting->profiles[core].zones[i].name);
    if (rc == 0)
        *out = (struct run_counts){.zones = arena_alloc(arena, markers.count, sizeof *out->zones)};
    for (size_t i = 0; i < markers.count; i++) {
        out->zones[out->count].marker = arena_strdup(arena, markers.items[i]);
        out->count += count_zone(&out->zones[out->count], counting, rerun->run_type);
    }
    machine_free(counting->machine);
    free(counting->marks);
    free(counting);
    return rc;
}

const struct zone_counts *model_count_find(const struct run_counts *counts, const char *marker)
{
    for (size_t i = 0; i < counts->count; i++)
        if (text_equal(counts->zones[i].marker, marker))
            return &counts->zones[i];
    return NULL;
}

static bool is_variant_of(const struct sweep *sweep, size_t variant, const struct table *table,
                          size_t row)
{
    for (size_t i = 0; i < sweep->axis_count; i++) {
        const size_t column = table_find_column(table, sweep->axes[i].name);

        if (column != TABLE_NONE &&
            !text_equal(table_cell(table, row, column), sweep_value(sweep, variant, i)->text))
            return false;
    }
    return true;
}

size_t model_count_variant(const struct sweep *sweep, size_t from, const struct table *table,
                           size_t row)
{
    while (from < sweep->variant_count && !is_variant_of(sweep, from, table, row))
        from++;
    return from;
}

/* The index of the run type that gives the metric, or the sweep's run_type_count. */
static size_t run_type_of(struct span *span, const struct sweep *sweep, const char *metric)
{
    for (size_t i = 0; i < sweep->run_type_count; i++) {
        for (size_t k = 0; sweep_metric_name(sweep->run_types[i], k); k++) {
            *span = model_span(sweep->run_types[i], k);
            if (text_equal(sweep_metric_name(sweep->run_types[i], k), metric))
                return i;
        }
    }
    return sweep->run_type_count;
}

int model_find_point(struct model_point *out, const struct job *job, const struct driver_side *side,
                     const struct table *point, struct error *err)
{
    const struct model_programs *built = side->state;
    const struct sweep *sweep = &built->sweep;
    const size_t variant = model_count_variant(sweep, 0, point, 0);
    const size_t index = run_type_of(&out->span, sweep, table_metric(point, 0)->name);

    if (variant == sweep->variant_count || index == sweep->run_type_count)
        return error_set(err, ERR_RUN, NULL, "measure again with --refresh",
                         "the sweep at %.12s does not have a point of its stored run",
                         side->commit);
    out->rerun = model_rerun_of(job, built, variant, index);
    out->marker = table_cell(point, 0, TABLE_MARKER);
    return 0;
}

int model_count_stages(struct stage_counts out[static STAGES], const struct model_point *point,
                       struct error *err)
{
    SCOPED(arena) arena = {0};
    struct run_counts counts = {0};
    const int rc = model_count(&counts, &arena, &point->rerun, err);

    if (rc < 0)
        return rc;

    const struct zone_counts *zone = model_count_find(&counts, point->marker);
    if (!zone)
        return error_set(err, ERR_RUN, NULL, "measure again with --refresh",
                         "the kernel does not have the zone '%s' of its stored run", point->marker);
    for (unsigned stage = 0; stage < STAGES; stage++) {
        out[stage] = zone->stages[stage];
        out[stage].timed = stage >= point->span.first && stage <= point->span.last;
    }
    return 0;
}
