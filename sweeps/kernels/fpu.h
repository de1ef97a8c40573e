/* The math stage: SrcA and SrcB through the FPU into Dst. */
#ifndef KERNELS_FPU_H
#define KERNELS_FPU_H

#include "descriptors.h"
#include "dst.h"

/* An instruction yields 8 x 16 results. */
enum { ELTWISE_STEPS_PER_TILE = 8, MATMUL_STEPS_PER_TILE = 16 };

static inline void math_configure(uint32_t dest_acc)
{
    dst_init(dest_acc);
    dst_follow(TENSIX_CFG_MATH_WAIT_MASK, TENSIX_UNIT_PACK);
    describe(ALU_FORMATS, MATH_ADDRESS_MODES, dest_acc, 0);
    describe(MATH_ADDRESS_MODES, SFPU_CONSTANTS, 0, 8);
}

/* A tile in `handshakes` equal parts, each of which ends by freeing `sources`. */
static inline void math_program(uint32_t instruction, uint32_t steps, uint32_t handshakes,
                                uint32_t sources)
{
    tensix_mop_program((struct tensix_mop){
        .outer = handshakes,
        .inner = steps / handshakes,
        .loop0 = instruction,
        .inner_last = instruction | sources,
        .outer_last = instruction | sources,
    });
}

/* Runs what one of the *_init functions below has programmed. */
static inline void math_tile(uint32_t dst_tile)
{
    tensix_push(TENSIX_SETCFG(TENSIX_CFG_MATH_DST_TILE, dst_tile));
    tensix_push(TENSIX_MOP);
}

static inline void math_block(const struct block *block)
{
    dst_wait_free();
    for (uint32_t i = 0; i < block->tiles; i++)
        math_tile(block->dst + i);
}

static inline void math_binary_init(uint32_t operation, uint32_t broadcast, uint32_t fidelity,
                                    uint32_t dest_acc)
{
    const uint32_t sum = operation == MathOperation_Elwsub ? TENSIX_ELWSUB(0) : TENSIX_ELWADD(0);
    const bool multiplies = operation == MathOperation_Elwmul;

    math_configure(dest_acc);
    math_program((multiplies ? TENSIX_ELWMUL(0) : sum) | broadcast,
                 ELTWISE_STEPS_PER_TILE * (multiplies ? fidelity : 1), binary_handshakes(broadcast),
                 BOTH_SOURCES);
}

static inline void math_copy_init(uint32_t dest_acc)
{
    math_configure(dest_acc);
    math_program(dest_acc ? TENSIX_ELWADD(0) : TENSIX_MOVA2D(0), ELTWISE_STEPS_PER_TILE,
                 FACES_PER_TILE, copy_sources(dest_acc));
}

/* Math's part in unpack_to_dst_block(), where the section is math's to lend. */
static inline void math_lend_block(const struct block *block)
{
    dst_wait_free();
    for (uint32_t i = 0; i < block->tiles; i++) {
        tensix_push(TENSIX_SEMPOST(TILE_FREE_SEMAPHORE));
        PERF_WAIT_FOR_TILES(semaphore_take(TILE_UNPACKED_SEMAPHORE));
    }
}

static inline void math_matmul_init(uint32_t fidelity, uint32_t dest_acc)
{
    math_configure(dest_acc);
    math_program(TENSIX_MVMUL(0), MATMUL_STEPS_PER_TILE * fidelity, 1, TENSIX_SRC_A);
}

/* Adds the products of one unpack_matmul_row() to `columns` tiles of Dst. */
static inline void math_matmul_row(uint32_t first_dst_tile, uint32_t columns)
{
    for (uint32_t column = 0; column < columns; column++)
        math_tile(first_dst_tile + column);
    tensix_push(TENSIX_CLEARDVALID(TENSIX_SRC_B));
}

/* Stands in for this stage when only unpack is real: frees the banks without using them. */
static inline void math_mock(uint32_t sources, uint32_t handshakes)
{
    for (uint32_t i = 0; i < handshakes; i++)
        tensix_push(TENSIX_CLEARDVALID(sources));
}

#endif
