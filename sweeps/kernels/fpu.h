/* The math stage: SrcA and SrcB through the FPU into Dst. */
#ifndef KERNELS_FPU_H
#define KERNELS_FPU_H

#include "common.h"

/* An instruction yields 8 x 16 results. */
enum { ELTWISE_STEPS_PER_FACE = 2, MATMUL_STEPS_PER_TILE = 16 };

static inline void math_configure(void)
{
    tensix_push(TENSIX_SETCFG(TENSIX_CFG_DST_32BIT, 0));
    tensix_push(TENSIX_SEMINIT(DST_SEMAPHORE, 0, 2));
}

/* Waits for a free half of Dst. Only L1_TO_L1 has a packer to wait for or to signal. */
static inline void math_dst_acquire(void)
{
    if (PERF_RUN_TYPE == L1_TO_L1)
        tensix_push(TENSIX_SEMWAIT(DST_SEMAPHORE, TENSIX_NOT_FULL));
}

/* Hands the half that starts at tile `half` to the packer, and returns the other. */
static inline uint32_t math_dst_release(uint32_t half)
{
    if (PERF_RUN_TYPE == L1_TO_L1) {
        tensix_push(TENSIX_STALLWAIT(TENSIX_UNIT_MATH));
        tensix_push(TENSIX_SEMPOST(DST_SEMAPHORE));
    }
    return half ^ DST_HALF_TILES;
}

static inline uint32_t math_binary_instruction(uint32_t operation, uint32_t release)
{
    switch (operation) {
    case MathOperation_Elwadd:
        return TENSIX_ELWADD(release);
    case MathOperation_Elwsub:
        return TENSIX_ELWSUB(release);
    default:
        return TENSIX_ELWMUL(release);
    }
}

static inline void math_binary_init(uint32_t operation, uint32_t fidelity)
{
    const uint32_t phases = operation == MathOperation_Elwmul ? fidelity : 1;
    const uint32_t end_of_face = math_binary_instruction(operation, BOTH_SOURCES);

    math_configure();
    tensix_mop_program((struct tensix_mop){
        .outer = FACES_PER_TILE,
        .inner = ELTWISE_STEPS_PER_FACE * phases,
        .loop0 = math_binary_instruction(operation, 0),
        .inner_last = end_of_face,
        .outer_last = end_of_face,
    });
}

static inline void math_binary_tile(uint32_t dst_tile)
{
    tensix_push(TENSIX_SETCFG(TENSIX_CFG_MATH_DST_TILE, dst_tile));
    tensix_push(TENSIX_MOP);
}

static inline void math_matmul_init(uint32_t fidelity)
{
    math_configure();
    tensix_mop_program((struct tensix_mop){
        .outer = fidelity,
        .inner = MATMUL_STEPS_PER_TILE,
        .loop0 = TENSIX_MVMUL(0),
        .outer_last = TENSIX_MVMUL(TENSIX_SRC_A),
    });
}

/* Adds the products of one unpack_matmul_row() to `columns` tiles of Dst. */
static inline void math_matmul_row(uint32_t first_dst_tile, uint32_t columns)
{
    for (uint32_t column = 0; column < columns; column++) {
        tensix_push(TENSIX_SETCFG(TENSIX_CFG_MATH_DST_TILE, first_dst_tile + column));
        tensix_push(TENSIX_MOP);
    }
    tensix_push(TENSIX_CLEARDVALID(TENSIX_SRC_B));
}

/* Stands in for this stage under UNPACK_ISOLATE: frees the banks without using them. */
static inline void math_mock(uint32_t sources, uint32_t handshakes)
{
    for (uint32_t i = 0; i < handshakes; i++)
        tensix_push(TENSIX_CLEARDVALID(sources));
}

#endif
