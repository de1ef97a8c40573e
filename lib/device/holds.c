/* What each instruction waits for before it issues. */
#include "device/units.h"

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
    if ((units & TENSIX_UNIT_SFPU) && now < cop->sfpu.results_at)
        return (struct hold){STALL_SFPU, cop->sfpu.results_at};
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
    case TENSIX_CFG_UNPACK_DST_TILE:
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

/* `then`, unless the client's wait mask keeps it from its section of Dst. */
static struct hold await_section(const struct coprocessor *cop, enum client client,
                                 struct hold then)
{
    const uint32_t mask = cop->config[TENSIX_CFG_UNPACK_WAIT_MASK + client];
    const uint64_t *done = cop->sections_done;

    for (enum client other = 0; mask != 0 && other < CLIENTS; other++) {
        if (!field(mask, other, 1))
            continue;
        if (other == CLIENT_PACK && done[client] >= done[other] + DST_SECTIONS)
            return (struct hold){STALL_DST_FREE, CYCLE_NEVER};
        if (other != CLIENT_PACK && done[client] >= done[other])
            return (struct hold){STALL_DST_VALID, CYCLE_NEVER};
    }
    return then;
}

static struct hold await_vectors(const struct coprocessor *cop, uint32_t left, uint32_t right,
                                 cycle_t now)
{
    const struct sfpu *sfpu = &cop->sfpu;

    return hold_until(
        STALL_SFPU,
        cycle_later(sfpu->issue_at, cycle_later(sfpu->ready_at[left], sfpu->ready_at[right])), now);
}

static struct hold await_unpacker_a(const struct coprocessor *cop, cycle_t now)
{
    const bool active = cop->engines[ENGINE_UNPACK_A].active;

    return hold_until(STALL_UNPACKER, active ? CYCLE_NEVER : cop->unpack_issue_at, now);
}

__attribute__((flatten)) struct hold units_hold(const struct coprocessor *cop, uint32_t word,
                                                cycle_t now)
{
    switch (word >> 24) {
    case TENSIX_OP_UNPACR:
        if (now < cop->unpack_issue_at)
            return (struct hold){STALL_UNPACKER, cop->unpack_issue_at};
        return await_free(cop, word, now);
    case TENSIX_OP_UNPACR_DST:
        return await_section(cop, CLIENT_UNPACK, await_unpacker_a(cop, now));
    case TENSIX_OP_UNPACR_ZERO:
    case TENSIX_OP_SETDVALID:
        return await_free(cop, word, now);
    case TENSIX_OP_CLEARDVALID:
        return await_valid(cop, word, now);
    case TENSIX_OP_MOVA2D:
        return await_section(cop, CLIENT_MATH, await_valid(cop, word | TENSIX_SRC_A, now));
    case TENSIX_OP_MVMUL:
    case TENSIX_OP_ELWADD:
    case TENSIX_OP_ELWSUB:
    case TENSIX_OP_ELWMUL:
        return await_section(cop, CLIENT_MATH, await_valid(cop, ALL_SOURCES, now));
    case TENSIX_OP_ZEROACC:
        return hold_until(STALL_FPU, cop->fpu_issue_at, now);
    case TENSIX_OP_SFPLOAD:
    case TENSIX_OP_SFPSTORE:
        return await_section(
            cop, CLIENT_SFPU,
            await_vectors(cop, sfpu_register(word, 0), sfpu_register(word, 0), now));
    case TENSIX_OP_SFPMAD:
    case TENSIX_OP_SFPLUT:
    case TENSIX_OP_SFPIADD:
    case TENSIX_OP_SFPSTOCHRND:
        return await_vectors(cop, sfpu_register(word, 4), sfpu_register(word, 8), now);
    case TENSIX_OP_PACR:
        return await_section(cop, CLIENT_PACK,
                             hold_while(STALL_PACKER, cop->engines[ENGINE_PACK].active));
    case TENSIX_OP_SECTION_DONE:
        return client_of(word) == CLIENTS
                   ? no_hold
                   : await_section(cop, client_of(word), await_units(cop, word, now));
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
