/* What several kinds of instruction do to the coprocessor. */
#ifndef DEVICE_EFFECTS_H
#define DEVICE_EFFECTS_H

#include "device/coprocessor.h"

/* Sets of enum stall. */
enum {
    WAITS_FOR_FREE_BANK = 1 << STALL_SRC_A_FREE | 1 << STALL_SRC_B_FREE,
    WAITS_FOR_VALID_BANK = 1 << STALL_SRC_A_VALID | 1 << STALL_SRC_B_VALID,
    WAITS_FOR_DST = 1 << STALL_DST_FREE | 1 << STALL_DST_VALID,
    WAITS_FOR_SEMAPHORE = 1 << STALL_SEMAPHORE_EMPTY | 1 << STALL_SEMAPHORE_FULL,
};

/* After a change to a bank, an engine or a semaphore: threads that wait for it look again. */
static inline void wake_threads(struct coprocessor *cop, unsigned stalls)
{
#pragma GCC unroll 4
    for (unsigned i = 0; i < MAX_CORES; i++) {
        struct thread *thread = &cop->threads[i];

        if (thread->issue_at == CYCLE_NEVER && (stalls >> thread->stall & 1))
            thread->issue_at = thread->due = cop->threads_due = 0;
    }
}

static inline void set_dvalid(struct coprocessor *cop, unsigned index, cycle_t at, bool mocked)
{
    struct source *source = &cop->sources[index];

    source->banks[source->sets++ % SOURCE_BANKS] = (struct bank){true, mocked, at};
    cop->lineage.tally.dvalids++;
}

static inline struct bank_faces *filling_bank(struct coprocessor *cop, unsigned index)
{
    return &cop->lineage.banks[index][cop->sources[index].sets % SOURCE_BANKS];
}

static inline void expect_results(struct thread *thread, cycle_t at)
{
    thread->results_at = cycle_later(thread->results_at, at);
}

/* Returns when the result is ready. */
static inline cycle_t occupy_fpu(struct coprocessor *cop, struct thread *thread, cycle_t now)
{
    cop->fpu_issue_at = now + 1;
    cop->fpu_results_at = now + cop->arch->fpu_latency;
    expect_results(thread, cop->fpu_results_at);
    return cop->fpu_results_at;
}

static inline const char *check_dst(const struct coprocessor *cop, uint32_t first, uint32_t tiles)
{
    const uint32_t held = cop->config[TENSIX_CFG_DST_32BIT] ? DST_TILES / 2 : DST_TILES;

    return first + tiles > held ? "names a tile beyond the end of Dst" : NULL;
}

/* Each issues its instruction, and returns NULL or what is wrong with it. */
const char *transfer_unpack(struct coprocessor *cop, unsigned thread, uint32_t word, cycle_t now);
const char *transfer_unpack_to_dst(struct coprocessor *cop, unsigned thread, uint32_t word,
                                   cycle_t now);
const char *transfer_pack(struct coprocessor *cop, unsigned thread, uint32_t word, cycle_t now);

#endif
