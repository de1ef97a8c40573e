/* The coprocessor's instructions, as words for tensix_push() and struct tensix_mop. They follow
 * the Tensix instructions of the same names, but the operands are the model's own. The opcode is
 * in bits 31:24. */
#ifndef FIRMWARE_TENSIX_ISA_H
#define FIRMWARE_TENSIX_ISA_H

#include <stdint.h>

enum tensix_opcode {
    TENSIX_OP_MOP = 0x01,
    TENSIX_OP_NOP = 0x02,
    TENSIX_OP_ZEROACC = 0x10,
    TENSIX_OP_MOVA2D = 0x12,
    TENSIX_OP_MVMUL = 0x26,
    TENSIX_OP_ELWMUL = 0x27,
    TENSIX_OP_ELWADD = 0x28,
    TENSIX_OP_ELWSUB = 0x30,
    TENSIX_OP_CLEARDVALID = 0x36,
    TENSIX_OP_PACR = 0x41,
    TENSIX_OP_UNPACR = 0x42,
    TENSIX_OP_UNPACR_ZERO = 0x43,
    TENSIX_OP_UNPACR_DST = 0x44,
    TENSIX_OP_SETDVALID = 0x57,
    TENSIX_OP_SECTION_DONE = 0x58,
    TENSIX_OP_SFPLOAD = 0x70,
    TENSIX_OP_SFPSTORE = 0x72,
    TENSIX_OP_SFPLUT = 0x73,
    TENSIX_OP_SFPIADD = 0x79,
    TENSIX_OP_SFPMAD = 0x84,
    TENSIX_OP_SFPSTOCHRND = 0x8E,
    TENSIX_OP_STALLWAIT = 0xA2,
    TENSIX_OP_SEMINIT = 0xA3,
    TENSIX_OP_SEMPOST = 0xA4,
    TENSIX_OP_SEMGET = 0xA5,
    TENSIX_OP_SEMWAIT = 0xA6,
    TENSIX_OP_WRCFG = 0xB0,
    TENSIX_OP_SETCFG = 0xB2,
};

enum tensix_format {
    TENSIX_FLOAT32 = 1,
    TENSIX_FLOAT16 = 2,
    TENSIX_FLOAT16_B = 3,
    TENSIX_BFP8_B = 4,
    TENSIX_BFP4_B = 5,
    TENSIX_INT32 = 6,
    TENSIX_INT8 = 7,
    TENSIX_UINT16 = 8,
    TENSIX_MXFP8R = 9, /* the MX formats are Quasar's */
    TENSIX_MXFP8P = 10,
};

/* Configuration registers. Addresses are L1 byte addresses divided by 16. */
enum tensix_config {
    TENSIX_CFG_UNPACK_A_FORMAT = 0,
    TENSIX_CFG_UNPACK_A_ADDRESS = 1,
    TENSIX_CFG_UNPACK_B_FORMAT = 2,
    TENSIX_CFG_UNPACK_B_ADDRESS = 3,
    TENSIX_CFG_PACK_FORMAT = 4,
    TENSIX_CFG_PACK_ADDRESS = 5,
    TENSIX_CFG_PACK_DST_TILE = 6,   /* the Dst tile that the packer reads */
    TENSIX_CFG_MATH_DST_TILE = 7,   /* the Dst tile that the FPU writes */
    TENSIX_CFG_DST_32BIT = 8,       /* 1: Dst holds 8 tiles of 32 bits, not 16 of 16 */
    TENSIX_CFG_UNPACK_DST_TILE = 9, /* the Dst tile that UNPACR_DST writes */
    TENSIX_CFG_SFPU_DST_TILE = 10,  /* puts the SFPU's position at that tile's first vector */
    /* The units that each one waits for before it touches Dst: see TENSIX_SECTION_DONE. On Quasar
     * the packer's starts as an earlier L1_TO_L1 run leaves it, at TENSIX_UNIT_MATH. */
    TENSIX_CFG_UNPACK_WAIT_MASK = 11,
    TENSIX_CFG_MATH_WAIT_MASK = 12,
    TENSIX_CFG_PACK_WAIT_MASK = 13,
    TENSIX_CFG_SFPU_WAIT_MASK = 14,
};

