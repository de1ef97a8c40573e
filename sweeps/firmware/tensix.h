/* How a core drives its thread of the coprocessor. */
#ifndef FIRMWARE_TENSIX_H
#define FIRMWARE_TENSIX_H

#include <stdint.h>

#include "memory_map.h"
#include "tensix_isa.h"

#define TENSIX_REGISTER(address) (*(volatile uint32_t *)(address))

/* A loop that one TENSIX_MOP expands to. A word left zero is skipped.
 *
 *     `outer` times: start; `inner` times: loop0, loop1; end0, end1
 *
 * `inner_last` replaces the last instruction of each inner loop, and `outer_last` that of the
 * final one. */
struct tensix_mop {
    uint32_t outer, inner; /* at most 127 each */
    uint32_t start;
    uint32_t end0, end1;
    uint32_t loop0, loop1;
    uint32_t outer_last, inner_last;
};

/* Queues one instruction. The core stalls while its FIFO is full. */
static inline void tensix_push(uint32_t instruction)
{
    TENSIX_REGISTER(TENSIX_MAP_PUSH) = instruction;
}

/* Stalls the core until all that it has pushed has finished. */
static inline void tensix_sync(void)
{
    (void)TENSIX_REGISTER(TENSIX_MAP_WAIT_DRAINED);
}

/* Sets this core's loop, once the MOPs that it has already pushed are expanded. */
static inline void tensix_mop_program(struct tensix_mop mop)
{
    volatile uint32_t *config = &TENSIX_REGISTER(TENSIX_MAP_MOP_CONFIG);

    (void)TENSIX_REGISTER(TENSIX_MAP_WAIT_MOP);
    config[0] = mop.outer;
    config[1] = mop.inner;
    config[2] = mop.start;
    config[3] = mop.end0;
    config[4] = mop.end1;
    config[5] = mop.loop0;
    config[6] = mop.loop1;
    config[7] = mop.outer_last;
    config[8] = mop.inner_last;
}

static inline uint32_t tensix_semaphore_value(uint32_t semaphore)
{
    return TENSIX_REGISTER(TENSIX_MAP_SEMAPHORES + 4 * semaphore);
}

/* The low word of the cycle counter that all cores share. */
static inline uint32_t tensix_clock(void)
{
    return TENSIX_REGISTER(TENSIX_MAP_CLOCK_LOW);
}

#endif
