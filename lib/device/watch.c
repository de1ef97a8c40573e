#include "device/watch.h"

#include "device/state.h"
#include "device/tracing/profile.h"

cycle_t watch_cycle(const struct machine *machine)
{
    return machine->now == CYCLE_NEVER ? machine->ended_at : machine->now;
}

static const char *open_zone(const struct machine *machine, unsigned core)
{
    const struct program_section *names = &machine->cores[core].program->zone_names;
    size_t closed = 0;

    for (size_t i = PROFILE_ENTRIES; i-- > 0;) {
        const struct profile_entry entry = profile_entry_at(machine, core, i);

        if (entry.kind == PROFILER_ZONE_END)
            closed++;
        else if (entry.kind == PROFILER_ZONE_START && closed-- == 0)
            return entry.marker < names->size ? names->bytes + entry.marker : "";
    }
    return "";
}

static const char *thread_state(struct arena *arena, const struct machine *machine, unsigned core)
{
    const struct thread *thread = &machine->coprocessor.threads[core];
    struct buffer text = {0};

    if (thread_drained_at(thread) <= machine->now && thread_drained_at(thread) != CYCLE_NEVER)
        return "idle";
    if (thread->stall == STALL_NONE || !frontend_has_next(&thread->frontend))
        return "working";
    diagnose_put_stall(&text, &machine->coprocessor, thread->stall,
                       instruction_semaphore(frontend_next(&thread->frontend).word));
    return buffer_finish(&text, arena);
}

struct core_view watch_core(struct arena *arena, const struct machine *machine, unsigned core)
{
    static const char *const states[] = {
        [CORE_RUNNING] = "running",     [CORE_AWAITS_FIFO] = "FIFO full",
        [CORE_AHEAD] = "running",       [CORE_AWAITS_DRAIN] = "syncing",
        [CORE_AWAITS_MOP] = "MOP busy", [CORE_AWAITS_OTHERS] = "at a barrier",
        [CORE_POLLS] = "polling",       [CORE_HALTED] = "finished",
    };
    const struct core *seen = &machine->cores[core];
    const struct program_function *function = program_function_at(seen->program, seen->pc);

    return (struct core_view){
        .zone = open_zone(machine, core),
        .function = function && seen->state != CORE_HALTED ? function->name : "",
        .state = states[seen->state],
        .thread = thread_state(arena, machine, core),
    };
}
