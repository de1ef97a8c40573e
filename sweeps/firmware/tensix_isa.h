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
    TENSIX_OP_SETDVALID = 0x57,
    TENSIX_OP_STALLWAIT = 0xA2,
    TENSIX_OP_SEMINIT = 0xA3,
    TENSIX_OP_SEMPOST = 0xA4,
    TENSIX_OP_SEMGET = 0xA5,
    TENSIX_OP_SEMWAIT = 0xA6,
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
};

/* Configuration registers. Addresses are L1 byte addresses divided by 16. */
enum tensix_config {
    TENSIX_CFG_UNPACK_A_FORMAT = 0,
    TENSIX_CFG_UNPACK_A_ADDRESS = 1,
    TENSIX_CFG_UNPACK_B_FORMAT = 2,
    TENSIX_CFG_UNPACK_B_ADDRESS = 3,
    TENSIX_CFG_PACK_FORMAT = 4,
    TENSIX_CFG_PACK_ADDRESS = 5,
    TENSIX_CFG_PACK_DST_TILE = 6, /* the Dst tile that the packer reads */
    TENSIX_CFG_MATH_DST_TILE = 7, /* the Dst tile that the FPU writes */
    TENSIX_CFG_DST_32BIT = 8,     /* 1: Dst holds 8 tiles of 32 bits, not 16 of 16 */
};

/* Masks of source registers and of units. */
enum { TENSIX_SRC_A = 1, TENSIX_SRC_B = 2 };
enum { TENSIX_UNIT_UNPACK = 1, TENSIX_UNIT_MATH = 2, TENSIX_UNIT_PACK = 4 };

enum tensix_semaphore_condition { TENSIX_NOT_EMPTY = 1, TENSIX_NOT_FULL = 2 };

#define TENSIX_WORD(opcode, operands) ((uint32_t)(opcode) << 24 | (uint32_t)(operands))

#define TENSIX_NOP TENSIX_WORD(TENSIX_OP_NOP, 0)
/* Expands to the loop that tensix_mop_program() last set for this core. */
#define TENSIX_MOP TENSIX_WORD(TENSIX_OP_MOP, 0)
/* Waits until the unit that reads the register has finished its transfer. 18-bit value. */
#define TENSIX_SETCFG(config, value) TENSIX_WORD(TENSIX_OP_SETCFG, (config) << 18 | (value))
/* Holds this core's later instructions until the units are idle. */
#define TENSIX_STALLWAIT(units) TENSIX_WORD(TENSIX_OP_STALLWAIT, units)

/* Waits for a free bank of one source, reads 1 to 4 faces into it and advances the address. With
 * `set_valid`, then hands the bank to the FPU. */
#define TENSIX_UNPACR(source, faces, set_valid) \
    TENSIX_WORD(TENSIX_OP_UNPACR, (set_valid) << 8 | (faces) << 4 | (source))
/* Writes 1 to 4 faces from Dst to L1 and advances the address. */
#define TENSIX_PACR(faces) TENSIX_WORD(TENSIX_OP_PACR, (faces) << 4)

/* The handshake alone: wait for free banks and hand them over, or for valid ones and free them. */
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
        return 512;
    case TENSIX_BFP8_B:
        return 256 + 16; /* each row shares one exponent byte */
    case TENSIX_BFP4_B:
        return 128 + 16;
    case TENSIX_INT8:
        return 256;
    default:
        return 0;
    }
}

#endif
