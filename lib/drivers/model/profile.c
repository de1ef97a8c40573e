/* The cycles of one point as stacks: its stage, the kernel's calls, and the instruction. */
#include "device/tracing/profile.h"
#include "base/text.h"
#include "cause/binary.h"
#include "device/charge.h"
#include "drivers/model/count.h"

struct stage_ledger {
    struct profile zones;
    size_t next_zone, zone_count;
    struct cycle_charge *charges; /* each from cycle 0, for as long as all its like took */
    size_t count;
};

struct charging {
    struct arena *arena;
    const char *marker;
    struct stage_ledger stages[STAGES];
};

static bool are_alike(const struct cycle_charge *a, const struct cycle_charge *b)
{
    return a->at == b->at && a->mop_at == b->mop_at && a->instruction == b->instruction &&
           a->awaited == b->awaited && a->awaits_others == b->awaits_others;
}

static cycle_t cycles_in_zones(struct stage_ledger *stage, const char *marker,
                               const struct cycle_charge *charge)
{
    cycle_t cycles = 0;

    for (size_t i = stage->next_zone; i < stage->zones.count; i++) {
        const struct zone *zone = &stage->zones.zones[i];

        if (zone->start >= charge->until)
            break;
        if (zone->end > charge->from && text_equal(zone->name, marker))
            cycles +=
                cycle_earlier(zone->end, charge->until) - cycle_later(zone->start, charge->from);
        else if (i == stage->next_zone)
            stage->next_zone++;
    }
    return cycles;
}

static void take_charge(void *context, const struct cycle_charge *charge)
{
    struct charging *charging = context;

    if (charge->core >= STAGES)
        return;

    struct stage_ledger *stage = &charging->stages[charge->core];
    const cycle_t cycles = cycles_in_zones(stage, charging->marker, charge);
    size_t at = stage->count;

    if (cycles == 0)
        return;
    while (at > 0 && !are_alike(&stage->charges[at - 1], charge))
        at--;
    if (at == 0) {
        *ARENA_PUSH(charging->arena, stage->charges, stage->count) = *charge;
        at = stage->count;
        stage->charges[at - 1].from = stage->charges[at - 1].until = 0;
    }
    stage->charges[at - 1].until += cycles;
}

static void add_path(struct frames *frames, struct binary *binary, const struct call_path *path)
{
    enum { MOST_CALLS = 64 };
    uint32_t pcs[MOST_CALLS];
    size_t depth = 0;

    for (; path && depth < MOST_CALLS; path = path->caller)
        pcs[depth++] = path->pc;
    while (depth-- > 0)
        binary_add_frames(frames, binary, pcs[depth]);
}

static struct frames frames_of(struct stacks *out, struct binary *binary,
                               const struct cycle_charge *charge)
{
    struct arena *arena = &out->arena;
    struct frames frames = {0};

    add_path(&frames, binary, charge->mop_at);
    for (size_t i = 0; i < frames.count; i++)
        frames.items[i].is_aside = true;
    *ARENA_PUSH(arena, frames.items, frames.count) =
        (struct frame){.function = arch_core_name(charge->core)};

    const size_t first = frames.count;
    add_path(&frames, binary, charge->at);
    if (!charge->instruction)
        return frames;
    /* The instruction stands for the firmware's tensix_push. */
    frames.count -= frames.count > first + 1 && !frames.items[frames.count - 1].is_own;
    *ARENA_PUSH(arena, frames.items, frames.count) = (struct frame){
        .function = charge->awaited ? arena_printf(arena, "%s waiting for %s", charge->instruction,
                                                   charge->awaited)
                                    : charge->instruction};
    return frames;
}

static void add_stacks(struct stacks *out, const struct charging *charging,
                       const struct machine *machine, struct span span)
{
    struct binary *binary = NULL;

    for (unsigned core = 0; core < STAGES; core++) {
        const struct program *program = machine_program(machine, core);
        const struct stage_ledger *stage = &charging->stages[core];
        const enum tier own = core >= span.first && core <= span.last ? TIER_TIMED : TIER_UNTIMED;

        if (core == 0 || program != machine_program(machine, core - 1))
            binary = binary_of_bytes(out, "kernel", program->file.bytes, program->file.size);
        for (size_t i = 0; i < stage->count; i++) {
            const struct cycle_charge *charge = &stage->charges[i];

            stacks_add(out, frames_of(out, binary, charge),
                       (double)charge->until / (double)stage->zone_count)
                ->tier = charge->awaits_others ? TIER_WAITING : own;
        }
    }
}

/* The first run finds the zones, and the second charges the cycles in them. */
int model_profile_point(struct stacks *out, const struct model_point *point, struct error *err)
{
    SCOPED(arena) arena = {0};
    struct charging *charging = arena_alloc(&arena, 1, sizeof *charging);
    struct machine *machine = model_rerun_machine(NULL, &point->rerun);
    int rc = machine_run(machine, &(struct machine_limits){.cycles = UINT32_MAX}, err);

    charging->arena = &arena;
    charging->marker = point->marker;
    for (unsigned core = 0; rc == 0 && core < STAGES; core++) {
        struct stage_ledger *stage = &charging->stages[core];

        rc = profile_read(&stage->zones, machine, core, err);
        for (size_t i = 0; rc == 0 && i < stage->zones.count; i++)
            stage->zone_count += text_equal(stage->zones.zones[i].name, charging->marker);
    }
    if (rc == 0) {
        machine = model_rerun_machine(machine, &point->rerun);
        rc = machine_run_charged(machine, &arena, take_charge, charging, err);
    }
    if (rc == 0) {
        add_stacks(out, charging, machine, point->span);
        out->method = METHOD_MODEL;
        stacks_end_run(out);
    }
    machine_free(machine);
    return rc;
}
