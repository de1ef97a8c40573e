/* The unpack stage: tiles from L1 into SrcA and SrcB, or straight into Dst. */
#ifndef KERNELS_UNPACK_H
#define KERNELS_UNPACK_H

#include "descriptors.h"
#include "dst.h"

static inline void unpack_set_formats(struct buffer a, struct buffer b)
{
    tensix_push(TENSIX_STALLWAIT(TENSIX_UNIT_UNPACK));
    tensix_push(TENSIX_SETCFG(TENSIX_CFG_UNPACK_A_FORMAT, a.format));
    tensix_push(TENSIX_SETCFG(TENSIX_CFG_UNPACK_B_FORMAT, b.format));
}

static inline void unpack_configure(struct buffer a, struct buffer b)
{
    unpack_set_formats(a, b);
    describe(UNPACK_TILE_SHAPE, UNPACK_TILE_SHAPE + 4, a.tile_size, 0);
    describe(UNPACK_TILE_SHAPE + 4, UNPACK_CONVERSION, b.tile_size, 0);
    describe(UNPACK_CONVERSION, UNPACK_CONVERSION + 4, a.format, 0);
    describe(UNPACK_CONVERSION + 4, UNPACK_STRIDES, b.format, 0);
    describe(UNPACK_STRIDES, UNPACK_COUNTERS, 256, 256);
    describe(UNPACK_COUNTERS, ALU_FORMATS, 0, 0);
}

/* Under a column or row broadcast the MOP does half a tile. */
static inline void unpack_binary_init(struct buffer a, struct buffer b, uint32_t broadcast)
{
    const uint32_t a_faces = FACES_PER_TILE / binary_handshakes(broadcast);
    const uint32_t b_faces = broadcast == BroadcastType_Row ? 2 : 1;

    unpack_configure(a, b);
    tensix_mop_program((struct tensix_mop){
        .outer = 1,
        .inner = broadcast == BroadcastType_None ? FACES_PER_TILE : 1,
        .loop0 = TENSIX_UNPACR(TENSIX_SRC_A, a_faces, true),
        .loop1 = TENSIX_UNPACR(TENSIX_SRC_B, b_faces, true),
    });
}

static inline void unpack_binary_tile(struct buffer a, struct buffer b, uint32_t tile,
                                      uint32_t broadcast)
{
    const uint32_t b_address = buffer_tile(b, tile);

    tensix_push(TENSIX_SETCFG(TENSIX_CFG_UNPACK_A_ADDRESS, buffer_tile(a, tile)));
    tensix_push(TENSIX_SETCFG(TENSIX_CFG_UNPACK_B_ADDRESS, b_address));
    tensix_push(TENSIX_MOP);
    if (binary_handshakes(broadcast) == 2) {
        /* The lower half needs the lower left face again, or the same two upper ones. */
        const uint32_t skip = broadcast == BroadcastType_Column ? b.tile_size / 2 : 0;

        tensix_push(TENSIX_SETCFG(TENSIX_CFG_UNPACK_B_ADDRESS, b_address + skip));
        tensix_push(TENSIX_MOP);
    }
}

/* A copy goes face by face: four handshakes a tile on each of copy_sources(). */
static inline void unpack_copy_init(struct buffer in, uint32_t dest_acc)
{
    unpack_configure(in, in);
    tensix_mop_program((struct tensix_mop){
        .outer = 1,
        .inner = FACES_PER_TILE,
        .loop0 = TENSIX_UNPACR(TENSIX_SRC_A, 1, true),
        .loop1 = dest_acc ? TENSIX_UNPACR_ZERO(TENSIX_SRC_B) : 0,
    });
}

static inline void unpack_copy_tile(struct buffer in, uint32_t tile)
{
    tensix_push(TENSIX_SETCFG(TENSIX_CFG_UNPACK_A_ADDRESS, buffer_tile(in, tile)));
    tensix_push(TENSIX_MOP);
}