/* Masks of source registers and of units. */
enum { TENSIX_SRC_A = 1, TENSIX_SRC_B = 2 };
enum { TENSIX_UNIT_UNPACK = 1, TENSIX_UNIT_MATH = 2, TENSIX_UNIT_PACK = 4, TENSIX_UNIT_SFPU = 8 };

/* OR one into an ELW* word to spread SrcB's first column, row or datum over the tile. */
enum {
    TENSIX_BROADCAST_COLUMN = 0x10,
    TENSIX_BROADCAST_ROW = 0x20,
    TENSIX_BROADCAST_SCALAR = 0x30
};

/* Counts the sections of Dst that are the packer's, where no wait mask does. */
enum { TENSIX_DST_SEMAPHORE = 1 };

enum tensix_semaphore_condition { TENSIX_NOT_EMPTY = 1, TENSIX_NOT_FULL = 2 };

#define TENSIX_WORD(opcode, operands) ((uint32_t)(opcode) << 24 | (uint32_t)(operands))

#define TENSIX_NOP TENSIX_WORD(TENSIX_OP_NOP, 0)
/* Expands to the loop that tensix_mop_program() last set for this core. */
#define TENSIX_MOP TENSIX_WORD(TENSIX_OP_MOP, 0)
/* Waits until the unit that reads the register has finished its transfer. 18-bit value. */
#define TENSIX_SETCFG(config, value) TENSIX_WORD(TENSIX_OP_SETCFG, (config) << 18 | (value))
/* Writes one half of a 32-bit descriptor (0 to 127): a stride, a mask, an address mode. It takes as
 * long as SETCFG, and the model reads none of them. */
#define TENSIX_WRCFG(descriptor, half, value) \
    TENSIX_WORD(TENSIX_OP_WRCFG, (descriptor) << 17 | (half) << 16 | (value))
/* Holds this core's later instructions until the units are idle. */
#define TENSIX_STALLWAIT(units) TENSIX_WORD(TENSIX_OP_STALLWAIT, units)

/* Waits for a free bank of one source, reads 1 to 4 faces into it and advances the address. With
 * `set_valid`, then hands the bank to the FPU. */
#define TENSIX_UNPACR(source, faces, set_valid) \
    TENSIX_WORD(TENSIX_OP_UNPACR, (set_valid) << 8 | (faces) << 4 | (source))
/* Hands over banks of zeros, for an instruction that needs a source it has no use for. */
#define TENSIX_UNPACR_ZERO(sources) TENSIX_WORD(TENSIX_OP_UNPACR_ZERO, sources)
/* As UNPACR on SrcA's unpacker, but straight into Dst, with no bank and no dvalid. */
#define TENSIX_UNPACR_DST(faces) TENSIX_WORD(TENSIX_OP_UNPACR_DST, (faces) << 4)
/* Writes 1 to 4 faces from Dst to L1 and advances the address. */
#define TENSIX_PACR(faces) TENSIX_WORD(TENSIX_OP_PACR, (faces) << 4)

/* The handshake alone: wait for free banks and hand them over, or for valid ones and free them.
 * SETDVALID is the mock of unpack, for MATH_ISOLATE only. */
#define TENSIX_SETDVALID(sources) TENSIX_WORD(TENSIX_OP_SETDVALID, sources)
#define TENSIX_CLEARDVALID(sources) TENSIX_WORD(TENSIX_OP_CLEARDVALID, sources)

/* Each waits for valid SrcA and SrcB (MOVA2D: SrcA), computes 8 x 16 results in one fidelity
 * phase, then frees the banks of the sources in `release`. */
