/* The memory map of [BabyRISCV/README], as far as kernels use it. */
#include <string.h>

#include "device/wormhole/card.h"
#include "device/wormhole/tile.h"

#define MAP_DEBUG_FEATURES 0xFFB12068U
#define MAP_HOST_SIGNALS (0xFFB40000U + 248 * 4)
#define MAP_GPRS 0xFFE00000U
#define MAP_CONFIG 0xFFEF0000U

enum { PAGE = 0x1000, CONFIG_LOAD_LATENCY = 4, WIDE_DST_FEATURE = 1 << 11 };

uint32_t *tile_plain_register(struct tile_registers *registers, uint32_t address)
{
    const uint32_t signal = address - MAP_HOST_SIGNALS;

    if (signal % PAGE == 0 && signal / PAGE < HOST_SIGNALS)
        return &registers->host_signals[signal / PAGE];
    if (address == MAP_DEBUG_FEATURES)
        return &registers->debug_features;
    if ((address - TENSIX_MAP_DEBUG) / 4 < COUNTER_WORDS && counter_banks_hold(address))
        return &registers->counters[(address - TENSIX_MAP_DEBUG) / 4];
    return address == CARD_SOFT_RESET ? &registers->soft_reset : NULL;
}

static bool refuse(struct machine *machine, const struct core *core, const char *verb,
                   uint32_t address, const char *problem)
{
    diagnose_core(machine, core, "an access that the model cannot time", TILE_HINT,
                  "%s 0x%x, which %s", verb, address,
                  problem ? problem : "is no register that the model has");
    return false;
}

void tile_wake_pollers(struct machine *machine, cycle_t from)
{
    machine->tile->coprocessor.signalled = false;
    for (unsigned id = 0; id < WORMHOLE_THREADS; id++) {
        struct core *core = &machine->cores[id];
        struct poll *poll = &machine->tile->polls[id];

        if (core->state != CORE_POLLS)
            continue;

        const cycle_t skipped = (from - 1 - poll->at) / poll->period * poll->period;
        core->barrier_cycles += skipped + poll->period;
        poll->at += skipped;
        core->polled_at = core->time = poll->at + poll->period;
        core->state = CORE_RUNNING;
        machine->released = true;
    }
}

static bool sleep_on(struct machine *machine, struct core *core)
{
    machine->tile->polls[core->id].at = machine->now;
    core->state = CORE_POLLS;
    return false;
}

static void note_boot_load(struct tile *tile, uint64_t load)
{
    for (unsigned i = 0; i < BOOT_LOADS && i < tile->boot_load_count; i++)
        tile->is_idle |= tile->boot_loads[i] == load;
    tile->boot_loads[tile->boot_load_count++ % BOOT_LOADS] = load;
}

/* For a word that only a store or a semaphore's instruction can change. False when the core goes to
 * sleep instead, which changes no cycle. */
static bool keeps_awake(struct machine *machine, struct core *core, uint32_t address,
                        uint32_t value)
{
    struct poll *poll = &machine->tile->polls[core->id];
    const uint32_t pushes = core->thread->frontend.executed;
    const cycle_t period = machine->now - poll->at;
    const bool repeats = poll->pc == core->pc && poll->address == address && poll->value == value &&
                         poll->pushes == pushes && period <= LONGEST_SPIN;

    if (machine->tile->boots)
        note_boot_load(machine->tile, (uint64_t)core->pc << 32 | address);
    if (repeats && poll->period == period && memcmp(poll->x, core->x, sizeof poll->x) == 0)
        return sleep_on(machine, core);
    if (repeats)
        memcpy(poll->x, core->x, sizeof poll->x);
    poll->pc = core->pc;
    poll->address = address;
    poll->value = value;
    poll->pushes = pushes;
    poll->period = repeats ? (uint32_t)period : 0;
    poll->at = machine->now;
    return true;
}

/* [Mailboxes] */

static unsigned mailbox_core(const struct machine *machine, const struct core *core)
{
    return machine->tile->boots ? 0 : 1 + core->id;
}

static bool await_mailbox(struct machine *machine, struct core *core, uint32_t address)
{
    machine->tile->polls[core->id] = (struct poll){.address = address, .period = 1};
    return sleep_on(machine, core);
}

static bool read_mailbox(uint32_t *out, struct machine *machine, struct core *core,
                         uint32_t address)
{
    struct mailbox *mailbox =
        &machine->tile->coprocessor
             .mailboxes[(address - TILE_MAILBOXES) / PAGE][mailbox_core(machine, core)];

    if (address & 4) {
        *out = mailbox->count > 0;
        return keeps_awake(machine, core, address, *out);
    }
    if (mailbox->count == 0)
        return await_mailbox(machine, core, address);
    *out = mailbox->values[0];
    memmove(mailbox->values, mailbox->values + 1, --mailbox->count * sizeof *out);
    machine->tile->polls[core->id].pc = 0;
    tile_wake_pollers(machine, machine->now + 1);
    return true;
}

