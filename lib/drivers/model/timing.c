#include "drivers/model/timing.h"

#include "base/text.h"
#include "device/tracing/profile.h"

/* By run type and metric. */
static const struct span spans[RUN_TYPE_COUNT][MODEL_METRICS] = {
    [RUN_L1_TO_L1] = {{CORE_UNPACK, CORE_PACK}},
    [RUN_UNPACK_ISOLATE] = {{CORE_UNPACK, CORE_UNPACK}},
    [RUN_MATH_ISOLATE] = {{CORE_MATH, CORE_MATH}},
    [RUN_PACK_ISOLATE] = {{CORE_PACK, CORE_PACK}},
    [RUN_L1_CONGESTION] = {{CORE_UNPACK, CORE_UNPACK}, {CORE_PACK, CORE_PACK}},
};

struct span model_span(enum run_type run_type, size_t metric)
{
    return spans[run_type][metric];
}

/* Over all zones of one name on one core. */
struct totals {
    size_t count;
    uint64_t starts, ends;
};

static struct totals totals_of(const struct profile *profile, const char *name)
{
    struct totals totals = {0};

    for (size_t i = 0; i < profile->count; i++) {
        if (!text_equal(profile->zones[i].name, name))
            continue;
        totals.count++;
        totals.starts += profile->zones[i].start;
        totals.ends += profile->zones[i].end;
    }
    return totals;
}

/* Where the SFPU has a core of its own, math ends when both have. */
static unsigned closing_core(const struct profile *profiles, struct span span, const char *name)
{
    const struct totals sfpu = totals_of(&profiles[CORE_SFPU], name);
    const struct totals last = totals_of(&profiles[span.last], name);

    return span.last == CORE_MATH && sfpu.count == last.count && sfpu.ends > last.ends ? CORE_SFPU
                                                                                       : span.last;
}

static int time_marker(struct timing *timing, struct arena *arena, const struct profile *profiles,
                       struct span span, const char *name, struct error *err)
{
    const struct totals first = totals_of(&profiles[span.first], name);
    const struct totals last = totals_of(&profiles[closing_core(profiles, span, name)], name);

    if (last.count == 0)
        return 0;
    if (first.count != last.count)
        return error_set(err, ERR_RUN,
                         arena_printf(arena, "it opens %zu times on %s and %zu on %s", first.count,
                                      arch_core_name(span.first), last.count,
                                      arch_core_name(span.last)),
                         "open it equally often, or give the two zones different names",
                         "zone '%s' cannot be paired", name);
    if (last.ends < first.starts)
        return error_set(err, ERR_RUN,
                         arena_printf(arena, "%s closes it before %s opens it",
                                      arch_core_name(span.last), arch_core_name(span.first)),
                         "let the later stage wait for the earlier one, or give the two zones "
                         "different names",
                         "zone '%s' has a negative duration", name);
    *ARENA_PUSH(arena, timing->markers, timing->count) =
        (struct marker_time){name, (double)(last.ends - first.starts) / (double)first.count};
    return 0;
}

/* A zone that was deleted by mistake must not let a comparison pass on what is left. */
static int check_timed_core(const struct profile *profiles, const struct arch *arch, unsigned core,
                            struct error *err)
{
    bool has_tile_loop = false;

    for (unsigned other = 0; other < arch->cores; other++)
        has_tile_loop |= totals_of(&profiles[other], "TILE_LOOP").count > 0;
    if (has_tile_loop ? totals_of(&profiles[core], "TILE_LOOP").count > 0
                      : profiles[core].count > 1)
        return 0;
    error_set(err, ERR_RUN, NULL, NULL, "missing zone");
    error_cause(err, "this run type times the %s core, which opens no %s", arch_core_name(core),
                has_tile_loop ? "TILE_LOOP, though another core does" : "zone");
    error_hint(err, "put ZONE_SCOPED(\"TILE_LOOP\") around the work of %s_main",
               arch_core_name(core));
    return ERR_RUN;
}

/* Its time is divided by all the loops, so a mean of several would be too small, and under L1_TO_L1
 * they overlap, so their sum would be too large. */
static int check_single_loop(const struct profile *profiles, unsigned core, struct error *err)
{
    const size_t count = totals_of(&profiles[core], "TILE_LOOP").count;

    if (count <= 1)
        return 0;
    error_set(err, ERR_RUN, NULL,
              "open TILE_LOOP once, around all LOOP_FACTOR loops, and give a zone inside it "
              "another name",
              "repeated TILE_LOOP");
    error_cause(err, "the %s core opens it %zu times, but cycles per tile take it for all the work",
                arch_core_name(core), count);
    return ERR_RUN;
}

