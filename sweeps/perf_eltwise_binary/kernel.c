/* out[i] = a[i] MATHOP b[i] for TILE_CNT tiles, LOOP_FACTOR times over. */
#include "fpu.h"
#include "pack.h"
#include "perf.h"
#include "unpack.h"

#define HANDSHAKES (LOOP_FACTOR * TILE_CNT * FACES_PER_TILE)

OWN_FUNCTION void unpack_setup(void)
{
    unpack_binary_init(buffer_in(BUFFER_A, FORMATS_INPUT_A), buffer_in(BUFFER_B, FORMATS_INPUT_A));
}

OWN_FUNCTION void unpack_loop(void)
{
    const struct buffer a = buffer_in(BUFFER_A, FORMATS_INPUT_A);
    const struct buffer b = buffer_in(BUFFER_B, FORMATS_INPUT_A);

    if (PERF_RUN_TYPE == PACK_ISOLATE)
        return;
    if (PERF_RUN_TYPE == MATH_ISOLATE) {
        unpack_mock(BOTH_SOURCES, HANDSHAKES);
        return;
    }
    for (uint32_t loop = 0; loop < LOOP_FACTOR; loop++)
        for (uint32_t tile = 0; tile < TILE_CNT; tile++)
            unpack_binary_tile(a, b, tile);
}

OWN_FUNCTION void math_setup(void)
{
    math_binary_init(MATHOP, MATH_FIDELITY);
}

OWN_FUNCTION void math_loop(void)
{
    uint32_t half = 0;

    if (PERF_RUN_TYPE == PACK_ISOLATE)
        return;
    if (PERF_RUN_TYPE == UNPACK_ISOLATE) {
        math_mock(BOTH_SOURCES, HANDSHAKES);
        return;
    }
    for (uint32_t loop = 0; loop < LOOP_FACTOR; loop++) {
        for (uint32_t first = 0; first < TILE_CNT; first += DST_HALF_TILES) {
            math_dst_acquire();
            for (uint32_t i = 0; i < dst_block_tiles(TILE_CNT - first); i++)
                math_binary_tile(half + i);
            half = math_dst_release(half);
        }
    }
}

OWN_FUNCTION void pack_setup(void)
{
    pack_init(buffer_in(BUFFER_OUT, FORMATS_OUTPUT));
}

OWN_FUNCTION void pack_loop(void)
{
    const struct buffer out = buffer_in(BUFFER_OUT, FORMATS_OUTPUT);
    uint32_t half = 0;

    if (PERF_RUN_TYPE == UNPACK_ISOLATE || PERF_RUN_TYPE == MATH_ISOLATE)
        return;
    for (uint32_t loop = 0; loop < LOOP_FACTOR; loop++)
        for (uint32_t first = 0; first < TILE_CNT; first += DST_HALF_TILES)
            half = pack_block(out, first, dst_block_tiles(TILE_CNT - first), half);
}

void unpack_main(void)
{
    run_zones(unpack_setup, unpack_loop);
}

void math_main(void)
{
    run_zones(math_setup, math_loop);
}

void pack_main(void)
{
    run_zones(pack_setup, pack_loop);
}