static bool write_mailbox(struct machine *machine, struct core *core, uint32_t address,
                          uint32_t value)
{
    struct mailbox *own = machine->tile->coprocessor.mailboxes[mailbox_core(machine, core)];
    struct mailbox *mailbox = &own[(address - TILE_MAILBOXES) / PAGE];
    unsigned held = 0;

    for (unsigned i = 0; i < MAILBOX_CORES; i++)
        held += own[i].count;
    if (held == MAILBOX_SLOTS)
        return await_mailbox(machine, core, address);
    mailbox->values[mailbox->count++] = value;
    tile_wake_pollers(machine, machine->now + 1);
    return true;
}

/* A word of the GPRs or of the configuration, or NULL. A thread's own are 16 bytes apart. */
static const uint32_t *backend_word(const struct tile_registers *registers, const struct core *core,
                                    uint32_t address)
{
    const uint32_t shared = (address - MAP_CONFIG) / 4;
    const uint32_t own = shared - CONFIG_BANKS * CONFIG_WORDS;

    if ((address - MAP_GPRS) / 4 < GPRS)
        return &registers->threads[core->id].gprs[(address - MAP_GPRS) / 4];
    if (shared < CONFIG_BANKS * CONFIG_WORDS)
        return &registers->config[shared / CONFIG_WORDS][shared % CONFIG_WORDS];
    if (own % 4 == 0 && own / 4 < WORMHOLE_THREADS * THREAD_CONFIG_WORDS)
        return &registers->threads[own / 4 / THREAD_CONFIG_WORDS]
                    .config[own / 4 % THREAD_CONFIG_WORDS];
    return NULL;
}

/* [ConfigurationUnit]: a core's request takes it for a cycle, behind what it already has. Returns
 * the cycles that the request waits. */
static uint32_t take_config_unit(struct wormhole *state, cycle_t now)
{
    const cycle_t at = cycle_later(now, state->config_free_at);

    state->config_free_at = at + 1;
    return (uint32_t)(at - now);
}

static bool is_shared_register(uint32_t address)
{
    return address == TENSIX_MAP_CLOCK_LOW || address == TENSIX_MAP_CLOCK_HIGH ||
           address == TENSIX_MAP_CLOCK_HIGH_LATCHED || address == TENSIX_MAP_WAIT_DRAINED ||
           address == TENSIX_MAP_WAIT_MOP;
}

static bool load_register(struct loaded *out, struct machine *machine, struct core *core,
                          uint32_t address)
{
    struct tile_registers *registers = &machine->tile->coprocessor.registers;
    const uint32_t semaphore = (address - TENSIX_MAP_SEMAPHORES) / 4;

    out->latency = machine->arch->sync_load_latency;
    if (semaphore < SEMAPHORES) {
        out->value = machine->coprocessor.semaphores[semaphore].value;
        bus_count_poll(core, machine->now);
        return keeps_awake(machine, core, address, out->value);
    }
    if ((address - TILE_MAILBOXES) / PAGE < MAILBOX_CORES)
        return read_mailbox(&out->value, machine, core, address);

    const uint32_t *plain = tile_plain_register(registers, address);
    if (plain) {
        *out = (struct loaded){*plain, machine->arch->debug_load_latency};
        return keeps_awake(machine, core, address, out->value);
    }
    machine->tile->polls[core->id].pc = 0;
    if (is_shared_register(address))
        return bus_load(out, machine, core, address, 4);

    const uint32_t *word = backend_word(registers, core, address);
    if (!word)
        return refuse(machine, core, "reads", address, NULL);
    *out = (struct loaded){*word, CONFIG_LOAD_LATENCY};
    if (address >= MAP_CONFIG)
        out->latency += take_config_unit(&machine->tile->coprocessor, machine->now);
    return true;
}

static bool load(struct loaded *out, struct machine *machine, struct core *core, uint32_t address,
                 uint32_t size)
{
    if (address < machine->arch->l1_bytes) {
        machine->tile->words_read[address / 32] |= (uint8_t)(1U << address / 4 % 8);
        *out =
            (struct loaded){bytes_get(machine->l1 + address, size), machine->arch->l1_load_latency};
        return keeps_awake(machine, core, address, out->value);
    }
    if (!load_register(out, machine, core, address & ~3U))
        return false;
    out->value = out->value >> 8 * (address % 4) & UINT32_MAX >> (32 - 8 * size);
    return true;
}

/* [BabyRISCV/README]: four loads whose latency is N take N - 1 cycles. */
bool tile_load(struct loaded *out, struct machine *machine, struct core *core, uint32_t address,
               uint32_t size)
{
    struct loads *loads = &machine->tile->loads[core->id];
    cycle_t *room_at = &loads->room_at[loads->count % LOADS_IN_FLIGHT];

    if (machine->now < *room_at) {
        core->time = *room_at;
        return false;
    }
    if (!load(out, machine, core, address, size))
        return false;
    *room_at = machine->now + out->latency - 1;
    loads->count++;
    return true;
}

