#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "device/wormhole/tile.h"

enum { POLL_CYCLES = 1 << 20 };

/* A run touches a few pages of L1, and clearing all the rest would take as long as the run. */
static uint8_t *map_zeroed(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (pages == MAP_FAILED)
        abort();
    return pages;
}

static void load(struct machine *machine, const struct program *program, const uint32_t *parameters,
                 size_t count)
{
    const struct arch *arch = machine->arch;

    memcpy(machine->l1 + TENSIX_MAP_PROGRAM, program->image, program->image_size);
    for (uint32_t at = 0; at < program->image_size; at += L1_BLOCK_BYTES)
        l1_to_write(machine, TENSIX_MAP_PROGRAM + at);
    for (uint32_t i = 0; i < count; i++)
        bytes_put(l1_to_write(machine, TENSIX_MAP_PARAMETERS + 4 * i), 4, parameters[i]);
    for (unsigned id = 0; id < arch->cores; id++)
        core_reset(&machine->cores[id], machine, id, program, program->entry,
                   arch->local_ram_bytes[id]);
    for (unsigned id = arch->cores; id < MAX_CORES; id++)
        machine->cores[id].state = CORE_HALTED;
    coprocessor_reset(&machine->coprocessor, arch);
}

static void unload(struct machine *machine)
{
    for (unsigned id = 0; id < machine->arch->cores; id++)
        core_release(&machine->cores[id]);
    lineage_free(&machine->coprocessor.lineage);
    free(machine->tile);
}

struct machine *machine_new_empty(const struct arch *arch)
{
    struct machine *machine = heap_alloc(1, sizeof *machine);

    machine->arch = arch;
    machine->l1 = map_zeroed(arch->l1_bytes);
    for (unsigned id = 0; id < MAX_CORES; id++)
        machine->cores[id] = (struct core){.state = CORE_HALTED, .time = CYCLE_NEVER};
    return machine;
}

struct machine *machine_new(const struct arch *arch, const struct program *program,
                            const uint32_t *parameters, size_t count)
{
    struct machine *machine = machine_new_empty(arch);

    load(machine, program, parameters, count);
    return machine;
}

void machine_reload(struct machine *machine, const struct program *program,
                    const uint32_t *parameters, size_t count)
{
    const struct arch *arch = machine->arch;
    uint8_t *l1 = machine->l1;

    unload(machine);
    for (size_t block = 0; block < COUNT_OF(machine->l1_written); block++)
        if (machine->l1_written[block])
            memset(l1 + block * L1_BLOCK_BYTES, 0, L1_BLOCK_BYTES);
    memset(machine, 0, sizeof *machine);
    machine->arch = arch;
    machine->l1 = l1;
    load(machine, program, parameters, count);
}

void machine_free(struct machine *machine)
{
    if (!machine)
        return;
    unload(machine);
    munmap(machine->l1, machine->arch->l1_bytes);
    free(machine);
}

/* When a core next needs its turn, as far as is known. */
static inline cycle_t core_due(const struct core *core, const struct thread *thread)
{
    if (core->state == CORE_RUNNING)
        return core->time;
    if (core->state == CORE_AHEAD)
        return thread->frontend.early > 1 || frontend_full(&thread->frontend)
                   ? CYCLE_NEVER
                   : thread->frontend.entry_at;
    if (core->state == CORE_AWAITS_FIFO)
        return frontend_full(&thread->frontend) ? CYCLE_NEVER : core->time;
    if (core->state == CORE_AWAITS_MOP)
        return thread->frontend.mops_pending > 0 ? CYCLE_NEVER : core->time;
    return core->state == CORE_AWAITS_DRAIN ? thread_drained_at(thread) : CYCLE_NEVER;
}

/* Gives this cycle to the cores that need it, and returns when one next does. */
__attribute__((always_inline)) static inline cycle_t step_cores(struct machine *machine,
                                                                cycle_t horizon, bool real)
{
    struct thread *threads = machine->coprocessor.threads;
    const unsigned cores = real ? WORMHOLE_THREADS : MAX_CORES;
    cycle_t due = CYCLE_NEVER;

    machine->released = false;
    machine->ended_at = machine->now;
#pragma GCC unroll 4
    for (unsigned id = 0; id < cores; id++) {
        struct core *core = &machine->cores[id];
        cycle_t own = core_due(core, &threads[id]);

        if (own <= machine->now && !machine->failed) {
            threads[id].room_awaited = threads[id].drain_awaited = false;
            (real ? core_run_real : core_run)(core, machine, horizon);
            own = core_due(core, &threads[id]);
        }
        due = cycle_earlier(due, own);
    }
    return machine->released ? machine->now + 1 : due;
}

/* `real` says that it has a tile. */
__attribute__((always_inline)) static inline void run_until(struct machine *machine,
                                                            cycle_t horizon, bool real)
{
    struct coprocessor *cop = &machine->coprocessor;

    while (machine->now < horizon && !machine->failed) {
        const cycle_t due = step_cores(machine, horizon, real);

        if (machine->failed)
            return;
        if (coprocessor_idle(cop))
            machine->now = due;
        else if (machine->counters.table)
            machine->now = counter_banks_run(machine, cycle_earlier(due, horizon));
        else
            machine->now = (real ? coprocessor_run_real
                                 : coprocessor_run)(cop, machine->now, cycle_earlier(due, horizon));
        if (real && cop->wormhole->signalled)
            tile_wake_pollers(machine, machine->now);
        if (cop->fault.problem)
            diagnose_coprocessor_fault(machine);
    }
}

void machine_run_until(struct machine *machine, cycle_t horizon)
{
    if (machine->tile)
        run_until(machine, horizon, true);
    else
        run_until(machine, horizon, false);
}

int machine_run(struct machine *machine, const struct machine_limits *limits, struct error *err)
{
    const cycle_t stride = limits->poll_cycles ? limits->poll_cycles : POLL_CYCLES;

    machine->err = err;
    if (!machine->tile)
        coprocessor_forbid(&machine->coprocessor, limits->forbidden);
    /* The diagnosis at the limit says where each core is, so by then none may be ahead. */
    machine->early_until = limits->poll_cycles ? 0 : limits->cycles - limits->cycles / 8;
    while (!machine->failed && machine->now < limits->cycles) {
        const cycle_t left = limits->cycles - machine->now;
        const int rc = limits->poll ? limits->poll(limits->context, err) : 0;

        if (rc < 0)
            return rc;
        machine_run_until(machine, machine->now + cycle_earlier(left, stride));
    }
    if (machine->failed)
        return ERR_RUN;
    coprocessor_end_burst(&machine->coprocessor);
    if (machine->now == CYCLE_NEVER)
        diagnose_standstill(machine);
    else
        diagnose_endless_loop(machine, limits->cycles);
    return machine->failed ? ERR_RUN : 0;
}

cycle_t machine_cycles(const struct machine *machine)
{
    return machine->halted_at;
}

const struct lineage *machine_lineage(const struct machine *machine)
{
    return &machine->coprocessor.lineage;
}

const struct program *machine_program(const struct machine *machine, unsigned core)
{
    return machine->cores[core].program;
}

uint32_t machine_text_size(const struct machine *machine, unsigned core)
{
    const struct program *program = machine->cores[core].program;
    uint32_t bytes = 0;

    for (size_t i = 0; i < program->function_count; i++) {
        const struct program_function *function = &program->functions[i];
        const uint32_t line = (function->address - TENSIX_MAP_PROGRAM) / L1_WORD_BYTES;

        if (machine->cores[core].evicting_fills[line] != 0)
            bytes += function->size;
    }
    return bytes;
}
