/* out[i] = a[i] MATHOP b[i] for TILE_CNT tiles, LOOP_FACTOR times over. */
#include "fpu.h"
#include "pack.h"
#include "perf.h"
#include "unpack.h"

#define A buffer_at(PERF_BUFFER_A, FORMATS_INPUT_A)
#define B buffer_at(PERF_BUFFER_B, FORMATS_INPUT_A)
#define OUT buffer_at(PERF_BUFFER_OUT, FORMATS_OUTPUT)
#define HANDSHAKES (LOOP_FACTOR * TILE_CNT * binary_handshakes(BROADCAST_TYPE))

OWN_FUNCTION void unpack_setup(void)
{
    unpack_binary_init(A, B, BROADCAST_TYPE);
}

OWN_FUNCTION void unpack_loop(void)
{
    const struct buffer a = A;
    const struct buffer b = B;

    if (UNPACK_IS_MOCK)
        unpack_mock(BOTH_SOURCES, HANDSHAKES);
    for (uint32_t loop = 0; UNPACK_IS_REAL && loop < LOOP_FACTOR; loop++) {
        PERF_INPUT_BEGIN(loop, LOOP_FACTOR);
        for (uint32_t tile = 0; tile < TILE_CNT; tile++)
            unpack_binary_tile(a, b, tile, BROADCAST_TYPE);
    }
}

OWN_FUNCTION void math_setup(void)
{
    math_binary_init(MATHOP, BROADCAST_TYPE, MATH_FIDELITY, DEST_ACC);
}

OWN_FUNCTION void math_loop(void)
{
    if (MATH_IS_MOCK)
        math_mock(BOTH_SOURCES, HANDSHAKES);
    if (!MATH_IS_REAL)
        return;
    FOR_EACH_BLOCK (block, TILE_CNT, DEST_ACC) {
        math_block(&block);
        dst_filled(TENSIX_UNIT_MATH);
    }
}

OWN_FUNCTION void pack_setup(void)
{
    pack_init(OUT, TENSIX_UNIT_MATH);
}

OWN_FUNCTION void pack_loop(void)
{
    pack_tiles(OUT, TILE_CNT, DEST_ACC);
}

STAGE_MAIN(unpack)
STAGE_MAIN(math)
STAGE_MAIN(pack)
