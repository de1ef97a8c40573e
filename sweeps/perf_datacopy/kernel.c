/* out[i] = in[i] for TILE_CNT tiles, LOOP_FACTOR times over: through SrcA and the FPU, or with
 * UNPACK_TO_DEST straight into Dst. That way sets no source dvalid, so it has no mocks. */
#include "fpu.h"
#include "pack.h"
#include "perf.h"
#include "unpack.h"

#define IN buffer_at(PERF_BUFFER_A, FORMATS_INPUT_A)
#define OUT buffer_at(PERF_BUFFER_OUT, FORMATS_OUTPUT)

OWN_FUNCTION void unpack_setup(void)
{
    if (UNPACK_TO_DEST)
        unpack_to_dst_init(IN);
    else
        unpack_copy_init(IN, DEST_ACC);
}

OWN_FUNCTION void unpack_loop(void)
{
    const struct buffer in = IN;

    if (!UNPACK_TO_DEST) {
        unpack_copy_loop(in, TILE_CNT, DEST_ACC);
    } else if (UNPACK_IS_REAL) {
        FOR_EACH_BLOCK (block, TILE_CNT, DEST_ACC)
            unpack_to_dst_block(in, &block);
    }
}

OWN_FUNCTION void math_setup(void)
{
    math_copy_init(DEST_ACC);
}

OWN_FUNCTION void math_loop(void)
{
    if (!UNPACK_TO_DEST && MATH_IS_MOCK)
        math_mock(copy_sources(DEST_ACC), LOOP_FACTOR * TILE_CNT * FACES_PER_TILE);
    if (UNPACK_TO_DEST ? !PIPELINE_IS_WHOLE || DST_HAS_DVALID : !MATH_IS_REAL)
        return;
    FOR_EACH_BLOCK (block, TILE_CNT, DEST_ACC) {
        if (UNPACK_TO_DEST)
            math_lend_block(&block);
        else
            math_block(&block);
        dst_filled(TENSIX_UNIT_MATH);
    }
}

OWN_FUNCTION void pack_setup(void)
{
    pack_init(OUT, UNPACK_TO_DEST ? TENSIX_UNIT_UNPACK : TENSIX_UNIT_MATH);
}

OWN_FUNCTION void pack_loop(void)
{
    pack_tiles(OUT, TILE_CNT, DEST_ACC);
}

STAGE_MAIN(unpack)
STAGE_MAIN(math)
STAGE_MAIN(pack)
