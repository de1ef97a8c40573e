/* The state that a kernel sets up in INIT besides its formats. The model reads none of it, but
 * writing it is most of what INIT costs on a chip. */
#ifndef KERNELS_DESCRIPTORS_H
#define KERNELS_DESCRIPTORS_H

#include "common.h"

/* Each is the first of as many words as lie before the next. */
enum descriptor {
    UNPACK_TILE_SHAPE = 0, /* four words for each unpacker, as is the next */
    UNPACK_CONVERSION = 8,
    UNPACK_STRIDES = 16,
    UNPACK_COUNTERS = 20,
    ALU_FORMATS = 26,
    MATH_ADDRESS_MODES = 28,
    SFPU_CONSTANTS = 36,
    PACK_STRIDES = 40,
    PACK_DST_OFFSETS = 44, /* of each face in each section */
    PACK_EDGE_MASKS = 52,
    PACK_ADDRESS_MODES = 60,
    PACK_ACTIVATION = 63,
    PACKER_STATE = 65, /* PACKER_WORDS for each packer */
};

enum { PACKERS = PERF_ARCH == PERF_WORMHOLE ? 4 : 1, PACKER_WORDS = 7 };

/* Gives the words from `first` up to `end` the values `value`, `value + step` and so on. */
static inline void describe(uint32_t first, uint32_t end, uint32_t value, uint32_t step)
{
    for (uint32_t word = first; word < end; word++, value += step) {
        tensix_push(TENSIX_WRCFG(word, 0, value & 0xFFFF));
        tensix_push(TENSIX_WRCFG(word, 1, value >> 16));
    }
}

#endif
