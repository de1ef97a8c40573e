/* RV32IM instructions, decoded once when a program is loaded. */
#ifndef DEVICE_CORE_RV32_H
#define DEVICE_CORE_RV32_H

#include <stdint.h>

/* The immediate forms of arithmetic decode to the register forms: see struct rv32_insn. */
enum rv32_op {
    RV_ILLEGAL,
    RV_ADD,
    RV_SUB,
    RV_SLL,
    RV_SLT,
    RV_SLTU,
    RV_XOR,
    RV_SRL,
    RV_SRA,
    RV_OR,
    RV_AND,
    RV_MUL,
    RV_MULH,
    RV_MULHSU,
    RV_MULHU,
    RV_DIV,
    RV_DIVU,
    RV_REM,
    RV_REMU,
    RV_BEQ,
    RV_BNE,
    RV_BLT,
    RV_BGE,
    RV_BLTU,
    RV_BGEU,
    RV_JAL,
    RV_JALR,
    RV_LB,
    RV_LH,
    RV_LW,
    RV_LBU,
    RV_LHU,
    RV_SB,
    RV_SH,
    RV_SW,
    RV_FENCE,
    RV_ECALL,
    RV_EBREAK,
    RV_PUSH, /* Tenstorrent's .ttinsn, with the coprocessor's word as imm */
};

/* Writes to x0 go to a register that nothing reads. */
enum { RV_SP = 2, RV_TP = 4, RV_A0 = 10, RV_DISCARD = 32, RV_REGISTERS = 33 };

/* A source that the instruction lacks is x0, and a missing immediate is 0, so the second operand
 * of arithmetic is always x[rs2] + imm. For branches and JAL, imm is the target's address. */
struct rv32_insn {
    uint8_t op, rd, rs1, rs2;
    uint32_t imm;
};

/* Anything outside RV32IM gives RV_ILLEGAL, with the word as imm. */
struct rv32_insn rv32_decode(uint32_t word, uint32_t pc);

static inline uint32_t rv32_sign_extend(uint32_t value, unsigned width)
{
    const uint32_t sign = 1U << (width - 1);

    return (value ^ sign) - sign;
}

#endif
