/* The memory map: L1 and the registers through which a core reaches the rest of the tile. */
#include "device/state.h"

static bool refuse(struct machine *machine, const struct core *core, const char *verb,
                   uint32_t address)
{
    const uint32_t sp = core->x[RV_SP];

    if (sp < TENSIX_MAP_LOCAL_RAM && sp > machine->arch->l1_bytes)
        diagnose_core(machine, core, "stack overflow",
                      "make large arrays static, and look for deep recursion",
                      "needs more than its %u bytes of stack", core->local_ram_bytes);
    else
        diagnose_core(machine, core, "bad memory access",
                      "look for a null or stray pointer; registers take whole words only",
                      "%s 0x%x, where there is nothing that it can %s",
                      *verb == 'r' ? "reads" : "writes", address, verb);
    return false;
}

static bool wait_for(struct core *core, enum core_state state)
{
    core->thread->drain_awaited = state == CORE_AWAITS_DRAIN;
    core->thread->room_awaited = state != CORE_AWAITS_DRAIN;
    core->state = state;
    return false;
}

void bus_park(struct machine *machine, struct core *core, enum core_state state)
{
    core->state = state;
    core->time = CYCLE_NEVER;
    for (unsigned id = 0; id < machine->arch->cores; id++)
        if (machine->cores[id].time != CYCLE_NEVER)
            return;
    for (struct core *other = machine->cores; other < machine->cores + machine->arch->cores;
         other++) {
        if (other->state != CORE_AWAITS_OTHERS)
            continue;
        other->state = CORE_RUNNING;
        other->time = machine->now + 1;
        other->past_barrier = machine->released = true;
    }
}

static bool pass_barrier(struct machine *machine, struct core *core)
{
    if (!core->past_barrier) {
        core->parked_at = machine->now;
        bus_park(machine, core, CORE_AWAITS_OTHERS);
        return false;
    }
    core->barrier_cycles += machine->now - core->parked_at;
    core->past_barrier = false;
    return true;
}

static bool in_l1(const struct machine *machine, uint32_t address)
{
    return address >= TENSIX_MAP_PROGRAM && address < machine->arch->l1_bytes;
}

/* The data cache only shortens a load: it never serves a stale value, as the chip's can. */
static uint32_t l1_latency(const struct arch *arch, struct core *core, uint32_t address)
{
    const uint32_t line = address / L1_WORD_BYTES;

    for (uint32_t i = 0; i < arch->data_cache_lines; i++)
        if (core->data_lines[i] == line)
            return arch->local_load_latency;
    if (arch->data_cache_lines > 0)
        core->data_lines[core->data_fills++ % arch->data_cache_lines] = line;
    return arch->l1_load_latency;
}

void bus_count_poll(struct core *core, cycle_t now)
{
    if (core->polled_at && now - core->polled_at <= LONGEST_SPIN)
        core->barrier_cycles += now - core->polled_at;
    core->polled_at = now;
}

static bool load_register(struct loaded *out, struct machine *machine, struct core *core,
                          uint32_t address)
{
    const struct coprocessor *cop = &machine->coprocessor;
    const struct thread *thread = core->thread;
    const uint32_t semaphore = (address - TENSIX_MAP_SEMAPHORES) / 4;
    const uint32_t debug = machine->arch->debug_load_latency;

    *out = (struct loaded){0, machine->arch->sync_load_latency};
    switch (address) {
    case TENSIX_MAP_CLOCK_LOW:
        counter_banks_mark(machine, core);
        lineage_mark(&machine->coprocessor.lineage, core->id, core->x[RV_TP], &cop->burst,
                     machine->now);
        machine->latched_clock_high = (uint32_t)(machine->now >> 32);
        *out = (struct loaded){(uint32_t)machine->now, debug};
        return true;
    case TENSIX_MAP_CLOCK_HIGH:
        *out = (struct loaded){(uint32_t)(machine->now >> 32), debug};
        return true;
    case TENSIX_MAP_CLOCK_HIGH_LATCHED:
        *out = (struct loaded){machine->latched_clock_high, debug};
        return true;
    case TENSIX_MAP_WAIT_DRAINED:
        return thread_drained_at(thread) <= machine->now || wait_for(core, CORE_AWAITS_DRAIN);
    case TENSIX_MAP_WAIT_MOP:
        return thread->frontend.mops_pending == 0 || wait_for(core, CORE_AWAITS_MOP);
    case TENSIX_MAP_BARRIER:
        return pass_barrier(machine, core);
    default:
        if (semaphore >= SEMAPHORES && counter_banks_hold(address)) {
            out->latency = debug;
            return counter_banks_load(&out->value, machine, core, address);
        }
        if (semaphore >= SEMAPHORES)
            return refuse(machine, core, "read", address);
        bus_count_poll(core, machine->now);
        out->value = cop->semaphores[semaphore].value;
        return true;
    }
}

