#include "device/wormhole/card.h"

#include <stdlib.h>
#include <string.h>

#include "device/wormhole/tile.h"

enum { BOOT_RAM_BYTES = 4096, BOOT_STRIDE = 256, MOST_BOOT_CYCLES = 50 * 1000 * 1000 };

/* The places of a launch's words above L1. */
enum {
    PLACE_SEMAPHORES = MAX_L1_BYTES,
    PLACE_REGISTERS = PLACE_SEMAPHORES + SEMAPHORES * sizeof(struct semaphore),
    PLACE_END = PLACE_REGISTERS + sizeof(struct tile_registers),
};

struct card {
    struct card_options options;
    struct machine *boot; /* which has the card's L1 and registers */
    struct program *programs[CARD_CORES];
    struct program
        *boot_program; /* that the boot core runs, if the host has since loaded another */
    uint32_t held;     /* the soft reset register, as it was last obeyed */
    bool is_stirred;   /* the host has written since the cores last ran */
    uint32_t last_read;
};

static struct machine *new_machine(void)
{
    struct machine *machine = machine_new_empty(arch_find("wormhole"));

    machine->tile = heap_alloc(1, sizeof *machine->tile);
    coprocessor_reset(&machine->coprocessor, machine->arch);
    wormhole_attach(&machine->coprocessor, &machine->tile->coprocessor);
    return machine;
}

static struct tile_registers *registers_in(const struct machine *machine)
{
    return &machine->tile->coprocessor.registers;
}

static uint8_t *state_at(struct machine *machine, uint32_t place)
{
    return place < PLACE_REGISTERS
               ? (uint8_t *)machine->coprocessor.semaphores + (place - PLACE_SEMAPHORES)
               : (uint8_t *)registers_in(machine) + (place - PLACE_REGISTERS);
}

/* The chip's own default would be where the harness's linker script has the code, or no kernel
 * could start. */
static uint32_t start_of(const struct machine *machine, const struct program *program, unsigned id)
{
    const uint32_t *config = registers_in(machine)->config[0];

    return config[CONFIG_RESET_PC_OVERRIDE] >> id & 1 ? config[CONFIG_RESET_PCS + id]
                                                      : program->entry;
}

struct machine *launch_machine(const struct launch *launch)
{
    struct machine *machine = new_machine();

    for (size_t i = 0; i < launch->word_count; i++) {
        const struct launch_word word = launch->words[i];

        if (word.place % 4 == 0 && word.place < machine->arch->l1_bytes)
            bytes_put(l1_to_write(machine, word.place), 4, word.value);
        else if (word.place >= PLACE_SEMAPHORES && word.place <= PLACE_END - 4)
            memcpy(state_at(machine, word.place), &word.value, 4);
    }
    for (unsigned id = 0; id < LAUNCH_CORES; id++) {
        const struct program *program = launch->programs[id];
        const uint32_t start = start_of(machine, program, id);
        const bool strays = !program_holds(program, start);

        core_reset(&machine->cores[id], machine, id, program, strays ? program->entry : start,
                   machine->arch->local_ram_bytes[id]);
        machine->cores[id].strayed = strays;
        machine->cores[id].stray_target = start;
    }
    return machine;
}

struct card *card_new(const struct card_options *options)
{
    struct card *card = heap_alloc(1, sizeof *card);

    card->options = *options;
    card->boot = new_machine();
    card->boot->tile->boots = true;
    card->held = registers_in(card->boot)->soft_reset =
        RESET_BOOT_CORE | RESET_THREAD_CORES | RESET_NOC_CORE;
    return card;
}

void card_free(struct card *card)
{
    if (!card)
        return;
    machine_free(card->boot);
    for (unsigned core = 0; core < CARD_CORES; core++)
        program_free(card->programs[core]);
    program_free(card->boot_program);
    free(card);
}

