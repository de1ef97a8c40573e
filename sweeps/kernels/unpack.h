/* The unpack stage: tiles from L1 into SrcA and SrcB. */
#ifndef KERNELS_UNPACK_H
#define KERNELS_UNPACK_H

#include "common.h"

static inline void unpack_configure(struct buffer a, struct buffer b)
{
    tensix_push(TENSIX_STALLWAIT(TENSIX_UNIT_UNPACK));
    tensix_push(TENSIX_SETCFG(TENSIX_CFG_UNPACK_A_FORMAT, a.format));
    tensix_push(TENSIX_SETCFG(TENSIX_CFG_UNPACK_B_FORMAT, b.format));
}

/* Elementwise operands go face by face: four handshakes a tile on each source. */
static inline void unpack_binary_init(struct buffer a, struct buffer b)
{
    unpack_configure(a, b);
    tensix_mop_program((struct tensix_mop){
        .outer = 1,
        .inner = FACES_PER_TILE,
        .loop0 = TENSIX_UNPACR(TENSIX_SRC_A, 1, true),
        .loop1 = TENSIX_UNPACR(TENSIX_SRC_B, 1, true),
    });
}

static inline void unpack_binary_tile(struct buffer a, struct buffer b, uint32_t tile)
{
    tensix_push(TENSIX_SETCFG(TENSIX_CFG_UNPACK_A_ADDRESS, buffer_tile(a, tile)));
    tensix_push(TENSIX_SETCFG(TENSIX_CFG_UNPACK_B_ADDRESS, buffer_tile(b, tile)));
    tensix_push(TENSIX_MOP);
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

#endif
