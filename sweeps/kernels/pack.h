/* The pack stage: tiles from Dst into L1. */
#ifndef KERNELS_PACK_H
#define KERNELS_PACK_H

#include "descriptors.h"
#include "dst.h"

/* `producer` is the last unit to write a section of Dst. */
static inline void pack_init(struct buffer out, uint32_t producer)
{
    tensix_push(TENSIX_STALLWAIT(TENSIX_UNIT_PACK));
    tensix_push(TENSIX_SETCFG(TENSIX_CFG_PACK_FORMAT, out.format));
    dst_follow(TENSIX_CFG_PACK_WAIT_MASK, producer);
    describe(PACK_STRIDES, PACK_DST_OFFSETS, out.tile_size, out.tile_size);
    describe(PACK_DST_OFFSETS, PACK_EDGE_MASKS, 0, 16);
    describe(PACK_EDGE_MASKS, PACK_ADDRESS_MODES, 0xFFFF, 0);
    describe(PACK_ADDRESS_MODES, PACK_ACTIVATION, 4, 4);
    describe(PACK_ACTIVATION, PACKER_STATE, 0, 0);
    describe(PACKER_STATE, PACKER_STATE + PACKERS * PACKER_WORDS, out.format, 0);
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

/* The whole stage, for an output of `tiles` tiles. */
static inline void pack_tiles(struct buffer out, uint32_t tiles, uint32_t dest_acc)
{
    if (!PACK_IS_REAL)
        return;
    FOR_EACH_BLOCK (block, tiles, dest_acc) {
        dst_wait_filled();
        for (uint32_t i = 0; i < block.tiles; i++)
            pack_tile(out, block.first + i, block.dst + i);
        dst_emptied(&block);
    }
}

#endif