#define TENSIX_MOVA2D(release) TENSIX_WORD(TENSIX_OP_MOVA2D, release)
#define TENSIX_MVMUL(release) TENSIX_WORD(TENSIX_OP_MVMUL, release)
#define TENSIX_ELWADD(release) TENSIX_WORD(TENSIX_OP_ELWADD, release)
#define TENSIX_ELWSUB(release) TENSIX_WORD(TENSIX_OP_ELWSUB, release)
#define TENSIX_ELWMUL(release) TENSIX_WORD(TENSIX_OP_ELWMUL, release)
/* Clears `tiles` Dst tiles from `first`. */
#define TENSIX_ZEROACC(first, tiles) TENSIX_WORD(TENSIX_OP_ZEROACC, (tiles) << 8 | (first))

/* The SFPU has eight registers, each a vector of 32 datums; a tile is 32 vectors. A load or store
 * is `offset` vectors past the SFPU's position, and a store then moves that on by `step`. */
#define TENSIX_SFPLOAD(to, offset) TENSIX_WORD(TENSIX_OP_SFPLOAD, (offset) << 8 | (to))
#define TENSIX_SFPSTORE(from, offset, step) \
    TENSIX_WORD(TENSIX_OP_SFPSTORE, (step) << 16 | (offset) << 8 | (from))
#define TENSIX_SFPU_WORD(opcode, to, left, right) \
    TENSIX_WORD(opcode, (right) << 8 | (left) << 4 | (to))
/* The result of the first two is ready after two cycles, and of the others after one. */
#define TENSIX_SFPMAD(to, left, right) TENSIX_SFPU_WORD(TENSIX_OP_SFPMAD, to, left, right)
#define TENSIX_SFPLUT(to, from) TENSIX_SFPU_WORD(TENSIX_OP_SFPLUT, to, from, from)
#define TENSIX_SFPIADD(to, left, right) TENSIX_SFPU_WORD(TENSIX_OP_SFPIADD, to, left, right)
#define TENSIX_SFPSTOCHRND(to, from) TENSIX_SFPU_WORD(TENSIX_OP_SFPSTOCHRND, to, from, from)

/* The destination dvalid. Dst has two sections, which the units take in turn. Once `unit` is idle,
 * this says that it has finished one. A unit touches Dst only when each unit in its wait mask has
 * finished the section; or, if that is the packer, has emptied it. */
#define TENSIX_SECTION_DONE(unit) TENSIX_WORD(TENSIX_OP_SECTION_DONE, unit)

/* Eight semaphores, each with a value and a maximum of at most 15. */
#define TENSIX_SEMINIT(semaphore, value, max) \
    TENSIX_WORD(TENSIX_OP_SEMINIT, (max) << 8 | (value) << 4 | (semaphore))
#define TENSIX_SEMPOST(semaphore) TENSIX_WORD(TENSIX_OP_SEMPOST, semaphore)
#define TENSIX_SEMGET(semaphore) TENSIX_WORD(TENSIX_OP_SEMGET, semaphore)
#define TENSIX_SEMWAIT(semaphore, condition) \
    TENSIX_WORD(TENSIX_OP_SEMWAIT, (condition) << 4 | (semaphore))

/* Bytes in L1 of one 16 x 16 face; a tile has four. Zero for an unknown format. */
static inline uint32_t tensix_face_bytes(uint32_t format)
{
    switch (format) {
    case TENSIX_FLOAT32:
    case TENSIX_INT32:
        return 1024;
    case TENSIX_FLOAT16:
    case TENSIX_FLOAT16_B:
    case TENSIX_UINT16:
        return 512;
    case TENSIX_BFP8_B:
        return 256 + 16; /* each row shares one exponent byte */
    case TENSIX_BFP4_B:
        return 128 + 16;
    case TENSIX_MXFP8R:
    case TENSIX_MXFP8P:
        return 256 + 8; /* 32 datums share one scale */
    case TENSIX_INT8:
        return 256;
    default:
        return 0;
    }
}

#endif
