/* Signals come from how a cycle changes the coprocessor, which therefore holds no counting code. */
#include "device/counters/signals.h"

#include "device/coprocessor/engines.h"
#include "device/wormhole/opcodes.h"
#include "device/wormhole/wormhole.h"

/* What a thread did in a cycle. A word of 0 is no instruction. */
struct turn {
    uint32_t word;
    bool issued;
};

static enum instruction_kind real_kind_of(uint32_t word)
{
    switch (wormhole_opcodes[word >> 24].unit) {
    case UNIT_CONFIG:
        return KIND_CFG;
    case UNIT_SYNC:
    case UNIT_ANY:
        return KIND_SYNC;
    case UNIT_MATRIX:
    case UNIT_VECTOR:
        return KIND_FPU;
    case UNIT_UNPACK:
        return KIND_UNPACK;
    case UNIT_PACK:
        return KIND_PACK;
    default:
        return KIND_OTHER;
    }
}

static enum instruction_kind kind_of(uint32_t word)
{
    static const uint8_t by_opcode[256] = {
        [TENSIX_OP_WRCFG] = KIND_CFG,          [TENSIX_OP_SETCFG] = KIND_CFG,
        [TENSIX_OP_STALLWAIT] = KIND_SYNC,     [TENSIX_OP_SECTION_DONE] = KIND_SYNC,
        [TENSIX_OP_SEMINIT] = KIND_SYNC,       [TENSIX_OP_SEMPOST] = KIND_SYNC,
        [TENSIX_OP_SEMGET] = KIND_SYNC,        [TENSIX_OP_SEMWAIT] = KIND_SYNC,
        [TENSIX_OP_ZEROACC] = KIND_FPU,        [TENSIX_OP_MOVA2D] = KIND_FPU,
        [TENSIX_OP_MVMUL] = KIND_FPU,          [TENSIX_OP_ELWMUL] = KIND_FPU,
        [TENSIX_OP_ELWADD] = KIND_FPU,         [TENSIX_OP_ELWSUB] = KIND_FPU,
        [TENSIX_OP_CLEARDVALID] = KIND_FPU,    [TENSIX_OP_SFPLOAD] = KIND_FPU,
        [TENSIX_OP_SFPSTORE] = KIND_FPU,       [TENSIX_OP_SFPLUT] = KIND_FPU,
        [TENSIX_OP_SFPIADD] = KIND_FPU,        [TENSIX_OP_SFPMAD] = KIND_FPU,
        [TENSIX_OP_SFPSTOCHRND] = KIND_FPU,    [TENSIX_OP_UNPACR] = KIND_UNPACK,
        [TENSIX_OP_UNPACR_ZERO] = KIND_UNPACK, [TENSIX_OP_UNPACR_DST] = KIND_UNPACK,
        [TENSIX_OP_SETDVALID] = KIND_UNPACK,   [TENSIX_OP_PACR] = KIND_PACK,
    };

    return by_opcode[word >> 24];
}

static uint32_t next_word(const struct thread *thread)
{
    return frontend_has_next(&thread->frontend) ? frontend_next(&thread->frontend).word : 0;
}

static void count_threads(uint64_t *counts, const struct coprocessor *cop, const struct turn *turns,
                          cycle_t cycles)
{
    unsigned stalls = 0;
    bool math_available = false;
    bool math_ready = false;
    bool math_started = false;

    for (unsigned i = 0; i < COUNTED_THREADS; i++) {
        const enum instruction_kind kind =
            cop->wormhole ? real_kind_of(turns[i].word) : kind_of(turns[i].word);
        const enum stall stall =
            (int)cop->threads[i].stall < STALLS ? cop->threads[i].stall : STALL_NONE;

        if (turns[i].word == 0)
            continue;
        counts[SIGNAL_OF(SIGNAL_KIND_AVAILABLE, kind) + i] += cycles;
        if (turns[i].issued) {
            counts[SIGNAL_ISSUED + i] += cycles;
            counts[SIGNAL_OF(SIGNAL_KIND_ISSUED, kind) + i] += cycles;
        } else {
            counts[SIGNAL_STALLED + i] += cycles;
            counts[SIGNAL_OF(SIGNAL_WAITS, stall) + i] += cycles;
            stalls |= 1U << stall;
        }
        math_available |= kind == KIND_FPU;
        math_ready |= kind == KIND_FPU && !(WAITS_FOR_VALID_BANK >> stall & 1);
        math_started |= kind == KIND_FPU && turns[i].issued;
    }
    counts[SIGNAL_ANY_STALLED] += stalls ? cycles : 0;
    for (; stalls; stalls &= stalls - 1)
        counts[SIGNAL_ANY_WAITS + __builtin_ctz(stalls)] += cycles;
    counts[SIGNAL_MATH_AVAILABLE] += math_available ? cycles : 0;
    counts[SIGNAL_MATH_SOURCES_READY] += math_ready ? cycles : 0;
    counts[SIGNAL_MATH_STARTED] += math_started ? cycles : 0;
}

