/* The FPU, and the handshakes over its two sources. */
#include "device/coprocessor/units/units.h"

enum { ALL_SOURCES = TENSIX_SRC_A | TENSIX_SRC_B };

bool attempt_set_dvalid(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
#pragma GCC unroll 2
    for (unsigned i = 0; i < SOURCES; i++)
        if (names_source(word, i) && held_from_filling(cop, thread, i, now))
            return false;
#pragma GCC unroll 2
    for (unsigned i = 0; i < SOURCES; i++) {
        if (!names_source(word, i))
            continue;
        filling_bank(cop, i)->count = 0;
        set_dvalid(cop, i, now + 1, word >> 24 == TENSIX_OP_SETDVALID);
    }
    wake_threads(cop, WAITS_FOR_VALID_BANK);
    return true;
}

/* Returns whether one of them was a mock that nothing had used. */
static bool clear_dvalids(struct coprocessor *cop, uint32_t sources, cycle_t now)
{
    bool synthetic = false;

    coprocessor_end_burst(cop);
#pragma GCC unroll 2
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

bool attempt_clear_dvalid(struct coprocessor *cop, struct thread *thread, uint32_t word,
                          cycle_t now)
{
    if (held_from_reading(cop, thread, word, now))
        return false;
    cop->fpu_issue_at = now + 1;
    if (clear_dvalids(cop, word, now))
        unit_fault(cop, thread,
                   "ends a synthetic SET/CLEAR pair: no instruction used the mocked dvalid");
    return true;
}

static void occupy_fpu(struct coprocessor *cop, struct thread *thread, cycle_t now)
{
    cop->fpu_issue_at = now + 1;
    cop->fpu_results_at = now + cop->arch->fpu_latency;
    expect_results(thread, cop->fpu_results_at);
}

static void extend_burst(struct coprocessor *cop, struct thread *thread, cycle_t now)
{
    occupy_fpu(cop, thread, now);
    cop->burst.steps++;
    cop->burst.time.until = cop->fpu_results_at;
}

static void start_burst(struct coprocessor *cop, uint32_t word, uint32_t tile, cycle_t now)
{
    coprocessor_end_burst(cop);
    cop->burst.word = word;
    cop->burst.dst_tile = tile;
    cop->burst.time.from = now;
    for (unsigned i = 0; i < SOURCES; i++) {
        cop->burst.banks[i] = cop->sources[i].clears % SOURCE_BANKS;
        cop->sources[i].used = true;
    }
}

/* Apart from its caller, which then saves no registers. */
__attribute__((noinline)) static bool
attempt_new_compute(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    const uint32_t sources = word >> 24 == TENSIX_OP_MOVA2D ? word | TENSIX_SRC_A : ALL_SOURCES;
    const uint32_t step = word & ~(uint32_t)ALL_SOURCES;
    const uint32_t tile = cop->config[TENSIX_CFG_MATH_DST_TILE];

    if (held_from_dst(cop, thread, CLIENT_MATH) || held_from_reading(cop, thread, sources, now))
        return false;
    if (cop->burst.steps == 0 || cop->burst.word != step) {
        if (is_beyond_dst(cop, tile, 1))
            return unit_fault(cop, thread, BEYOND_DST);
        start_burst(cop, step, tile, now);
    }
    extend_burst(cop, thread, now);
    if (word & ALL_SOURCES)
        clear_dvalids(cop, word, now);
    return true;
}

/* Most instructions repeat the FPU's last one. What let that issue still holds, since anything that
 * could change it ends the burst. */
bool attempt_compute(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    if (word != cop->burst.word || cop->burst.steps == 0 || now < cop->fpu_issue_at)
        return attempt_new_compute(cop, thread, word, now);
    extend_burst(cop, thread, now);
    return true;
}

bool attempt_zero(struct coprocessor *cop, struct thread *thread, uint32_t word, cycle_t now)
{
    if (held_until(thread, STALL_FPU, cop->fpu_issue_at, now))
        return false;
    occupy_fpu(cop, thread, now);
    coprocessor_end_burst(cop);
    if (is_beyond_dst(cop, field(word, 0, 8), field(word, 8, 8)))
        return unit_fault(cop, thread, BEYOND_DST);
    lineage_clear(&cop->lineage, field(word, 0, 8), field(word, 8, 8), now);
    return true;
}
