/* What the unpack, math and pack stages agree on. */
#ifndef KERNELS_COMMON_H
#define KERNELS_COMMON_H

#include "perf.h"

/* Axis values. `MathFidelity.LoFi` in a sweep.yml is MathFidelity_LoFi here. */
enum data_format {
    Float32 = TENSIX_FLOAT32,
    Float16 = TENSIX_FLOAT16,
    Float16_b = TENSIX_FLOAT16_B,
    Bfp8_b = TENSIX_BFP8_B,
    Bfp4_b = TENSIX_BFP4_B,
    Int32 = TENSIX_INT32,
    Int8 = TENSIX_INT8,
    UInt16 = TENSIX_UINT16,
    MxFp8R = TENSIX_MXFP8R,
    MxFp8P = TENSIX_MXFP8P,
};

/* The value is the number of passes that a multiplication makes over the mantissas. */
enum math_fidelity {
    MathFidelity_LoFi = 1,
    MathFidelity_HiFi2 = 2,
    MathFidelity_HiFi3 = 3,
    MathFidelity_HiFi4 = 4,
};

enum math_operation {
    MathOperation_Elwadd,
    MathOperation_Elwsub,
    MathOperation_Elwmul,
    MathOperation_Typecast,
    MathOperation_Square,
    MathOperation_Gelu,
    MathOperation_Exp,
};

enum broadcast_type {
    BroadcastType_None = 0,
    BroadcastType_Column = TENSIX_BROADCAST_COLUMN,
    BroadcastType_Row = TENSIX_BROADCAST_ROW,
    BroadcastType_Scalar = TENSIX_BROADCAST_SCALAR,
};

/* Whether Dst holds 32 bits a datum. */
enum dest_accumulation { DestAccumulation_No, DestAccumulation_Yes };

enum { FACES_PER_TILE = 4, BOTH_SOURCES = TENSIX_SRC_A | TENSIX_SRC_B };

/* What each stage does in this run type. One that is neither real nor a mock does nothing. */
enum {
    PIPELINE_IS_WHOLE = PERF_RUN_TYPE == L1_TO_L1,
    UNPACK_IS_MOCK = PERF_RUN_TYPE == MATH_ISOLATE,
    MATH_IS_MOCK = PERF_RUN_TYPE == UNPACK_ISOLATE || PERF_RUN_TYPE == L1_CONGESTION,
    UNPACK_IS_REAL = PIPELINE_IS_WHOLE || MATH_IS_MOCK,
    MATH_IS_REAL = PIPELINE_IS_WHOLE || UNPACK_IS_MOCK,
    PACK_IS_REAL =
        PIPELINE_IS_WHOLE || PERF_RUN_TYPE == PACK_ISOLATE || PERF_RUN_TYPE == L1_CONGESTION,
};

/* For the function that does a zone's work. GCC compiles it on its own, so that a change in one
 * zone does not move instructions into or out of another. */
#define OWN_FUNCTION static __attribute__((noipa))

/* One core's part of a sweep. The cores enter each zone together, so that a slow INIT on one is not
 * charged to another's TILE_LOOP. To the software counters that zone is the kernel, and each of its
 * LOOP_FACTOR passes an input. */
static inline __attribute__((always_inline)) void run_zones(void (*init)(void),
                                                            void (*tile_loop)(void))
{
    perf_barrier();
    {
        ZONE_SCOPED("INIT");
        init();
        PROFILER_SYNC();
    }
    perf_barrier();
    {
        PERF_KERNEL_SCOPED();
        ZONE_SCOPED("TILE_LOOP");
        tile_loop();
        PROFILER_SYNC();
    }
}

/* Defines a stage's entry point from its functions <stage>_setup and <stage>_loop. */
#define STAGE_MAIN(stage)                       \
    void stage##_main(void)                     \
    {                                           \
        run_zones(stage##_setup, stage##_loop); \
    }

/* An array of tiles in L1. */
struct buffer {
    uint32_t format;
    uint32_t base, tile_size; /* in 16-byte words, as the configuration registers take them */
};

/* `address` is PERF_BUFFER_A, _B, _OUT or _SCRATCH. */
static inline struct buffer buffer_at(uint32_t address, uint32_t format)
{
    return (struct buffer){
        .format = format,
        .base = address / 16,
        .tile_size = FACES_PER_TILE * tensix_face_bytes(format) / 16,
    };
}

static inline uint32_t buffer_tile(struct buffer buffer, uint32_t tile)
{
    return buffer.base + tile * buffer.tile_size;
}

/* How often an elementwise tile's operands change hands: face by face, in halves that share a face
 * or two of SrcB, or all at once against a scalar. */
static inline uint32_t binary_handshakes(uint32_t broadcast)
{
    if (broadcast == BroadcastType_None)
        return FACES_PER_TILE;
    return broadcast == BroadcastType_Scalar ? 1 : 2;
}

/* MOVA2D cannot fill a 32-bit Dst, so such a copy adds a dummy SrcB of zeros. */
static inline uint32_t copy_sources(uint32_t dest_acc)
{
    return dest_acc ? BOTH_SOURCES : TENSIX_SRC_A;
}

#endif
