/* The signals are counted once, without end. A bank is the difference between two moments. */
#include "device/state.h"

static void stop(struct counter_banks *counters, struct counter_bank *bank)
{
    if (!bank->running)
        return;
    bank->running = false;
    bank->ends_at = counters->counted_until;
    bank->at_end = counters->sampler.totals;
}

/* Counts the cycles before `now` that the coprocessor sat out, and ends periods on the way. */
static void catch_up(struct machine *machine, cycle_t now)
{
    struct counter_banks *counters = &machine->counters;
    cycle_t next;

    do {
        next = now;
        for (enum perf_bank i = 0; i < PERF_BANKS; i++)
            if (counters->banks[i].running)
                next = cycle_earlier(next, counters->banks[i].ends_at);
        if (next > counters->counted_until)
            sampler_count_idle(&counters->sampler, &machine->coprocessor,
                               next - counters->counted_until);
        counters->counted_until = next;
        for (enum perf_bank i = 0; i < PERF_BANKS; i++)
            if (counters->banks[i].ends_at == next)
                stop(counters, &counters->banks[i]);
    } while (next < now);
}

cycle_t counter_banks_run(struct machine *machine, cycle_t until)
{
    struct counter_banks *counters = &machine->counters;
    struct coprocessor *cop = &machine->coprocessor;
    cycle_t now = machine->now;

    do {
        catch_up(machine, now);
        sampler_run_cycle(&counters->sampler, cop, now);
        counters->counted_until = ++now;
    } while (now < until && !cop->news && !coprocessor_idle(cop));
    return now;
}

static void start(struct counter_banks *counters, enum perf_bank id)
{
    struct counter_bank *bank = &counters->banks[id];
    const uint32_t mode = bank->mode & TENSIX_COUNT_MODE_MASK;

    bank->running = true;
    bank->counts_cycles = mode != PERF_MODE_NO_CYCLES;
    bank->mux = id == PERF_BANK_L1
                    ? counters->mux >> TENSIX_COUNT_MUX_SHIFT & counters->table->mux_mask
                    : 0;
    bank->started_at = counters->counted_until;
    bank->ends_at = mode == PERF_MODE_PERIOD ? bank->started_at + bank->period : CYCLE_NEVER;
    bank->at_start = counters->sampler.totals;
}

static void obey(struct counter_banks *counters, enum perf_bank id, uint32_t rising)
{
    if (rising & TENSIX_COUNT_START)
        start(counters, id);
    if (rising & TENSIX_COUNT_STOP)
        stop(counters, &counters->banks[id]);
}

static uint32_t cycles_of(const struct counter_banks *counters, const struct counter_bank *bank)
{
    const cycle_t end = bank->running ? counters->counted_until : bank->ends_at;

    return bank->counts_cycles ? (uint32_t)(end - bank->started_at) : 0;
}

static uint32_t events_of(const struct counter_banks *counters, enum perf_bank id)
{
    const struct counter_bank *bank = &counters->banks[id];
    const struct signals *end = bank->running ? &counters->sampler.totals : &bank->at_end;
    const struct counter *counter = counter_find_event(
        counters->table, id, (bank->mode & TENSIX_COUNT_SELECT_MASK) >> 8, bank->mux);

    if (!counter || counter->signal == SIGNAL_NONE)
        return PERF_HW_EMPTY;
    return (uint32_t)(end->counts[counter->signal] - bank->at_start.counts[counter->signal]);
}

/* Each gives PERF_BANKS when no bank has such a register at `address`. */

static enum perf_bank controlled_at(uint32_t address)
{
    enum perf_bank id = 0;

    while (id < PERF_BANKS && address - tensix_count_control(id) > TENSIX_COUNT_COMMAND)
        id++;
    return id;
}

static enum perf_bank shown_at(uint32_t address)
{
    enum perf_bank id = 0;

    while (id < PERF_BANKS && address - tensix_count_output(id) > TENSIX_COUNT_EVENTS)
        id++;
    return id;
}

bool counter_banks_hold(uint32_t address)
{
    return address == TENSIX_MAP_COUNT_ALL || address == TENSIX_MAP_COUNT_MUX ||
           controlled_at(address) < PERF_BANKS || shown_at(address) < PERF_BANKS;
}

