/* Every instruction of Wormhole's coprocessor: its name, its unit and what carries it out. */
#ifndef DEVICE_WORMHOLE_OPCODES_H
#define DEVICE_WORMHOLE_OPCODES_H

#include "device/coprocessor/coprocessor.h"

/* Those that the code tells apart from others of their kind. The opcode is in bits 31:24. */
enum {
    OP_MOP = 0x01,
    OP_NOP = 0x02,
    OP_MOP_CFG = 0x03,
    OP_REPLAY = 0x04,
    OP_MOVD2A = 0x08,
    OP_MOVDBGA2D = 0x09,
    OP_MOVD2B = 0x0A,
    OP_MOVB2A = 0x0B,
    OP_ZEROACC = 0x10,
    OP_ZEROSRC = 0x11,
    OP_MOVA2D = 0x12,
    OP_MOVB2D = 0x13,
    OP_TRNSPSRCB = 0x16,
    OP_SHIFTXA = 0x17,
    OP_SHIFTXB = 0x18,
    OP_CLREXPHIST = 0x21,
    OP_MVMUL = 0x26,
    OP_ELWMUL = 0x27,
    OP_ELWADD = 0x28,
    OP_DOTPV = 0x29,
    OP_ELWSUB = 0x30,
    OP_GMPOOL = 0x33,
    OP_GAPOOL = 0x34,
    OP_GATESRCRST = 0x35,
    OP_CLEARDVALID = 0x36,
    OP_SETRWC = 0x37,
    OP_INCRWC = 0x38,
    OP_SETADCXY = 0x51,
    OP_INCADCXY = 0x52,
    OP_ADDRCRXY = 0x53,
    OP_SETADCZW = 0x54,
    OP_INCADCZW = 0x55,
    OP_ADDRCRZW = 0x56,
    OP_ADDDMAREG = 0x58,
    OP_SUBDMAREG = 0x59,
    OP_MULDMAREG = 0x5A,
    OP_BITWOPDMAREG = 0x5B,
    OP_SHIFTDMAREG = 0x5C,
    OP_CMPDMAREG = 0x5D,
    OP_SFPLOAD = 0x70,
    OP_SFPSTORE = 0x72,
    OP_SFPNOP = 0x8F,
    OP_SFPSWAP = 0x92,
    OP_SFPSHFT2 = 0x94,
    OP_ATGETM = 0xA0,
    OP_ATRELM = 0xA1,
    OP_STALLWAIT = 0xA2,
    OP_SEMINIT = 0xA3,
    OP_SEMPOST = 0xA4,
    OP_SEMGET = 0xA5,
    OP_SEMWAIT = 0xA6,
    OP_RMWCIB0 = 0xB3,
};

/* The bits of a wait's block mask that hold back each unit's instructions: [STALLWAIT]. */
enum unit {
    UNIT_MISC = 0x001,
    UNIT_SYNC = 0x002,
    UNIT_PACK = 0x005,
    UNIT_UNPACK = 0x009,
    UNIT_MOVER = 0x011,
    UNIT_SCALAR = 0x021,
    UNIT_MATRIX = 0x040,
    UNIT_CONFIG = 0x080,
    UNIT_VECTOR = 0x100,
    UNIT_ANY = 0x1FF,
    UNIT_NONE = 0x200, /* a latched mask has this bit when it has all the others */
};

struct opcode {
    const char *name; /* NULL when the chip has no such instruction */
    enum unit unit;
    attempt_fn *attempt; /* NULL when the model lacks it */
};

extern const struct opcode wormhole_opcodes[256];

#endif
