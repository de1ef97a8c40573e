/* out[ROWS x CT_DIM] = left[ROWS x KT_DIM] * right[KT_DIM x CT_DIM], in tiles, LOOP_FACTOR times
 * over. TILE_CNT counts tile products, so that cycles per tile compare across shapes. */
#include "fpu.h"
#include "pack.h"
#include "perf.h"
#include "unpack.h"

#define ROWS (TILE_CNT / (CT_DIM * KT_DIM))

OWN_FUNCTION void unpack_setup(void)
{
    unpack_matmul_init(buffer_in(BUFFER_A, FORMATS_INPUT_A), buffer_in(BUFFER_B, FORMATS_INPUT_A));
}

static void unpack_step(struct buffer left, struct buffer right, uint32_t row, uint32_t k)
{
    if (PERF_RUN_TYPE == MATH_ISOLATE) {
        unpack_mock(TENSIX_SRC_B, 1);
        unpack_mock(TENSIX_SRC_A, CT_DIM);
    } else {
        unpack_matmul_row(left, row * KT_DIM + k, right, k * CT_DIM, CT_DIM);
    }
}

OWN_FUNCTION void unpack_loop(void)
{
    const struct buffer left = buffer_in(BUFFER_A, FORMATS_INPUT_A);
    const struct buffer right = buffer_in(BUFFER_B, FORMATS_INPUT_A);

    if (PERF_RUN_TYPE == PACK_ISOLATE)
        return;
    for (uint32_t loop = 0; loop < LOOP_FACTOR; loop++)
        for (uint32_t row = 0; row < ROWS; row++)
            for (uint32_t k = 0; k < KT_DIM; k++)
                unpack_step(left, right, row, k);
}

OWN_FUNCTION void math_setup(void)
{
    math_matmul_init(MATH_FIDELITY);
}

static void math_step(uint32_t half)
{
    if (PERF_RUN_TYPE == UNPACK_ISOLATE) {
        math_mock(TENSIX_SRC_A, CT_DIM);
        math_mock(TENSIX_SRC_B, 1);
    } else {
        math_matmul_row(half, CT_DIM);
    }
}

OWN_FUNCTION void math_loop(void)
{
    uint32_t half = 0;

    /* Any other shape would report a time for work that was not done. */
    if (CT_DIM > DST_HALF_TILES || ROWS * CT_DIM * KT_DIM != TILE_CNT)
        __builtin_trap();
    if (PERF_RUN_TYPE == PACK_ISOLATE)
        return;
    for (uint32_t row = 0; row < LOOP_FACTOR * ROWS; row++) {
        math_dst_acquire();
        for (uint32_t k = 0; k < KT_DIM; k++)
            math_step(half);
        half = math_dst_release(half);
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
        for (uint32_t row = 0; row < ROWS; row++)
            half = pack_block(out, row * CT_DIM, CT_DIM, half);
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
