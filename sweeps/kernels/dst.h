/* How the stages share Dst: one fills a section while pack empties the other. Wormhole and
 * Blackhole count full sections in a semaphore; Quasar has wait masks and a destination dvalid.
 * Only a whole pipeline has anyone to wait for or to signal. */
#ifndef KERNELS_DST_H
#define KERNELS_DST_H

#include "common.h"

enum { DST_HAS_DVALID = PERF_ARCH == PERF_QUASAR };

/* Without a destination dvalid, math lends Dst to unpack a tile at a time through these. */
enum { TILE_FREE_SEMAPHORE = 2, TILE_UNPACKED_SEMAPHORE = 3 };

static inline uint32_t dst_section_tiles(uint32_t dest_acc)
{
    return dest_acc ? 4 : 8;
}

/* Where a stage is in the tiles of a loop, which go through Dst a section at a time. */
struct block {
    uint32_t first, tiles; /* in L1 */
    uint32_t dst;          /* the section's first tile */
    uint32_t section_tiles, loop_tiles, loops_left;
};

static inline uint32_t block_size(const struct block *block)
{
    const uint32_t left = block->loop_tiles - block->first;

    return left < block->section_tiles ? left : block->section_tiles;
}

static inline struct block block_first(uint32_t loop_tiles, uint32_t dest_acc)
{
    struct block block = {.section_tiles = dst_section_tiles(dest_acc),
                          .loop_tiles = loop_tiles,
                          .loops_left = LOOP_FACTOR};

    block.tiles = block_size(&block);
    PERF_INPUT_BEGIN(0, LOOP_FACTOR);
    return block;
}

static inline void block_advance(struct block *block)
{
    block->dst ^= block->section_tiles;
    block->first += block->tiles;
    if (block->first == block->loop_tiles) {
        block->first = 0;
        block->loops_left--;
        PERF_INPUT_BEGIN(LOOP_FACTOR - block->loops_left, LOOP_FACTOR);
    }
    block->tiles = block_size(block);
}

/* Goes through `tiles` tiles, LOOP_FACTOR times. */
#define FOR_EACH_BLOCK(block, tiles, dest_acc) \
    for (struct block block = block_first(tiles, dest_acc); block.loops_left; block_advance(&block))

/* Makes a unit follow the unit `before`. A mask outlives its kernel, so a unit that runs on its own
 * must clear it. */
static inline void dst_follow(uint32_t wait_mask, uint32_t before)
{
    if (DST_HAS_DVALID)
        tensix_push(TENSIX_SETCFG(wait_mask, PIPELINE_IS_WHOLE ? before : 0));
}

static inline void dst_init(uint32_t dest_acc)
{
    tensix_push(TENSIX_SETCFG(TENSIX_CFG_DST_32BIT, dest_acc));
    tensix_push(TENSIX_ZEROACC(0, 2 * dst_section_tiles(dest_acc)));
    if (DST_HAS_DVALID)
        return;
    tensix_push(TENSIX_SEMINIT(TENSIX_DST_SEMAPHORE, 0, 2));
    tensix_push(TENSIX_SEMINIT(TILE_FREE_SEMAPHORE, 0, 1));
    tensix_push(TENSIX_SEMINIT(TILE_UNPACKED_SEMAPHORE, 0, 1));
}

static inline void dst_wait_free(void)
{
    if (PIPELINE_IS_WHOLE && !DST_HAS_DVALID)
        PERF_WAIT_FOR_FREE_TILES(
            tensix_push(TENSIX_SEMWAIT(TENSIX_DST_SEMAPHORE, TENSIX_NOT_FULL)));
}

/* Hands the section on once `unit` has finished with it. */
static inline void dst_filled(uint32_t unit)
{
    if (!PIPELINE_IS_WHOLE)
        return;
    if (DST_HAS_DVALID) {
        tensix_push(TENSIX_SECTION_DONE(unit));
    } else {
        tensix_push(TENSIX_STALLWAIT(unit));
        tensix_push(TENSIX_SEMPOST(TENSIX_DST_SEMAPHORE));
    }
}

static inline void dst_wait_filled(void)
{
    if (PIPELINE_IS_WHOLE && !DST_HAS_DVALID)
        PERF_WAIT_FOR_TILES(tensix_push(TENSIX_SEMWAIT(TENSIX_DST_SEMAPHORE, TENSIX_NOT_EMPTY)));
}

/* Clears the section and gives it back. */
static inline void dst_emptied(const struct block *block)
{
    if (!PIPELINE_IS_WHOLE)
        return;
    tensix_push(TENSIX_STALLWAIT(TENSIX_UNIT_PACK));
    tensix_push(TENSIX_ZEROACC(block->dst, block->section_tiles));
    tensix_push(DST_HAS_DVALID ? TENSIX_SECTION_DONE(TENSIX_UNIT_PACK)
                               : TENSIX_SEMGET(TENSIX_DST_SEMAPHORE));
}

static inline void semaphore_take(uint32_t semaphore)
{
    tensix_push(TENSIX_SEMWAIT(semaphore, TENSIX_NOT_EMPTY));
    tensix_push(TENSIX_SEMGET(semaphore));
}

#endif