static inline void unpack_to_dst_init(struct buffer in)
{
    unpack_configure(in, in);
    dst_follow(TENSIX_CFG_UNPACK_WAIT_MASK, TENSIX_UNIT_PACK);
    tensix_mop_program((struct tensix_mop){
        .outer = 1,
        .inner = FACES_PER_TILE,
        .loop0 = TENSIX_UNPACR_DST(1),
    });
}

/* The unpacker is pointed at Dst for the one tile, and then back at SrcA. */
static inline void unpack_to_dst_tile(struct buffer in, uint32_t tile, uint32_t dst_tile)
{
    const bool borrows = PIPELINE_IS_WHOLE && !DST_HAS_DVALID;

    if (borrows)
        PERF_WAIT_FOR_FREE_TILES(semaphore_take(TILE_FREE_SEMAPHORE));
    tensix_push(TENSIX_SETCFG(TENSIX_CFG_UNPACK_DST_TILE, dst_tile));
    describe(UNPACK_CONVERSION, UNPACK_CONVERSION + 2, Float32, 0);
    describe(UNPACK_STRIDES, UNPACK_STRIDES + 1, 1024, 0);
    unpack_copy_tile(in, tile);
    tensix_push(TENSIX_STALLWAIT(TENSIX_UNIT_UNPACK));
    describe(UNPACK_CONVERSION, UNPACK_CONVERSION + 2, in.format, 0);
    describe(UNPACK_STRIDES, UNPACK_STRIDES + 1, 256, 0);
    if (borrows)
        tensix_push(TENSIX_SEMPOST(TILE_UNPACKED_SEMAPHORE));
}

static inline void unpack_to_dst_block(struct buffer in, const struct block *block)
{
    for (uint32_t i = 0; i < block->tiles; i++)
        unpack_to_dst_tile(in, block->first + i, block->dst + i);
    if (DST_HAS_DVALID)
        dst_filled(TENSIX_UNIT_UNPACK);
}

/* A matmul keeps its left operand in SrcB and streams the right one through SrcA. */
static inline void unpack_matmul_init(struct buffer left, struct buffer right)
{
    unpack_configure(right, left);
}

/* One left tile against a row of right tiles: one handshake on SrcB, `columns` on SrcA. */
static inline void unpack_matmul_row(struct buffer left, uint32_t left_tile, struct buffer right,
                                     uint32_t first_right_tile, uint32_t columns)
{
    tensix_push(TENSIX_SETCFG(TENSIX_CFG_UNPACK_B_ADDRESS, buffer_tile(left, left_tile)));
    tensix_push(TENSIX_UNPACR(TENSIX_SRC_B, FACES_PER_TILE, true));
    for (uint32_t column = 0; column < columns; column++) {
        const uint32_t address = buffer_tile(right, first_right_tile + column);

        tensix_push(TENSIX_SETCFG(TENSIX_CFG_UNPACK_A_ADDRESS, address));
        tensix_push(TENSIX_UNPACR(TENSIX_SRC_A, FACES_PER_TILE, true));
    }
}

/* Stands in for this stage under MATH_ISOLATE: the handshakes without the data. */
static inline void unpack_mock(uint32_t sources, uint32_t handshakes)
{
    for (uint32_t i = 0; i < handshakes; i++)
        tensix_push(TENSIX_SETDVALID(sources));
}

/* The whole stage, real or mock, for a kernel that starts by copying `tiles` tiles to Dst. */
static inline void unpack_copy_loop(struct buffer in, uint32_t tiles, uint32_t dest_acc)
{
    if (UNPACK_IS_MOCK)
        unpack_mock(copy_sources(dest_acc), LOOP_FACTOR * tiles * FACES_PER_TILE);
    for (uint32_t loop = 0; UNPACK_IS_REAL && loop < LOOP_FACTOR; loop++) {
        PERF_INPUT_BEGIN(loop, LOOP_FACTOR);
        for (uint32_t tile = 0; tile < tiles; tile++)
            unpack_copy_tile(in, tile);
    }
}

#endif
