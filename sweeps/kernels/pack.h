/* The pack stage: tiles from Dst into L1. */
#ifndef KERNELS_PACK_H
#define KERNELS_PACK_H

#include "common.h"

static inline void pack_init(struct buffer out)
{
    tensix_push(TENSIX_STALLWAIT(TENSIX_UNIT_PACK));
    tensix_push(TENSIX_SETCFG(TENSIX_CFG_PACK_FORMAT, out.format));
    tensix_mop_program((struct tensix_mop){
        .outer = 1,
        .inner = FACES_PER_TILE,
        .loop0 = TENSIX_PACR(1),
    });
}

static inline void pack_tile(struct buffer out, uint32_t tile, uint32_t dst_tile)
{
    tensix_push(TENSIX_SETCFG(TENSIX_CFG_PACK_DST_TILE, dst_tile));
    tensix_push(TENSIX_SETCFG(TENSIX_CFG_PACK_ADDRESS, buffer_tile(out, tile)));
    tensix_push(TENSIX_MOP);
}

/* Packs `tiles` tiles from the half of Dst that starts at tile `half`, and returns the other
 * half. Only L1_TO_L1 has a math stage to wait for and to give the cleared half back to. */
static inline uint32_t pack_block(struct buffer out, uint32_t first_tile, uint32_t tiles,
                                  uint32_t half)
{
    if (PERF_RUN_TYPE == L1_TO_L1)
        tensix_push(TENSIX_SEMWAIT(DST_SEMAPHORE, TENSIX_NOT_EMPTY));
    for (uint32_t i = 0; i < tiles; i++)
        pack_tile(out, first_tile + i, half + i);
    if (PERF_RUN_TYPE == L1_TO_L1) {
        tensix_push(TENSIX_STALLWAIT(TENSIX_UNIT_PACK));
        tensix_push(TENSIX_ZEROACC(half, DST_HALF_TILES));
        tensix_push(TENSIX_SEMGET(DST_SEMAPHORE));
    }
    return half ^ DST_HALF_TILES;
}

#endif
