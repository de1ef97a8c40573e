#include "device/core/rv32.h"

enum major_opcode {
    MAJOR_LOAD = 0x03,
    MAJOR_FENCE = 0x0F,
    MAJOR_OP_IMM = 0x13,
    MAJOR_AUIPC = 0x17,
    MAJOR_STORE = 0x23,
    MAJOR_OP = 0x33,
    MAJOR_LUI = 0x37,
    MAJOR_BRANCH = 0x63,
    MAJOR_JALR = 0x67,
    MAJOR_JAL = 0x6F,
    MAJOR_SYSTEM = 0x73,
};

enum { WORD_ECALL = 0x00000073, WORD_EBREAK = 0x00100073 };

/* By funct3. Gaps are RV_ILLEGAL. */
static const uint8_t base_ops[8] = {RV_ADD, RV_SLL, RV_SLT, RV_SLTU, RV_XOR, RV_SRL, RV_OR, RV_AND};
static const uint8_t alternate_ops[8] = {[0] = RV_SUB, [5] = RV_SRA};
static const uint8_t multiply_ops[8] = {RV_MUL, RV_MULH, RV_MULHSU, RV_MULHU,
                                        RV_DIV, RV_DIVU, RV_REM,    RV_REMU};
static const uint8_t branch_ops[8] = {RV_BEQ, RV_BNE, [4] = RV_BLT, RV_BGE, RV_BLTU, RV_BGEU};
static const uint8_t load_ops[8] = {RV_LB, RV_LH, RV_LW, [4] = RV_LBU, RV_LHU};
static const uint8_t store_ops[8] = {RV_SB, RV_SH, RV_SW};

static uint32_t bits(uint32_t word, unsigned high, unsigned low)
{
    return (word >> low) & ((2U << (high - low)) - 1);
}

static uint32_t store_offset(uint32_t word)
{
    return rv32_sign_extend(bits(word, 31, 25) << 5 | bits(word, 11, 7), 12);
}

static uint32_t branch_offset(uint32_t word)
{
    return rv32_sign_extend(bits(word, 31, 31) << 12 | bits(word, 7, 7) << 11 |
                                bits(word, 30, 25) << 5 | bits(word, 11, 8) << 1,
                            13);
}

static uint32_t jump_offset(uint32_t word)
{
    return rv32_sign_extend(bits(word, 31, 31) << 20 | bits(word, 19, 12) << 12 |
                                bits(word, 20, 20) << 11 | bits(word, 30, 21) << 1,
                            21);
}

static uint8_t register_op(uint32_t funct7, uint32_t funct3)
{
    switch (funct7) {
    case 0x00:
        return base_ops[funct3];
    case 0x01:
        return multiply_ops[funct3];
    case 0x20:
        return alternate_ops[funct3];
    default:
        return RV_ILLEGAL;
    }
}

static uint8_t immediate_op(uint32_t funct7, uint32_t funct3)
{
    if (base_ops[funct3] != RV_SLL && base_ops[funct3] != RV_SRL)
        return base_ops[funct3];
    return funct7 == 0x01 ? RV_ILLEGAL : register_op(funct7, funct3);
}

static uint8_t system_op(uint32_t word)
{
    if (word == WORD_ECALL)
        return RV_ECALL;
    return word == WORD_EBREAK ? RV_EBREAK : RV_ILLEGAL;
}

static struct rv32_insn decode_fields(uint32_t word, uint32_t pc)
{
    const uint8_t rd = bits(word, 11, 7) ? (uint8_t)bits(word, 11, 7) : RV_DISCARD;
    const uint8_t rs1 = (uint8_t)bits(word, 19, 15);
    const uint8_t rs2 = (uint8_t)bits(word, 24, 20);
    const uint32_t funct3 = bits(word, 14, 12);
    const uint32_t funct7 = bits(word, 31, 25);
    const uint32_t imm = rv32_sign_extend(bits(word, 31, 20), 12);
    const uint32_t upper = bits(word, 31, 12) << 12;

    switch (bits(word, 6, 0)) {
    case MAJOR_LUI:
        return (struct rv32_insn){RV_ADD, rd, 0, 0, upper};
    case MAJOR_AUIPC:
        return (struct rv32_insn){RV_ADD, rd, 0, 0, pc + upper};
    case MAJOR_OP:
        return (struct rv32_insn){register_op(funct7, funct3), rd, rs1, rs2, 0};
    case MAJOR_OP_IMM:
        return (struct rv32_insn){immediate_op(funct7, funct3), rd, rs1, 0, imm};
    case MAJOR_BRANCH:
        return (struct rv32_insn){branch_ops[funct3], RV_DISCARD, rs1, rs2,
                                  pc + branch_offset(word)};
    case MAJOR_JAL:
        return (struct rv32_insn){RV_JAL, rd, 0, 0, pc + jump_offset(word)};
    case MAJOR_JALR:
        return (struct rv32_insn){funct3 == 0 ? RV_JALR : RV_ILLEGAL, rd, rs1, 0, imm};
    case MAJOR_LOAD:
        return (struct rv32_insn){load_ops[funct3], rd, rs1, 0, imm};
    case MAJOR_STORE:
        return (struct rv32_insn){store_ops[funct3], RV_DISCARD, rs1, rs2, store_offset(word)};
    case MAJOR_FENCE:
        return (struct rv32_insn){funct3 == 0 ? RV_FENCE : RV_ILLEGAL, RV_DISCARD, 0, 0, 0};
    case MAJOR_SYSTEM:
        return (struct rv32_insn){system_op(word), RV_DISCARD, 0, 0, 0};
    default:
        return (struct rv32_insn){0};
    }
}

struct rv32_insn rv32_decode(uint32_t word, uint32_t pc)
{
    const struct rv32_insn insn = decode_fields(word, pc);

    return insn.op != RV_ILLEGAL ? insn : (struct rv32_insn){RV_ILLEGAL, RV_DISCARD, 0, 0, word};
}
