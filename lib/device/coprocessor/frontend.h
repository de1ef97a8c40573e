/* One thread's way into the coprocessor: the push FIFO, the MOP expander and the queue behind it.
 * One instruction moves from the FIFO, or from a MOP, to that queue each cycle.
 *
 * A push gives its core no answer, only a delay. So the core may execute many pushes early, and
 * leave them in front of the FIFO with the cycles between them. Each then enters in the cycle in
 * which a core that had waited would have pushed it. */
#ifndef DEVICE_COPROCESSOR_FRONTEND_H
#define DEVICE_COPROCESSOR_FRONTEND_H

#include <stdbool.h>
#include <stdint.h>

#include "device/arch.h"
#include "sweeps/firmware/tensix_isa.h"

enum mop_register {
    MOP_OUTER,
    MOP_INNER,
    MOP_START,
    MOP_END0,
    MOP_END1,
    MOP_LOOP0,
    MOP_LOOP1,
    MOP_OUTER_LAST,
    MOP_INNER_LAST,
    MOP_REGISTERS
};

enum { MOP_MAX_COUNT = 127, MOP_MAX_PASS = 3 + 2 * MOP_MAX_COUNT };

/* No chip's push FIFO holds more than 32, nor its queue more than 16. */
enum { PUSH_SLOTS = 256, MOST_EARLY = PUSH_SLOTS - 32, QUEUE_SLOTS = 16 };

struct pushed {
    uint32_t word;
    uint32_t pc; /* of the store that pushed it, for a diagnosis */
};

struct frontend {
    /* `pushes` is a ring. From `taken` on it has the push FIFO's instructions, and then up to
     * `executed` the early ones. Both of those count without end, and so does `issued`. */
    uint32_t taken, executed, early;
    uint32_t room, capacity; /* of the FIFO */
    cycle_t entry_at;        /* of the first early push, if there is room by then */
    uint32_t issued, queued, queue_capacity;
    uint32_t between; /* the FIFO and the queue, where there is a replay expander */

    uint32_t mops_pending;      /* executed and not yet fully expanded */
    uint32_t mop_passes;        /* begun, of the MOP at the head of the FIFO */
    uint32_t mop_next, mop_end; /* what is left of the latest, in `passes` */
    bool mop_just_ended;
    bool mop_programmed;
    bool passes_known;           /* they follow from `mop` as it is now */
    uint32_t mop[MOP_REGISTERS]; /* must not change while mops_pending */
    uint32_t pass_length;
    uint32_t passes[2 * MOP_MAX_PASS]; /* one of the outer loop's, and then its final one */

    struct pushed queue[QUEUE_SLOTS];
    struct pushed pushes[PUSH_SLOTS];
    uint32_t gaps[PUSH_SLOTS]; /* the core's cycles from the push before to an early one */
};

static inline bool frontend_full(const struct frontend *frontend)
{
    return frontend->room == 0;
}

static inline bool frontend_has_next(const struct frontend *frontend)
{
    return frontend->queued > 0;
}

/* The instruction whose turn it is to issue. */
static inline struct pushed frontend_next(const struct frontend *frontend)
{
    return frontend->queue[frontend->issued % QUEUE_SLOTS];
}

static inline void frontend_pop(struct frontend *frontend)
{
    frontend->issued++;
    frontend->queued--;
}

static inline bool frontend_empty(const struct frontend *frontend)
{
    return frontend->room == frontend->capacity && (frontend->queued | frontend->between) == 0;
}

static inline bool frontend_can_step(const struct frontend *frontend)
{
    return frontend->queued != frontend->queue_capacity && frontend->room != frontend->capacity;
}

static inline bool frontend_takes_early(const struct frontend *frontend, uint32_t word)
{
    return frontend->early < MOST_EARLY && (word != TENSIX_MOP || frontend->mop_programmed);
}

void frontend_plan_passes(struct frontend *frontend);

/* Adds an early push, `gap` cycles after the one before. */
static inline void frontend_append(struct frontend *frontend, struct pushed instruction,
                                   uint32_t gap)
{
    const uint32_t slot = frontend->executed++ % PUSH_SLOTS;

    frontend->early++;
    frontend->pushes[slot] = instruction;
    frontend->gaps[slot] = gap;
}

/* The same in Wormhole's own encoding, where a MOP has operands and is planned as it expands. */
static inline void frontend_add_real(struct frontend *frontend, struct pushed instruction,
                                     uint32_t gap)
{
    frontend_append(frontend, instruction, gap);
    frontend->mops_pending += instruction.word >> 24 == TENSIX_OP_MOP;
}

/* The same in the bundled firmware's. */
static inline void frontend_add(struct frontend *frontend, struct pushed instruction, uint32_t gap)
{
    frontend_append(frontend, instruction, gap);
    if (instruction.word != TENSIX_MOP)
        return;
    frontend->mops_pending++;
    if (!frontend->passes_known)
        frontend_plan_passes(frontend);
}

/* The first early push enters the FIFO, which must have room, in cycle `at`. */
static inline void frontend_enter(struct frontend *frontend, cycle_t at)
{
    frontend->room--;
    frontend->early--;
    frontend->entry_at = at + frontend->gaps[(frontend->executed - frontend->early) % PUSH_SLOTS];
}

static inline void frontend_emit(struct frontend *frontend, struct pushed instruction)
{
    frontend->queue[(frontend->issued + frontend->queued++) % QUEUE_SLOTS] = instruction;
}

/* Emits the next instruction of the MOP at the head of the push FIFO. Returns whether that was its
 * last. */
static inline bool frontend_expand(struct frontend *frontend, uint32_t pc)
{
    const uint32_t outer = frontend->mop[MOP_OUTER];

    if (frontend->mop_next == frontend->mop_end) {
        if (frontend->pass_length == 0)
            return true;
        frontend->mop_next = ++frontend->mop_passes == outer ? frontend->pass_length : 0;
        frontend->mop_end = frontend->mop_next + frontend->pass_length;
    }

    const uint32_t step = frontend->mop_next++;
    const bool last = frontend->mop_next == frontend->mop_end && frontend->mop_passes == outer;
    frontend_emit(frontend, (struct pushed){frontend->passes[step], pc});
    return last;
}

static inline void frontend_end_mop(struct frontend *frontend)
{
    frontend->mops_pending--;
    frontend->mop_passes = 0;
    frontend->mop_just_ended = frontend->capacity - frontend->room > 1;
}

/* One cycle's work. Only when frontend_can_step(). Returns whether the push FIFO got shorter. */
static inline bool frontend_step(struct frontend *frontend)
{
    const struct pushed *next = &frontend->pushes[frontend->taken % PUSH_SLOTS];

    if (next->word == TENSIX_MOP) {
        if (!frontend_expand(frontend, next->pc))
            return false;
        frontend_end_mop(frontend);
    } else if (frontend->mop_just_ended) {
        frontend->mop_just_ended = false; /* the expander idles a cycle before a plain one */
        return false;
    } else {
        frontend_emit(frontend, *next);
    }
    frontend->taken++;
    frontend->room++;
    return true;
}

#endif
