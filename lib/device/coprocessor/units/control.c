/* Instructions that move no data: waits, configuration and semaphores. */
#include "device/coprocessor/units/units.h"

bool attempt_nop(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    (void)cop, (void)thread, (void)word, (void)now;
    return true;
}

static cycle_t settled_at(const struct engine *engine)
{
    return engine->active ? CYCLE_NEVER : engine->results_at;
}

bool attempt_stall_wait(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    const cycle_t unpacked_at = cycle_later(settled_at(&cop->engines[ENGINE_UNPACK_A]),
                                            settled_at(&cop->engines[ENGINE_UNPACK_B]));
    const cycle_t packed_at = settled_at(&cop->engines[ENGINE_PACK]);

    return !(
        ((word & TENSIX_UNIT_UNPACK) && held_until(thread, STALL_UNPACKER, unpacked_at, now)) ||
        ((word & TENSIX_UNIT_MATH) && held_until(thread, STALL_FPU, cop->fpu_results_at, now)) ||
        ((word & TENSIX_UNIT_SFPU) && held_until(thread, STALL_SFPU, cop->sfpu.results_at, now)) ||
        ((word & TENSIX_UNIT_PACK) && held_until(thread, STALL_PACKER, packed_at, now)));
}

bool attempt_section_done(struct coprocessor *cop, struct thread *thread, uint32_t word,
                          cycle_t now)
{
    const enum client client = (enum client)__builtin_ctz(word | 1U << CLIENTS);

    if (client != CLIENTS &&
        (held_from_dst(cop, thread, client) || !attempt_stall_wait(cop, thread, word, now)))
        return false;
    if (client == CLIENTS || field(word, 0, 24) != 1U << client)
        return unit_fault(cop, thread, "must name one unit");
    cop->sections_done[client]++;
    coprocessor_end_burst(cop);
    wake_threads(cop, WAITS_FOR_DST);
    return true;
}

static void occupy_config(const struct coprocessor *cop, struct thread *thread, cycle_t now)
{
    thread->issue_at = now + cop->arch->config_cycles;
    expect_results(thread, thread->issue_at);
}

bool attempt_write_descriptor(struct coprocessor *cop, struct thread *thread, uint32_t word,
                              cycle_t now)
{
    (void)word;
    occupy_config(cop, thread, now);
    return true;
}

/* An engine reads its registers throughout a transfer. */
static bool held_from_config(const struct coprocessor *cop, struct thread *thread, uint32_t config)
{
    switch (config) {
    case TENSIX_CFG_UNPACK_A_FORMAT:
    case TENSIX_CFG_UNPACK_A_ADDRESS:
    case TENSIX_CFG_UNPACK_DST_TILE:
        return held_while(thread, STALL_UNPACKER, cop->engines[ENGINE_UNPACK_A].active);
    case TENSIX_CFG_UNPACK_B_FORMAT:
    case TENSIX_CFG_UNPACK_B_ADDRESS:
        return held_while(thread, STALL_UNPACKER, cop->engines[ENGINE_UNPACK_B].active);
    case TENSIX_CFG_PACK_FORMAT:
    case TENSIX_CFG_PACK_ADDRESS:
    case TENSIX_CFG_PACK_DST_TILE:
        return held_while(thread, STALL_PACKER, cop->engines[ENGINE_PACK].active);
    default:
        return false;
    }
}

static void set_config(struct coprocessor *cop, uint32_t config, uint32_t value)
{
    cop->config[config] = value;
    if (config == TENSIX_CFG_UNPACK_A_ADDRESS)
        cop->addresses[ENGINE_UNPACK_A] = value * L1_WORD_BYTES;
    else if (config == TENSIX_CFG_UNPACK_B_ADDRESS)
        cop->addresses[ENGINE_UNPACK_B] = value * L1_WORD_BYTES;
    else if (config == TENSIX_CFG_PACK_ADDRESS)
        cop->addresses[ENGINE_PACK] = value * L1_WORD_BYTES;
    else if (config == TENSIX_CFG_SFPU_DST_TILE)
        cop->sfpu.position = value * TILE_VECTORS;
    else if (config >= TENSIX_CFG_UNPACK_WAIT_MASK)
        wake_threads(cop, WAITS_FOR_DST);
    if (config == TENSIX_CFG_MATH_DST_TILE || config == TENSIX_CFG_MATH_WAIT_MASK ||
        config == TENSIX_CFG_DST_32BIT)
        coprocessor_end_burst(cop);
    cop->lineage.dst_is_wide = cop->config[TENSIX_CFG_DST_32BIT] != 0;
    cop->pack_mask_written |= config == TENSIX_CFG_PACK_WAIT_MASK;
}

bool attempt_set_config(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    const uint32_t config = field(word, 18, 6);

    if (held_from_config(cop, thread, config))
        return false;
    occupy_config(cop, thread, now);
    if (config >= CONFIG_REGISTERS)
        return unit_fault(cop, thread, "names no configuration register");
    set_config(cop, config, field(word, 0, 18));
    return true;
}

/* Leaves a fault when it returns true. */
static bool beyond_semaphores(struct coprocessor *cop, const struct thread *thread, uint32_t word)
{
    return field(word, 0, 4) >= SEMAPHORES && unit_fault(cop, thread, "names a semaphore above 7");
}

bool attempt_semaphore_wait(struct coprocessor *cop, struct thread *thread, uint32_t word,
                            cycle_t now)
{
    const struct semaphore *semaphore = &cop->semaphores[instruction_semaphore(word)];
    const uint32_t condition = field(word, 4, 4);

    (void)now;
    if (held_while(thread, STALL_SEMAPHORE_EMPTY,
                   (condition & TENSIX_NOT_EMPTY) && semaphore->value == 0) ||
        held_while(thread, STALL_SEMAPHORE_FULL,
                   (condition & TENSIX_NOT_FULL) && semaphore->value >= semaphore->max))
        return false;
    beyond_semaphores(cop, thread, word);
    return true;
}

/* The chip saturates where this fails, and the lost token hangs it later. */
bool attempt_semaphore_change(struct coprocessor *cop, struct thread *thread, uint32_t word,
                              cycle_t now)
{
    struct semaphore *semaphore = &cop->semaphores[instruction_semaphore(word)];

    if (held_until(thread, STALL_SYNC_UNIT, cop->sync_issue_at, now))
        return false;
    if (beyond_semaphores(cop, thread, word))
        return true;
    cop->sync_issue_at = now + 1;
    wake_threads(cop, WAITS_FOR_SEMAPHORE);
    if (word >> 24 == TENSIX_OP_SEMINIT) {
        semaphore->value = semaphore->initial = field(word, 4, 4);
        semaphore->max = field(word, 8, 4);
    } else if (word >> 24 == TENSIX_OP_SEMPOST) {
        if (semaphore->value >= semaphore->max)
            return unit_fault(cop, thread, "posts a semaphore that is at its maximum");
        semaphore->value++;
    } else {
        if (semaphore->value == 0)
            return unit_fault(cop, thread, "takes from a semaphore that is at zero");
        semaphore->value--;
    }
    return true;
}
