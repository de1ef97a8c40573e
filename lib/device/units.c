#include "device/units.h"

#include <stddef.h>

#include "sweeps/firmware/memory_map.h"

enum { FACE_DATUMS = 256, TILE_FACES = 4, DST_TILES = 16 };
enum { ALL_SOURCES = TENSIX_SRC_A | TENSIX_SRC_B };

static const struct {
    enum tensix_config format, address;
} engine_config[ENGINES] = {
    [ENGINE_UNPACK_A] = {TENSIX_CFG_UNPACK_A_FORMAT, TENSIX_CFG_UNPACK_A_ADDRESS},
    [ENGINE_UNPACK_B] = {TENSIX_CFG_UNPACK_B_FORMAT, TENSIX_CFG_UNPACK_B_ADDRESS},
    [ENGINE_PACK] = {TENSIX_CFG_PACK_FORMAT, TENSIX_CFG_PACK_ADDRESS},
};

static uint32_t field(uint32_t word, unsigned low, unsigned width)
{
    return (word >> low) & ((1U << width) - 1);
}

static bool names_source(uint32_t word, unsigned source)
{
    return field(word, source, 1) != 0;
}

static const struct hold no_hold = {STALL_NONE, 0};

static struct hold hold_until(enum stall stall, cycle_t until, cycle_t now)
{
    return now < until ? (struct hold){stall, until} : no_hold;
}

static struct hold hold_while(enum stall stall, bool condition)
{
    return condition ? (struct hold){stall, CYCLE_NEVER} : no_hold;
}

static struct hold await_free(const struct coprocessor *cop, uint32_t sources, cycle_t now)
{
    for (unsigned i = 0; i < SOURCES; i++) {
        const struct bank *bank = &cop->sources[i].banks[cop->sources[i].sets % SOURCE_BANKS];
        const cycle_t free_at = bank->valid ? CYCLE_NEVER : bank->owned_at;

        if (names_source(sources, i) && cop->engines[i].active)
            return (struct hold){STALL_UNPACKER, CYCLE_NEVER};
        if (names_source(sources, i) && now < free_at)
            return (struct hold){i == 0 ? STALL_SRC_A_FREE : STALL_SRC_B_FREE, free_at};
    }
    return no_hold;
}

static struct hold await_valid(const struct coprocessor *cop, uint32_t sources, cycle_t now)
{
    for (unsigned i = 0; i < SOURCES; i++) {
        const struct bank *bank = &cop->sources[i].banks[cop->sources[i].clears % SOURCE_BANKS];
        const cycle_t valid_at = bank->valid ? bank->owned_at : CYCLE_NEVER;

        if (names_source(sources, i) && now < valid_at)
            return (struct hold){i == 0 ? STALL_SRC_A_VALID : STALL_SRC_B_VALID, valid_at};
    }
    return hold_until(STALL_FPU, cop->fpu_issue_at, now);
}

static cycle_t settled_at(const struct engine *engine)
{
    return engine->active ? CYCLE_NEVER : engine->results_at;
}

static struct hold await_units(const struct coprocessor *cop, uint32_t units, cycle_t now)
{
    const cycle_t unpacked_at = cycle_later(settled_at(&cop->engines[ENGINE_UNPACK_A]),
                                            settled_at(&cop->engines[ENGINE_UNPACK_B]));

    if ((units & TENSIX_UNIT_UNPACK) && now < unpacked_at)
        return (struct hold){STALL_UNPACKER, unpacked_at};
    if ((units & TENSIX_UNIT_MATH) && now < cop->fpu_results_at)
        return (struct hold){STALL_FPU, cop->fpu_results_at};
    if (units & TENSIX_UNIT_PACK)
        return hold_until(STALL_PACKER, settled_at(&cop->engines[ENGINE_PACK]), now);
    return no_hold;
}

/* An engine reads its registers throughout a transfer. */
static struct hold await_config(const struct coprocessor *cop, uint32_t config)
{
    switch (config) {
    case TENSIX_CFG_UNPACK_A_FORMAT:
    case TENSIX_CFG_UNPACK_A_ADDRESS:
        return hold_while(STALL_UNPACKER, cop->engines[ENGINE_UNPACK_A].active);
    case TENSIX_CFG_UNPACK_B_FORMAT:
    case TENSIX_CFG_UNPACK_B_ADDRESS:
        return hold_while(STALL_UNPACKER, cop->engines[ENGINE_UNPACK_B].active);
    case TENSIX_CFG_PACK_FORMAT:
    case TENSIX_CFG_PACK_ADDRESS:
    case TENSIX_CFG_PACK_DST_TILE:
        return hold_while(STALL_PACKER, cop->engines[ENGINE_PACK].active);
    default:
        return no_hold;
    }
}

static struct hold await_semaphore(const struct coprocessor *cop, uint32_t word)
{
    const struct semaphore *semaphore = &cop->semaphores[instruction_semaphore(word)];
    const uint32_t condition = field(word, 4, 4);

