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
};

/* The value is the number of passes that a multiplication makes over the mantissas. */
enum math_fidelity {
    MathFidelity_LoFi = 1,
    MathFidelity_HiFi2 = 2,
    MathFidelity_HiFi3 = 3,
    MathFidelity_HiFi4 = 4,
};

enum math_operation { MathOperation_Elwadd, MathOperation_Elwsub, MathOperation_Elwmul };

enum {
    FACES_PER_TILE = 4,
    BOTH_SOURCES = TENSIX_SRC_A | TENSIX_SRC_B,
    /* Math fills one half of Dst while pack empties the other. The semaphore counts full halves. */
    DST_HALF_TILES = 8,
    DST_SEMAPHORE = 1,
};

/* For the function that does a zone's work. GCC compiles it on its own, so that a change in one
 * zone does not move instructions into or out of another. */
#define OWN_FUNCTION static __attribute__((noipa))

/* One core's part of a sweep. The cores enter each zone together, so that a slow INIT on one is not
 * charged to another's TILE_LOOP. */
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
        ZONE_SCOPED("TILE_LOOP");
        tile_loop();
        PROFILER_SYNC();
    }
}

/* An array of tiles in L1. */
struct buffer {
    uint32_t format;
    uint32_t base, tile_size; /* in 16-byte words, as the configuration registers take them */
};

enum buffer_slot { BUFFER_A, BUFFER_B, BUFFER_OUT, BUFFER_SLOTS };

/* Each slot has room for 64 tiles of any format. */
static inline struct buffer buffer_in(enum buffer_slot slot, uint32_t format)
{
    return (struct buffer){
        .format = format,
        .base = PERF_BUFFER_BASE / 16 + slot * (PERF_BUFFER_BYTES / 16 / BUFFER_SLOTS),
        .tile_size = FACES_PER_TILE * tensix_face_bytes(format) / 16,
    };
}

static inline uint32_t buffer_tile(struct buffer buffer, uint32_t tile)
{
    return buffer.base + tile * buffer.tile_size;
}

/* How many of `left` tiles go into the next half of Dst. */
static inline uint32_t dst_block_tiles(uint32_t left)
{
    return left < DST_HALF_TILES ? left : DST_HALF_TILES;
}

#endif