static void copy_l1(struct machine *to, const struct machine *from)
{
    for (uint32_t at = 0; at < from->arch->l1_bytes; at += L1_BLOCK_BYTES)
        if (from->l1_written[at / L1_BLOCK_BYTES])
            memcpy(l1_to_write(to, at), from->l1 + at, L1_BLOCK_BYTES);
}

static void add_word(struct launch *launch, struct arena *arena, uint32_t place, uint32_t value)
{
    if (value != 0)
        *ARENA_PUSH(arena, launch->words, launch->word_count) = (struct launch_word){place, value};
}

static void add_words_read(struct launch *launch, struct arena *arena, const struct tile *tile,
                           const uint8_t *l1)
{
    for (uint32_t i = 0; i < COUNT_OF(tile->words_read); i++) {
        for (unsigned bits = tile->words_read[i]; bits; bits &= bits - 1) {
            const uint32_t address = 32 * i + 4 * (uint32_t)__builtin_ctz(bits);

            add_word(launch, arena, address, bytes_get(l1 + address, 4));
        }
    }
}

static int run_launch(struct card *card, struct error *err)
{
    SCOPED(arena) arena = {0};
    struct launch launch = {0};

    for (unsigned id = 0; id < LAUNCH_CORES; id++) {
        launch.programs[id] = card->programs[id];
        if (!launch.programs[id])
            return error_set(err, ERR_RUN, NULL, NULL, "the %s core is started without a program",
                             arch_core_name(id));
    }
    for (uint32_t place = PLACE_SEMAPHORES; place < PLACE_END; place += 4) {
        uint32_t value;

        memcpy(&value, state_at(card->boot, place), 4);
        add_word(&launch, &arena, place, value);
    }

    struct machine *machine = launch_machine(&launch);
    copy_l1(machine, card->boot);

    int rc = machine_run(machine, &card->options.limits, err);
    add_words_read(&launch, &arena, machine->tile, card->boot->l1);
    if (rc == 0 && card->options.launched)
        rc = card->options.launched(card->options.context, &launch, err);
    if (rc == 0) {
        copy_l1(card->boot, machine);
        memcpy(registers_in(card->boot)->host_signals, registers_in(machine)->host_signals,
               sizeof registers_in(machine)->host_signals);
    }
    machine_free(machine);
    return rc;
}

static void halt_boot_core(struct card *card)
{
    struct core *core = &card->boot->cores[0];

    core_release(core);
    *core = (struct core){.state = CORE_HALTED, .time = CYCLE_NEVER};
}

static int start_boot_core(struct card *card, struct error *err)
{
    struct program **loaded = &card->programs[CARD_BOOT_CORE];

    halt_boot_core(card);
    if (*loaded) {
        program_free(card->boot_program);
        card->boot_program = *loaded;
        *loaded = NULL;
    }
    if (!card->boot_program)
        return error_set(err, ERR_RUN, NULL, NULL, "the boot core is started without a program");
    core_reset(&card->boot->cores[0], card->boot, 0, card->boot_program, card->boot_program->entry,
               BOOT_RAM_BYTES);
    return 0;
}

static int run_boot_core(struct card *card, struct error *err)
{
    struct machine *boot = card->boot;
    const cycle_t limit = boot->now + MOST_BOOT_CYCLES;

    boot->err = err;
    boot->tile->is_idle = false;
    boot->tile->boot_load_count = 0;
    tile_wake_pollers(boot, boot->now);
    while (!boot->failed && boot->now < limit &&
           !(boot->tile->is_idle && coprocessor_idle(&boot->coprocessor)))
        machine_run_until(boot, boot->now + BOOT_STRIDE);
    if (boot->now == CYCLE_NEVER)
        boot->now = boot->ended_at + BOOT_STRIDE;
    else if (!boot->failed && boot->now >= limit)
        diagnose_endless_loop(boot, MOST_BOOT_CYCLES);
    return boot->failed ? ERR_RUN : 0;
}