bool bus_load(struct loaded *out, struct machine *machine, struct core *core, uint32_t address,
              uint32_t size)
{
    if (in_l1(machine, address)) {
        out->value = bytes_get(machine->l1 + address, size);
        out->latency = l1_latency(machine->arch, core, address);
        return true;
    }
    return size == 4 ? load_register(out, machine, core, address)
                     : refuse(machine, core, "read", address);
}

/* The cores' profiler buffers lie side by side, and an entry's kind is in its first word. */
static void watch_profiler(const struct machine *machine, struct core *core, uint32_t address)
{
    const uint32_t offset = address - TENSIX_MAP_PROFILER - core->id * TENSIX_MAP_PROFILER_BYTES;

    if (offset < TENSIX_MAP_PROFILER_BYTES && offset % 8 == 0)
        core->busy_at_entry[offset / 8] = thread_drained_at(core->thread) > machine->now;
    else if (offset < TENSIX_MAP_PROFILER_BYTES)
        core->entries_written++;
}

bool bus_take_l1_port(const struct machine *machine, struct core *core, uint32_t address)
{
    const cycle_t port_free_at = l1_port_free_at(machine->arch, core, address);

    if (machine->now < port_free_at) {
        core->time = port_free_at;
        return false;
    }
    core->last_store_at = machine->now;
    core->last_store_line = address / L1_WORD_BYTES;
    return true;
}

static bool store_l1(struct machine *machine, struct core *core, uint32_t address, uint32_t size,
                     uint32_t value)
{
    if (address < core->program->read_only_end ||
        (address - TENSIX_MAP_PARAMETERS) / 4 < TENSIX_MAP_PARAMETER_WORDS)
        return refuse(machine, core, "write", address);
    if (!bus_take_l1_port(machine, core, address))
        return false;
    bytes_put(l1_to_write(machine, address), size, value);
    watch_profiler(machine, core, address);
    return true;
}

static bool misuse_mop(struct machine *machine, const struct core *core, const char *how)
{
    diagnose_core(machine, core, "bad MOP",
                  "set the loop with tensix_mop_program(), with counts of at most 127", "%s", how);
    return false;
}

static bool push(struct machine *machine, struct core *core, uint32_t word)
{
    struct thread *thread = core->thread;
    struct frontend *frontend = &thread->frontend;

    if (frontend_full(frontend))
        return wait_for(core, CORE_AWAITS_FIFO);
    if (word == TENSIX_MOP && !frontend->mop_programmed)
        return misuse_mop(machine, core, "pushes a MOP before it has set a loop");
    frontend_add(frontend, (struct pushed){word, core->pc}, 0);
    frontend_enter(frontend, machine->now);
    coprocessor_notify(&machine->coprocessor, thread);
    return true;
}

bool bus_expect_push(struct core *core)
{
    return frontend_full(&core->thread->frontend) && wait_for(core, CORE_AWAITS_FIFO);
}

static bool configure_mop(struct machine *machine, const struct core *core, uint32_t index,
                          uint32_t value)
{
    struct frontend *frontend = &core->thread->frontend;

    if (frontend->mops_pending > 0)
        return misuse_mop(machine, core, "changes the loop of a MOP that is still to be expanded");
    if (index <= MOP_INNER && value > MOP_MAX_COUNT)
        return misuse_mop(machine, core, "sets a loop count above 127");
    frontend->mop[index] = value;
    frontend->mop_programmed = true;
    frontend->passes_known = false;
    return true;
}

bool bus_store(struct machine *machine, struct core *core, uint32_t address, uint32_t size,
               uint32_t value)
{
    const uint32_t mop_index = (address - TENSIX_MAP_MOP_CONFIG) / 4;

    if (size == 4 && address == TENSIX_MAP_PUSH)
        return push(machine, core, value);
    if (size == 4 && mop_index < MOP_REGISTERS)
        return configure_mop(machine, core, mop_index, value);
    if (in_l1(machine, address))
        return store_l1(machine, core, address, size, value);
    if (size == 4 && counter_banks_hold(address))
        return counter_banks_store(machine, core, address, value);
    return refuse(machine, core, "write", address);
}
