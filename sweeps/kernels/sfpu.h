/* Functions of one operand on the SFPU, in place in Dst. Each is a load, a few instructions and a
 * store for each vector. The model does no arithmetic, so only their number and latency count. */
#ifndef KERNELS_SFPU_H
#define KERNELS_SFPU_H

#include "descriptors.h"
#include "dst.h"

enum { VECTORS_PER_FACE = 8 };

/* Registers. The last holds a constant. */
enum { VALUE, PARTIAL, COEFFICIENT };

/* On Quasar the SFPU has a core of its own; elsewhere math drives it. */
enum { SFPU_HAS_CORE = PERF_ARCH == PERF_QUASAR };

static inline void sfpu_init(uint32_t operation)
{
    dst_follow(TENSIX_CFG_SFPU_WAIT_MASK, TENSIX_UNIT_MATH);
    describe(SFPU_CONSTANTS, PACK_STRIDES, operation, 1);
}

static inline __attribute__((always_inline)) void sfpu_function(uint32_t operation)
{
    switch (operation) {
    case MathOperation_Typecast:
        tensix_push(TENSIX_SFPSTOCHRND(VALUE, VALUE));
        break;
    case MathOperation_Square:
        tensix_push(TENSIX_SFPMAD(VALUE, VALUE, VALUE));
        break;
    case MathOperation_Gelu: /* a piecewise linear table, times the input */
        tensix_push(TENSIX_SFPLUT(PARTIAL, VALUE));
        tensix_push(TENSIX_SFPMAD(VALUE, VALUE, PARTIAL));
        break;
    default: /* exp: scale, a quadratic in the fraction, and the whole part into the exponent */
        tensix_push(TENSIX_SFPMAD(VALUE, VALUE, COEFFICIENT));
        tensix_push(TENSIX_SFPMAD(PARTIAL, VALUE, COEFFICIENT));
        tensix_push(TENSIX_SFPMAD(PARTIAL, PARTIAL, VALUE));
        tensix_push(TENSIX_SFPIADD(VALUE, VALUE, PARTIAL));
    }
}

static inline __attribute__((always_inline)) void sfpu_faces(uint32_t operation, uint32_t faces)
{
    for (uint32_t face = 0; face < faces; face++) {
#pragma GCC unroll 8
        for (uint32_t vector = 0; vector < VECTORS_PER_FACE; vector++) {
            tensix_push(TENSIX_SFPLOAD(VALUE, 0));
            sfpu_function(operation);
            tensix_push(TENSIX_SFPSTORE(VALUE, 0, 1));
        }
    }
}

/* Each operation gets a loop of its own, or the core would fall behind the SFPU. */
static inline void sfpu_tiles(uint32_t operation, uint32_t first_dst_tile, uint32_t tiles)
{
    const uint32_t faces = tiles * FACES_PER_TILE;

    tensix_push(TENSIX_SETCFG(TENSIX_CFG_SFPU_DST_TILE, first_dst_tile));
    if (operation == MathOperation_Typecast)
        sfpu_faces(MathOperation_Typecast, faces);
    else if (operation == MathOperation_Square)
        sfpu_faces(MathOperation_Square, faces);
    else if (operation == MathOperation_Gelu)
        sfpu_faces(MathOperation_Gelu, faces);
    else
        sfpu_faces(MathOperation_Exp, faces);
}

#endif