    if ((condition & TENSIX_NOT_EMPTY) && semaphore->value == 0)
        return (struct hold){STALL_SEMAPHORE_EMPTY, CYCLE_NEVER};
    return hold_while(STALL_SEMAPHORE_FULL,
                      (condition & TENSIX_NOT_FULL) && semaphore->value >= semaphore->max);
}

__attribute__((flatten)) struct hold units_hold(const struct coprocessor *cop, uint32_t word,
                                                cycle_t now)
{
    switch (word >> 24) {
    case TENSIX_OP_UNPACR:
        if (now < cop->unpack_issue_at)
            return (struct hold){STALL_UNPACKER, cop->unpack_issue_at};
        return await_free(cop, word, now);
    case TENSIX_OP_SETDVALID:
        return await_free(cop, word, now);
    case TENSIX_OP_CLEARDVALID:
        return await_valid(cop, word, now);
    case TENSIX_OP_MOVA2D:
        return await_valid(cop, word | TENSIX_SRC_A, now);
    case TENSIX_OP_MVMUL:
    case TENSIX_OP_ELWADD:
    case TENSIX_OP_ELWSUB:
    case TENSIX_OP_ELWMUL:
        return await_valid(cop, ALL_SOURCES, now);
    case TENSIX_OP_ZEROACC:
        return hold_until(STALL_FPU, cop->fpu_issue_at, now);
    case TENSIX_OP_PACR:
        return hold_while(STALL_PACKER, cop->engines[ENGINE_PACK].active);
    case TENSIX_OP_STALLWAIT:
        return await_units(cop, word, now);
    case TENSIX_OP_SETCFG:
        return await_config(cop, field(word, 18, 6));
    case TENSIX_OP_SEMWAIT:
        return await_semaphore(cop, word);
    case TENSIX_OP_SEMINIT:
    case TENSIX_OP_SEMPOST:
    case TENSIX_OP_SEMGET:
        return hold_until(STALL_SYNC_UNIT, cop->sync_issue_at, now);
    default:
        return no_hold;
    }
}

/* After a change to a bank, an engine or a semaphore: threads that wait for one look again. */
static void wake_threads(struct coprocessor *cop)
{
    for (unsigned i = 0; i < MAX_CORES; i++)
        if (cop->threads[i].issue_at == CYCLE_NEVER)
            cop->threads[i].issue_at = cop->threads_due = 0;
}

static void set_dvalid(struct source *source, cycle_t at)
{
    source->banks[source->sets++ % SOURCE_BANKS] = (struct bank){.valid = true, .owned_at = at};
}

static void set_dvalids(struct coprocessor *cop, uint32_t sources, cycle_t now)
{
    for (unsigned i = 0; i < SOURCES; i++)
        if (names_source(sources, i))
            set_dvalid(&cop->sources[i], now + 1);
    wake_threads(cop);
}

static void clear_dvalids(struct coprocessor *cop, uint32_t sources, cycle_t now)
{
    for (unsigned i = 0; i < SOURCES; i++) {
        struct source *source = &cop->sources[i];

        if (names_source(sources, i))
            source->banks[source->clears++ % SOURCE_BANKS] = (struct bank){.owned_at = now + 1};
    }
    wake_threads(cop);
}

static void expect_results(struct thread *thread, cycle_t at)
{
    thread->results_at = cycle_later(thread->results_at, at);
}

static const char *check_dst(const struct coprocessor *cop, uint32_t first, uint32_t tiles)
{
    const uint32_t held = cop->config[TENSIX_CFG_DST_32BIT] ? DST_TILES / 2 : DST_TILES;

    return first + tiles > held ? "names a tile beyond the end of Dst" : NULL;
}

static const char *start_transfer(struct coprocessor *cop, enum engine_id id, unsigned thread,
                                  uint32_t word, cycle_t data_at, uint32_t datums_per_cycle)
{
    const uint32_t faces = field(word, 4, 4);
    const uint32_t format = cop->config[engine_config[id].format];
    const uint32_t words = faces * tensix_face_bytes(format) / L1_WORD_BYTES;
    uint32_t *address = &cop->config[engine_config[id].address];

    if (faces == 0 || faces > TILE_FACES)
        return "must move 1 to 4 faces";
    if (words == 0)
        return "runs before its unit has a valid format";
    if (*address < TENSIX_MAP_BUFFERS / L1_WORD_BYTES ||
        *address + words > TENSIX_MAP_BUFFERS_END / L1_WORD_BYTES)
        return "has an address outside the tile buffers";
    *address += words;
    cop->threads[thread].transfers++;
    cop->engines[id] = (struct engine){
        .active = true,
        .set_valid = id != ENGINE_PACK && field(word, 8, 1),
        .thread = thread,
        .words_left = words,
        .data_at = data_at,
        .earliest_end = data_at + faces * FACE_DATUMS / datums_per_cycle,
    };
    return NULL;
}