/* For a span whose cores open TILE_LOOP at most once. */
static struct efforts untimed_efforts(const struct lineage *lineage, const struct profile *profiles,
                                      struct span span)
{
    static const unsigned stages[EFFORTS] = {CORE_UNPACK, CORE_MATH, CORE_MATH, CORE_PACK};
    const struct totals first = totals_of(&profiles[span.first], "TILE_LOOP");
    const unsigned closer = closing_core(profiles, span, "TILE_LOOP");
    const struct efforts before = lineage_efforts_at(lineage, span.first, (uint32_t)first.starts);
    const struct efforts until = lineage_efforts_at(
        lineage, closer, (uint32_t)totals_of(&profiles[closer], "TILE_LOOP").ends);
    struct efforts untimed = {0};

    for (enum effort i = 0; first.count > 0 && i < EFFORTS; i++)
        if (stages[i] >= span.first && stages[i] <= span.last)
            untimed.of[i] = lineage->tally.efforts.of[i] - (until.of[i] - before.of[i]);
    return untimed;
}

static int time_markers(struct timing *timing, struct arena *arena, const struct profile *profiles,
                        struct span span, struct error *err)
{
    struct strlist names = {0};
    int rc = 0;

    for (size_t i = 0; i < profiles[span.first].count; i++)
        strlist_add(&names, arena, profiles[span.first].zones[i].name);
    for (size_t i = 0; rc == 0 && i < names.count; i++)
        rc = time_marker(timing, arena, profiles, span, names.items[i], err);
    return rc;
}

/* Other zones may be there to time the pushes alone. */
static int check_synced(const struct profile *profile, unsigned core, struct error *err)
{
    for (const struct zone *zone = profile->zones; zone < profile->zones + profile->count; zone++) {
        if (!zone->cut_short ||
            !(text_equal(zone->name, "INIT") || text_equal(zone->name, "TILE_LOOP")))
            continue;
        error_set(err, ERR_RUN, NULL, "end the zone's block with PROFILER_SYNC()",
                  "missing PROFILER_SYNC");
        error_cause(err, "the %s core closes %s while instructions that it pushed are unfinished",
                    arch_core_name(core), zone->name);
        return ERR_RUN;
    }
    return 0;
}

static uint32_t text_size(const struct machine *machine, const struct arch *arch, struct span span)
{
    uint32_t bytes = 0;

    for (unsigned core = 0; core < arch->cores; core++) {
        const unsigned stage = core == CORE_SFPU ? CORE_MATH : core;

        if (stage >= span.first && stage <= span.last)
            bytes += machine_text_size(machine, core);
    }
    return bytes;
}

static int time_span(struct timing *timing, struct arena *arena, const struct profile *profiles,
                     const struct timed_run *run, struct span span, struct error *err)
{
    *timing = (struct timing){.text_size = text_size(run->machine, run->arch, span)};
    if (span.first == CORE_MATH && run->bypasses_math &&
        totals_of(&profiles[CORE_MATH], "TILE_LOOP").count == 0)
        return 0;

    int rc = check_timed_core(profiles, run->arch, span.first, err);
    if (rc == 0)
        rc = check_timed_core(profiles, run->arch, span.last, err);
    if (rc == 0)
        rc = check_single_loop(profiles, span.first, err);
    if (rc == 0)
        rc = check_single_loop(profiles, span.last == CORE_MATH ? CORE_SFPU : span.last, err);
    if (rc == 0)
        timing->untimed = untimed_efforts(machine_lineage(run->machine), profiles, span);
    return rc < 0 ? rc : time_markers(timing, arena, profiles, span, err);
}

int model_timing(struct timing out[static MODEL_METRICS], struct arena *arena,
                 const struct timed_run *run, struct error *err)
{
    struct profile profiles[MAX_CORES];
    int rc = 0;

    for (unsigned core = 0; core < MAX_CORES; core++)
        profiles[core].count = 0;
    for (unsigned core = 0; rc == 0 && core < run->arch->cores; core++) {
        rc = profile_read(&profiles[core], run->machine, core, err);
        if (rc == 0)
            rc = check_synced(&profiles[core], core, err);
    }
    for (size_t i = 0; rc == 0 && sweep_metric_name(run->run_type, i); i++)
        rc = time_span(&out[i], arena, profiles, run, spans[run->run_type][i], err);
    return rc;
}
