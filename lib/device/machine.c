#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "device/state.h"

enum { POLL_CYCLES = 1 << 20 };

/* A run touches a few pages of L1, and clearing all the rest would take as long as the run. */
static uint8_t *map_zeroed(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (pages == MAP_FAILED)
        abort();
    return pages;
}

struct machine *machine_new(const struct arch *arch, const struct program *program,
                            const uint32_t *parameters, size_t count)
{
    struct machine *machine = heap_alloc(1, sizeof *machine);

    machine->arch = arch;
    machine->program = program;
    machine->l1 = map_zeroed(arch->l1_bytes);
    memcpy(machine->l1 + TENSIX_MAP_PROGRAM, program->image, program->image_size);
    for (size_t i = 0; i < count; i++)
        bytes_put(machine->l1 + TENSIX_MAP_PARAMETERS + 4 * i, 4, parameters[i]);
    for (unsigned id = 0; id < arch->cores; id++)
        core_reset(&machine->cores[id], machine, id);
    coprocessor_reset(&machine->coprocessor, arch);
    return machine;
}

void machine_free(struct machine *machine)
{
    if (!machine)
        return;
    for (unsigned id = 0; id < machine->arch->cores; id++)
        core_release(&machine->cores[id]);
    munmap(machine->l1, machine->arch->l1_bytes);
    free(machine);
}

static bool may_run(const struct core *core, const struct thread *thread, cycle_t now)
{
    if (core->time > now)
        return false;
    if (core->state == CORE_AWAITS_FIFO)
        return !fifo_full(&thread->frontend.pushed);
    if (core->state == CORE_AWAITS_DRAIN)
        return thread_drained(thread, now);
    return core->state != CORE_AWAITS_MOP || thread->frontend.mops_pending == 0;
}

static void step_cores(struct machine *machine, cycle_t horizon)
{
    const unsigned cores = machine->arch->cores;
    const cycle_t now = machine->now;

    for (unsigned id = 0; id < cores; id++) {
        struct core *core = &machine->cores[id];

        if (!may_run(core, &machine->coprocessor.threads[id], now) || machine->failed)
            continue;
        core->state = CORE_RUNNING;
        core->time = now;
        core_run(core, machine, horizon);
    }
}

/* When a core next needs its turn, while the coprocessor sleeps. */
static cycle_t next_turn(const struct machine *machine)
{
    cycle_t next = CYCLE_NEVER;

    for (unsigned id = 0; id < machine->arch->cores; id++) {
        const struct core *core = &machine->cores[id];

        if (core->state == CORE_RUNNING && core->time < next)
            next = core->time;
    }
    return next;
}

static void run_until(struct machine *machine, cycle_t horizon)
{
    struct coprocessor *cop = &machine->coprocessor;

    while (machine->now < horizon) {
        step_cores(machine, horizon);
        if (machine->failed)
            return;
        if (machine->now >= cop->awake_until) {
            machine->now = next_turn(machine);
            continue;
        }
        coprocessor_step(cop, machine->now++);
        if (cop->fault.problem) {
            diagnose_coprocessor_fault(machine);
            return;
        }
    }
}

int machine_run(struct machine *machine, const struct machine_limits *limits, struct error *err)
{
    machine->err = err;
    while (!machine->failed && machine->now < limits->cycles) {
        const cycle_t left = limits->cycles - machine->now;
        const int rc = limits->poll ? limits->poll(limits->context, err) : 0;

        if (rc < 0)
            return rc;
        run_until(machine, machine->now + (left < POLL_CYCLES ? left : POLL_CYCLES));
    }
    if (machine->failed)
        return ERR_RUN;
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

const uint8_t *machine_l1(const struct machine *machine)
{
    return machine->l1;
}

uint32_t machine_text_size(const struct machine *machine, unsigned core)
{
    const struct program *program = machine->program;
    uint32_t bytes = 0;

    for (size_t i = 0; i < program->function_count; i++) {
        const struct program_function *function = &program->functions[i];
        const uint32_t line = (function->address - TENSIX_MAP_PROGRAM) / L1_WORD_BYTES;

        if (machine->cores[core].line_fills[line] != 0)
            bytes += function->size;
    }
    return bytes;
}
