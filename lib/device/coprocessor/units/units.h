/* The coprocessor's instructions, and what several kinds of them wait for and do. */
#ifndef DEVICE_COPROCESSOR_UNITS_UNITS_H
#define DEVICE_COPROCESSOR_UNITS_UNITS_H

#include "device/coprocessor/coprocessor.h"

/* fpu.c */
attempt_fn attempt_set_dvalid, attempt_clear_dvalid, attempt_compute, attempt_zero;
/* sfpu.c */
attempt_fn attempt_vector_load, attempt_vector_store, attempt_vector_multiply,
    attempt_vector_simple;
/* transfer.c */
attempt_fn attempt_unpack, attempt_unpack_to_dst, attempt_pack;
/* control.c */
attempt_fn attempt_nop, attempt_stall_wait, attempt_section_done, attempt_write_descriptor,
    attempt_set_config, attempt_semaphore_wait, attempt_semaphore_change;

/* Records what is wrong with the thread's next instruction, unless there is a fault already.
 * `problem` follows "pushed 0x42000011, which ". Returns true. */
__attribute__((cold)) bool unit_fault(struct coprocessor *cop, const struct thread *thread,
                                      const char *problem);

static inline uint32_t field(uint32_t word, unsigned low, unsigned width)
{
    return (word >> low) & ((1U << width) - 1);
}

static inline bool names_source(uint32_t word, unsigned source)
{
    return field(word, source, 1) != 0;
}

/* Each of the held_* functions returns whether it holds the thread, and if so records why. */

/* A hold until CYCLE_NEVER lasts until wake_threads() names its stall. */
static inline bool held_until(struct thread *thread, enum stall stall, cycle_t until, cycle_t now)
{
    if (now >= until)
        return false;
    thread->stall = stall;
    thread->issue_at = until;
    return true;
}

static inline bool held_while(struct thread *thread, enum stall stall, bool condition)
{
    return condition && held_until(thread, stall, CYCLE_NEVER, 0);
}

/* By the client's wait mask, from its section of Dst. */
static inline bool held_from_dst(const struct coprocessor *cop, struct thread *thread,
                                 enum client client)
{
    const uint64_t *done = cop->sections_done;

    for (uint32_t mask = field(cop->config[TENSIX_CFG_UNPACK_WAIT_MASK + client], 0, CLIENTS); mask;
         mask &= mask - 1) {
        const int other = __builtin_ctz(mask);

        if (other == CLIENT_PACK
                ? held_while(thread, STALL_DST_FREE, done[client] >= done[other] + DST_SECTIONS)
                : held_while(thread, STALL_DST_VALID, done[client] >= done[other]))
            return true;
    }
    return false;
}

/* Until the unpacker of `source` is idle and has a bank to fill. */
static inline bool held_from_filling(const struct coprocessor *cop, struct thread *thread,
                                     unsigned source, cycle_t now)
{
    const struct bank *bank = &cop->sources[source].banks[cop->sources[source].sets % SOURCE_BANKS];

    return held_while(thread, STALL_UNPACKER, cop->engines[source].active) ||
           held_until(thread, source == 0 ? STALL_SRC_A_FREE : STALL_SRC_B_FREE,
                      bank->valid ? CYCLE_NEVER : bank->owned_at, now);
}

/* Until the FPU is free and has its bank of each of `sources`. */
static inline bool held_from_reading(const struct coprocessor *cop, struct thread *thread,
                                     uint32_t sources, cycle_t now)
{
#pragma GCC unroll 2
    for (unsigned i = 0; i < SOURCES; i++) {
        const struct bank *bank = &cop->sources[i].banks[cop->sources[i].clears % SOURCE_BANKS];

        if (names_source(sources, i) &&
            held_until(thread, i == 0 ? STALL_SRC_A_VALID : STALL_SRC_B_VALID,
                       bank->valid ? bank->owned_at : CYCLE_NEVER, now))
            return true;
    }
    return held_until(thread, STALL_FPU, cop->fpu_issue_at, now);
}

/* After a change to a bank, an engine or a semaphore: threads that wait for it look again. */
static inline void wake_threads(struct coprocessor *cop, unsigned stalls)
{
#pragma GCC unroll 4
    for (unsigned i = 0; i < MAX_CORES; i++) {
        struct thread *thread = &cop->threads[i];

        if (thread->issue_at == CYCLE_NEVER && (stalls >> thread->stall & 1))
            thread->issue_at = thread->due = 0;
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

#define BEYOND_DST "names a tile beyond the end of Dst"

static inline bool is_beyond_dst(const struct coprocessor *cop, uint32_t first, uint32_t tiles)
{
    return first + tiles > (cop->config[TENSIX_CFG_DST_32BIT] ? DST_TILES / 2 : DST_TILES);
}

#endif
