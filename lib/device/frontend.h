/* One thread's way into the coprocessor: the push FIFO, the MOP expander and the queue behind it.
 * One instruction moves from the FIFO, or from a MOP, to that queue each cycle. */
#ifndef DEVICE_FRONTEND_H
#define DEVICE_FRONTEND_H

#include <stdbool.h>
#include <stdint.h>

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

enum { MOP_MAX_COUNT = 127, FIFO_SLOTS = 32 };

struct pushed {
    uint32_t word;
    uint32_t pc; /* of the store that pushed it, for a diagnosis */
};

struct fifo {
    struct pushed slots[FIFO_SLOTS];
    uint32_t head, count, capacity;
};

struct frontend {
    struct fifo pushed, expanded;
    uint32_t mop[MOP_REGISTERS]; /* must not change while mops_pending */
    bool mop_programmed;
    bool pass_known; /* `pass` follows from `mop` as it is now */
    struct mop_pass {
        uint32_t words[3 + 2 * MOP_MAX_COUNT];
        uint32_t length;
        uint32_t last_step, last_word; /* where the final pass differs, and how */
    } pass;
    uint32_t mops_pending; /* pushed and not yet fully expanded */
    uint32_t mop_pass;     /* progress through the MOP at the head of `pushed` */
    uint32_t mop_step;
    bool mop_just_ended;
};

static inline bool fifo_full(const struct fifo *fifo)
{
    return fifo->count == fifo->capacity;
}

static inline struct pushed fifo_front(const struct fifo *fifo)
{
    return fifo->slots[fifo->head % FIFO_SLOTS];
}

static inline void fifo_pop(struct fifo *fifo)
{
    fifo->head++;
    fifo->count--;
}

static inline bool frontend_empty(const struct frontend *frontend)
{
    return frontend->pushed.count == 0 && frontend->expanded.count == 0;
}

static inline bool frontend_can_step(const struct frontend *frontend)
{
    return frontend->pushed.count > 0 && !fifo_full(&frontend->expanded);
}

static inline void fifo_append(struct fifo *fifo, struct pushed instruction)
{
    fifo->slots[(fifo->head + fifo->count++) % FIFO_SLOTS] = instruction;
}

/* The push FIFO must have room. */
void frontend_push(struct frontend *frontend, struct pushed instruction);

/* Emits the next instruction of the MOP at the head of the push FIFO. Returns whether that was its
 * last. */
static inline bool frontend_expand(struct frontend *frontend, uint32_t pc)
{
    const struct mop_pass *pass = &frontend->pass;
    const bool final = frontend->mop_pass + 1 == frontend->mop[MOP_OUTER];
    const uint32_t step = frontend->mop_step;

    if (pass->length == 0)
        return true;
    fifo_append(&frontend->expanded,
                (struct pushed){
                    final && step == pass->last_step ? pass->last_word : pass->words[step], pc});
    if (++frontend->mop_step < pass->length)
        return false;
    frontend->mop_step = 0;
    frontend->mop_pass = final ? 0 : frontend->mop_pass + 1;
    return final;
}

/* One cycle's work. Only when frontend_can_step(). Returns whether the push FIFO got shorter. */
static inline bool frontend_step(struct frontend *frontend)
{
    const struct pushed next = fifo_front(&frontend->pushed);

    if (next.word == TENSIX_MOP) {
        if (!frontend_expand(frontend, next.pc))
            return false;
        frontend->mops_pending--;
        frontend->mop_just_ended = frontend->pushed.count > 1;
    } else if (frontend->mop_just_ended) {
        frontend->mop_just_ended = false; /* the expander idles a cycle before a plain one */
        return false;
    } else {
        fifo_append(&frontend->expanded, next);
    }
    fifo_pop(&frontend->pushed);
    return true;
}

#endif