/* Returns 1 after a launch. */
static int obey_reset(struct card *card, struct error *err)
{
    const uint32_t held = registers_in(card->boot)->soft_reset;
    const uint32_t released = (card->held | card->boot->tile->resets) & ~held;

    card->held = held;
    card->boot->tile->resets = 0;
    if (held & RESET_BOOT_CORE)
        halt_boot_core(card);
    if (released & RESET_BOOT_CORE)
        return start_boot_core(card, err);
    if (!(released & RESET_THREAD_CORES))
        return 0;
    if ((released & RESET_THREAD_CORES) != RESET_THREAD_CORES)
        return error_set(err, ERR_RUN, "the model starts unpack, math and pack together",
                         "boot from BRISC, as the harness does by default",
                         "only some of the cores are started");

    const int rc = run_launch(card, err);
    return rc < 0 ? rc : 1;
}

static int run_cores(struct card *card, struct error *err)
{
    int rc = 1;

    card->is_stirred = false;
    if (card->boot->failed)
        return error_set(err, ERR_RUN, NULL, NULL, "the boot core has stopped");
    while (rc > 0 && (rc = run_boot_core(card, err)) == 0)
        rc = obey_reset(card, err);
    return rc;
}

static bool in_l1(const struct card *card, uint32_t address, size_t size)
{
    return size <= card->boot->arch->l1_bytes && address <= card->boot->arch->l1_bytes - size;
}

/* NULL after a failure. */
static uint32_t *register_at(const struct card *card, uint32_t address, size_t size,
                             struct error *err)
{
    uint32_t *found = size == 4 && !counter_banks_hold(address)
                          ? tile_plain_register(registers_in(card->boot), address)
                          : NULL;

    if (!found)
        error_set(err, ERR_RUN, "the model has only L1 and the soft reset register there",
                  TILE_HINT, "the host cannot reach %zu bytes at 0x%x", size, address);
    return found;
}

/* What the host wrote before may have given the boot core work, which a reset must not cut off. */
static int write_register(struct card *card, uint32_t address, const void *bytes, size_t size,
                          struct error *err)
{
    uint32_t *word = register_at(card, address, size, err);
    int rc = word ? 0 : ERR_RUN;

    if (rc == 0 && card->is_stirred)
        rc = run_cores(card, err);
    if (rc < 0)
        return rc;
    *word = bytes_get(bytes, 4);
    card->is_stirred = true;
    rc = obey_reset(card, err);
    return rc < 0 ? rc : 0;
}

int card_write(struct card *card, uint32_t address, const void *bytes, size_t size,
               struct error *err)
{
    if (!in_l1(card, address, size))
        return write_register(card, address, bytes, size, err);
    for (size_t at = address / L1_BLOCK_BYTES; at * L1_BLOCK_BYTES < address + size; at++)
        card->boot->l1_written[at] = true;
    memcpy(card->boot->l1 + address, bytes, size);
    card->is_stirred = true;
    return 0;
}

int card_load(uint32_t *entry, struct card *card, unsigned core, const void *elf, size_t size,
              struct error *err)
{
    struct program *program = NULL;
    int rc = program_load_real(&program, elf, size, card->boot->arch->l1_bytes, err);

    if (rc < 0)
        return rc;
    program_free(card->programs[core]);
    card->programs[core] = program;
    for (size_t i = 0; rc == 0 && i < program->chunk_count; i++)
        rc = card_write(card, program->chunks[i].address, program->chunks[i].contents.bytes,
                        program->chunks[i].contents.size, err);
    *entry = program->entry;
    return rc;
}

/* A host that reads one place twice running is waiting for it, so the boot core gets another turn.
 */
int card_read(void *out, struct card *card, uint32_t address, size_t size, struct error *err)
{
    const int rc = card->is_stirred || address == card->last_read ? run_cores(card, err) : 0;

    card->last_read = address;
    if (rc < 0)
        return rc;
    if (in_l1(card, address, size)) {
        memcpy(out, card->boot->l1 + address, size);
        return 0;
    }

    const uint32_t *word = register_at(card, address, size, err);
    if (word)
        bytes_put(out, 4, *word);
    return word ? 0 : ERR_RUN;
}
