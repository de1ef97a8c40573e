/* out[i] = MATHOP(in[i]) for TILE_CNT tiles, LOOP_FACTOR times over. The FPU copies each tile to
 * Dst, and the SFPU then works on it in place. */
#include "fpu.h"
#include "pack.h"
#include "perf.h"
#include "sfpu.h"
#include "unpack.h"

#define IN buffer_at(PERF_BUFFER_A, FORMATS_INPUT_A)
#define OUT buffer_at(PERF_BUFFER_OUT, FORMATS_OUTPUT)

OWN_FUNCTION void unpack_setup(void)
{
    unpack_copy_init(IN, DEST_ACC);
}

OWN_FUNCTION void unpack_loop(void)
{
    unpack_copy_loop(IN, TILE_CNT, DEST_ACC);
}

OWN_FUNCTION void math_setup(void)
{
    math_copy_init(DEST_ACC);
    if (!SFPU_HAS_CORE)
        sfpu_init(MATHOP);
}

OWN_FUNCTION void math_loop(void)
{
    if (MATH_IS_MOCK)
        math_mock(copy_sources(DEST_ACC), LOOP_FACTOR * TILE_CNT * FACES_PER_TILE);
    if (!MATH_IS_REAL)
        return;
    FOR_EACH_BLOCK (block, TILE_CNT, DEST_ACC) {
        dst_wait_free();
        for (uint32_t tile = block.dst; tile < block.dst + block.tiles; tile++) {
            math_tile(tile);
            if (SFPU_HAS_CORE)
                continue;
            tensix_push(TENSIX_STALLWAIT(TENSIX_UNIT_MATH));
            sfpu_tiles(MATHOP, tile, 1);
        }
        dst_filled(SFPU_HAS_CORE ? TENSIX_UNIT_MATH : TENSIX_UNIT_SFPU);
    }
}

OWN_FUNCTION void sfpu_setup(void)
{
    sfpu_init(MATHOP);
}

OWN_FUNCTION void sfpu_loop(void)
{
    if (!MATH_IS_REAL)
        return;
    FOR_EACH_BLOCK (block, TILE_CNT, DEST_ACC) {
        sfpu_tiles(MATHOP, block.dst, block.tiles);
        dst_filled(TENSIX_UNIT_SFPU);
    }
}

OWN_FUNCTION void pack_setup(void)
{
    pack_init(OUT, TENSIX_UNIT_SFPU);
}

OWN_FUNCTION void pack_loop(void)
{
    pack_tiles(OUT, TILE_CNT, DEST_ACC);
}

STAGE_MAIN(unpack)
STAGE_MAIN(math)
STAGE_MAIN(pack)
STAGE_MAIN(sfpu)