bool counter_banks_start(uint32_t address, uint32_t value)
{
    const enum perf_bank id = controlled_at(address);

    return (value & TENSIX_COUNT_START) &&
           (address == TENSIX_MAP_COUNT_ALL ||
            (id < PERF_BANKS && address == tensix_count_control(id) + TENSIX_COUNT_COMMAND));
}

/* NULL for an output. */
static uint32_t *register_at(struct counter_banks *counters, uint32_t address)
{
    const enum perf_bank id = controlled_at(address);

    if (address == TENSIX_MAP_COUNT_ALL)
        return &counters->all_command;
    if (address == TENSIX_MAP_COUNT_MUX)
        return &counters->mux;
    if (id == PERF_BANKS)
        return NULL;

    struct counter_bank *bank = &counters->banks[id];
    uint32_t *const registers[] = {&bank->period, &bank->mode, &bank->command};
    return registers[(address - tensix_count_control(id)) / 4];
}

void machine_count(struct machine *machine)
{
    if (machine->counters.table)
        return;
    machine->counters.table = counter_table_of(machine->arch);
    machine->counters.counted_until = machine->now;
}

static bool reach(struct machine *machine, const struct core *core, uint32_t address)
{
    machine_count(machine);
    if (machine->counters.table)
        catch_up(machine, machine->now);
    else
        diagnose_core(machine, core, "no hardware counters",
                      "use the counters on wormhole or blackhole",
                      "uses the counter register 0x%x, but Quasar has no counters", address);
    return !machine->failed;
}

bool counter_banks_load(uint32_t *out, struct machine *machine, const struct core *core,
                        uint32_t address)
{
    struct counter_banks *counters = &machine->counters;
    const uint32_t *written = register_at(counters, address);
    const enum perf_bank id = shown_at(address);

    if (!reach(machine, core, address))
        return false;
    if (written)
        *out = *written;
    else if (address == tensix_count_output(id) + TENSIX_COUNT_CYCLES)
        *out = cycles_of(counters, &counters->banks[id]);
    else
        *out = events_of(counters, id);
    return true;
}

static bool misuse(struct machine *machine, const struct core *core, const char *how)
{
    diagnose_core(machine, core, "bad counter access", "use the functions of counters.h", "%s",
                  how);
    return false;
}

bool counter_banks_store(struct machine *machine, const struct core *core, uint32_t address,
                         uint32_t value)
{
    struct counter_banks *counters = &machine->counters;
    uint32_t *written = register_at(counters, address);

    if (!reach(machine, core, address))
        return false;
    if (!written)
        return misuse(machine, core, "writes to a counter's output");
    for (enum perf_bank id = 0; id < PERF_BANKS; id++) {
        const struct counter_bank *bank = &counters->banks[id];

        if (written == &bank->mode && (value & TENSIX_COUNT_MODE_MASK) > PERF_MODE_NO_CYCLES)
            return misuse(machine, core, "sets a counter's mode above 2");
        if (written == &bank->command || (written == &counters->all_command && id <= PERF_BANK_FPU))
            obey(counters, id, value & ~*written);
    }
    *written = value;
    return true;
}

void machine_count_at(struct machine *machine, struct counter_mark *marks, size_t count)
{
    machine_count(machine);
    machine->counters.marks = marks;
    machine->counters.mark_count = machine->counters.table ? count : 0;
}

void counter_banks_mark(struct machine *machine, const struct core *core)
{
    struct counter_banks *counters = &machine->counters;

    while (counters->mark_count > 0 && counters->marks->time == machine->now &&
           counters->marks->core == core->id) {
        struct counter_mark *mark = counters->marks++;

        counters->mark_count--;
        catch_up(machine, machine->now);
        mark->reached = true;
        mark->signals = counters->sampler.totals;
        mark->retired = core->retired;
        mark->barrier_cycles = core->barrier_cycles;
    }
}

bool machine_read_counter(uint64_t *out, const struct machine *machine,
                          const struct counter *counter)
{
    const struct counter_banks *counters = &machine->counters;
    struct sampler sampler = counters->sampler;

    if (counter->signal == SIGNAL_NONE)
        return false;
    if (machine->now != CYCLE_NEVER)
        sampler_count_idle(&sampler, &machine->coprocessor, machine->now - counters->counted_until);
    *out = sampler.totals.counts[counter->signal];
    return true;
}