void units_finish_transfer(struct coprocessor *cop, enum engine_id id, cycle_t now)
{
    struct engine *engine = &cop->engines[id];
    struct thread *thread = &cop->threads[engine->thread];

    engine->active = false;
    engine->results_at =
        now + 1 + (id == ENGINE_PACK ? cop->arch->pack_latency : cop->arch->unpack_latency);
    if (id != ENGINE_PACK && engine->set_valid)
        set_dvalid(&cop->sources[id], engine->results_at);
    thread->transfers--;
    expect_results(thread, engine->results_at);
    wake_threads(cop);
}

static const char *issue_unpack(struct coprocessor *cop, unsigned thread, uint32_t word,
                                cycle_t now)
{
    if (names_source(word, 0) == names_source(word, 1))
        return "must name one source";
    cop->unpack_issue_at = now + cop->arch->unpack_setup;
    return start_transfer(cop, names_source(word, 0) ? ENGINE_UNPACK_A : ENGINE_UNPACK_B, thread,
                          word, cop->unpack_issue_at, cop->arch->unpack_datums);
}

static const char *issue_pack(struct coprocessor *cop, unsigned thread, uint32_t word, cycle_t now)
{
    const uint32_t datum_bytes = cop->config[TENSIX_CFG_DST_32BIT] ? 4 : 2;
    const char *problem = check_dst(cop, cop->config[TENSIX_CFG_PACK_DST_TILE], 1);

    return problem ? problem
                   : start_transfer(cop, ENGINE_PACK, thread, word, now + cop->arch->pack_setup,
                                    cop->arch->pack_dst_bytes / datum_bytes);
}

static void occupy_fpu(struct coprocessor *cop, unsigned thread, cycle_t now)
{
    cop->fpu_issue_at = now + 1;
    cop->fpu_results_at = now + cop->arch->fpu_latency;
    expect_results(&cop->threads[thread], cop->fpu_results_at);
}

static const char *issue_config(struct coprocessor *cop, unsigned thread, uint32_t word,
                                cycle_t now)
{
    if (field(word, 18, 6) >= CONFIG_REGISTERS)
        return "names no configuration register";
    cop->config[field(word, 18, 6)] = field(word, 0, 18);
    cop->threads[thread].issue_at = now + cop->arch->config_cycles;
    expect_results(&cop->threads[thread], cop->threads[thread].issue_at);
    return NULL;
}

/* The chip saturates where this fails, and the lost token hangs it later. */
static const char *issue_semaphore(struct coprocessor *cop, uint32_t word, cycle_t now)
{
    struct semaphore *semaphore = &cop->semaphores[instruction_semaphore(word)];

    if (field(word, 0, 4) >= SEMAPHORES)
        return "names a semaphore above 7";
    if (word >> 24 == TENSIX_OP_SEMWAIT)
        return NULL;
    cop->sync_issue_at = now + 1;
    wake_threads(cop);
    if (word >> 24 == TENSIX_OP_SEMINIT) {
        semaphore->value = semaphore->initial = field(word, 4, 4);
        semaphore->max = field(word, 8, 4);
    } else if (word >> 24 == TENSIX_OP_SEMPOST) {
        if (semaphore->value >= semaphore->max)
            return "posts a semaphore that is at its maximum";
        semaphore->value++;
    } else {
        if (semaphore->value == 0)
            return "takes from a semaphore that is at zero";
        semaphore->value--;
    }
    return NULL;
}

__attribute__((flatten)) const char *units_issue(struct coprocessor *cop, unsigned thread,
                                                 uint32_t word, cycle_t now)
{
    switch (word >> 24) {
    case TENSIX_OP_NOP:
    case TENSIX_OP_STALLWAIT:
        return NULL;
    case TENSIX_OP_UNPACR:
        return issue_unpack(cop, thread, word, now);
    case TENSIX_OP_SETDVALID:
        set_dvalids(cop, word, now);
        return NULL;
    case TENSIX_OP_CLEARDVALID:
        cop->fpu_issue_at = now + 1;
        clear_dvalids(cop, word, now);
        return NULL;
    case TENSIX_OP_MOVA2D:
    case TENSIX_OP_MVMUL:
    case TENSIX_OP_ELWADD:
    case TENSIX_OP_ELWSUB:
    case TENSIX_OP_ELWMUL:
        occupy_fpu(cop, thread, now);
        if (word & ALL_SOURCES)
            clear_dvalids(cop, word, now);
        return check_dst(cop, cop->config[TENSIX_CFG_MATH_DST_TILE], 1);
    case TENSIX_OP_ZEROACC:
        occupy_fpu(cop, thread, now);
        return check_dst(cop, field(word, 0, 8), field(word, 8, 8));
    case TENSIX_OP_PACR:
        return issue_pack(cop, thread, word, now);
    case TENSIX_OP_SETCFG:
        return issue_config(cop, thread, word, now);
    case TENSIX_OP_SEMINIT:
    case TENSIX_OP_SEMPOST:
    case TENSIX_OP_SEMGET:
    case TENSIX_OP_SEMWAIT:
        return issue_semaphore(cop, word, now);
    case TENSIX_OP_MOP:
        return "is a MOP with operands, or inside a MOP";
    default:
        return "has no known opcode";
    }
}
