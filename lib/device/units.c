/* What each instruction does when it issues. */
#include "device/units.h"

#include <stddef.h>

#include "device/effects.h"

enum { TILE_VECTORS = TILE_FACES * FACE_VECTORS };

static void set_empty_dvalids(struct coprocessor *cop, uint32_t word, cycle_t now)
{
    for (unsigned i = 0; i < SOURCES; i++) {
        if (!names_source(word, i))
            continue;
        filling_bank(cop, i)->count = 0;
        set_dvalid(cop, i, now + 1, word >> 24 == TENSIX_OP_SETDVALID);
    }
    wake_threads(cop, WAITS_FOR_VALID_BANK);
}

/* Returns whether one of them was a mock that nothing had used. */
static bool clear_dvalids(struct coprocessor *cop, uint32_t sources, cycle_t now)
{
    bool synthetic = false;

    coprocessor_end_burst(cop);
    for (unsigned i = 0; i < SOURCES; i++) {
        struct source *source = &cop->sources[i];
        const uint64_t bank = source->clears % SOURCE_BANKS;

        if (!names_source(sources, i))
            continue;
        synthetic |= source->banks[bank].mocked && !source->used;
        source->banks[bank] = (struct bank){.owned_at = now + 1};
        source->used = false;
        source->clears++;
        cop->lineage.banks[i][bank].count = 0;
    }
    wake_threads(cop, WAITS_FOR_FREE_BANK);
    return synthetic;
}

static const char *issue_compute(struct coprocessor *cop, unsigned thread, uint32_t word,
                                 cycle_t now)
{
    struct burst *burst = &cop->burst;

    if (burst->steps == 0 || burst->word != (word & ~(uint32_t)ALL_SOURCES)) {
        const uint32_t tile = cop->config[TENSIX_CFG_MATH_DST_TILE];
        const char *problem = check_dst(cop, tile, 1);

        if (problem)
            return problem;
        coprocessor_end_burst(cop);
        *burst = (struct burst){
            .word = word & ~(uint32_t)ALL_SOURCES, .dst_tile = tile, .time.from = now};
        for (unsigned i = 0; i < SOURCES; i++) {
            burst->banks[i] = cop->sources[i].clears % SOURCE_BANKS;
            cop->sources[i].used = true;
        }
    }
    burst->steps++;
    burst->time.until = occupy_fpu(cop, &cop->threads[thread], now);
    if (word & ALL_SOURCES)
        clear_dvalids(cop, word, now);
    return NULL;
}

static const char *issue_zero(struct coprocessor *cop, unsigned thread, uint32_t word, cycle_t now)
{
    const char *problem = check_dst(cop, field(word, 0, 8), field(word, 8, 8));

    occupy_fpu(cop, &cop->threads[thread], now);
    coprocessor_end_burst(cop);
    if (!problem)
        lineage_clear(&cop->lineage, field(word, 0, 8), field(word, 8, 8), now);
    return problem;
}

static void occupy_sfpu(struct coprocessor *cop, unsigned thread, uint32_t word, cycle_t now)
{
    const bool multiplies = word >> 24 == TENSIX_OP_SFPMAD || word >> 24 == TENSIX_OP_SFPLUT;
    const cycle_t ready_at = now + (multiplies ? cop->arch->sfpu_multiply_latency : 1);

    cop->sfpu.issue_at = now + 1;
    cop->sfpu.ready_at[sfpu_register(word, 0)] = ready_at;
    cop->sfpu.results_at = cycle_later(cop->sfpu.results_at, ready_at);
    expect_results(&cop->threads[thread], ready_at);
}

static const char *issue_vector_move(struct coprocessor *cop, unsigned thread, uint32_t word,
                                     cycle_t now)
{
    const uint32_t vector = cop->sfpu.position + field(word, 8, 8);
    const char *problem = check_dst(cop, vector / TILE_VECTORS, 1);

    if (problem)
        return problem;
    occupy_sfpu(cop, thread, word, now);
    coprocessor_end_burst(cop);
    if (word >> 24 == TENSIX_OP_SFPLOAD) {
        lineage_sfpu_load(&cop->lineage, sfpu_register(word, 0), vector, now);
    } else {
        lineage_sfpu_store(&cop->lineage, sfpu_register(word, 0), vector,
                           (struct interval){now, now + 1});
        cop->sfpu.position += field(word, 16, 8);
    }
    return NULL;
}

static const char *finish_section(struct coprocessor *cop, uint32_t word)
{
    if (client_of(word) == CLIENTS || field(word, 0, 24) != 1U << client_of(word))
        return "must name one unit";
    cop->sections_done[client_of(word)]++;
    coprocessor_end_burst(cop);
    wake_threads(cop, WAITS_FOR_DST);
    return NULL;
}

static void occupy_config(struct coprocessor *cop, unsigned thread, cycle_t now)
{
    cop->threads[thread].issue_at = now + cop->arch->config_cycles;
    expect_results(&cop->threads[thread], cop->threads[thread].issue_at);
}

static const char *set_config(struct coprocessor *cop, uint32_t config, uint32_t value)
{
    if (config >= CONFIG_REGISTERS)
        return "names no configuration register";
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
    wake_threads(cop, WAITS_FOR_SEMAPHORE);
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
        return transfer_unpack(cop, thread, word, now);
    case TENSIX_OP_UNPACR_DST:
        return transfer_unpack_to_dst(cop, thread, word, now);
    case TENSIX_OP_UNPACR_ZERO:
    case TENSIX_OP_SETDVALID:
        set_empty_dvalids(cop, word, now);
        return NULL;
    case TENSIX_OP_CLEARDVALID:
        cop->fpu_issue_at = now + 1;
        return clear_dvalids(cop, word, now)
                   ? "ends a synthetic SET/CLEAR pair: no instruction used the mocked dvalid"
                   : NULL;
    case TENSIX_OP_MOVA2D:
    case TENSIX_OP_MVMUL:
    case TENSIX_OP_ELWADD:
    case TENSIX_OP_ELWSUB:
    case TENSIX_OP_ELWMUL:
        return issue_compute(cop, thread, word, now);
    case TENSIX_OP_ZEROACC:
        return issue_zero(cop, thread, word, now);
    case TENSIX_OP_SFPLOAD:
    case TENSIX_OP_SFPSTORE:
        return issue_vector_move(cop, thread, word, now);
    case TENSIX_OP_SFPMAD:
    case TENSIX_OP_SFPLUT:
    case TENSIX_OP_SFPIADD:
    case TENSIX_OP_SFPSTOCHRND:
        occupy_sfpu(cop, thread, word, now);
        lineage_sfpu_compute(&cop->lineage, word >> 24, sfpu_register(word, 0),
                             sfpu_register(word, 4), sfpu_register(word, 8));
        return NULL;
    case TENSIX_OP_PACR:
        return transfer_pack(cop, thread, word, now);
    case TENSIX_OP_SECTION_DONE:
        return finish_section(cop, word);
    case TENSIX_OP_WRCFG:
        occupy_config(cop, thread, now);
        return NULL;
    case TENSIX_OP_SETCFG:
        occupy_config(cop, thread, now);
        return set_config(cop, field(word, 18, 6), field(word, 0, 18));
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
