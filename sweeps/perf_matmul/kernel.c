/* out[RT_DIM x CT_DIM] = left[RT_DIM x KT_DIM] * right[KT_DIM x CT_DIM], in tiles, LOOP_FACTOR
 * times over. The output is one section of Dst. */
#include "fpu.h"
#include "pack.h"
#include "perf.h"
#include "unpack.h"

#define LEFT buffer_at(PERF_BUFFER_A, FORMATS_INPUT_A)
#define RIGHT buffer_at(PERF_BUFFER_B, FORMATS_INPUT_A)
#define OUT buffer_at(PERF_BUFFER_OUT, FORMATS_OUTPUT)
#define ROWS_IN_ALL (LOOP_FACTOR * KT_DIM * RT_DIM)

OWN_FUNCTION void unpack_setup(void)
{
    unpack_matmul_init(LEFT, RIGHT);
}

OWN_FUNCTION void unpack_loop(void)
{
    const struct buffer left = LEFT;
    const struct buffer right = RIGHT;

    for (uint32_t row = 0; UNPACK_IS_MOCK && row < ROWS_IN_ALL; row++) {
        unpack_mock(TENSIX_SRC_B, 1);
        unpack_mock(TENSIX_SRC_A, CT_DIM);
    }
    for (uint32_t loop = 0; UNPACK_IS_REAL && loop < LOOP_FACTOR; loop++) {
        PERF_INPUT_BEGIN(loop, LOOP_FACTOR);
        for (uint32_t k = 0; k < KT_DIM; k++)
            for (uint32_t row = 0; row < RT_DIM; row++)
                unpack_matmul_row(left, row * KT_DIM + k, right, k * CT_DIM, CT_DIM);
    }
}

OWN_FUNCTION void math_setup(void)
{
    /* Any other shape would report a time for work that was not done. */
    if (RT_DIM * CT_DIM > dst_section_tiles(DEST_ACC) || RT_DIM * CT_DIM * KT_DIM != TILE_CNT)
        __builtin_trap();
    math_matmul_init(MATH_FIDELITY, DEST_ACC);
}

OWN_FUNCTION void math_loop(void)
{
    for (uint32_t row = 0; MATH_IS_MOCK && row < ROWS_IN_ALL; row++) {
        math_mock(TENSIX_SRC_A, CT_DIM);
        math_mock(TENSIX_SRC_B, 1);
    }
    if (!MATH_IS_REAL)
        return;
    FOR_EACH_BLOCK (block, RT_DIM * CT_DIM, DEST_ACC) {
        dst_wait_free();
        for (uint32_t k = 0; k < KT_DIM; k++)
            for (uint32_t row = 0; row < RT_DIM; row++)
                math_matmul_row(block.dst + row * CT_DIM, CT_DIM);
        dst_filled(TENSIX_UNIT_MATH);
    }
}

OWN_FUNCTION void pack_setup(void)
{
    pack_init(OUT, TENSIX_UNIT_MATH);
}

OWN_FUNCTION void pack_loop(void)
{
    pack_tiles(OUT, RT_DIM * CT_DIM, DEST_ACC);
}

STAGE_MAIN(unpack)
STAGE_MAIN(math)
STAGE_MAIN(pack)