/* An access is a port's width of words, so an engine that gets half of what it asks for completes
 * one in every other cycle. */
static uint32_t accesses_left(const struct engine *engine)
{
    return (engine->words_left + engine->port_words - 1) / engine->port_words;
}

static void count_engines(struct sampler *sampler, const struct engine *before,
                          const struct engine *after, cycle_t now)
{
    uint64_t *counts = sampler->totals.counts;
    bool asks[ENGINES];
    bool gets[ENGINES];

    for (enum engine_id id = 0; id < ENGINES; id++) {
        const bool busy = before[id].active || after[id].active;

        asks[id] = before[id].words_left > 0 && now >= before[id].moves_at;
        gets[id] = asks[id] && accesses_left(&after[id]) < accesses_left(&before[id]);
        counts[SIGNAL_L1_ASKS + id] += asks[id];
        counts[SIGNAL_L1_GETS + id] += gets[id];
        if (id == ENGINE_PACK) {
            counts[SIGNAL_PACKER_BUSY] += busy;
            continue;
        }
        counts[SIGNAL_OF(SIGNAL_UNPACKER_BUSY_FOR, id) + after[id].thread] += busy;
        if (id == ENGINE_UNPACK_A && sampler->unpacks_to_dst)
            continue;
        counts[SIGNAL_SOURCE_ASKS + id] += asks[id];
        counts[SIGNAL_SOURCE_GETS + id] += gets[id];
        counts[SIGNAL_OF(SIGNAL_SOURCE_GETS_FOR, id) + after[id].thread] += gets[id];
    }
    counts[SIGNAL_SHARED_PORT_ASKS] += asks[ENGINE_UNPACK_B] || asks[ENGINE_PACK];
    counts[SIGNAL_SHARED_PORT_GETS] += gets[ENGINE_UNPACK_B] || gets[ENGINE_PACK];
}

void sampler_run_cycle(struct sampler *sampler, struct coprocessor *cop, cycle_t now)
{
    engines_move_words(cop, now);

    uint64_t *counts = sampler->totals.counts;
    const struct engine before[ENGINES] = {cop->engines[0], cop->engines[1], cop->engines[2]};
    struct turn turns[COUNTED_THREADS];
    uint32_t heads[COUNTED_THREADS];

    for (unsigned i = 0; i < COUNTED_THREADS; i++) {
        turns[i].word = next_word(&cop->threads[i]);
        heads[i] = cop->threads[i].frontend.issued;
    }
    (cop->wormhole ? coprocessor_run_real : coprocessor_run)(cop, now, now + 1);
    engines_move_words(cop, now + 1);
    for (unsigned i = 0; i < COUNTED_THREADS; i++)
        turns[i].issued = cop->threads[i].frontend.issued != heads[i];
    if (cop->wormhole)
        sampler->unpacks_to_dst = cop->wormhole->unpacks_to_dst;
    else if (!before[ENGINE_UNPACK_A].active && cop->engines[ENGINE_UNPACK_A].active)
        sampler->unpacks_to_dst =
            turns[cop->engines[ENGINE_UNPACK_A].thread].word >> 24 == TENSIX_OP_UNPACR_DST;

    const bool fpu = cop->fpu_results_at == now + cop->arch->fpu_latency;
    const bool sfpu = cop->sfpu.issue_at == now + 1;
    counts[SIGNAL_FPU] += fpu;
    counts[SIGNAL_SFPU] += sfpu;
    counts[SIGNAL_FPU_OR_SFPU] += fpu || sfpu;
    count_threads(counts, cop, turns, 1);
    count_engines(sampler, before, cop->engines, now);
}

void sampler_count_idle(struct sampler *sampler, const struct coprocessor *cop, cycle_t cycles)
{
    struct turn turns[COUNTED_THREADS];

    for (unsigned i = 0; i < COUNTED_THREADS; i++)
        turns[i] = (struct turn){next_word(&cop->threads[i]), false};
    count_threads(sampler->totals.counts, cop, turns, cycles);
}
