#include "drivers/model_timing.h"

#include <stdlib.h>

#include "base/text.h"
#include "device/profile.h"

/* The cores from `first` to `last` are the ones measured. */
static const struct span {
    unsigned first, last;
} spans[RUN_TYPE_COUNT] = {
    [RUN_L1_TO_L1] = {CORE_UNPACK, CORE_PACK},
    [RUN_UNPACK_ISOLATE] = {CORE_UNPACK, CORE_UNPACK},
    [RUN_MATH_ISOLATE] = {CORE_MATH, CORE_MATH},
    [RUN_PACK_ISOLATE] = {CORE_PACK, CORE_PACK},
};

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

static int time_marker(struct timing *timing, struct arena *arena, const struct profile *profiles,
                       struct span span, const char *name, struct error *err)
{
    const struct totals first = totals_of(&profiles[span.first], name);
    const struct totals last = totals_of(&profiles[span.last], name);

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

int model_timing(struct timing *out, struct arena *arena, const struct machine *machine,
                 const struct arch *arch, enum run_type run_type, struct error *err)
{
    const struct span span = spans[run_type];
    struct profile *profiles = heap_alloc(arch->cores, sizeof *profiles);
    struct timing timing = {0};
    int rc = 0;

    for (unsigned core = 0; rc == 0 && core < arch->cores; core++)
        rc = profile_read(&profiles[core], machine, core, err);
    if (rc == 0)
        rc = check_timed_core(profiles, arch, span.first, err);
    if (rc == 0)
        rc = check_timed_core(profiles, arch, span.last, err);
    if (rc == 0)
        rc = time_markers(&timing, arena, profiles, span, err);
    for (unsigned core = span.first; core <= span.last; core++)
        timing.text_size += machine_text_size(machine, core);
    free(profiles);
    if (rc == 0)
        *out = timing;
    return rc;
}