static bool push(struct machine *machine, struct core *core, uint32_t word)
{
    struct frontend *frontend = &core->thread->frontend;

    if (frontend_full(frontend))
        return bus_expect_push(core);
    frontend_add_real(frontend, (struct pushed){word, core->pc}, 0);
    frontend_enter(frontend, machine->now);
    coprocessor_notify(&machine->coprocessor, core->thread);
    return true;
}

static bool store_l1(struct machine *machine, struct core *core, uint32_t address, uint32_t size,
                     uint32_t value)
{
    if (program_holds(core->program, address & ~3U) && program_function_at(core->program, address))
        return refuse(machine, core, "writes", address, "is its own code");
    if (!bus_take_l1_port(machine, core, address))
        return false;
    bytes_put(l1_to_write(machine, address), size, value);
    tile_wake_pollers(machine, machine->now + 1);
    return true;
}

/* [SyncUnit]: it takes the unit's one turn in this cycle. */
static bool store_semaphore(struct machine *machine, struct core *core, unsigned index,
                            uint32_t value)
{
    struct coprocessor *cop = &machine->coprocessor;

    if (machine->now < cop->sync_issue_at) {
        core->time = cop->sync_issue_at;
        return false;
    }
    wormhole_step_semaphore(cop, index, value & 1, machine->now);
    coprocessor_notify(cop, core->thread);
    tile_wake_pollers(machine, machine->now + 1);
    return true;
}

static bool store_config(struct machine *machine, const struct core *core, uint32_t address,
                         uint32_t value)
{
    struct wormhole *state = &machine->tile->coprocessor;
    const uint32_t index = (address - MAP_CONFIG) / 4;
    const char *problem =
        wormhole_write_config(state, index / CONFIG_WORDS, index % CONFIG_WORDS, value);

    take_config_unit(state, machine->now);
    return !problem || refuse(machine, core, "writes", address, problem);
}

static bool store_plain(struct machine *machine, const struct core *core, uint32_t address,
                        uint32_t value)
{
    uint32_t *plain = tile_plain_register(&machine->tile->coprocessor.registers, address);

    if (!plain)
        return refuse(machine, core, "writes", address, NULL);
    if (address == MAP_DEBUG_FEATURES && (value & ~(uint32_t)WIDE_DST_FEATURE))
        return refuse(machine, core, "writes", address, "turns off features of the chip");
    if (counter_banks_start(address, value)) {
        diagnose_core(machine, core, "a kernel that counts by itself",
                      "leave out the harness's own flags for counters: `sweepdiff sweep --on-model "
                      "--dump-perf-counters` takes them from the model",
                      "starts the counters at 0x%x", address);
        return false;
    }
    if (address == CARD_SOFT_RESET &&
        ((value ^ *plain) & ~(uint32_t)(machine->tile->boots ? RESET_THREAD_CORES : 0)))
        return refuse(machine, core, "writes", address, "starts or stops other parts of the tile");
    *plain = value;
    machine->tile->resets |= address == CARD_SOFT_RESET ? value : 0;
    tile_wake_pollers(machine, machine->now + 1);
    return true;
}

bool tile_store(struct machine *machine, struct core *core, uint32_t address, uint32_t size,
                uint32_t value)
{
    struct tile *tile = machine->tile;
    struct frontend *frontend = &core->thread->frontend;

    if (size == 4 && address == TENSIX_MAP_PUSH)
        return push(machine, core, value);
    tile->polls[core->id].pc = 0;
    tile->boot_load_count = 0;
    tile->is_idle = false;
    if (address < machine->arch->l1_bytes)
        return store_l1(machine, core, address, size, value);
    if (size != 4)
        return refuse(machine, core, "writes", address, "takes only whole words");
    if ((address - TENSIX_MAP_SEMAPHORES) / 4 < SEMAPHORES)
        return store_semaphore(machine, core, (address - TENSIX_MAP_SEMAPHORES) / 4, value);
    if ((address - MAP_CONFIG) / 4 < CONFIG_BANKS * CONFIG_WORDS)
        return store_config(machine, core, address, value);
    if ((address - TILE_MAILBOXES) / PAGE < MAILBOX_CORES)
        return write_mailbox(machine, core, address, value);
    if ((address - MAP_GPRS) / 4 < GPRS) {
        tile->coprocessor.registers.threads[core->id].gprs[(address - MAP_GPRS) / 4] = value;
    } else if ((address - TENSIX_MAP_MOP_CONFIG) / 4 < MOP_REGISTERS) {
        if (frontend->mops_pending > 0)
            return refuse(machine, core, "writes", address,
                          "changes the loop of a MOP that is still to be expanded");
        frontend->mop[(address - TENSIX_MAP_MOP_CONFIG) / 4] = value;
    } else if (address != TENSIX_MAP_WAIT_DRAINED && address != TENSIX_MAP_WAIT_MOP) {
        return store_plain(machine, core, address, value);
    }
    return true;
}
