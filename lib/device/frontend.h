/* One thread's way into the coprocessor: the push FIFO, the MOP expander and the queue behind it.
 * One instruction moves from the FIFO, or from a MOP, to that queue each cycle. */
#ifndef DEVICE_FRONTEND_H
#define DEVICE_FRONTEND_H

#include <stdbool.h>
#include <stdint.h>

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

/* The push FIFO must have room. */
void frontend_push(struct frontend *frontend, struct pushed instruction);

/* One cycle's work. Only when frontend_can_step(). Returns whether the push FIFO got shorter. */
bool frontend_step(struct frontend *frontend);

#endif
